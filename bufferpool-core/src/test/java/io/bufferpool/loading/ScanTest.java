package io.bufferpool.loading;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.SALT;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.Ring;
import io.bufferpool.Topology;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Cached;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In these pools a read takes 16 pages, a ring has 32 frames, and a quarter is 64. */
class ScanTest {
  private static final int FRAMES = 256;
  private static final int RUN = 16;
  private static final int RING = 32;

  private static void scan(PagedFile file, long from, long to, Ring ring) throws IOException {
    try (PageScan scan = file.scan(from, to, ring)) {
      expect(scan, from, to);
      assertFalse(scan.next());
    }
  }

  private static void expect(PageScan scan, long from, long to) throws IOException {
    for (long page = from; page < to; page++) {
      assertTrue(scan.next());
      assertEquals(page, scan.pageNumber());
      assertEquals(stamp(page), scan.getLong(0));
      assertEquals(stamp(page) + PAGE - 8, scan.getLong(PAGE - 8));
    }
  }

  @ParameterizedTest
  @EnumSource
  void visitsEachPageInOrderInLargeReads(Ring ring) throws IOException {
    MemoryStore store = stamped(1000);
    try (BufferPool pool = small(FRAMES).build()) {
      PagedFile file = pool.open(store);
      scan(file, 3, 3 + 60 * RUN + 1, ring);
      assertEquals(61, store.count(Op.READ));
      assertEquals(60 * RUN + 1, file.stats().pagesReadAhead());
      assertEquals(60 * RUN + 1, file.stats().misses());
      assertEquals(0, file.stats().hits());
      evictAll(pool);
    }
  }

  @ParameterizedTest
  @EnumSource
  void oddTailIsPaddedWithZerosInUsedFrames(Ring ring) throws IOException {
    MemoryStore store = MemoryStore.stamped(100L * PAGE + 8, SALT).transferAtMost(700);
    try (BufferPool pool = small(FRAMES).build()) {
      evictAll(pool);
      try (PageScan scan = pool.open(store).scan(0, 101, ring)) {
        expect(scan, 0, 100);
        assertTrue(scan.next());
        assertEquals(stamp(100), scan.getLong(0));
        for (int offset = 8; offset < PAGE; offset += 8) {
          assertEquals(0, scan.getLong(offset));
        }
      }
    }
    assertEquals(100L * PAGE + 8, store.length());
  }

  @ParameterizedTest
  @CsvSource({"AUTO,64,64", "AUTO,65,32", "ALWAYS,64,32", "NEVER,200,200"})
  void ringIsUsedAboveAQuarterUnlessForcedOrForbidden(Ring ring, int pages, int kept)
      throws IOException {
    try (BufferPool pool = small(FRAMES).build()) {
      PagedFile file = pool.open(stamped(500));
      scan(file, 100, 100 + pages, ring);
      assertEquals(kept, residentPages(file));
    }
  }

  @Test
  void ringLiesOnTheScannersNodeWhateverThePlacement() throws IOException {
    try (BufferPool pool = small(FRAMES)
        .topology(Topology.simulated(4, () -> 2))
        .partitions(4)
        .placement(Placement.INTERLEAVED)
        .build()) {
      PagedFile file = pool.open(stamped(500));
      scan(file, 0, 500, Ring.AUTO);
      assertEquals(Map.of(2, (long) RING), file.residentPagesByNode());
    }
  }

  @ParameterizedTest
  @EnumSource
  void ringUsesCachedPagesInPlaceAndDoesNotPromoteThem(Eviction eviction) throws IOException {
    try (BufferPool pool = small(FRAMES).eviction(eviction).build()) {
      PagedFile file = pool.open(stamped(600));
      for (long page = 0; page < 600; page += 6) {
        get(file, page);
      }
      Map<Long, String> before = Cached.states(file, pool);
      scan(file, 0, 600, Ring.AUTO);
      Map<Long, String> after = new HashMap<>(Cached.states(file, pool));
      after.keySet().retainAll(before.keySet());
      assertEquals(before, after);
      assertEquals(500, file.stats().pagesReadAhead());
      assertEquals(100, file.stats().hits());
    }
  }

  @Test
  void withoutARingEachVisitIsOneAccess() throws IOException {
    try (BufferPool pool = small(FRAMES).eviction(Eviction.CLOCK_SWEEP).build()) {
      PagedFile file = pool.open(stamped(2));
      get(file, 0);
      scan(file, 0, 2, Ring.NEVER);
      assertEquals(Map.of(0L, "count=2", 1L, "count=1"), Cached.states(file, pool));
    }
  }

  @Test
  void ringLeavesAPageThatSomeoneElseUsed() throws IOException {
    try (BufferPool pool = small(FRAMES).build()) {
      PagedFile file = pool.open(stamped(500));
      try (PageScan scan = file.scan(0, 500)) {
        expect(scan, 0, 1);
        get(file, 5);
        expect(scan, 1, 500);
      }
      assertTrue(Cached.states(file, pool).containsKey(5L));
      assertEquals(RING + 1, residentPages(file));
    }
  }

  @Test
  void ordinaryMovesDoNotChangeWhatComesNext() throws IOException {
    try (BufferPool pool = small(FRAMES).build();
        PageScan scan = pool.open(stamped(100)).scan(10, 12)) {
      assertThrows(IllegalStateException.class, scan::pageNumber);
      expect(scan, 10, 11);
      scan.read(90);
      expect(scan, 11, 12);
      assertFalse(scan.next());
      assertThrows(IllegalStateException.class, scan::pageNumber);
    }
  }

  @ParameterizedTest
  @EnumSource
  void failedReadsLeakNothingAndCanBeRepeated(Ring ring) throws IOException {
    MemoryStore store = stamped(300);
    List<MemoryStore.Hook> faults = List.of(
        position -> {
          throw new IOException("bad disk");
        },
        position -> {
          throw new IllegalStateException("bad disk");
        },
        position -> {
          throw new InternalError("bad disk");
        });
    try (BufferPool pool = small(FRAMES).build()) {
      PagedFile file = pool.open(store);
      try (PageScan scan = file.scan(0, 300, ring)) {
        store.before(Op.READ, position -> {
          if (position >= 3 * RUN * PAGE) {
            faults.get(0).run(position);
          }
        });
        expect(scan, 0, 3 * RUN);
        for (int attempt = 0; attempt < 60; attempt++) {
          store.before(Op.READ, faults.get(attempt % faults.size()));
          assertCausedBy("bad disk", scan::next);
        }
        Await.until(
            "the reads ahead have failed too",
            () -> freeFrames(pool) + residentPages(file) == FRAMES);
        store.heal();
        expect(scan, 3 * RUN, 300);
      }
      evictAll(pool);
    }
  }

  @Test
  void scansAndWritersLoseNoUpdate() throws Exception {
    int pages = 300;
    int rounds = 10;
    MemoryStore store = zeroed(pages);
    try (BufferPool pool = small(128).build()) {
      PagedFile file = pool.open(store);
      Task.runAll(5, index -> {
        for (int round = 0; round < rounds; round++) {
          if (index < 2) {
            try (PageScan scan = file.scanForWrite(0, pages, Ring.values()[round % 3])) {
              while (scan.next()) {
                addOne(scan);
              }
            }
          } else if (index == 2) {
            for (int step = 0; step < pages; step++) {
              try (PageCursor cursor = file.write(step * 7 % pages)) {
                addOne(cursor);
              }
              file.dontNeed(step);
            }
          } else {
            file.prefetch(round * 20, pages);
            try (PageScan scan = file.scan(0, pages)) {
              while (scan.next()) {
                assertEquals(scan.getLong(0) * scan.pageNumber(), scan.getLong(PAGE - 8));
              }
            }
          }
        }
      });
      file.close();
      assertEquals(128, freeFrames(pool));
    }
    for (long page = 0; page < pages; page++) {
      assertEquals(3 * rounds, store.longAt(page * PAGE));
    }
  }

  private static void addOne(PageCursor cursor) {
    long count = cursor.getLong(0) + 1;
    cursor.putLong(0, count);
    cursor.putLong(PAGE - 8, count * cursor.pageNumber());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bulkWritesStayInTheRingAndLeaveInLargeWrites(boolean append) throws IOException {
    int pages = 20 * RING;
    MemoryStore store = stamped(append ? 0 : pages);
    try (BufferPool pool = small(FRAMES).build()) {
      PagedFile file = pool.open(store);
      try (PageScan scan =
          append ? file.append(pages, Ring.AUTO) : file.scanForWrite(0, pages, Ring.AUTO)) {
        while (scan.next()) {
          assertEquals(append ? 0 : stamp(scan.pageNumber()), scan.getLong(0));
          scan.putLong(0, ~scan.pageNumber());
        }
      }
      assertEquals(RING, residentPages(file));
      assertEquals(19, store.count(Op.WRITE));
    }
    assertEquals((long) pages * PAGE, store.length());
    for (long page = 0; page < pages; page++) {
      assertEquals(~page, store.longAt(page * PAGE));
    }
  }

  @Test
  void appendGrowsOnlyByItsStepsAndSurvivesAFailedWrite() throws IOException {
    MemoryStore store = zeroed(0).failing(Op.WRITE, "disk full");
    try (BufferPool pool = small(FRAMES).build()) {
      PagedFile file = pool.open(store);
      try (PageScan scan = file.append(1000, Ring.ALWAYS)) {
        for (long page = 0; page < 50; page++) {
          if (page == RING) {
            assertCausedBy("disk full", scan::next);
            store.heal();
          }
          assertEquals(page, file.pageCount());
          assertTrue(scan.next());
          scan.putLong(0, page + 1);
        }
      }
      evictAll(pool);
    }
    assertEquals(50 * PAGE, store.length());
    for (long page = 0; page < 50; page++) {
      assertEquals(page + 1, store.longAt(page * PAGE));
    }
  }

  @ParameterizedTest
  @EnumSource
  void ordinaryCursorNeverReadsAhead(Mode mode) throws IOException {
    MemoryStore store = stamped(500);
    try (BufferPool pool = small(FRAMES).build();
        PagedFile file = pool.open(store);
        PageCursor cursor = file.cursor()) {
      for (long page = 0; page < 100; page++) {
        assertEquals(stamp(page), mode.firstLong(cursor, page));
        assertEquals(page + 1, residentPages(file));
      }
      assertEquals(100, store.count(Op.READ));
    }
  }

  @Test
  void badRangesAndClosedScansAreRefused() throws IOException {
    try (BufferPool pool = small(FRAMES).build()) {
      PagedFile file = pool.open(stamped(10));
      assertRefused(IndexOutOfBoundsException.class, () -> file.scan(-1, 5), "from=-1");
      assertRefused(IndexOutOfBoundsException.class, () -> file.scan(6, 5), "from=6", "to=5");
      assertRefused(
          IndexOutOfBoundsException.class, () -> file.scanForWrite(0, 11, Ring.AUTO), "to=11");
      assertRefused(IllegalArgumentException.class, () -> file.append(-1, Ring.AUTO), "pages=-1");
      assertFalse(file.scan(10, 10).next());
      PageScan closed = file.scan(0, 10);
      closed.close();
      assertThrows(IllegalStateException.class, closed::next);
      PageScan orphan = file.scan(0, 10);
      file.close();
      assertThrows(IllegalStateException.class, orphan::next);
    }
  }
}
