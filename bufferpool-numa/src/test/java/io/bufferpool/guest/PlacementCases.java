package io.bufferpool.guest;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.FileOptions;
import io.bufferpool.MemoryReport.SegmentInfo;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Where memory and pages go on a machine with nothing in the way. */
final class PlacementCases {
  private static final int PASSES = 1000;

  private PlacementCases() {}

  @Case
  static void framesAndDescriptorsLieOnTheirNodes() throws Exception {
    for (Demand binding : List.of(Demand.PREFERRED, Demand.REQUIRED)) {
      try (BufferPool pool = Kernel.onCpu(0, Pools.small().binding(binding)::build)) {
        Pools.expectSegmentsOn(Guest.NODES, pool);
        String policy = binding == Demand.REQUIRED ? "bind:" : "prefer:";
        for (SegmentInfo segment : pool.memory().segments()) {
          Expect.equal(policy + segment.node(), segment.policy(), "The policy");
        }
      }
    }
  }

  /** The control: were the kernel's answers the pool's own, this would fail. */
  @Case
  static void unboundMemoryLiesWhereThePoolWasBuilt() throws Exception {
    try (BufferPool pool = Kernel.onCpu(0, Pools.small().binding(Demand.OFF)::build);
        PagedFile table = Pools.table(pool, FileOptions.defaults())) {
      Expect.equal(Set.of(0), Pools.readFrom(Guest.LAST_CPU, table).keySet(), "The kernel's nodes");
      Expect.equal(Set.of(Guest.LAST_NODE), Pools.resident(table).keySet(), "The pool's nodes");
    }
  }

  @Case
  static void pinnedThreadsLoadPagesOnTheirOwnNodes() throws Exception {
    try (BufferPool pool = Pools.small().build()) {
      for (int cpu = 0; cpu <= Guest.LAST_CPU; cpu++) {
        Pools.expectLoadsOn(Guest.HOMES.get(cpu), cpu, pool);
      }
    }
  }

  @Case
  static void interleavedPagesLieOnEveryNode() throws Exception {
    try (BufferPool pool =
            Pools.small().placement(Placement.INTERLEAVED).migration(false).build();
        PagedFile table = Pools.table(pool, FileOptions.defaults())) {
      Map<Integer, Long> found = Pools.readFrom(0, table);
      Expect.equal(Set.copyOf(Guest.NODES), found.keySet(), "The kernel's nodes");
      Expect.equal(found, Pools.resident(table), "The pool's nodes");
    }
  }

  @Case
  static void pagesMigrateToTheNodeThatUsesThem() throws Exception {
    try (BufferPool pool = Pools.small().build();
        PagedFile table = Pools.table(pool, FileOptions.defaults())) {
      Pools.expectOn(0, 0, table);
      Kernel.onCpu(Guest.LAST_CPU, () -> loop(table));
      Pools.expectOn(Guest.LAST_NODE, Guest.LAST_CPU, table);
      Expect.equal((long) Pools.TABLE, pool.stats().migrations(), "Migrations");
      Expect.equal((long) Pools.TABLE, pool.stats().misses(), "Misses");
    }
  }

  @Case
  static void pagesStayWhereMigrationIsOff() throws Exception {
    try (BufferPool pool = Pools.small().migration(false).build();
        PagedFile table = Pools.table(pool, FileOptions.defaults())) {
      Pools.expectOn(0, 0, table);
      Kernel.onCpu(Guest.LAST_CPU, () -> loop(table));
      Pools.expectOn(0, Guest.LAST_CPU, table);
    }
  }

  @Case
  static void eachNodesCopiesLieOnThatNode() throws Exception {
    FileOptions readOnly = FileOptions.defaults().withReadOnly(true);
    try (BufferPool pool = Pools.small().migration(false).build();
        PagedFile copied = Pools.table(pool, readOnly.withNodeCopies(true));
        PagedFile plain = Pools.table(pool, readOnly)) {
      Map<Integer, Long> copies = new TreeMap<>();
      for (int cpu = 0; cpu <= Guest.LAST_CPU; cpu++) {
        int home = Guest.HOMES.get(cpu);
        Expect.equal(
            Map.of(home, copied.pageCount()),
            Pools.readFrom(cpu, copied),
            "The kernel's nodes for the copies of CPU " + cpu);
        copies.put(home, copied.pageCount());
        Expect.equal(copies, Pools.resident(copied), "The pool's nodes after CPU " + cpu);
        // The control: without copies, every CPU reads the pages that the first one loaded.
        Pools.expectOn(0, cpu, plain);
      }
    }
  }

  @Case(on = "odd")
  static void nodeWithoutCpusIsUsedOnlyOnRequest() throws Exception {
    try (BufferPool pool = Pools.small().frames(3072).build()) {
      Pools.expectSegmentsOn(List.of(0, 2), pool);
    }
    try (BufferPool pool = Pools.small().frames(3072).memoryOnlyNodes(true).build()) {
      Pools.expectSegmentsOn(List.of(0, 2, 3), pool);
      Pools.expectLoadsOn(0, 0, pool);
      try (PagedFile table = Pools.table(pool, FileOptions.defaults().withNode(3))) {
        Pools.expectOn(3, 0, table);
      }
    }
  }

  private static Void loop(PagedFile table) throws IOException {
    try (PageCursor cursor = table.cursor()) {
      for (int access = 0; access < PASSES * Pools.TABLE; access++) {
        cursor.read(access % Pools.TABLE);
      }
    }
    return null;
  }
}
