package io.bufferpool.internal.evict;

import io.bufferpool.Placement;
import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;

/**
 * The few frames that one scan reuses, oldest first. A frame comes round again only once the scan has passed its page,
 * and only while that page is still untouched. One that anybody else has used is left to the pool, and the ring takes
 * another. So the ring grows with the scan's window. It owns nothing, and needs no closing. Used by one thread.
 */
public final class FrameRing implements FrameSupply {
  private final FrameAllocator allocator;
  private final int minFrames;

  /** A circular queue of pairs: a frame, and how many steps the scan must have made to be done with it. */
  private long[] queue = new long[2];

  private int oldest;
  private int count;
  private long stepsMade;
  private long stepsNeeded;

  FrameRing(FrameAllocator allocator, int minFrames) {
    this.allocator = allocator;
    this.minFrames = minFrames;
  }

  /** Notes that the scan is done with all its pages so far, and counts its steps from 0 again. */
  public void startOver() {
    for (int at = 1; at < queue.length; at += 2) {
      queue[at] = 0;
    }
  }

  /** Notes how many of its pages the scan is done with. */
  public void setStepsMade(long steps) {
    stepsMade = steps;
  }

  @Override
  public void expectUseBy(long steps) {
    stepsNeeded = steps;
  }

  @Override
  public long take(CachedFile file, long page, FrameSearch search) throws IOException {
    long address = Partition.NO_FRAME;
    if (count >= minFrames && queue[oldest + 1] <= stepsMade) {
      // Once, so that threads which race on one scan cannot get a frame that they have not freed.
      long candidate = queue[oldest];
      address = reclaim(file, candidate, search.loop()) ? candidate : Partition.NO_FRAME;
      oldest = (oldest + 2) % queue.length;
      count--;
    }
    if (address == Partition.NO_FRAME) {
      address = allocator.take(file, page, Placement.LOCAL_ONLY, search);
    }
    if (address != Partition.NO_FRAME) {
      append(address);
    }
    return address;
  }

  private void append(long address) {
    if (2 * count == queue.length) {
      long[] old = queue;
      queue = new long[2 * old.length];
      for (int index = 0; index < old.length; index++) {
        queue[index] = old[(oldest + index) % old.length];
      }
      oldest = 0;
    }
    int at = (oldest + 2 * count++) % queue.length;
    queue[at] = address;
    queue[at + 1] = stepsNeeded;
  }

  private boolean reclaim(CachedFile file, long address, EvictionLoop loop) throws IOException {
    FrameProbe probe = loop.probe();
    return probe.find(address)
        && probe.file().equals(file)
        && PageState.isUntouched(probe.state())
        && !probe.isAwaited()
        && loop.evictFound(file.group(), count, WriteCause.RING);
  }
}
