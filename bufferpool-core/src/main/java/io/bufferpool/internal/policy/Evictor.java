package io.bufferpool.internal.policy;

import io.bufferpool.Eviction;
import io.bufferpool.internal.table.PageState;

/**
 * One partition's replacement rule. Any number of threads call it at once, without a lock.
 *
 * <p>A frame's usage is four bits of its page's state. Values from {@link #SATURATED} up must be ones
 * that a hit leaves alone, because the hit path skips them. Hits on any usage but {@link #PROMPT} may be told late,
 * so their effect must not depend on when they come.
 */
public interface Evictor {
  /** The least usage that the hit path skips. */
  int SATURATED = PageState.TOP_USAGE;

  /** The one usage whose hits the evictor is told of as they come, at the cost of the slow path. */
  int PROMPT = PageState.PROMPT_USAGE;

  /** Stands for no frame. */
  int NONE = -1;

  /** Makes the evictor for a ring of frames with the given victim hand. */
  static Evictor create(Eviction eviction, Hand hand) {
    return switch (eviction) {
      case CLOCK_SWEEP -> new ClockSweep(hand);
      case HOT_COOL -> new HotCool(hand);
      case ADAPTIVE -> new Adaptive(hand);
    };
  }

  /** Returns a page's usage at its first access, given its hash. May age a few other frames. */
  int admit(int frame, long key, Sweep sweep);

  /** Returns the usage that stands for something other than an access. */
  int usageOf(Standing standing);

  /** Returns a frame's usage after a hit, which the caller may fail to set. */
  int hit(int frame, int usage);

  /** Returns a frame's usage after hits that the hit path has only counted. It changes nothing. */
  default int afterHits(int frame, int usage, int hits) {
    int raised = usage;
    for (int left = hits; left > 0 && raised != PROMPT && raised < SATURATED; left--) {
      raised = hit(frame, raised);
    }
    return raised;
  }

  /**
   * Ages frames until one deserves eviction, and returns it as the sweep's last inspected. Returns
   * {@link #NONE} once the sweep is spent.
   */
  int victim(Sweep sweep);

  /** Is told that a page which had been accessed was evicted, and of its {@linkplain Sweep#note note}. */
  default void evicted(long key, int note) {}

  /**
   * Is told that a page which it may have evicted has come back, and which evictor of its kind is about to admit it.
   * Returns false if another may know more of the page.
   */
  default boolean passOn(long key, Evictor next) {
    return true;
  }

  /** Is told of every change of a frame's usage. An empty frame counts as 0. */
  void usageChanged(int frame, int from, int to);

  /** Tells whether the victim hand would take a frame with this usage. */
  boolean isEvictable(int usage);

  /** Tells whether a frame's page is so new that a low usage says nothing of it. */
  default boolean isFresh(int frame, int usage) {
    return false;
  }

  /** Tells whether a frame with this usage may be evicted within a lap. */
  default boolean isNearEviction(int usage) {
    return isEvictable(usage);
  }

  /** Moves the hands to a ring of another size, and makes the rule's shares follow. One thread calls it at a time. */
  void resize(int frames);

  /**
   * Returns the usage that a hand of the pool's own leaves a frame with that is not {@linkplain #isNearEviction near
   * eviction}.
   */
  int aged(int usage);

  /** Puts a usage in words. */
  String describe(int usage);
}
