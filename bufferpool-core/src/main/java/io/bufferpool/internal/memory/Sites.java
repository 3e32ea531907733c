package io.bufferpool.internal.memory;

import io.bufferpool.Topology;
import io.bufferpool.internal.support.Host;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Where a pool's threads run, and which of its partitions are near them. */
public final class Sites {
  private static final int HINTS = 1024;

  private final Topology topology;
  private final PartitionPlan plan;
  private final int[] nodeIds;
  private final Site[] sites;

  /** The nearest site of each node that is none itself. A thread gets there if the process is given more CPUs. */
  private final Map<Integer, Site> standIns = new HashMap<>();

  /** Each thread's last known site, by its id. A stale or shared hint only costs locality. */
  private final int[] hints = new int[HINTS];

  public Sites(Topology topology, PartitionPlan plan) {
    this.topology = topology;
    this.plan = plan;
    nodeIds = topology.nodes().stream()
        .filter(node -> node.cpus() > 0 || partitionsOn(node.id()).length > 0)
        .mapToInt(Topology.Node::id)
        .sorted()
        .toArray();
    sites = new Site[nodeIds.length];
    for (int index = 0; index < sites.length; index++) {
      int node = nodeIds[index];
      sites[index] = new Site(index, node, partitionsOn(plan.nodeOf(nearestFirst(node, node)[0])));
    }
    for (Topology.Node node : topology.nodes()) {
      if (Arrays.binarySearch(nodeIds, node.id()) < 0) {
        standIns.put(
            node.id(),
            sites[
                Arrays.binarySearch(nodeIds, plan.nodeOf(nearestFirst(node.id(), node.id())[0]))]);
      }
    }
  }

  private int[] partitionsOn(int node) {
    return IntStream.range(0, plan.partitions())
        .filter(each -> plan.nodeOf(each) == node)
        .toArray();
  }

  /**
   * Returns every partition in the order of its distance from a node. Equally distant ones follow in a
   * ring from {@code start}, so that overflow spreads evenly.
   */
  public int[] nearestFirst(int node, int start) {
    return IntStream.range(0, plan.partitions())
        .boxed()
        .sorted(Comparator.comparingInt((Integer to) ->
                plan.nodeOf(to) == node ? 0 : topology.distance(node, plan.nodeOf(to)))
            .thenComparingInt(to -> Math.floorMod(to - start, plan.partitions())))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** Returns how many nodes have CPUs or partitions. */
  public int count() {
    return sites.length;
  }

  /** Returns where the calling thread runs. With several nodes this may be a native call. */
  public Site current() {
    if (sites.length == 1) {
      return sites[0];
    }
    Site site = of(topology.currentNode());
    if (hints[hint()] != site.index()) {
      hints[hint()] = site.index();
    }
    return site;
  }

  /** Returns what {@link #current} last gave this thread, with no native call. */
  public Site likely() {
    return sites[likelyIndex()];
  }

  public int likelyIndex() {
    return sites.length == 1 ? 0 : hints[hint()];
  }

  public Site of(int node) {
    int index = Arrays.binarySearch(nodeIds, node);
    Site site = index >= 0 ? sites[index] : standIns.get(node);
    if (site == null) {
      throw new IllegalStateException(
          "A topology's current node must be one of its nodes: currentNode=" + node + ", nodes="
              + topology.nodes().stream().map(Topology.Node::id).toList());
    }
    return site;
  }

  private static int hint() {
    return (int) Host.threadId() & (HINTS - 1);
  }
}
