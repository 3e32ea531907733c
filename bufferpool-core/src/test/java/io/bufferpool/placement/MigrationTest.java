package io.bufferpool.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.AccessStats;
import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Pools;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Sampling, and the moving of pages between simulated nodes. */
@Tag("frames")
class MigrationTest {
  private static final int HOT_PAGES = 16;
  private static final int ALL_PAGES = 400;
  private static final int ACCESSES_PER_NODE = 32_768;

  private volatile int node;

  private BufferPool.Builder twoNodes(int frames) {
    return Pools.small(frames).partitions(2).topology(Topology.simulated(2, () -> node));
  }

  private static void loop(PagedFile file, Mode mode, int pages, int passes) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      for (int access = 0; access < pages * passes; access++) {
        assertEquals(Pools.stamp(access % pages), mode.firstLong(cursor, access % pages));
      }
    }
  }

  /** Loads four pages on node 0, then uses them from node 1. */
  private PagedFile useFromAfar(BufferPool pool, FileOptions options, Mode mode)
      throws IOException {
    PagedFile file = pool.open(Pools.stamped(4), options);
    node = 0;
    loop(file, mode, 4, 1);
    node = 1;
    loop(file, mode, 4, 4000);
    return file;
  }

  private static long samples(AccessStats stats) {
    return stats.localSamples() + stats.remoteSamples();
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  void pagesFollowTheirUserWithoutAMissOrALostFrame(Mode mode) throws IOException {
    try (BufferPool pool = twoNodes(16).build()) {
      PagedFile file = useFromAfar(pool, FileOptions.defaults(), mode);
      assertEquals(4, file.residentPagesByNode().get(1));
      assertEquals(4, file.stats().misses());
      assertEquals(4, file.stats().migrations());
      assertEquals(4, pool.stats().partitions().get(1).migrations());
      assertEquals(8, pool.stats().partitions().get(0).freeFrames());
      assertEquals(16_000 / 64.0, samples(file.stats()), 60);
      assertEquals(
          file.stats().remoteSamples(), pool.stats().partitions().get(0).remoteSamples());
      assertEquals(file.stats().localSamples(), pool.stats().partitions().get(1).localSamples());
      assertEquals(
          samples(file.stats()),
          pool.inspect()
              .mapToLong(frame -> frame.localSamples() + frame.remoteSamples())
              .sum());
    }
  }

  @Test
  void aHeldPageStaysAndMovingItLaterSendsOptimisticReadersBack() throws IOException {
    try (BufferPool pool = twoNodes(16).build()) {
      PagedFile file = pool.open(Pools.stamped(1));
      PageCursor peeking = file.cursor();
      try (PageCursor held = file.read(0)) {
        peeking.peek(0);
        node = 1;
        loop(file, Mode.PEEK, 1, 4000);
        assertEquals(0, file.stats().migrations());
        assertEquals(Pools.stamp(0), held.getLong(0));
      }
      assertTrue(peeking.validate());
      loop(file, Mode.PEEK, 1, 4000);
      assertEquals(1, file.stats().migrations());
      assertFalse(peeking.validate());
    }
  }

  @Test
  void aTradeWithColderPagesKeepsTheirChangesAndWritesNothing() throws IOException {
    try (BufferPool pool = twoNodes(8).build()) {
      MemoryStore store = Pools.zeroed(4);
      PagedFile cold = pool.open(store);
      node = 1;
      for (int page = 0; page < 4; page++) {
        Pools.put(cold, page, 70 + page);
      }
      assertEquals(
          4,
          useFromAfar(pool, FileOptions.defaults(), Mode.READ)
              .residentPagesByNode()
              .get(1));
      assertEquals(4, cold.residentPagesByNode().get(0));
      assertEquals(0, pool.stats().writes());
      cold.flush();
      for (int page = 0; page < 4; page++) {
        assertEquals(70 + page, store.longAt(page * Pools.PAGE));
      }
    }
  }

  @Test
  void fixedAndDealtPagesNeverMove() throws IOException {
    FileOptions defaults = FileOptions.defaults();
    for (FileOptions options : List.of(
        defaults.withNode(0),
        defaults.withPlacement(Placement.INTERLEAVED),
        defaults.withPlacement(Placement.BALANCED))) {
      try (BufferPool pool = twoNodes(16).build()) {
        AccessStats stats = useFromAfar(pool, options, Mode.PEEK).stats();
        assertTrue(stats.remoteSamples() > 50, options::toString);
        assertEquals(0, stats.migrations(), options::toString);
      }
    }
  }

  @Test
  void aBacklogMovesAtOnePageInFourSamplesAfterABurst() throws IOException {
    try (BufferPool pool = twoNodes(2000).build()) {
      node = 1;
      PagedFile file = pool.open(Pools.stamped(1000));
      try (PagedFile inTheWay =
          pool.open(Pools.stamped(1000), FileOptions.defaults().withNode(1))) {
        loop(inTheWay, Mode.PEEK, 1000, 1);
        loop(file, Mode.PEEK, 1000, 300);
        assertEquals(0, pool.stats().migrations(), "fixed pages are not traded away");
      }
      long before = samples(file.stats());
      loop(file, Mode.PEEK, 1000, 40);
      long allowed = 64 + (samples(file.stats()) - before) / 4;
      assertEquals(allowed - 3, file.stats().migrations(), 3);
    }
  }

  @Test
  void withMigrationOffPagesAreSampledAndStay() throws IOException {
    try (BufferPool pool = twoNodes(16).migration(false).build()) {
      PagedFile file = useFromAfar(pool, FileOptions.defaults(), Mode.READ);
      assertEquals(4, file.residentPagesByNode().get(0));
      assertEquals(0, file.stats().localShare());
      assertTrue(
          pool.inspect().allMatch(frame -> frame.remoteSamples() > 0 && frame.localSamples() == 0));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, true, 0", "2, false, 4"})
  void onOneNodeOrWithSamplingOffNoHitAsksForItsNode(int nodes, boolean sampling, int calls)
      throws IOException {
    AtomicInteger asked = new AtomicInteger();
    Topology topology = Topology.simulated(nodes, () -> {
      asked.incrementAndGet();
      return node % nodes;
    });
    try (BufferPool pool = twoNodes(16).topology(topology).sampling(sampling).build()) {
      AccessStats stats = useFromAfar(pool, FileOptions.defaults(), Mode.READ).stats();
      assertEquals(calls, asked.get());
      assertEquals(16_000, stats.hits());
      assertEquals(0, samples(stats));
      assertEquals(0, stats.migrations());
    }
  }

  /** All threads move from node to node together, so the pages that move are those they fight for. */
  @ParameterizedTest
  @CsvSource({"CLOCK_SWEEP, 1", "HOT_COOL, 1", "CLOCK_SWEEP, 8"})
  void noUpdateIsLostOrTornWhilePagesMoveAreFlushedAndEvicted(Eviction eviction, int handBatch)
      throws Exception {
    AtomicLong accesses = new AtomicLong();
    AtomicLongArray updates = new AtomicLongArray(ALL_PAGES);
    MemoryStore store = Pools.zeroed(ALL_PAGES);
    Topology topology = Topology.simulated(3, () -> (int) (accesses.get() / ACCESSES_PER_NODE % 3));
    try (BufferPool pool = Pools.small(144)
        .partitions(3)
        .topology(topology)
        .eviction(eviction)
        .handBatch(handBatch)
        .build()) {
      PagedFile file = pool.open(store);
      Task.runAll(4, thread -> {
        SplittableRandom random = new SplittableRandom(thread);
        try (PageCursor cursor = file.cursor()) {
          while (file.stats().migrations() < 500 && accesses.addAndGet(512) < 20_000_000) {
            for (int step = 0; step < 512; step++) {
              access(cursor, random, updates);
            }
            if (random.nextInt(16) == 0) {
              file.flush();
            }
          }
        }
      });
      assertTrue(file.stats().migrations() >= 500, "migrations=" + file.stats().migrations());
      assertTrue(file.stats().evictions() > 0);
      assertEquals(pool.frames(), Pools.residentPages(file) + Pools.freeFrames(pool));
      assertEquals(Pools.residentPages(file), pool.inspect().count());
      file.flush();
      assertEquals(
          0, pool.inspect().filter(frame -> frame.dirty() || frame.held()).count());
      for (int page = 0; page < ALL_PAGES; page++) {
        for (int offset = 0; offset < Pools.PAGE; offset += Long.BYTES) {
          assertEquals(updates.get(page) * stepOf(page), store.longAt(page * Pools.PAGE + offset));
        }
      }
      Pools.evictAll(pool);
    }
  }

  /** What an update adds to every long of a page, so that the value also names the page. */
  private static long stepOf(int page) {
    return ((page + 1L) << 32) + 1;
  }

  private static void access(PageCursor cursor, SplittableRandom random, AtomicLongArray updates)
      throws IOException {
    int page = random.nextInt(random.nextInt(128) == 0 ? ALL_PAGES : HOT_PAGES);
    int choice = random.nextInt(8);
    Mode mode = choice == 0 ? Mode.WRITE : choice < 4 ? Mode.READ : Mode.PEEK;
    long atLeast = updates.get(page);
    long first;
    long last;
    do {
      mode.move(cursor, page);
      first = cursor.getLong(0);
      last = cursor.getLong(Pools.PAGE - Long.BYTES);
    } while (!cursor.validate());
    if (mode == Mode.WRITE) {
      for (int offset = 0; offset < Pools.PAGE; offset += Long.BYTES) {
        cursor.putLong(offset, cursor.getLong(offset) + stepOf(page));
      }
      updates.incrementAndGet(page);
    }
    cursor.release();
    assertEquals(first, last, "torn");
    assertEquals((int) first * stepOf(page), first, "another page's bytes");
    assertTrue((int) first >= atLeast, "stale");
  }
}
