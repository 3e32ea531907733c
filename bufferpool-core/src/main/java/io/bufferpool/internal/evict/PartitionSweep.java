package io.bufferpool.internal.evict;

import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.policy.Hand;
import io.bufferpool.internal.policy.Marks;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.policy.Sweep;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.write.WriteBehind;
import io.bufferpool.internal.write.Writers;

/** An evictor's view of one partition's frames, for a bounded number of looks. Used by one thread. */
final class PartitionSweep implements Sweep {
  /** Passing this many frames by their marks takes one cache line, and counts as one look. */
  private static final int FRAMES_PER_LOOK = 512;

  private final FrameProbe probe;
  private final Writers writers;
  private Partition partition;
  private int limit;
  private int inspected;
  private int claims;
  private boolean metProtected;

  PartitionSweep(FrameProbe probe, Writers writers) {
    this.probe = probe;
    this.writers = writers;
    this.partition = probe.partition();
  }

  /** Begins to sweep a partition. Call {@link #end} after that. */
  @SuppressWarnings("ReferenceEquality")
  void start(Partition target) {
    if (partition != target) {
      partition = target;
    }
    metProtected = false;
  }

  /** Lets the evictor's next call look at so many frames. */
  void allow(int looks) {
    limit = looks;
    inspected = 0;
  }

  /** Counts the moves of the hands, which a thread on the given node made. */
  void end(int node) {
    if (claims > 0) {
      partition.counters().add(Counter.HAND_CLAIMS, claims);
      if (partition.node() != node) {
        partition.counters().add(Counter.REMOTE_HAND_CLAIMS, claims);
      }
      claims = 0;
    }
  }

  /** Tells whether this sweep has passed a page that would have gone, were it not protected. */
  boolean metProtected() {
    return metProtected;
  }

  @Override
  public int advance(Hand hand, Marks.Kind wanted) {
    int frame = hand.nextClaimed(wanted);
    if (frame == Evictor.NONE) {
      long before = hand.steps();
      int most = Math.max(0, remaining() - 1) * FRAMES_PER_LOOK;
      frame = hand.claim(wanted, most);
      claims++;
      inspected += (int) Math.min(most, hand.steps() - before - 1) / FRAMES_PER_LOOK;
    }
    return frame;
  }

  @Override
  public int inspect(int frame) {
    inspected++;
    if (!probe.find(partition, frame) || PageState.isInUse(probe.state()) || probe.isAwaited()) {
      return SKIP;
    }
    if (probe.file().isKept(probe.page())) {
      markKept(frame);
      return SKIP;
    }
    int usage = probe.usage();
    if (probe.isProtectedFrom(null) && partition.evictor().isEvictable(usage)) {
      metProtected = true;
      // Otherwise the evictor would count on it as a victim, and age no other page in its place.
      probe.setUsage(partition.evictor().usageOf(Standing.AWAITED));
      return SKIP;
    }
    return probe.isDirty() && isHanded() ? SKIP : usage;
  }

  private boolean isHanded() {
    WriteBehind writer = writers.of(probe.file());
    return writer != null && writer.has(probe.address());
  }

  /** Whoever lets a page go or stops keeping it clears the mark after that, so this looks again after it sets it. */
  private void markKept(int frame) {
    metProtected = true;
    int usage = partition.evictor().usageOf(Standing.AWAITED);
    if (!partition.kept().has(frame) && probe.setUsage(usage)) {
      long state = probe.state();
      partition.kept().set(frame, true);
      if (!probe.findAgain() || probe.state() != state || !probe.file().isKept(probe.page())) {
        partition.kept().set(frame, false);
      }
    }
  }

  @Override
  public int note(int frame) {
    return partition.note(frame);
  }

  @Override
  public void setNote(int frame, int note) {
    partition.setNote(frame, note);
  }

  @Override
  public void preload(int frame) {
    probe.preload(partition, frame);
  }

  /** Preloads the next so many frames that the victim hand will stop at, up to the end of the ring. */
  void preloadVictims(int count) {
    Hand hand = partition.hand();
    int frames = hand.frames();
    int frame = (int) (hand.steps() % frames);
    for (int left = count; left > 0 && frame < frames; left--, frame++) {
      int most = Math.min(frames - 1 - frame, FRAMES_PER_LOOK);
      frame += hand.marks().distanceTo(Marks.Kind.COOL, frame, most);
      preload(frame);
    }
  }

  @Override
  public boolean isDirty() {
    return probe.isDirty();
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
}
