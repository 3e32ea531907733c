package io.bufferpool.monitoring;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.AccessStats;
import io.bufferpool.BufferPool;
import io.bufferpool.FileStats;
import io.bufferpool.FrameStats;
import io.bufferpool.Operation;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.PoolStats;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.Topology;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;

class SnapshotTest {
  private static final List<ToLongFunction<AccessStats>> TOTALS = List.of(
      AccessStats::hits,
      AccessStats::misses,
      AccessStats::evictions,
      AccessStats::writes,
      AccessStats::allocations,
      AccessStats::borrowed,
      AccessStats::migrations,
      AccessStats::localSamples,
      AccessStats::remoteSamples,
      AccessStats::pagesReadAhead,
      AccessStats::latchWaits,
      AccessStats::frameWaits);

  private static BufferPool.Builder quiet(int frames) {
    return small(frames).backgroundWriter(false);
  }

  private static List<AccessStats> views(BufferPool pool, PagedFile file) {
    return List.of(pool.stats(), pool.stats().partitions().get(0), file.stats());
  }

  private static long timed(AccessStats stats, Operation operation) {
    return stats.latencyNanos(operation).getTotalCount();
  }

  @Test
  void poolPartitionAndFileCountTheSameWork() throws IOException {
    try (BufferPool pool = quiet(8).build();
        Holds holds = new Holds()) {
      PagedFile file = pool.open(stamped(8));
      PagedFile idle = pool.open(stamped(8));
      put(file, 0, 1);
      put(file, 2, 1);
      get(file, 0);
      file.allocate().close();
      holds.read(file, 4, 6);
      for (AccessStats stats : views(pool, file)) {
        assertEquals(1, stats.hits());
        assertEquals(4, stats.misses());
        assertEquals(5, stats.allocations());
        assertEquals(3, stats.dirtyPages());
        assertEquals(2, stats.heldPages());
        assertEquals(4, timed(stats, Operation.READ));
      }
      assertEquals(8, pool.stats().frames());
      assertEquals(3, pool.stats().freeFrames());
      TOTALS.forEach(total -> assertEquals(0, total.applyAsLong(idle.stats())));
    }
  }

  @Test
  void writesAreCountedByCauseAndTimed() throws IOException {
    MemoryStore store = stamped(8);
    try (BufferPool pool = quiet(4).build()) {
      PagedFile file = pool.open(store);
      put(file, 0, 1);
      put(file, 1, 1);
      put(file, 2, 1);
      file.flush();
      put(file, 0, 2);
      put(file, 2, 2);
      pool.checkpoint();
      put(file, 1, 3);
      evictAll(pool);
      for (AccessStats stats : views(pool, file)) {
        assertEquals(3, stats.writes(WriteCause.FLUSH));
        assertEquals(2, stats.writes(WriteCause.CHECKPOINT));
        assertEquals(1, stats.writes(WriteCause.EVICTION));
        assertEquals(6, stats.writes());
        assertEquals(3, stats.evictions());
        assertEquals(0, stats.dirtyPages());
        assertEquals(store.count(Op.WRITE), timed(stats, Operation.WRITE));
        assertEquals(2, timed(stats, Operation.FORCE));
      }
      assertEquals(1, timed(pool.stats(), Operation.CHECKPOINT));
      assertEquals(0, timed(file.stats(), Operation.CHECKPOINT));
      assertTrue(pool.stats().inspectedPerVictim().getTotalCount() >= 3);
    }
  }

  @Test
  void backgroundWritesAndReadAheadAreCounted() throws IOException {
    try (BufferPool pool = small(8).dirtyLimit(0.25).build()) {
      PagedFile file = pool.open(stamped(6));
      file.prewarm(Placement.LOCAL_FIRST);
      for (long page = 0; page < 6; page++) {
        put(file, page, 1);
      }
      Await.until(
          "background writes show",
          () -> views(pool, file).stream()
              .allMatch(stats -> stats.writes(WriteCause.BACKGROUND) > 0));
      views(pool, file).forEach(stats -> assertEquals(6, stats.pagesReadAhead()));
    }
  }

  @Test
  void waitsForPagesAndForFramesAreCountedApart() throws IOException {
    try (BufferPool pool = quiet(2).timeout(BRIEF).build();
        Holds holds = new Holds()) {
      PagedFile file = pool.open(stamped(3));
      holds.read(file, 0, 2);
      assertThrows(PoolTimeoutException.class, () -> file.write(0));
      for (AccessStats stats : views(pool, file)) {
        assertEquals(1, stats.latchWaits());
        assertEquals(1, timed(stats, Operation.LATCH_WAIT));
        assertEquals(0, stats.frameWaits());
      }
      assertThrows(PoolExhaustedException.class, () -> file.read(2));
      views(pool, file).forEach(stats -> assertEquals(1, stats.frameWaits()));
    }
  }

  @Test
  void borrowingSamplesAndMigrationShowOnTwoSimulatedNodes() throws IOException {
    AtomicInteger node = new AtomicInteger();
    try (BufferPool pool =
        quiet(16).topology(Topology.simulated(2, node::get)).partitions(2).build()) {
      PagedFile file = pool.open(stamped(16));
      for (long page = 0; page < 10; page++) {
        get(file, page);
      }
      views(pool, file).forEach(stats -> assertEquals(2, stats.borrowed()));
      assertEquals(
          List.of(0, 6),
          pool.stats().partitions().stream().map(FrameStats::freeFrames).toList());
      node.set(1);
      try (PageCursor cursor = file.cursor()) {
        for (int i = 0; i < 50_000; i++) {
          cursor.peek(0);
        }
      }
      for (AccessStats stats : List.of(pool.stats(), file.stats())) {
        assertEquals(1, stats.migrations());
        assertTrue(stats.remoteSamples() > 0 && stats.localSamples() > 0, stats::toString);
        assertEquals(
            (double) stats.localSamples() / (stats.localSamples() + stats.remoteSamples()),
            stats.localShare());
      }
    }
  }

  @Test
  void aDifferenceHasTheWorkBetweenAndTheLaterLevels() throws IOException {
    try (BufferPool pool = quiet(8).build()) {
      PagedFile file = pool.open(stamped(8));
      put(file, 0, 1);
      PoolStats before = pool.stats();
      FileStats fileBefore = file.stats();
      get(file, 0);
      put(file, 1, 1);
      get(file, 2);
      PoolStats after = pool.stats();
      after.latencyNanos(Operation.READ).reset();
      for (AccessStats since : List.of(
          after.minus(before),
          after.partitions().get(0).minus(before.partitions().get(0)),
          file.stats().minus(fileBefore))) {
        assertEquals(1, since.hits());
        assertEquals(2, since.misses());
        assertEquals(2, timed(since, Operation.READ));
        assertEquals(2, since.dirtyPages());
      }
      assertEquals(5, after.minus(before).freeFrames());
      assertEquals(1, timed(before, Operation.READ));
      assertEquals(3, timed(after, Operation.READ));
    }
  }

  @Test
  void onlyAnEarlierSnapshotOfTheSameThingIsSubtracted() throws IOException {
    try (BufferPool pool = quiet(8).partitions(2).build();
        BufferPool twin = quiet(8).partitions(2).build();
        BufferPool single = quiet(8).build()) {
      PagedFile file = pool.open(stamped(8));
      FileStats other = pool.open(stamped(8)).stats();
      PoolStats before = pool.stats();
      FileStats fileBefore = file.stats();
      get(file, 0);
      Class<IllegalArgumentException> refusal = IllegalArgumentException.class;
      String remedy = "later.minus(earlier)";
      assertRefused(refusal, () -> before.minus(pool.stats()), remedy);
      assertRefused(refusal, () -> pool.stats().minus(twin.stats()), remedy);
      assertRefused(refusal, () -> pool.stats().minus(single.stats()), remedy);
      assertRefused(
          refusal, () -> before.partitions().get(0).minus(before.partitions().get(1)), remedy);
      assertRefused(refusal, () -> fileBefore.minus(file.stats()), remedy);
      assertRefused(refusal, () -> file.stats().minus(other), remedy);
    }
  }

  @Test
  void differencesTakenUnderLoadAddUpToTheTotals() throws Exception {
    try (BufferPool pool = small(32).partitions(2).build()) {
      PagedFile file = pool.open(stamped(96));
      List<Task<Void>> load = Task.start(3, thread -> {
        SplittableRandom random = new SplittableRandom(thread);
        try (PageCursor cursor = file.cursor()) {
          for (int i = 0; i < 3000; i++) {
            Mode.values()[thread].move(cursor, random.nextLong(96));
          }
        }
      });
      PoolStats first = pool.stats();
      PoolStats last = first;
      FileStats lastOfFile = file.stats();
      long accesses = first.hits() + first.misses();
      long accessesOfFile = lastOfFile.hits() + lastOfFile.misses();
      long reads = first.transferBytes(Operation.READ).getTotalCount();
      for (boolean ended = false; !ended; ) {
        ended = load.stream().allMatch(Task::isDone);
        PoolStats now = pool.stats();
        FileStats nowOfFile = file.stats();
        PoolStats since = now.minus(last);
        FileStats sinceOfFile = nowOfFile.minus(lastOfFile);
        accesses += since.hits() + since.misses();
        accessesOfFile += sinceOfFile.hits() + sinceOfFile.misses();
        reads += since.transferBytes(Operation.READ).getTotalCount();
        for (ToLongFunction<AccessStats> total : TOTALS) {
          assertEquals(
              total.applyAsLong(since),
              since.partitions().stream().mapToLong(total).sum());
        }
        last = now;
        lastOfFile = nowOfFile;
      }
      Task.joinAll(load);
      assertEquals(9000, accesses);
      assertEquals(9000, accessesOfFile);
      assertEquals(last.misses(), reads);
    }
  }
}
