package io.bufferpool.internal.policy;

/** One miss's view of a partition's frames, with a bound on how many it may look at. */
public interface Sweep {
  /** What {@link #inspect} returns for a frame that has no page, or whose page is held or awaited. */
  int SKIP = -1;

  /** Returns a frame's usage, or {@link #SKIP}. */
  int inspect(int frame);

  /** Sets the usage of the frame last inspected, unless its page was touched in between. */
  boolean update(int usage);

  /** Returns the 32 bits that the evictor keeps with a frame's page. They begin as 0, and a race may lose a change. */
  int note(int frame);

  void setNote(int frame, int note);

  /** Begins to fetch what {@link #inspect} will read of a frame, so that the cache misses of several overlap. */
  default void preload(int frame) {}

  /** Tells whether the page last inspected would have to be written. */
  boolean isDirty();

  /** Returns how many more frames may be inspected. */
  int remaining();

  /**
   * Moves a hand past the next frame of a kind, and returns that frame. It may stop short, at a frame of any kind.
   */
  int advance(Hand hand, Marks.Kind wanted);
}
