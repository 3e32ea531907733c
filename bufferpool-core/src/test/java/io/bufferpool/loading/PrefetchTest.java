package io.bufferpool.loading;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Cached;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Prefetching, prewarming, access only if resident, and the hint that a page is not needed. */
class PrefetchTest {
  @Test
  void prefetchReturnsWhileTheStoreIsBlockedAndItsQueueIsFull() throws Exception {
    MemoryStore store = stamped(2000);
    try (BufferPool pool = small(256).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store);
      Task.run(() -> {
            for (long page = 0; page < 2000; page++) {
              file.prefetch(page, page + 1);
            }
          })
          .join();
      gate.awaitArrivals(1);
      assertFalse(file.cursor().peekIfResident(0));
      assertEquals(0, residentPages(file));
      gate.open();
      assertEquals(stamp(0), get(file, 0));
      file.close();
      assertEquals(256, freeFrames(pool));
    }
  }

  @Test
  void listInAnyOrderIsLoadedOnceWithNeighboursTogether() throws IOException {
    MemoryStore store = stamped(100);
    try (BufferPool pool = small(256).build()) {
      PagedFile file = pool.open(store);
      long[] pages = {50, 8, 7, 9, 8, 99};
      file.prefetch(pages);
      Cached.awaitReadAhead(file, 5);
      assertArrayEquals(new long[] {50, 8, 7, 9, 8, 99}, pages);
      for (long page : pages) {
        assertEquals(stamp(page), get(file, page));
      }
      assertEquals(3, store.count(Op.READ));
      assertEquals(0, file.stats().misses());
    }
  }

  @ParameterizedTest
  @EnumSource
  void prefetchPromotesNothingAndItsFirstReadIsOneAccess(Eviction eviction) throws IOException {
    try (BufferPool pool = small(256).eviction(eviction).build()) {
      PagedFile file = pool.open(stamped(3));
      get(file, 0);
      get(file, 1);
      String afterOneAccess = Cached.states(file, pool).get(1L);
      file.prefetch(1, 3);
      Cached.awaitReadAhead(file, 1);
      assertEquals(afterOneAccess, Cached.states(file, pool).get(1L));
      get(file, 2);
      assertEquals(afterOneAccess, Cached.states(file, pool).get(2L));
    }
  }

  @Test
  void failedPrefetchLeaksNothing() throws IOException {
    MemoryStore store = stamped(16).failing(Op.READ, "bad disk");
    try (BufferPool pool = small(256).build()) {
      PagedFile file = pool.open(store);
      file.prefetch(0, 16);
      Await.until(
          "the read fails, and then that of each page",
          () -> store.count(Op.READ) == 1 + 16 && freeFrames(pool) == 256);
      assertCausedBy("bad disk", () -> get(file, 3));
      assertCausedBy("bad disk", () -> file.prewarm(Placement.LOCAL_FIRST));
      store.heal();
      assertEquals(stamp(3), get(file, 3));
      evictAll(pool);
    }
  }

  @Test
  void loadersComeFromTheFactoryAreNamedAndEndAtClose() throws Exception {
    List<Thread> made = new CopyOnWriteArrayList<>();
    List<Thread> readers = new CopyOnWriteArrayList<>();
    Gate gate = new Gate();
    MemoryStore store = stamped(10).before(Op.READ, position -> {
      readers.add(Thread.currentThread());
      gate.pass();
    });
    ThreadFactory factory = task -> {
      Thread thread = new Thread(task);
      made.add(thread);
      return thread;
    };
    try (BufferPool pool = small(256).threadFactory(factory).build();
        gate) {
      pool.open(store).prefetch(0, 10);
      gate.awaitArrivals(1);
      assertTrue(made.containsAll(readers));
      assertTrue(readers.get(0).getName().matches("bufferpool-\\d+-worker"));
      Task<Void> closing = Task.run(pool::close).awaitParked();
      assertFalse(store.isClosed());
      gate.open();
      closing.join();
      assertEquals(List.of(), made.stream().filter(Thread::isAlive).toList());
    }
  }

  private static boolean moveIfResident(Mode mode, PageCursor cursor, long page) {
    return switch (mode) {
      case PEEK -> cursor.peekIfResident(page);
      case READ -> cursor.readIfResident(page);
      case WRITE -> cursor.writeIfResident(page);
    };
  }

  @ParameterizedTest
  @EnumSource
  void ifResidentNeitherLoadsNorWaits(Mode mode) throws IOException {
    MemoryStore store = stamped(3);
    try (BufferPool pool = small(16).build();
        PagedFile file = pool.open(store);
        PageCursor cursor = file.cursor();
        PageCursor writer = file.write(1)) {
      get(file, 0);
      for (int round = 0; round < 20; round++) {
        assertTrue(moveIfResident(mode, cursor, 0));
        assertEquals(stamp(0), cursor.getLong(0));
        assertFalse(moveIfResident(mode, cursor, round % 2 == 0 ? writer.pageNumber() : 2));
        assertThrows(IllegalStateException.class, cursor::pageNumber);
      }
      assertRefused(
          IndexOutOfBoundsException.class, () -> moveIfResident(mode, cursor, 3), "page=3");
      assertEquals(2, store.count(Op.READ));
    }
  }

  @Test
  void dontNeedFreesACleanPageAndDoomsADirtyOrHeldOne() throws IOException {
    MemoryStore store = stamped(4);
    try (BufferPool pool = small(16).eviction(Eviction.CLOCK_SWEEP).build();
        PagedFile file = pool.open(store);
        PageCursor peeker = file.cursor();
        PageCursor held = file.read(2)) {
      peeker.peek(0);
      put(file, 1, 42);
      for (long page = 0; page < 4; page++) {
        file.dontNeed(page);
      }
      assertEquals(Map.of(1L, "count=0", 2L, "count=0"), Cached.states(file, pool));
      assertEquals(14, freeFrames(pool));
      assertFalse(peeker.validate());
      assertEquals(stamp(2), held.getLong(0));
    }
    assertEquals(42, store.longAt(PAGE));
  }

  @Test
  void hintsOutsideTheFileAreRefused() throws IOException {
    try (BufferPool pool = small(16).build()) {
      PagedFile file = pool.open(stamped(4));
      assertRefused(IndexOutOfBoundsException.class, () -> file.prefetch(0, 5), "to=5");
      assertRefused(
          IndexOutOfBoundsException.class, () -> file.prefetch(new long[] {0, 4}), "page=4");
      assertRefused(IndexOutOfBoundsException.class, () -> file.dontNeed(-1), "page=-1");
    }
  }

  @Test
  void prewarmPlacesPagesAsAskedUnlessTheNodeIsFixed() throws IOException {
    try (BufferPool pool =
        small(256).topology(Topology.simulated(2, () -> 1)).partitions(2).build()) {
      PagedFile local = pool.open(stamped(40));
      PagedFile spread = pool.open(stamped(40));
      PagedFile fixed = pool.open(stamped(40), FileOptions.defaults().withNode(0));
      assertEquals(40, local.prewarm(Placement.LOCAL_FIRST));
      assertEquals(40, spread.prewarm(Placement.INTERLEAVED));
      assertEquals(40, fixed.prewarm(Placement.INTERLEAVED));
      assertEquals(0, local.prewarm(Placement.INTERLEAVED));
      assertEquals(Map.of(1, 40L), local.residentPagesByNode());
      assertEquals(Map.of(0, 20L, 1, 20L), spread.residentPagesByNode());
      assertEquals(Map.of(0, 40L), fixed.residentPagesByNode());
      for (long page = 0; page < 40; page++) {
        assertEquals(stamp(page), get(spread, page));
      }
      assertEquals(0, spread.stats().misses());
    }
  }

  @ParameterizedTest
  @EnumSource
  void prewarmStopsAtThePoolsSize(Eviction eviction) throws IOException {
    MemoryStore store = stamped(1000);
    try (BufferPool pool = small(256).eviction(eviction).build()) {
      PagedFile file = pool.open(store);
      assertEquals(256, file.prewarm(Placement.LOCAL_FIRST));
      assertEquals(16, store.count(Op.READ));
      assertEquals(
          LongStream.range(0, 256).boxed().collect(Collectors.toSet()),
          Cached.states(file, pool).keySet());
    }
  }
}
