package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Which frames of a partition are HOT, and how many. The state words decide; this copy lets a hand
 * pass the frames that it has no business with, without a cache miss for each.
 */
public final class HotFrames {
  private final AtomicLongArray bits;
  private final PaddedCount count = new PaddedCount();
  private final Hand hand;

  HotFrames(Hand hand) {
    this.hand = hand;
    this.bits = new AtomicLongArray((hand.mostFrames() - 1) / Long.SIZE + 1);
  }

  long count() {
    return count.get();
  }

  /** Notes a change. Flips commute, so racing ones leave the bit right in whatever order they come. */
  void flip(int frame, boolean nowHot) {
    bits.accumulateAndGet(frame / Long.SIZE, 1L << frame, (word, bit) -> word ^ bit);
    count.add(nowHot ? 1 : -1);
  }

  /** Returns how far it is to a frame of one kind, or else to the last frame of this word. */
  public int distanceTo(int frame, boolean hot) {
    long word = bits.get(frame / Long.SIZE);
    int toLast = Math.min(hand.frames() - 1, frame | (Long.SIZE - 1)) - frame;
    return Math.min(toLast, Long.numberOfTrailingZeros((hot ? word : ~word) >>> frame));
  }

  public boolean isHot(int frame) {
    return (bits.get(frame / Long.SIZE) & (1L << frame)) != 0;
  }
}
