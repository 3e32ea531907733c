package io.bufferpool.monitoring;

import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.AccessStats;
import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PartitionStats;
import io.bufferpool.PoolStats;
import io.bufferpool.Topology;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StatsTest {
  @ParameterizedTest
  @EnumSource
  void everyAccessIsOneHitOrOneMiss(Eviction eviction) throws Exception {
    MemoryStore store = stamped(40);
    try (BufferPool pool = small(16).eviction(eviction).build()) {
      PagedFile file = pool.open(store);
      Task.runAll(3, thread -> {
        SplittableRandom random = new SplittableRandom(thread);
        try (PageCursor cursor = file.cursor()) {
          for (int i = 0; i < 5001; i++) {
            Mode.values()[thread].move(cursor, random.nextLong(40));
          }
        }
      });
      PoolStats stats = pool.stats();
      assertEquals(store.count(Op.READ), stats.misses());
      assertEquals(3 * 5001, stats.hits() + stats.misses());
      assertEquals(stats.misses() - residentPages(file), stats.evictions());
      assertEquals(0, stats.writes());
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOpenCursorIsAtMostOneBatchOfHitsBehind(Mode mode) throws IOException {
    try (BufferPool pool = small(2).build()) {
      PoolStats before = pool.stats();
      try (PageCursor cursor = pool.open(stamped(1)).cursor()) {
        for (int hits = 0; hits <= 5000; hits++) {
          mode.move(cursor, 0);
          long behind = hits - pool.stats().hits();
          assertTrue(behind >= 0 && behind <= 1024, "behind by " + behind);
        }
        assertEquals(1, pool.stats().misses());
      }
      assertEquals(5000, pool.stats().hits());
      assertEquals(0, before.hits() + before.misses(), "a snapshot does not change");
    }
  }

  @Test
  void aNewPageIsNeitherAHitNorAMiss() throws IOException {
    try (BufferPool pool = small(2).build()) {
      pool.open(zeroed(0)).allocate().close();
      assertEquals(0, pool.stats().hits() + pool.stats().misses());
    }
  }

  @Test
  void hitsAndMissesCountWhereTheThreadIs() throws IOException {
    AtomicInteger node = new AtomicInteger();
    try (BufferPool pool =
        small(4).topology(Topology.simulated(2, node::get)).partitions(2).build()) {
      PagedFile file = pool.open(stamped(1));
      get(file, 0);
      node.set(1);
      try (PageCursor cursor = file.cursor()) {
        for (int i = 0; i < 100_000; i++) {
          cursor.peek(0);
        }
      }
      List<PartitionStats> partitions = pool.stats().partitions();
      assertEquals(List.of(1L, 0L), partitions.stream().map(AccessStats::misses).toList());
      assertEquals(
          List.of(0L, 100_000L), partitions.stream().map(AccessStats::hits).toList());
    }
  }
}
