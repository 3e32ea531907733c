package io.bufferpool.access;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Misuses that would crash the JVM if a raw address could be stale. Each runs in a JVM of its own. */
@Tag("slow")
@Tag("frames")
class CrashSafetyTest {
  /** Asserts are off, as in production, and the loops are compiled before they go on. */
  private static final List<String> COMPILED = List.of("-da", "-Xbatch", "-XX:-TieredCompilation");

  @Test
  void threadsThatRaceOnOneCursorGetExceptionsAtWorst() throws Exception {
    String output = ChildJvm.run(Racers.class, COMPILED);
    assertTrue(output.contains("survived"), output);
  }

  static final class Racers {
    public static void main(String[] arguments) throws Exception {
      AtomicLong succeeded = new AtomicLong();
      for (int round = 0; round < 40; round++) {
        // One thread can release a latch that another took, even that of a page being loaded. That
        // spoils the latches for good, so each round has a pool of its own, which it never closes.
        BufferPool pool = small(32)
            .partitions(2)
            .backgroundWriter(false)
            .timeout(Duration.ofNanos(1))
            .build();
        PagedFile file = pool.open(zeroed(round % 2 == 0 ? 24 : 1L << 40).allowingOverlap());
        PageCursor cursor = file.cursor();
        int seed = round;
        Task.runAll(3, thread -> {
          SplittableRandom random = new SplittableRandom(3L * seed + thread);
          for (int step = 0; step < 4000; step++) {
            try {
              misuse(cursor, random, file.pageCount());
              succeeded.incrementAndGet();
            } catch (IOException | RuntimeException e) {
              continue; // Any Java exception is a fair answer to this.
            }
          }
        });
      }
      assertTrue(succeeded.get() > 100_000, "only " + succeeded + " calls got through");
      System.out.println("survived");
    }

    private static void misuse(PageCursor cursor, SplittableRandom random, long pages)
        throws IOException {
      long page = random.nextInt(24) * (pages / 24);
      int offset = random.nextInt(16) == 0 ? random.nextInt() : random.nextInt(PAGE - 8);
      switch (random.nextInt(14)) {
        case 0 -> cursor.peekIfResident(page);
        case 1 -> cursor.tryRead(page);
        case 2, 3 -> cursor.tryWrite(page);
        case 4 -> cursor.release();
        case 5 -> cursor.tryUpgrade();
        case 6 -> cursor.putLong(offset, page);
        case 7 -> cursor.compareUnsigned(offset, 8, new byte[16]);
        case 8 ->
          cursor.preload(new long[] {page, random.nextLong()}, new int[] {offset, -offset}, 2);
        case 9 -> cursor.getBytes(offset, new byte[8]);
        case 10 -> cursor.validate();
        default -> cursor.getLong(offset);
      }
    }
  }

  @Test
  void aLateReaderKeepsTheFramesMappedThroughCloseAndCollection() throws Exception {
    String output = ChildJvm.run(LateReader.class, COMPILED);
    assertTrue(output.contains("survived"), output);
  }

  static final class LateReader {
    private static volatile boolean stop;

    public static void main(String[] arguments) throws Exception {
      for (int round = 0; round < 6; round++) {
        stop = false;
        AtomicLong laps = new AtomicLong();
        AtomicReference<PageCursor> handOver = new AtomicReference<>(peekAndClose());
        Task<Boolean> reader = Task.call(() -> readUntilStopped(handOver.getAndSet(null), laps));
        for (int collection = 0; collection < 3; collection++) {
          long before = laps.get();
          System.gc();
          Await.until("the reader goes on", () -> laps.get() > before + 2000 || reader.isDone());
        }
        stop = true;
        assertFalse(reader.join(), "the peek is stale");
      }
      // The pool's memory did go, so it was only the cursor that kept it.
      Await.until("the frames are freed", () -> {
        System.gc();
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum()
            < 32 << 20;
      });
      System.out.println("survived");
    }

    /** The pool is so large that freeing its buffer unmaps it. */
    private static PageCursor peekAndClose() throws IOException {
      try (BufferPool pool = small(5000).pageSize(8192).build()) {
        PageCursor cursor = pool.open(zeroed(16)).cursor();
        cursor.peek(0);
        return cursor;
      }
    }

    private static boolean readUntilStopped(PageCursor cursor, AtomicLong laps) {
      long[] pages = {0};
      int[] offsets = {0};
      for (long sum = 0; !stop; laps.addAndGet(1 + sum)) {
        cursor.preload(pages, offsets, 1);
        for (int offset = 0; offset < 8192; offset += 64) {
          sum |= cursor.getLong(offset);
        }
      }
      return cursor.validate();
    }
  }
}
