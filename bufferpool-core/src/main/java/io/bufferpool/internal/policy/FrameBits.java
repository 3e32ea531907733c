package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/** A bit for each frame of a ring, and a count of those that are set. It takes memory only as the ring grows. */
public final class FrameBits {
  private static final int CHUNK_SHIFT = 8;
  private static final int CHUNK_WORDS = 1 << CHUNK_SHIFT;

  private final PaddedCount count = new PaddedCount();

  /** Growth keeps the chunks that there are, so that it loses no racing change. */
  private volatile AtomicLongArray[] chunks = {};

  FrameBits(int frames) {
    growTo(frames);
  }

  void growTo(int frames) {
    AtomicLongArray[] old = chunks;
    AtomicLongArray[] all =
        Arrays.copyOf(old, Math.max(old.length, (((frames - 1) / Long.SIZE) >>> CHUNK_SHIFT) + 1));
    for (int index = old.length; index < all.length; index++) {
      all[index] = new AtomicLongArray(CHUNK_WORDS);
    }
    chunks = all;
  }

  public long count() {
    return count.get();
  }

  /** Returns the 64 bits among which a frame's lies. */
  long word(int frame) {
    return chunks[frame >>> (6 + CHUNK_SHIFT)].get((frame >>> 6) & (CHUNK_WORDS - 1));
  }

  public boolean has(int frame) {
    return (word(frame) & (1L << frame)) != 0;
  }

  /** Notes a change. Flips commute, so racing ones leave the bit right in whatever order they come. */
  void flip(int frame, boolean nowSet) {
    for (long word = word(frame); !replace(frame, word, word ^ (1L << frame)); ) {
      word = word(frame);
    }
    count.add(nowSet ? 1 : -1);
  }

  /** Gives a frame's bit a value. */
  public void set(int frame, boolean value) {
    for (long word = word(frame); ((word & (1L << frame)) != 0) != value; word = word(frame)) {
      if (replace(frame, word, word ^ (1L << frame))) {
        count.add(value ? 1 : -1);
        return;
      }
    }
  }

  private boolean replace(int frame, long expected, long update) {
    return chunks[frame >>> (6 + CHUNK_SHIFT)].compareAndSet(
        (frame >>> 6) & (CHUNK_WORDS - 1), expected, update);
  }
}
