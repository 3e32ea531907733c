package io.bufferpool.placement;

import static io.bufferpool.testing.Failures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.Topology.Node;
import io.bufferpool.testing.Pools;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How partitions follow machines of uneven shapes, all simulated. */
@Tag("frames")
class TopologyShapeTest {
  private static final long GIB = 1L << 30;

  /** Nodes on a line: the distance grows with the difference of the ids. */
  private record Line(List<Node> nodes, int currentNode) implements Topology {
    @Override
    public int distance(int fromNode, int toNode) {
      return 10 + Math.abs(fromNode - toNode);
    }
  }

  private static BufferPool.Builder on(int frames, int currentNode, Node... nodes) {
    return Pools.small(frames).topology(new Line(List.of(nodes), currentNode));
  }

  /** Returns each partition as "node:frames". */
  private static String layout(BufferPool.Builder builder) throws IOException {
    try (BufferPool pool = builder.build()) {
      return String.join(
          " ",
          pool.stats().partitions().stream()
              .map(partition -> partition.node() + ":" + partition.frames())
              .toList());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "16, 16, 8192, 0:4096 1:4096",
    "17, 16, 8192, 0:2048 1:4096 0:2048",
    "48, 4, 12288, 0:2048 1:6144 0:2048 0:2048",
    "64, 64, 4096, 0:1024 1:1024 0:1024 1:1024",
    "4, 4, 2048, 0:1024 1:1024",
    "4, 4, 2047, 0:2047",
    "4, 4, 1, 0:1"
  })
  void theCountFollowsCpusAsFarAsTheFloorAllows(int first, int second, int frames, String expected)
      throws IOException {
    assertEquals(
        expected, layout(on(frames, 0, new Node(0, first, GIB), new Node(1, second, GIB))));
  }

  @ParameterizedTest
  @CsvSource({"1, 3, 0:2048 1:6144", "63, 1, 0:7168 1:1024", "0, 3, 0:4096 1:4096"})
  void sizesFollowKnownMemoryDownToTheFloor(int first, int second, String expected)
      throws IOException {
    assertEquals(
        expected, layout(on(8192, 0, new Node(0, 4, first * GIB), new Node(1, 4, second * GIB))));
  }

  @Test
  void anExplicitCountOverridesTheFloorButLeavesNoPartitionEmpty() throws IOException {
    Node[] nodes = {new Node(0, 4, 1000 * GIB), new Node(1, 4, GIB)};
    assertEquals("0:9 1:1", layout(on(10, 0, nodes).partitions(2)));
    assertRefused(
        IllegalArgumentException.class,
        on(10, 0, nodes).partitions(11)::build,
        "partitions=11",
        "frames=10");
  }

  @Test
  void aNodeWithoutCpusIsUsedOnlyOnRequest() throws IOException {
    BufferPool.Builder builder = on(4096, 1, new Node(0, 0, GIB), new Node(1, 4, GIB));
    FileOptions farMemory = FileOptions.defaults().withNode(0);
    assertEquals("1:4096", layout(builder));
    try (BufferPool pool = builder.build()) {
      assertRefused(
          IllegalArgumentException.class, () -> pool.open(Pools.stamped(1), farMemory), "node=0");
    }
    assertEquals("1:2048 0:2048", layout(builder.memoryOnlyNodes(true)));
    try (BufferPool pool = builder.build()) {
      PagedFile file = pool.open(Pools.stamped(1), farMemory);
      Pools.get(file, 0);
      assertEquals(1, file.residentPagesByNode().get(0));
    }
  }

  @ParameterizedTest
  @CsvSource({"4, '[70, 64, 9, 2]'", "3, '[64, 9, 2]'"})
  void pagesGoToSparseNodesNearestFirst(int partitions, String expected) throws IOException {
    try (BufferPool pool = on(
            partitions,
            70,
            new Node(2, 1, 0),
            new Node(9, 1, 0),
            new Node(64, 1, 0),
            new Node(70, 1, 0))
        .partitions(partitions)
        .build()) {
      PagedFile file = pool.open(Pools.stamped(partitions));
      for (int page = 0; page < partitions; page++) {
        Pools.get(file, page);
      }
      int[] nodeOfPage = new int[partitions];
      pool.inspect().forEach(frame -> nodeOfPage[(int) frame.page()] = frame.node());
      assertEquals(expected, Arrays.toString(nodeOfPage));
    }
  }

  @Test
  void aTopologyWithoutNodesOrWithAnUnknownCurrentNodeIsRefused() throws IOException {
    assertRefused(IllegalArgumentException.class, on(8, 0)::build, "nodes()");
    try (BufferPool pool = on(8, 5, new Node(0, 1, 0), new Node(8, 1, 0)).build()) {
      PagedFile file = pool.open(Pools.stamped(1));
      assertRefused(IllegalStateException.class, () -> file.read(0), "currentNode=5", "[0, 8]");
      assertEquals(8, Pools.freeFrames(pool));
    }
  }
}
