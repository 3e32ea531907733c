package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * One thread that changes random pages of a store whose writes take 20 ms. The default depth of 32
 * allows 1,600 changes a second.
 *
 * <p>A pool cleans its pages while it rests, so slices would measure bursts. Each arm therefore runs
 * without a pause, and both run at once, which is fair because they mostly wait.
 */
final class SlowWrites {
  private static final long LATENCY_NANOS = 20_000_000;
  private static final long ROUND_NANOS = 120_000_000;
  private static final int FILE_PAGES = 1 << 20;
  private static final int MAX_FRAMES = 2048;
  private static final int POOL_TO_GROUP = 8;

  private final SlowWriteStore store = new SlowWriteStore(FILE_PAGES, LATENCY_NANOS);
  private final SplittableRandom random = new SplittableRandom(0);
  private final Map<Long, Long> expected = new HashMap<>();
  private final PagedFile file;
  private long changes;

  private SlowWrites(BufferPool pool, FileOptions options) throws IOException {
    file = pool.open(store, options);
  }

  static void measure(Stage stage, Results results) throws IOException {
    int frames = Math.min(MAX_FRAMES, stage.pages / 4);
    BufferPool larger = stage.emptyPool(POOL_TO_GROUP * frames);
    FileOptions inGroup = FileOptions.defaults()
        .withGroup(larger.group("full", 0, (long) frames * DataFile.PAGE_SIZE));
    SlowWrites[] arms = {
      new SlowWrites(stage.emptyPool(frames), FileOptions.defaults()),
      new SlowWrites(larger, inGroup)
    };
    double[] nanos = new double[arms.length];
    Together.slowest(arms.length, arm -> () -> {
      nanos[arm] = arms[arm].time(frames, results.rounds() * ROUND_NANOS);
      return nanos[arm];
    });
    results.add(Work.SLOW_WRITES, "whole_pool", 1e9 / nanos[0], "changes/s");
    results.add(Work.SLOW_WRITES, "full_group", 1e9 / nanos[1], "changes/s");
  }

  /** Fills the frames, returns the nanoseconds for each later change, and checks that the store gets them all. */
  private double time(int frames, long duration) throws IOException {
    while (changes < frames) {
      change();
    }
    long start = System.nanoTime();
    long nanos;
    do {
      change();
      nanos = System.nanoTime() - start;
    } while (nanos < duration);
    store.hurry();
    file.flush();
    if (!expected.equals(store.firstLongs())) {
      throw new IllegalStateException("the slow store does not hold the changes that were made");
    }
    return (double) nanos / (changes - frames);
  }

  private void change() throws IOException {
    long page = random.nextInt(FILE_PAGES);
    try (PageCursor cursor = file.write(page)) {
      cursor.putLong(0, ++changes);
    }
    expected.put(page * DataFile.PAGE_SIZE, changes);
  }
}
