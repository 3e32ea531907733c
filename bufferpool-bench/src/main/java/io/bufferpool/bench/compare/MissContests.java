package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.store.NoIoStore;
import java.io.IOException;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * The contests of a clean miss's own work, on a store that does nothing and is 16 times the pool.
 * The time is for each miss. The first arm of each is the base of its ratios.
 */
final class MissContests {
  private static final int MIN_FRAMES = 64;
  private static final int KEPT_PERCENT = 85;

  private MissContests() {}

  static List<Arm> besidePrototype(Stage stage) throws IOException {
    int frames = Integer.highestOneBit(Math.max(MIN_FRAMES, stage.pages / IoContests.FILE_TO_POOL));
    int pages = frames * IoContests.FILE_TO_POOL;
    LeanMiss lean = new LeanMiss(
        store(pages), pages, HugeMemory.allocate(stage, (long) frames * DataFile.PAGE_SIZE));
    return List.of(
        missing("prototype", stage, frames, lean::read, lean::misses),
        missing(Stage.POOL, stage, stage.emptyPool(frames)));
  }

  /** Two pools of a quarter of the large file. In the second, another file's kept pages fill most frames. */
  static List<Arm> besideKept(Stage stage) throws IOException {
    int frames = stage.pages / 4;
    int keptPages = frames * KEPT_PERCENT / 100;
    BufferPool pool = stage.emptyPool(frames);
    PagedFile kept = pool.open(store(keptPages));
    kept.keep(0, keptPages);
    new PoolCache(pool, kept).readShared(Positions.firstLongs(keptPages));
    Arm beside = missing(KEPT_PERCENT + "_percent_kept", stage, pool);
    return List.of(
        missing("none_kept", stage, stage.emptyPool(frames)), new Arm(beside.name(), round -> {
          double nanos = beside.slice().run(round);
          Arm.check("the count of kept pages", keptPages, kept.residentPages());
          return nanos;
        }));
  }

  private static Arm missing(String name, Stage stage, BufferPool pool) throws IOException {
    PagedFile file = pool.open(store((long) pool.frames() * IoContests.FILE_TO_POOL));
    PoolCache cache = new PoolCache(pool, file);
    return missing(name, stage, pool.frames(), cache::read, () -> file.stats().misses());
  }

  /** Fills a cache, and returns an arm that checks that it read only zeros and that most reads missed. */
  private static Arm missing(
      String name, Stage stage, int frames, Arm.Reading reading, LongSupplier misses)
      throws IOException {
    int pages = frames * IoContests.FILE_TO_POOL;
    // An evictor works in bursts, which the median of shorter slices would leave out.
    int count = Math.max(frames, stage.accesses / 8);
    reading.sum(Positions.uniform(-1, 4 * frames, 0, pages));
    return new Arm(name, round -> {
      long[] positions = Positions.uniform(round, count, 0, pages);
      long before = misses.getAsLong();
      long start = System.nanoTime();
      long sum = reading.sum(positions);
      long nanos = System.nanoTime() - start;
      long missed = misses.getAsLong() - before;
      Arm.check(name, 0, sum);
      if (missed < count / 2 || missed > count) {
        throw new IllegalStateException(name + " missed " + missed + " times in " + count);
      }
      return (double) nanos / missed;
    });
  }

  private static NoIoStore store(long pages) {
    return new NoIoStore(pages * DataFile.PAGE_SIZE);
  }
}
