package io.bufferpool.internal.evict;

import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.memory.Sites;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/** A pool's partitions: which one a frame lies in, which is a thread's home, and which are near. */
public final class Partitions {
  private final Frames frames;
  private final Sites sites;
  private final Partition[] all;
  private final Partition[][] byDistance;
  private final LongConsumer cleaned;

  public Partitions(Frames frames, Sites sites, List<Partition> partitions) {
    this.frames = frames;
    this.sites = sites;
    this.cleaned = address -> of(address).cleaned().accept(address);
    all = partitions.toArray(Partition[]::new);
    byDistance = partitions.stream()
        .map(from -> Arrays.stream(sites.nearestFirst(from.node(), from.index()))
            .mapToObj(partitions::get)
            .toArray(Partition[]::new))
        .toArray(Partition[][]::new);
  }

  public List<Partition> all() {
    return Arrays.asList(all);
  }

  Partition get(int index) {
    return all[index];
  }

  int count() {
    return all.length;
  }

  /** Returns what tells a frame's partition that its dirty victim has been written. */
  LongConsumer cleaned() {
    return cleaned;
  }

  /** Returns the nodes that have partitions. */
  public List<Integer> nodes() {
    return Arrays.stream(all).map(Partition::node).distinct().toList();
  }

  /** Returns the node whose memory serves the calling thread. */
  public int nodeOfCaller() {
    return home(sites.current()).node();
  }

  public Sites sites() {
    return sites;
  }

  public Partition of(long address) {
    return all[all.length == 1 ? 0 : frames.spanOf(address).partition()];
  }

  /** Returns the partition that serves the calling thread at a site. */
  public Partition home(Site site) {
    return all[site.home()];
  }

  /** Returns every partition, nearest first, starting with the given one. */
  public Partition[] byDistanceFrom(Partition partition) {
    return byDistance[partition.index()];
  }
}
