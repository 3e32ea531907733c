package io.bufferpool.numa;

import static io.bufferpool.Demand.OFF;
import static io.bufferpool.Demand.PREFERRED;
import static io.bufferpool.Demand.REQUIRED;
import static io.bufferpool.numa.Checks.assertMentions;
import static io.bufferpool.numa.FakeMachine.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.MemoryReport.SegmentInfo;
import io.bufferpool.Topology;
import io.bufferpool.internal.spi.KernelFiles;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.SegmentRequest;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SysfsTopologyTest {
  @TempDir
  Path root;

  private static List<Integer> ids(Topology topology) {
    return topology.nodes().stream().map(Topology.Node::id).toList();
  }

  private static List<Integer> homes(FakeMachine machine, int... cpus) {
    Topology topology = machine.platform().topology();
    return Arrays.stream(cpus)
        .mapToObj(cpu -> {
          machine.cpu = cpu;
          return topology.currentNode();
        })
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"4 5 6 7", "0 63 64"})
  void sparseNodesKeepTheirIdsDistancesAndMemory(String list) {
    int[] nodes = Arrays.stream(list.split(" ")).mapToInt(Integer::parseInt).toArray();
    FakeMachine machine = new FakeMachine(root, nodes);
    Platform platform = machine.platform();
    assertEquals(
        Arrays.stream(nodes).mapToObj(id -> new Topology.Node(id, 2, 4L << 30)).toList(),
        platform.topology().nodes());
    assertEquals(22, platform.topology().distance(nodes[0], nodes[2]));
    assertEquals(List.of(nodes[0], nodes[1], nodes[2]), homes(machine, 1, 2, 5));
    for (int node : nodes) {
      SegmentInfo info = platform
          .allocate(new SegmentRequest(0, node, 4 * MIB, PREFERRED, REQUIRED))
          .describe();
      assertEquals(Map.of(node, 4L * MIB), info.bytesByNode());
    }
  }

  @Test
  void cpusOfANodeWithoutMemoryLiveOnTheNearestNode() {
    FakeMachine machine = new FakeMachine(root, 0, 1, 2);
    machine.write(KernelFiles.NODES + "has_memory", "0-1");
    Platform platform = machine.platform();
    assertEquals(
        List.of(2, 4),
        platform.topology().nodes().stream().map(Topology.Node::cpus).toList());
    assertEquals(List.of(1, 1), homes(machine, 4, 5));
    assertThrows(
        IllegalArgumentException.class,
        () -> platform.allocate(new SegmentRequest(0, 2, MIB, OFF, OFF)));
  }

  @Test
  void nodeWithoutCpusIsListed() {
    FakeMachine machine = new FakeMachine(root, 0, 1);
    machine.write(KernelFiles.node(1) + "cpulist", "");
    assertEquals(
        new Topology.Node(1, 0, 4L << 30), machine.platform().topology().nodes().get(1));
  }

  @Test
  void cpusetLimitsNodesAndCpus() {
    FakeMachine machine = new FakeMachine(root, 0, 1, 2);
    machine.allow("1-2", "0,2-4");
    assertEquals(
        List.of(new Topology.Node(1, 3, 4L << 30), new Topology.Node(2, 1, 4L << 30)),
        machine.platform().topology().nodes());
    assertEquals(List.of(1, 1, 2), homes(machine, 0, 1, 5));
  }

  @Test
  void inheritedBindingLimitsNodes() {
    FakeMachine machine = new FakeMachine(root, 0, 1);
    machine.inherited = Policy.of(Policy.BIND, 1);
    assertEquals(List.of(1), ids(machine.platform().topology()));
  }

  @Test
  void unknownCpuHasAHome() {
    assertEquals(List.of(4, 4), homes(new FakeMachine(root, 4, 5), -1, 900));
  }

  @Test
  void kernelThatShowsNothingIsOneNode() {
    Topology topology =
        new SysfsTopology(new FakeMachine(root, 0), new KernelFiles(root.resolve("empty")));
    assertEquals(
        List.of(new Topology.Node(0, Runtime.getRuntime().availableProcessors(), 0)),
        topology.nodes());
    assertEquals(10, topology.distance(0, 0));
    assertMentions(
        assertThrows(IllegalArgumentException.class, () -> topology.distance(0, 3)), "toNode=3");
  }
}
