package io.bufferpool.placement;

import static io.bufferpool.testing.Failures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.PartitionStats;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Pools;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where each placement puts pages, on four simulated nodes of 16 frames. */
class PlacementTest {
  private int node = 2;

  private BufferPool.Builder fourNodes() {
    return Pools.small(64).partitions(4).topology(Topology.simulated(4, () -> node));
  }

  private static void load(PagedFile file, int from, int to) throws IOException {
    for (int page = from; page < to; page++) {
      assertEquals(Pools.stamp(page), Pools.get(file, page));
    }
  }

  private static String spread(PagedFile file) {
    Map<Integer, Long> pages = file.residentPagesByNode();
    return "%d/%d/%d/%d"
        .formatted(
            pages.getOrDefault(0, 0L), pages.getOrDefault(1, 0L),
            pages.getOrDefault(2, 0L), pages.getOrDefault(3, 0L));
  }

  @ParameterizedTest
  @CsvSource({"LOCAL_FIRST, 0/0/16/8", "LOCAL_ONLY, 0/0/16/0", "INTERLEAVED, 6/6/6/6"})
  void aPlacementHoldsForAPoolAndOverridesItForAFile(Placement placement, String expected)
      throws IOException {
    try (BufferPool pool = fourNodes().placement(placement).build()) {
      PagedFile file = pool.open(Pools.stamped(24));
      load(file, 0, 24);
      assertEquals(expected, spread(file));
    }
    Placement other =
        placement == Placement.LOCAL_ONLY ? Placement.INTERLEAVED : Placement.LOCAL_ONLY;
    try (BufferPool pool = fourNodes().placement(other).build()) {
      PagedFile file =
          pool.open(Pools.stamped(24), FileOptions.defaults().withPlacement(placement));
      load(file, 0, 24);
      assertEquals(expected, spread(file));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void balancingMakesIdleNodesAllocateAsFastAsTheBusyOne(boolean forFile) throws IOException {
    try (BufferPool pool =
        (forFile ? fourNodes() : fourNodes().placement(Placement.BALANCED)).build()) {
      FileOptions options = FileOptions.defaults();
      PagedFile file = pool.open(
          Pools.stamped(12_000), forFile ? options.withPlacement(Placement.BALANCED) : options);
      load(file, 0, 10_000);
      List<PartitionStats> before = pool.stats().partitions();
      load(file, 10_000, 12_000);
      for (PartitionStats after : pool.stats().partitions()) {
        assertEquals(500, after.allocations() - before.get(after.index()).allocations(), 10);
      }
    }
  }

  @Test
  void localOnlyBorrowsOnceEveryLocalFrameIsHeld() throws IOException {
    try (BufferPool pool = fourNodes().placement(Placement.LOCAL_ONLY).build();
        Holds holds = new Holds()) {
      PagedFile file = pool.open(Pools.stamped(24));
      holds.read(file, 0, 17);
      assertEquals("0/0/16/1", spread(file));
      assertEquals(1, file.stats().borrowed());
    }
  }

  @Test
  void aFixedNodeTakesAFilesPagesWhoeverAsksUntilAllItsFramesAreHeld() throws IOException {
    try (BufferPool pool = fourNodes().build();
        Holds holds = new Holds()) {
      PagedFile file = pool.open(Pools.stamped(40), FileOptions.defaults().withNode(1));
      for (node = 0; node < 4; node++) {
        load(file, 0, 40);
      }
      assertEquals("0/16/0/0", spread(file));
      node = 0;
      holds.read(file, 0, 17);
      assertEquals("0/16/1/0", spread(file));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 4, Integer.MAX_VALUE})
  void aNodeWithoutAPartitionIsRefusedAndTheStoreStaysUsable(int bad) throws IOException {
    try (BufferPool pool = fourNodes().build()) {
      MemoryStore store = Pools.stamped(1);
      assertRefused(
          IllegalArgumentException.class,
          () -> pool.open(store, FileOptions.defaults().withNode(bad)),
          "node=" + bad,
          "[0, 1, 2, 3]");
      load(pool.open(store), 0, 1);
    }
  }

  @Test
  void aSecondHandleMustAgreeWithTheOptionsOfTheFirst() throws IOException {
    try (BufferPool pool = fourNodes().build()) {
      MemoryStore store = Pools.stamped(2);
      pool.open(store, FileOptions.defaults().withNode(1));
      assertRefused(
          IllegalArgumentException.class,
          () -> pool.open(store, FileOptions.defaults().withNode(3)),
          "node=1",
          "node=3");
      load(pool.open(store, FileOptions.defaults().withNode(1)), 0, 1);
      PagedFile withoutOptions = pool.open(store);
      load(withoutOptions, 1, 2);
      assertEquals("0/2/0/0", spread(withoutOptions));
    }
  }

  @Test
  void aNodeAndAPlacementReplaceEachOther() {
    FileOptions fixed = FileOptions.defaults().withPlacement(Placement.BALANCED).withNode(1);
    assertEquals(OptionalInt.empty(), fixed.withPlacement(Placement.BALANCED).node());
    assertEquals(Optional.empty(), fixed.placement());
    assertEquals(OptionalInt.of(1), fixed.node());
    assertRefused(NullPointerException.class, () -> fixed.withPlacement(null), "placement");
  }
}
