package io.bufferpool.numa;

import io.bufferpool.Topology;
import io.bufferpool.internal.spi.KernelFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The nodes that have memory which this process may use, as they were at load. Every CPU has a
 * home among them: its own node if that is usable, and else the nearest that is.
 */
final class SysfsTopology implements Topology {
  private static final int LOCAL = 10;
  private static final int REMOTE = 20;

  private final Libc libc;
  private final List<Node> nodes;
  private final BitSet allowedCpus;

  /** Indexed by two node ids; 0 where the kernel gives no figure. */
  private final int[][] distances;

  private final int[] homeOfCpu;

  SysfsTopology(Libc libc, KernelFiles files) {
    this.libc = libc;
    BitSet online = KernelFiles.ids(files.text(KernelFiles.NODES + "online"));
    boolean numa = !online.isEmpty();
    if (!numa) {
      online.set(0);
    }
    String status = files.text("proc/self/status");
    BitSet usable = usableNodes(libc, files, online, status);
    distances = readDistances(files, online);
    allowedCpus = KernelFiles.ids(KernelFiles.field(status, "Cpus_allowed_list"));
    if (allowedCpus.isEmpty()) {
      allowedCpus.set(0, Runtime.getRuntime().availableProcessors());
    }
    Map<Integer, Integer> homes = new HashMap<>();
    for (int id : online.stream().toArray()) {
      int home = nearest(id, usable);
      KernelFiles.ids(files.text(KernelFiles.node(id) + "cpulist")).stream()
          .forEach(cpu -> homes.put(cpu, home));
    }
    if (homes.isEmpty()) {
      allowedCpus.stream().forEach(cpu -> homes.put(cpu, usable.nextSetBit(0)));
    }
    // The affinity mask can name CPUs that are offline or absent.
    allowedCpus.stream()
        .filter(cpu -> !homes.containsKey(cpu))
        .boxed()
        .toList()
        .forEach(allowedCpus::clear);
    homeOfCpu = new int[Collections.max(homes.keySet()) + 1];
    Arrays.setAll(homeOfCpu, cpu -> homes.getOrDefault(cpu, usable.nextSetBit(0)));
    List<Node> found = new ArrayList<>();
    for (int id : usable.stream().toArray()) {
      String meminfo = files.text(numa ? KernelFiles.node(id) + "meminfo" : "proc/meminfo");
      found.add(new Node(id, cpusOf(id).cardinality(), KernelFiles.bytes(meminfo, "MemTotal")));
    }
    nodes = List.copyOf(found);
  }

  private static BitSet usableNodes(Libc libc, KernelFiles files, BitSet online, String status) {
    BitSet usable = (BitSet) online.clone();
    narrow(usable, KernelFiles.ids(files.text(KernelFiles.NODES + "has_memory")));
    narrow(usable, KernelFiles.ids(KernelFiles.field(status, "Mems_allowed_list")));
    try {
      Policy inherited = libc.threadPolicy();
      if (inherited.mode() == Policy.BIND) {
        narrow(usable, inherited.nodes());
      }
    } catch (ErrnoException e) {
      // Binding will be refused too, and reports the reason.
    }
    return usable;
  }

  /** A limit that would leave nothing is one that the kernel does not show. */
  private static void narrow(BitSet nodes, BitSet limit) {
    if (nodes.intersects(limit)) {
      nodes.and(limit);
    }
  }

  /** A row has one column for each online node, whatever their ids. */
  private static int[][] readDistances(KernelFiles files, BitSet online) {
    int[] ids = online.stream().toArray();
    int[][] distances = new int[online.length()][online.length()];
    for (int from : ids) {
      String text = files.text(KernelFiles.node(from) + "distance");
      String[] row = text.split(" ", -1);
      if (!text.isEmpty() && row.length == ids.length) {
        for (int column = 0; column < ids.length; column++) {
          distances[from][ids[column]] = Integer.parseInt(row[column]);
        }
      }
    }
    return distances;
  }

  private int nearest(int from, BitSet usable) {
    int best = usable.get(from) ? from : usable.nextSetBit(0);
    for (int to : usable.stream().toArray()) {
      if (distance(from, to) < distance(from, best)) {
        best = to;
      }
    }
    return best;
  }

  /** Returns the CPUs that this process may run on and whose home is a node. */
  BitSet cpusOf(int node) {
    BitSet cpus = new BitSet();
    allowedCpus.stream().filter(cpu -> homeOfCpu[cpu] == node).forEach(cpus::set);
    return cpus;
  }

  @Override
  public List<Node> nodes() {
    return nodes;
  }

  @Override
  public int distance(int fromNode, int toNode) {
    if (Math.min(fromNode, toNode) < 0 || Math.max(fromNode, toNode) >= distances.length) {
      throw new IllegalArgumentException(
          "Both nodes must be among nodes(): fromNode=" + fromNode + ", toNode=" + toNode);
    }
    int distance = distances[fromNode][toNode];
    if (distance > 0) {
      return distance;
    }
    return fromNode == toNode ? LOCAL : REMOTE;
  }

  @Override
  public int currentNode() {
    int cpu = nodes.size() == 1 ? -1 : libc.currentCpu();
    return cpu >= 0 && cpu < homeOfCpu.length ? homeOfCpu[cpu] : nodes.get(0).id();
  }

  @Override
  public String toString() {
    return "Topology" + nodes;
  }
}
