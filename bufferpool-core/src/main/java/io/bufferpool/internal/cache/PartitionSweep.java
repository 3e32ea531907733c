package io.bufferpool.internal.cache;

import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.policy.Hand;
import io.bufferpool.internal.policy.HotFrames;
import io.bufferpool.internal.policy.Sweep;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.table.PageState;

/** An evictor's view of one partition's frames, for a bounded number of looks. Used by one thread. */
final class PartitionSweep implements Sweep {

  private final Partition partition;
  private final FrameProbe probe;
  private final int limit;
  private int inspected;
  private int claims;

  PartitionSweep(Partition partition, FrameProbe probe, int limit) {
    this.partition = partition;
    this.probe = probe;
    this.limit = limit;
  }

  @Override
  public int advance(Hand hand) {
    int frame = hand.nextClaimed();
    if (frame != Evictor.NONE) {
      return frame;
    }
    claims++;
    return hand.claim();
  }

  @Override
  public int advanceTo(Hand hand, HotFrames hot, boolean wantHot) {
    if (hand.isBatched()) {
      int claimed = advance(hand);
      for (int step = 1;
          step < Long.SIZE && remaining() > 1 && hot.isHot(claimed) != wantHot;
          step++) {
        inspected++;
        claimed = advance(hand);
      }
      return claimed;
    }
    long step = hand.steps();
    int frame = (int) (step % hand.frames());
    int skipped = Math.max(0, Math.min(hot.distanceTo(frame, wantHot), remaining() - 1));
    if (!hand.tryAdvance(step, skipped + 1)) {
      return advance(hand);
    }
    claims++;
    inspected += skipped;
    return frame + skipped;
  }

  @Override
  public int inspect(int frame) {
    inspected++;
    boolean available = probe.find(partition.address(frame)) && !PageState.isInUse(probe.state());
    return available ? probe.usage() : SKIP;
  }

  @Override
  public boolean update(int usage) {
    return probe.setUsage(usage);
  }

  @Override
  public int remaining() {
    return limit - inspected;
  }

  int inspected() {
    return inspected;
  }

  /** Counts the moves of the hands, which a thread at the given site made. */
  void countClaims(Site site) {
    if (claims > 0) {
      partition.counters().add(Counter.HAND_CLAIMS, claims);
      if (partition.node() != site.node()) {
        partition.counters().add(Counter.REMOTE_HAND_CLAIMS, claims);
      }
    }
  }
}
