package io.bufferpool.internal.stats;

import io.bufferpool.MissCause;
import io.bufferpool.WriteCause;

/** The things that are counted. {@link io.bufferpool.AccessStats} and its kin say what each means. */
public enum Counter {
  HITS,
  /** The hits that abandoned cursors are thought to have left unpublished: a level. */
  ESTIMATED_HITS,
  /** The unclosed cursors that make up that estimate: also a level. */
  ESTIMATED_CURSORS,
  FIRST_MISSES,
  RING_MISSES,
  GROUP_MISSES,
  POOL_MISSES,
  EVICTIONS,
  /** Pages that left their frames in any other way. */
  DROPS,
  EVICTION_WRITES,
  BACKGROUND_WRITES,
  RING_WRITES,
  CHECKPOINT_WRITES,
  FLUSH_WRITES,
  /** Pages with the dirty bit set: a level, not a total. */
  DIRTY,
  /** Reads and writes that have begun and not ended: also a level. */
  IN_FLIGHT,
  /** Reads of one whole page. They are counted apart from the histogram of sizes, whose cells all threads share. */
  PAGE_READS,
  READ_AHEAD,
  READ_AHEAD_UNUSED,
  LOCAL_SAMPLES,
  REMOTE_SAMPLES,
  LATCH_WAITS,
  FRAME_WAITS,
  ALLOCATIONS,
  BORROWED,
  MIGRATIONS,
  HAND_CLAIMS,
  REMOTE_HAND_CLAIMS;

  public static Counter misses(MissCause cause) {
    return switch (cause) {
      case FIRST_TOUCH -> FIRST_MISSES;
      case RING -> RING_MISSES;
      case GROUP_MAXIMUM -> GROUP_MISSES;
      case POOL_SIZE -> POOL_MISSES;
    };
  }

  public static Counter writes(WriteCause cause) {
    return switch (cause) {
      case EVICTION -> EVICTION_WRITES;
      case BACKGROUND -> BACKGROUND_WRITES;
      case RING -> RING_WRITES;
      case CHECKPOINT -> CHECKPOINT_WRITES;
      case FLUSH -> FLUSH_WRITES;
    };
  }
}
