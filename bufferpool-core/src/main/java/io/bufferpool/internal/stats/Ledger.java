package io.bufferpool.internal.stats;

import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Sites;
import java.util.Arrays;

/** The counters of a pool's partitions, for code that knows a frame or a thread but no partition. */
public final class Ledger {
  private final Frames frames;
  private final Sites sites;
  private final Counters[] byPartition;

  public Ledger(Frames frames, Sites sites, int partitions) {
    this.frames = frames;
    this.sites = sites;
    this.byPartition = new Counters[partitions];
    Arrays.setAll(byPartition, partition -> new Counters(2, frames.pageSize()));
  }

  public Counters of(int partition) {
    return byPartition[partition];
  }

  /** Returns the counters of the partition that a frame lies in. */
  public Counters at(long address) {
    return byPartition[byPartition.length == 1 ? 0 : frames.spanOf(address).partition()];
  }

  /** Returns the counters of the calling thread's partition. */
  public Counters here() {
    return byPartition[byPartition.length == 1 ? 0 : sites.likely().home()];
  }

  public long total(Counter counter) {
    return Arrays.stream(byPartition)
        .mapToLong(counters -> counters.get(counter))
        .sum();
  }
}
