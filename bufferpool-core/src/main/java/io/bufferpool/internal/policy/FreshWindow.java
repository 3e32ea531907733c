package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;

/**
 * The frames just behind the victim hand, where a hit is a scan's second touch and no reuse.
 *
 * <p>Hits there are counted like any others, so that they can take the hit path. A second hand trails the
 * victim hand, and takes those hits back as each COOL frame leaves the window. A frame that is held at
 * that moment keeps them.
 */
final class FreshWindow {
  private final Hand hand;
  private volatile int size;
  private final PaddedCount trailing = new PaddedCount();

  FreshWindow(Hand hand) {
    this.hand = hand;
  }

  void resize(int frames) {
    size = frames;
  }

  boolean contains(int frame) {
    return hand.justPassed(frame, size);
  }

  /** Moves the trailing hand to the next COOL frame that has left the window, or returns {@link Evictor#NONE}. */
  int nextToLeave() {
    long now = hand.steps();
    long end = now - hand.lead(now) - size - hand.batch() + 1;
    for (long seen = trailing.get(); seen < end; seen = trailing.get()) {
      // Frames that the victim hand has reached again since are past caring about.
      int frames = hand.frames();
      long step = Math.max(seen, hand.steps() - frames + 1);
      int frame = (int) (step % frames);
      int most = (int) Math.max(0, Math.min(frames - 1 - frame, end - step - 1));
      int skipped = hand.marks().distanceTo(Marks.Kind.COOL, frame, most);
      if (trailing.compareAndSet(seen, step + skipped + 1)
          && step < end
          && hand.marks().is(Marks.Kind.COOL, frame + skipped)) {
        return frame + skipped;
      }
    }
    return Evictor.NONE;
  }
}
