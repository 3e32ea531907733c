package io.bufferpool.internal.memory;

import io.bufferpool.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Decides how many partitions a pool has, and the node and size of each. */
public final class PartitionPlan {
  /** Asks for the default count. */
  public static final int AUTOMATIC = 0;

  private static final int MIN_DEFAULT_FRAMES = 1024;
  private static final int CPUS_PER_PARTITION = 16;
  private static final int MAX_DEFAULT_PARTITIONS = 1024;
  private static final int MIN_STRIPES = 8;
  private static final int MAX_STRIPES = 64;

  /** Each partition's node. */
  private final List<Topology.Node> nodes;

  private final int[] frames;

  /**
   * Makes the plan.
   *
   * @param memoryOnlyNodes whether nodes without CPUs get partitions
   */
  public PartitionPlan(Topology topology, int totalFrames, int requested, boolean memoryOnlyNodes) {
    List<Topology.Node> usable = usableNodes(topology, memoryOnlyNodes);
    if (requested > totalFrames) {
      throw new IllegalArgumentException("Every partition needs a frame: partitions=" + requested
          + ", frames=" + totalFrames + ". Use fewer partitions or a larger pool");
    }
    nodes = requested == AUTOMATIC
        ? byCpus(usable, Math.max(1, totalFrames / MIN_DEFAULT_FRAMES))
        : IntStream.range(0, requested)
            .mapToObj(index -> usable.get(index % usable.size()))
            .toList();
    frames = share(
        totalFrames,
        weights(nodes),
        Math.min(totalFrames, requested == AUTOMATIC ? MIN_DEFAULT_FRAMES : 1));
  }

  /** Returns nodes with CPUs first, so that a small pool goes where the threads are. */
  private static List<Topology.Node> usableNodes(Topology topology, boolean memoryOnlyNodes) {
    List<Topology.Node> all = topology.nodes();
    if (all.isEmpty()) {
      throw new IllegalArgumentException("A topology must have a node, but nodes() is empty");
    }
    List<Topology.Node> usable =
        new ArrayList<>(all.stream().filter(node -> node.cpus() > 0).toList());
    if (memoryOnlyNodes || usable.isEmpty()) {
      all.stream().filter(node -> node.cpus() <= 0).forEach(usable::add);
    }
    return usable;
  }

  /** Deals one partition to every node, then one more for every further 16 CPUs, up to a limit. */
  private static List<Topology.Node> byCpus(List<Topology.Node> usable, int limit) {
    List<Topology.Node> dealt = new ArrayList<>(usable);
    for (int round = 1, before = 0;
        dealt.size() > before && dealt.size() < Math.min(limit, MAX_DEFAULT_PARTITIONS);
        round++) {
      before = dealt.size();
      int served = round * CPUS_PER_PARTITION;
      usable.stream().filter(node -> node.cpus() > served).forEach(dealt::add);
    }
    return dealt.subList(
        0,
        Math.min(Math.min(limit, Math.max(usable.size(), MAX_DEFAULT_PARTITIONS)), dealt.size()));
  }

  /** A node weighs as its memory, if every node's is known, and its partitions share that. */
  private static double[] weights(List<Topology.Node> nodes) {
    boolean known = nodes.stream().allMatch(node -> node.memoryBytes() > 0);
    return nodes.stream()
        .mapToDouble(node ->
            (known ? (double) node.memoryBytes() : 1.0) / Collections.frequency(nodes, node))
        .toArray();
  }

  /** Shares by weight, lightest first, so that what the floor adds comes out of the heavier. */
  private static int[] share(int total, double[] weights, int floor) {
    List<Integer> lightestFirst = IntStream.range(0, weights.length)
        .boxed()
        .sorted(Comparator.comparingDouble(index -> weights[index]))
        .toList();
    int[] shares = new int[weights.length];
    double weightLeft = Arrays.stream(weights).sum();
    int left = total;
    int after = weights.length;
    for (int index : lightestFirst) {
      after--;
      long fair = after == 0 ? left : (long) Math.ceil(left * weights[index] / weightLeft - 1e-6);
      shares[index] = (int) Math.min(Math.max(floor, fair), left - (long) after * floor);
      left -= shares[index];
      weightLeft -= weights[index];
    }
    return shares;
  }

  public int partitions() {
    return frames.length;
  }

  public int framesOf(int partition) {
    return frames[partition];
  }

  /** Shares another number of frames in the same proportions. Each partition gets at least one. */
  public int[] shares(int total) {
    long spare = Arrays.stream(frames).asLongStream().sum() - frames.length;
    int[] shares = new int[frames.length];
    long weight = 0;
    long dealt = 0;
    for (int index = 0; index < frames.length; index++) {
      weight += spare == 0 ? 1 : frames[index] - 1;
      long upTo = weight * (total - frames.length) / (spare == 0 ? frames.length : spare);
      shares[index] = (int) (1 + upTo - dealt);
      dealt = upTo;
    }
    return shares;
  }

  /**
   * Returns the most frames that each partition can have in a pool of up to so many. Rounding can give one more in a
   * smaller pool.
   */
  public int[] mostShares(int total) {
    return Arrays.stream(shares(total))
        .map(share -> frames.length == 1 ? share : share + 1)
        .toArray();
  }

  public int nodeOf(int partition) {
    return nodes.get(partition).id();
  }

  /** Returns how many ways to split what a node's threads all write: a power of two. */
  public int stripesPerNode() {
    int cpus = nodes.stream().mapToInt(Topology.Node::cpus).max().orElse(1);
    return Math.max(MIN_STRIPES, Integer.highestOneBit(Math.min(MAX_STRIPES / 2, cpus)) << 1);
  }
}
