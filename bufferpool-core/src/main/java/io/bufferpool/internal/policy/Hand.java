package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.PaddedCount;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A clock hand over a ring of frames. Threads may claim its positions in batches, which they keep in
 * cells picked by their id; a batch that its thread leaves unused is skipped for one lap.
 */
public final class Hand {
  /** The largest batch. */
  public static final int MAX_BATCH = 255;

  private static final int CELLS = 64;
  private static final int STRIDE = 16;
  private static final int LEFT_BITS = 12;
  private static final int MOST_LEFT = (1 << LEFT_BITS) - 1;

  private final PaddedCount steps = new PaddedCount();
  private final Marks marks;
  private final int batch;
  private volatile int frames;

  /** The frame that was last reused after being evicted ahead, or NONE. It is a hint, so races may leave it stale. */
  private int lastReused = Evictor.NONE;

  /** In each cell: the next step of a batch, then how many are left of it. */
  private final AtomicLongArray batches;

  public Hand(int frames, int batch) {
    this(frames, batch, new Marks(frames));
  }

  private Hand(int frames, int batch, Marks marks) {
    this.marks = marks;
    this.frames = frames;
    this.batch = Math.max(1, Math.min(batch, frames / 4));
    this.batches = new AtomicLongArray(this.batch == 1 ? 0 : (CELLS + 1) * STRIDE);
  }

  public int frames() {
    return frames;
  }

  /** Returns the marks of its ring. */
  public Marks marks() {
    return marks;
  }

  /** Changes the ring's size. A racing thread may still be given a frame of the old ring. */
  void resize(int size) {
    marks.growTo(size);
    frames = size;
  }

  /** Returns how many positions have been claimed. */
  public long steps() {
    return steps.get();
  }

  /** Returns the frame under the hand, and moves the hand past it. */
  public int next() {
    return (int) ((steps.add(1) - 1) % frames);
  }

  /** Returns the next frame of a kind in this thread's batch, or {@link Evictor#NONE} if it has none left. */
  public int nextClaimed(Marks.Kind wanted) {
    long word = batch == 1 ? 0 : batches.get(cell());
    int size = frames;
    int frame = (int) ((word >>> LEFT_BITS) % size);
    int left = (int) Math.min(word & MOST_LEFT, size - frame);
    if (left == 0) {
      return Evictor.NONE;
    }
    int skipped = marks.distanceTo(wanted, frame, left - 1);
    // Each step adds one to the upper part, and takes one from the lower.
    return batches.compareAndSet(cell(), word, word + (skipped + 1L) * MOST_LEFT)
        ? frame + skipped
        : Evictor.NONE;
  }

  /**
   * Moves the hand past the next frame of a kind, and claims the rest of a batch of such frames for this thread.
   *
   * @param most how many frames it may pass before it stops at one of any kind, as it also does at the ring's end
   * @return the frame
   */
  public int claim(Marks.Kind wanted, int most) {
    while (true) {
      long step = steps.get();
      int size = frames;
      int from = (int) (step % size);
      int frame = from + marks.distanceTo(wanted, from, Math.min(size - 1 - from, most));
      int room = Math.min(MOST_LEFT, size - 1 - frame);
      int left = 0;
      for (int found = 1; found < batch && left < room; found++) {
        left += 1 + marks.distanceTo(wanted, frame + left + 1, room - left - 1);
      }
      long next = step + frame - from + 1;
      if (steps.compareAndSet(step, next + left)) {
        if (batch > 1) {
          batches.set(cell(), next << LEFT_BITS | left);
        }
        return frame;
      }
    }
  }

  /** Returns a second hand over the same ring. */
  Hand another() {
    return new Hand(frames, batch, marks);
  }

  /** Notes the frame that a miss got from those evicted ahead, or {@link Evictor#NONE} if it found its own victim. */
  public void noteReused(int frame) {
    if (lastReused != frame) {
      lastReused = frame;
    }
  }

  /** Returns how far the hand has run ahead of the frames that are being filled, given its steps. */
  private int lead(long now) {
    int reused = lastReused;
    return reused == Evictor.NONE ? 0 : Math.floorMod(now - 1 - reused, frames);
  }

  /** Tells whether a frame is among the last {@code window} that the hand passed before the one being filled. */
  boolean justPassed(int frame, int window) {
    long now = steps.get();
    return Math.floorMod(now - 1 - frame, frames) < lead(now) + window + batch - 1;
  }

  private static int cell() {
    return (((int) Host.threadId() & (CELLS - 1)) + 1) * STRIDE;
  }
}
