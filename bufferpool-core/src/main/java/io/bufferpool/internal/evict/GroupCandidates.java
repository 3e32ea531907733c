package io.bufferpool.internal.evict;

import io.bufferpool.MissCause;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.support.LongQueue;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.util.function.LongConsumer;

/** A group's pages, in the order of a clock over its frames alone. */
final class GroupCandidates extends Candidates {
  private final Residents residents;
  private final Group group;
  private long lapFrame;
  private int lapLeft;

  GroupCandidates(FrameProbe probe, Residents residents, Group group) {
    super(probe);
    this.residents = residents;
    this.group = group;
  }

  boolean isOf(Group other) {
    return group.equals(other);
  }

  GroupCandidates at(Stage next) {
    stage = next;
    if (isLap()) {
      lapFrame = group.nextFrame();
      lapLeft = group.pages();
    }
    return this;
  }

  @Override
  MissCause cause() {
    return MissCause.GROUP_MAXIMUM;
  }

  @Override
  int frames() {
    return (int) Math.min(group.pages(), group.maxPages());
  }

  @Override
  boolean isOwn() {
    return group.equals(probe.file().group());
  }

  private boolean find(long frame) {
    return frame != PageTable.NONE
        && probe.find(residents.partitions().get((int) (frame >>> Integer.SIZE)), (int) frame)
        && isOwn();
  }

  @Override
  boolean nextVictim() {
    for (long left = (long) MAX_LAPS * group.pages(); left > 0 && looksLeft-- > 0; left--) {
      if (find(group.nextFrame())
          && !PageState.isInUse(probe.state())
          && !probe.isProtectedFrom(group)
          && !probe.isAwaited()) {
        Evictor evictor = probe.partition().evictor();
        if (evictor.isNearEviction(probe.usage())) {
          return true;
        }
        probe.setUsage(evictor.aged(probe.usage()));
      }
    }
    return false;
  }

  @Override
  boolean nextOfLap() {
    while (lapLeft-- > 0) {
      long frame = lapFrame;
      lapFrame = group.frameAfter(frame);
      if (find(frame)) {
        return true;
      }
    }
    return false;
  }

  @Override
  LongQueue cleaned() {
    return group.cleaned();
  }

  @Override
  LongConsumer whenWritten() {
    return group.cleaned();
  }

  @Override
  void spare(long address) {
    residents.free(address);
  }
}
