package io.bufferpool.access;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("frames")
class ConcurrentUpdateTest {
  private static final int THREADS = 6;
  private static final int PAGES = 48;

  @ParameterizedTest
  @EnumSource
  void countersInAPoolFarSmallerThanTheFileAreExactAlsoAfterReopening(
      Eviction eviction, @TempDir Path folder) throws Exception {
    Path path = Files.write(folder.resolve("counters"), new byte[PAGES * PAGE]);
    AtomicLongArray expected = new AtomicLongArray(PAGES);
    Topology nodes = Topology.simulated(2, () -> ThreadLocalRandom.current().nextInt(2));
    try (BufferPool pool =
        small(8).topology(nodes).partitions(2).eviction(eviction).build()) {
      PagedFile file = pool.open(path);
      Task.runAll(THREADS, thread -> {
        SplittableRandom random = new SplittableRandom(thread);
        try (PageCursor cursor = file.cursor()) {
          for (int i = 0; i < 5000; i++) {
            int page = random.nextInt(random.nextBoolean() ? 3 : PAGES);
            increment(cursor, page, Mode.values()[random.nextInt(3)]);
            expected.incrementAndGet(page);
          }
        }
      });
      assertCounts(expected, file);
      assertTrue(pool.stats().evictions() > PAGES);
      evictAll(pool);
    }
    try (BufferPool pool = small(8).build()) {
      assertCounts(expected, pool.open(path));
    }
  }

  @Test
  void aSharedHoldNeverSeesAChange() throws Exception {
    try (BufferPool pool = small(8).build()) {
      PagedFile file = pool.open(zeroed(2));
      LongAdder increments = new LongAdder();
      Task.runAll(4, thread -> {
        SplittableRandom random = new SplittableRandom(thread);
        try (PageCursor cursor = file.cursor()) {
          for (int i = 0; i < 200_000; i++) {
            if (random.nextInt(500) == 0) {
              increment(cursor, 0, Mode.values()[random.nextInt(3)]);
              increments.increment();
            }
            cursor.read(0);
            long seen = cursor.getLong(0);
            if (i % 4096 == 0) {
              Thread.yield();
            }
            VarHandle.fullFence();
            assertEquals(seen, cursor.getLong(0));
          }
        }
      });
      assertEquals(increments.sum(), get(file, 0));
    }
  }

  @Test
  void concurrentAllocationsGetDistinctZeroedPages() throws Exception {
    MemoryStore store = zeroed(0);
    try (BufferPool pool = small(8).build()) {
      PagedFile file = pool.open(store);
      Task.runAll(THREADS, thread -> {
        try (PageCursor last = file.cursor()) {
          for (int i = 0; i < 500; i++) {
            try (PageCursor page = file.allocate()) {
              assertEquals(0, page.getLong(0));
              page.putLong(0, stamp(page.pageNumber()));
            }
            long newest = file.pageCount() - 1;
            assertEquals(stamp(newest), Mode.READ.firstLong(last, newest));
          }
        }
      });
      assertEquals(THREADS * 500, file.pageCount());
    }
    for (long page = 0; page < THREADS * 500; page++) {
      assertEquals(stamp(page), store.longAt(page * PAGE));
    }
  }

  private static void increment(PageCursor cursor, long page, Mode mode) throws IOException {
    mode.move(cursor, page);
    long value = cursor.getLong(0);
    if (ThreadLocalRandom.current().nextInt(32) == 0) {
      Thread.yield(); // Lets others in between the read and the upgrade, however few the cores.
    }
    if (mode != Mode.WRITE && !cursor.tryUpgrade()) {
      cursor.write(page);
      value = cursor.getLong(0);
    }
    cursor.putLong(0, value + 1);
    cursor.release();
  }

  private static void assertCounts(AtomicLongArray expected, PagedFile file) throws IOException {
    for (int page = 0; page < PAGES; page++) {
      assertEquals(expected.get(page), get(file, page), "page " + page);
    }
  }
}
