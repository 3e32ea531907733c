package io.bufferpool.eviction;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Streams;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Random;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("frames")
class ResizeTest {
  private static BufferPool.Builder upTo(int frames, int most) {
    return small(frames).maxCapacityBytes((long) most * PAGE);
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void everyFrameOfEachSizeIsUsableAndNoChangeIsLost(Eviction eviction) throws IOException {
    MemoryStore store = zeroed(6000);
    Random random = new Random(1);
    try (BufferPool pool = upTo(300, 6000).partitions(3).eviction(eviction).build();
        PagedFile file = pool.open(store)) {
      for (int size : new int[] {900, 3, 4, 5, 6000, 2999, 3000, 30, 301}) {
        long[] pages = random.longs(400, 0, 6000).toArray();
        Streams.change(file, pages);
        pool.resize((long) size * PAGE);
        assertEquals(size, pool.frames());
        assertEquals(size, pool.stats().frames());
        pool.stats()
            .partitions()
            .forEach(partition -> assertEquals(size / 3.0, partition.frames(), 1.01));
        evictAll(pool);
        assertEquals(size, pool.stats().freeFrames());
        Streams.assertStored(store, pages);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void theHottestPagesAndTheKeptOnesStay(Eviction eviction) throws IOException {
    try (BufferPool pool =
            small(1000).eviction(eviction).backgroundWriter(false).build();
        PagedFile file = pool.open(stamped(1000));
        PageCursor cursor = file.cursor()) {
      for (int page = 0; page < 1000; page++) {
        cursor.peek(page);
      }
      for (int access = 0; access < 1000; access++) {
        cursor.peek(800 + access % 100);
      }
      file.keep(950, 1000);
      cursor.peek(850);
      pool.resize(200 * PAGE);
      assertFalse(cursor.validate());
      long misses = file.stats().misses();
      for (long page = 800; page < 1000; page += page == 899 ? 51 : 1) {
        assertEquals(stamp(page), get(file, page));
      }
      assertEquals(misses, file.stats().misses());
      assertEquals(200, file.residentPages());
      assertRefused(
          IllegalArgumentException.class, () -> pool.resize(50 * PAGE), "wanted=" + 50 * PAGE);
    }
  }

  @Test
  void aFailureLeavesTheOldSizeAndEveryChange() throws IOException {
    MemoryStore store = zeroed(64);
    RecordingLog log = new RecordingLog();
    try (BufferPool pool =
            small(64).timeout(BRIEF).backgroundWriter(false).writeAheadLog(log).build();
        PagedFile file = pool.open(store)) {
      for (int page = 0; page < 64; page++) {
        log.change(file, page);
      }
      store.failing(Op.WRITE, "full");
      assertRefused(IOException.class, () -> pool.resize(8 * PAGE), "full");
      store.before(Op.WRITE, position -> assertTrue(log.durableLsn() > position / PAGE));
      try (PageCursor held = file.read(63)) {
        assertRefused(
            PoolTimeoutException.class,
            () -> pool.resize(8 * PAGE),
            "keeps its size of " + 64 * PAGE,
            "page " + held.pageNumber());
      }
      assertEquals(64, pool.frames());
      evictAll(pool);
      pool.resize(8 * PAGE);
      for (int page = 0; page < 64; page++) {
        assertEquals(page + 1, get(file, page));
      }
      assertRefused(
          IllegalArgumentException.class, () -> pool.resize(65 * PAGE), "most=" + 64 * PAGE);
    }
  }

  @Test
  void roomToGrowTakesNoMemoryAndSmallStepsFewSegments() throws Exception {
    try (BufferPool pool = upTo(16, 100_000).jmxName("resized").build()) {
      assertEquals(1, pool.memory().segments().size());
      assertTrue(pool.memory().segments().get(0).bytes() < 32 * PAGE);
      for (int size = 17; size < 2000; size++) {
        pool.resize((long) size * PAGE);
      }
      assertTrue(pool.memory().segments().size() < 50);
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("io.bufferpool:type=BufferPool,name=resized"),
              "resize",
              new Object[] {100L * PAGE},
              new String[] {"long"});
      assertEquals(100, pool.frames());
    }
  }
}
