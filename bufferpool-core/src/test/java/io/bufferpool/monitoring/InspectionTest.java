package io.bufferpool.monitoring;

import static io.bufferpool.testing.Failures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.FrameInfo;
import io.bufferpool.PagedFile;
import io.bufferpool.PartitionStats;
import io.bufferpool.Topology;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Pools;
import java.io.IOException;
import java.util.List;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a pool tells of its frames and partitions. */
@Tag("frames")
class InspectionTest {
  private int node;

  private BufferPool twoNodes() {
    return Pools.small(8)
        .partitions(2)
        .sampling(false)
        .eviction(Eviction.CLOCK_SWEEP)
        .topology(Topology.simulated(2, () -> node))
        .build();
  }

  private static List<Long> figures(BufferPool pool, ToLongFunction<PartitionStats> figure) {
    return pool.stats().partitions().stream().map(figure::applyAsLong).toList();
  }

  @Test
  void eachOccupiedFrameIsDescribedAndLookingChangesNothing() throws IOException {
    try (BufferPool pool = twoNodes();
        Holds holds = new Holds()) {
      MemoryStore table = Pools.stamped(10);
      MemoryStore index = Pools.stamped(10);
      PagedFile file = pool.open(table);
      Pools.put(file, 7, 1);
      Pools.get(file, 3);
      Pools.get(file, 3);
      node = 1;
      holds.read(pool.open(index), 5, 6);
      List<FrameInfo> expected = List.of(
          new FrameInfo(0, 0, 0, table.toString(), 7, true, false, "count=1", 0, 0),
          new FrameInfo(0, 1, 0, table.toString(), 3, false, false, "count=2", 0, 0),
          new FrameInfo(1, 0, 1, index.toString(), 5, false, true, "count=1", 0, 0));
      assertEquals(expected, pool.inspect().toList());
      assertEquals(expected, pool.inspect().toList());
      file.close();
      assertEquals(expected.subList(2, 3), pool.inspect().toList());
    }
  }

  /** Only such pages take the hit path, and the hand of a pool with room never moves on. */
  @Test
  void theLastPagesLoadedReachTheTopCountWhileTheHandRests() throws IOException {
    try (BufferPool pool = Pools.small(1000).build()) {
      PagedFile file = pool.open(Pools.stamped(950));
      for (int access = 0; access < 4 * 950; access++) {
        Pools.get(file, access % 950);
      }
      assertEquals(
          950,
          pool.inspect()
              .filter(frame -> frame.replacement().endsWith("count=3"))
              .count());
    }
  }

  @Test
  void aScansSecondTouchIsTakenBackOnceOtherPagesHaveComeIn() throws IOException {
    assertEquals(standingsAfterScan(1), standingsAfterScan(2));
  }

  /** Describes every resident page but the last hundred of a scan. */
  private static List<String> standingsAfterScan(int touches) throws IOException {
    try (BufferPool pool = Pools.small(1000).build()) {
      PagedFile file = pool.open(Pools.stamped(3000));
      for (int access = 0; access < touches * 3000; access++) {
        Pools.get(file, access / touches);
      }
      List<String> standings = pool.inspect()
          .filter(frame -> frame.page() < 2900)
          .map(frame -> frame.page() + " " + frame.replacement())
          .toList();
      assertTrue(standings.size() >= 900);
      return standings;
    }
  }

  @Test
  void aClosedPoolCannotBeInspected() throws IOException {
    BufferPool pool = twoNodes();
    pool.close();
    assertRefused(IllegalStateException.class, pool::inspect, "closed");
  }

  @Test
  void partitionFiguresFollowFillingBorrowingAndEviction() throws IOException {
    try (BufferPool pool = twoNodes()) {
      PagedFile file = pool.open(Pools.stamped(9));
      for (int page = 0; page < 6; page++) {
        Pools.get(file, page);
      }
      assertEquals(List.of(4L, 2L), figures(pool, PartitionStats::allocations));
      assertEquals(List.of(2L, 0L), figures(pool, PartitionStats::borrowed));
      assertEquals(List.of(0L, 2L), figures(pool, PartitionStats::freeFrames));
      assertEquals(List.of(0L, 2L), figures(pool, PartitionStats::hand));
      assertEquals(List.of(1L, 0L), figures(pool, PartitionStats::laps));

      // Node 1 asks for a page fixed on node 0: one lap lowers the counts, and a step evicts.
      node = 1;
      Pools.get(pool.open(Pools.stamped(1), FileOptions.defaults().withNode(0)), 0);
      assertEquals(List.of(6L, 1L), figures(pool, PartitionStats::misses));
      assertEquals(List.of(1L, 0L), figures(pool, PartitionStats::evictions));
      assertEquals(List.of(1L, 2L), figures(pool, PartitionStats::hand));
      assertEquals(List.of(2L, 0L), figures(pool, PartitionStats::laps));
      assertEquals(List.of(5L, 0L), figures(pool, PartitionStats::handClaims));
      assertEquals(List.of(5L, 0L), figures(pool, PartitionStats::remoteHandClaims));
    }
  }
}
