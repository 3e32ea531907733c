package io.bufferpool.internal.policy;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The frames just behind the victim hand, where a hit is a scan's second touch and no reuse.
 *
 * <p>Ignoring those hits would keep the pages off the hit path for as long as the hand rests, which
 * is for ever in a pool that has room for its data. So the first saturates the usage and marks the
 * frame, and the usage goes back to 0 when the frame leaves the window.
 *
 * <p>The marks are hints. A frame that is held as it leaves, or missed in a race, counts as reused.
 */
final class FreshWindow {
  private final Hand hand;
  private final int size;

  /** How many frames can leave the window in one move of the hand. */
  private final int reach;

  private final AtomicLongArray marks;

  FreshWindow(Hand hand, int size) {
    this.hand = hand;
    this.size = size;
    this.reach = Math.min(Long.SIZE + hand.batch() - 1, hand.frames() - size - hand.batch() + 1);
    this.marks = new AtomicLongArray((hand.frames() - 1) / Long.SIZE + 1);
  }

  boolean contains(int frame) {
    return hand.justPassed(frame, size);
  }

  /** Notes the first hit on a frame in the window, and returns its usage for the time being. */
  int hit(int frame) {
    marks.accumulateAndGet(frame / Long.SIZE, 1L << frame, (word, bit) -> word | bit);
    return Evictor.SATURATED;
  }

  /** Takes back the hits of the frames that the hand's last move has left behind. */
  void follow(Sweep sweep) {
    int frames = hand.frames();
    int frame = Math.floorMod(hand.steps() - size - hand.batch() + 1 - reach, frames);
    for (int left = reach; left > 0; ) {
      int span = Math.min(left, Math.min(frames - frame, Long.SIZE - frame % Long.SIZE));
      long found = marks.get(frame / Long.SIZE) & ((-1L >>> (Long.SIZE - span)) << frame);
      if (found != 0) {
        forget(frame / Long.SIZE, found, sweep);
      }
      left -= span;
      frame = frame + span == frames ? 0 : frame + span;
    }
  }

  /** Leaves the sweep one look, for the frame under the hand. */
  private void forget(int index, long found, Sweep sweep) {
    long mine = found & marks.getAndAccumulate(index, found, (word, bits) -> word & ~bits);
    for (; mine != 0 && sweep.remaining() > 1; mine &= mine - 1) {
      int frame = index * Long.SIZE + Long.numberOfTrailingZeros(mine);
      if (sweep.inspect(frame) == Evictor.SATURATED) {
        sweep.update(0);
      }
    }
  }
}
