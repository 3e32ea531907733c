package io.bufferpool.internal.cache;

import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.policy.Hand;
import io.bufferpool.internal.policy.HotFrames;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.policy.Sweep;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.table.PageState;

/** An evictor's view of one partition's frames, for a bounded number of looks. Used by one thread. */
final class PartitionSweep implements Sweep {

  private final FrameProbe probe;
  private Partition partition;
  private int limit;
  private int inspected;
  private int claims;
  private boolean metProtected;

  PartitionSweep(FrameProbe probe, Partition anyPartition) {
    this.probe = probe;
    this.partition = anyPartition;
  }

  /** Begins a new sweep, which may look at so many frames. */
  void start(Partition target, int looks) {
    partition = target;
    limit = looks;
    inspected = 0;
    claims = 0;
    metProtected = false;
  }

  /** Tells whether this sweep has passed a page that would have gone, were it not protected. */
  boolean metProtected() {
    return metProtected;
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
    if (!isAvailable(frame) || probe.isAwaited()) {
      return SKIP;
    }
    int usage = probe.usage();
    if (probe.isProtectedFrom(null) && partition.evictor().isEvictable(usage)) {
      metProtected = true;
      // Otherwise the evictor would count on it as a victim, and age no other page in its place.
      probe.setUsage(partition.evictor().usageOf(Standing.AWAITED));
      return SKIP;
    }
    return usage;
  }

  @Override
  public long key() {
    return probe.file().key(probe.page());
  }

  @Override
  public boolean isDirty() {
    return probe.isDirty();
  }

  /** Looks at a frame, and tells whether it has a page that nobody holds, waits for or writes. */
  boolean isAvailable(int frame) {
    inspected++;
    return probe.find(partition.address(frame)) && !PageState.isInUse(probe.state());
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

  /** Counts the moves of the hands, which a thread on the given node made. */
  void countClaims(int node) {
    if (claims > 0) {
      partition.counters().add(Counter.HAND_CLAIMS, claims);
      if (partition.node() != node) {
        partition.counters().add(Counter.REMOTE_HAND_CLAIMS, claims);
      }
    }
  }
}
