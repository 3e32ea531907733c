package io.bufferpool.internal.evict;

import io.bufferpool.MissCause;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.policy.Marks;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.support.LongQueue;
import java.util.function.LongConsumer;

/** A partition's pages, in the order of its evictor. */
final class PartitionCandidates extends Candidates {
  private final Partitions partitions;
  private final PartitionSweep sweep;
  private Partition partition;
  private int lapFrame;
  private int lapLeft;

  PartitionCandidates(FrameProbe probe, PartitionSweep sweep, Partitions partitions) {
    super(probe);
    this.sweep = sweep;
    this.partitions = partitions;
    this.partition = probe.partition();
  }

  /** Begins a stage, within a sweep of the same partition. */
  PartitionCandidates of(Partition target, Stage next) {
    partition = target;
    stage = next;
    if (isLap()) {
      sweep.allow(MAX_INSPECTED);
      lapFrame = sweep.advance(target.hand(), Marks.Kind.ANY);
      lapLeft = target.frames();
    }
    return this;
  }

  @Override
  MissCause cause() {
    return MissCause.POOL_SIZE;
  }

  @Override
  int frames() {
    return partition.unkeptFrames();
  }

  @Override
  boolean isOwn() {
    return probe.frame() < partition.frames();
  }

  @Override
  boolean nextVictim() {
    sweep.allow((int) Math.min(looksLeft, (long) MAX_LAPS * partition.frames()));
    boolean found = partition.evictor().victim(sweep) != Evictor.NONE;
    partition.counters().record(Distribution.INSPECTED, sweep.inspected());
    looksLeft -= sweep.inspected();
    return found;
  }

  @Override
  boolean nextOfLap() {
    while (lapLeft > 0) {
      int frames = partition.frames();
      int from = lapFrame < frames ? lapFrame : 0;
      int most = Math.min(lapLeft - 1, frames - 1 - from);
      int skipped = partition.hand().marks().distanceTo(Marks.Kind.ANY, from, most);
      lapFrame = from + skipped + 1;
      lapLeft -= skipped + 1;
      if (probe.find(partition, from + skipped)) {
        return true;
      }
    }
    return false;
  }

  @Override
  LongQueue cleaned() {
    return partition.cleaned();
  }

  @Override
  LongConsumer whenWritten() {
    return partitions.cleaned();
  }

  @Override
  void spare(long address) {
    partition.ready().add(address);
  }
}
