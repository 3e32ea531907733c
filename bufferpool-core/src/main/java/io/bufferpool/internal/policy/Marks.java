package io.bufferpool.internal.policy;

/**
 * Which frames of a partition are HOT, and which have a kept page. The state words and the files decide that. These
 * copies let a hand pass the frames that it has no business with in bulk, without a cache miss for each.
 *
 * <p>A frame that is marked as kept is also HOT, under the evictors that know that word.
 */
public final class Marks {
  /** The kinds of frame that a hand may look for. None of them is marked as kept. */
  public enum Kind {
    ANY,
    HOT,
    COOL
  }

  final FrameBits hot;
  private final FrameBits kept;

  Marks(int frames) {
    hot = new FrameBits(frames);
    kept = new FrameBits(frames);
  }

  void growTo(int frames) {
    hot.growTo(frames);
    kept.growTo(frames);
  }

  public FrameBits kept() {
    return kept;
  }

  /** Returns by how many frames the COOL ones pass a target, which shrinks by the share of the ring that is kept. */
  long coolBeyond(int target, int frames) {
    long keptFrames = kept.count();
    return frames
        - hot.count()
        - (keptFrames == 0 ? target : Math.max(1, target * (frames - keptFrames) / frames));
  }

  public boolean is(Kind kind, int frame) {
    return (word(kind, frame) & (1L << frame)) != 0;
  }

  /** Returns how far it is to a frame of a kind, or {@code most} if that is less. That far must be within the ring. */
  public int distanceTo(Kind kind, int frame, int most) {
    int distance = 0;
    long bits = word(kind, frame) >>> frame;
    while (bits == 0) {
      distance = ((frame + distance) | (Long.SIZE - 1)) + 1 - frame;
      if (distance > most || distance < 0) {
        return most;
      }
      bits = word(kind, frame + distance);
    }
    return Math.min(most, distance + Long.numberOfTrailingZeros(bits));
  }

  private long word(Kind kind, int frame) {
    if (kind == Kind.COOL) {
      return ~hot.word(frame);
    }
    return kind == Kind.HOT ? hot.word(frame) & ~kept.word(frame) : ~kept.word(frame);
  }
}
