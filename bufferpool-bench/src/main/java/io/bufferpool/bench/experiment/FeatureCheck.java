package io.bufferpool.bench.experiment;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.MemoryReport;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PartitionStats;
import io.bufferpool.Placement;
import io.bufferpool.PoolStats;
import io.bufferpool.Topology;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.store.NoIoStore;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongUnaryOperator;

/**
 * Refuses a run whose pool lacks what its arm stands for. Behaviour is tried on a twin from the same
 * builder, because trying it would move the hands and weights of the pool that is to be measured.
 */
final class FeatureCheck {
  private static final int PAGE_SIZE = 512;
  private static final int SAMPLED_READS = 8192;
  private static final double MIN_SHARE_ON_NODE = 0.9;

  /** The nodes of another topology, with the calling thread wherever the check puts it. */
  private record Steered(Topology shape, AtomicInteger node) implements Topology {
    @Override
    public List<Node> nodes() {
      return shape.nodes();
    }

    @Override
    public int distance(int fromNode, int toNode) {
      return shape.distance(fromNode, toNode);
    }

    @Override
    public int currentNode() {
      return node.get();
    }
  }

  private FeatureCheck() {}

  /** Checks a pool, and the builder that made it, which is then spent. */
  static void check(Arm arm, BufferPool pool, BufferPool.Builder builder) throws IOException {
    List<PartitionStats> partitions = pool.stats().partitions();
    List<Integer> nodes =
        partitions.stream().map(PartitionStats::node).distinct().toList();
    if (arm.partitioned()) {
      long withCpus =
          pool.topology().nodes().stream().filter(node -> node.cpus() > 0).count();
      expect(arm, "nodes with a partition", withCpus, (long) nodes.size());
    } else {
      expect(arm, "partitions", 1, partitions.size());
    }
    expect(arm, "evictor", arm.eviction(), pool.eviction());

    AtomicInteger node = new AtomicInteger(nodes.get(0));
    // The other evictors pass many HOT frames for each victim, which would hide the batches.
    builder.eviction(Eviction.CLOCK_SWEEP);
    builder.pageSize(PAGE_SIZE).topology(new Steered(pool.topology(), node));
    try (BufferPool twin = builder.build();
        PagedFile file = twin.open(new NoIoStore((2L * twin.frames() + 1) * PAGE_SIZE))) {
      Placement seen = fill(twin, file, node.get());
      expect(arm, "batched hand", arm.handBatch() > 1, claimsInBatches(twin.stats()));
      if (nodes.size() > 1) {
        expect(arm, "placement", arm.placement(), seen);
        // The last page is loaded from one node, and then used from another.
        read(file, 1, access -> file.pageCount() - 1);
        node.set(nodes.get(1));
        read(file, SAMPLED_READS, access -> file.pageCount() - 1);
        PoolStats stats = twin.stats();
        expect(arm, "sampling", true, stats.localSamples() + stats.remoteSamples() > 0);
        if (seen == Placement.LOCAL_FIRST) {
          expect(arm, "migration", true, stats.migrations() > 0);
        }
        expect(arm, "node copies", arm.nodeCopies(), copiesPages(arm, twin, nodes, node));
      }
    }
  }

  /** Checks that the kernel put each segment on its node. */
  static void checkMemory(Arm arm, MemoryReport memory) {
    for (MemoryReport.SegmentInfo segment : memory.segments()) {
      long total =
          segment.bytesByNode().values().stream().mapToLong(Long::longValue).sum();
      long onNode = segment.bytesByNode().getOrDefault(segment.node(), 0L);
      if (total == 0 || onNode < MIN_SHARE_ON_NODE * total) {
        throw new UserError(
            "arm " + arm.name() + " needs 90% of a segment on node " + segment.node()
                + ", but its bytes by node are " + segment.bytesByNode() + " and the fallbacks "
                + memory.fallbacks() + "; lower --frames, or give --simulate for counts only");
      }
    }
  }

  /** Reads two pools' worth of pages from one node, and tells the placement by where they go. */
  private static Placement fill(BufferPool pool, PagedFile file, int node) throws IOException {
    int few = pool.stats().partitions().get(0).frames() / 2;
    read(file, few, access -> access);
    boolean leftEarly = hasPagesOff(file, node);
    read(file, file.pageCount() - 1 - few, access -> few + access);
    if (pool.stats().partitions().stream().anyMatch(each -> each.weights().get(each.index()) < 1)) {
      return Placement.BALANCED;
    }
    if (leftEarly) {
      return Placement.INTERLEAVED;
    }
    return hasPagesOff(file, node) ? Placement.LOCAL_FIRST : Placement.LOCAL_ONLY;
  }

  /** Reads one page from two nodes, and tells whether it is then resident twice. */
  private static boolean copiesPages(
      Arm arm, BufferPool pool, List<Integer> nodes, AtomicInteger node) throws IOException {
    try (PagedFile file = pool.open(new NoIoStore(PAGE_SIZE), arm.fileOptions())) {
      for (int reader : nodes.subList(0, 2)) {
        node.set(reader);
        read(file, 1, access -> 0);
      }
      return file.residentPagesByNode().values().stream()
              .mapToLong(Long::longValue)
              .sum()
          > 1;
    }
  }

  private static boolean hasPagesOff(PagedFile file, int node) {
    return file.residentPagesByNode().entrySet().stream()
        .anyMatch(pages -> pages.getKey() != node && pages.getValue() > 0);
  }

  /** Without batches, every victim takes a claim of its own. */
  private static boolean claimsInBatches(PoolStats stats) {
    return stats.partitions().stream().mapToLong(PartitionStats::handClaims).sum()
        < stats.evictions();
  }

  private static void read(PagedFile file, long accesses, LongUnaryOperator page)
      throws IOException {
    try (PageCursor cursor = file.cursor()) {
      for (long access = 0; access < accesses; access++) {
        cursor.peek(page.applyAsLong(access));
      }
    }
  }

  private static void expect(Arm arm, String feature, Object wanted, Object found) {
    if (!wanted.equals(found)) {
      throw new UserError("arm " + arm.name() + " needs " + feature + " = " + wanted
          + ", but its pool shows " + found + "; leave it out of --arms");
    }
  }
}
