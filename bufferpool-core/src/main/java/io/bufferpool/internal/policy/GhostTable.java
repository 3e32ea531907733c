package io.bufferpool.internal.policy;

/**
 * Remembers 16 bits about each of the last pages that were evicted, about twice as many as its given size.
 *
 * <p>It is set-associative. In a direct-mapped table, two pages of a loop that share a slot erase
 * each other on every pass, so neither is ever recognised and the loop's hit ratio stalls.
 *
 * <p>Threads use it without a lock. A race can lose or double a ghost, which is only a hint.
 */
public final class GhostTable {
  /** What {@link #take} returns for a page with no ghost. */
  public static final int NONE = -1;

  /** The bits that a ghost carries. */
  public static final int NOTE = 0xFFFF;

  private static final int WAYS = 8;
  private static final int GHOSTS_PER_FRAME = 2;
  private static final int MAX_BUCKETS = 1 << 27;

  /** Each is a fingerprint above a note, or 0. A bucket has its newest first. */
  private final int[] ghosts;

  private final int buckets;

  public GhostTable(long frames) {
    buckets = (int) Math.max(1, Math.min(MAX_BUCKETS, frames * GHOSTS_PER_FRAME / WAYS));
    ghosts = new int[buckets * WAYS];
  }

  /** Adds a ghost, in place of its bucket's oldest if that is full. */
  public void put(long key, int note) {
    int first = bucket(key);
    int moving = fingerprint(key) | (note & NOTE);
    for (int way = first; way < first + WAYS && moving != 0; way++) {
      int displaced = ghosts[way];
      ghosts[way] = moving;
      moving = displaced;
    }
  }

  /** Removes a page's ghost and returns its note, or {@link #NONE}. */
  public int take(long key) {
    int first = bucket(key);
    for (int way = first; way < first + WAYS; way++) {
      int ghost = ghosts[way];
      if ((ghost & ~NOTE) == fingerprint(key)) {
        ghosts[way] = 0;
        return ghost & NOTE;
      }
    }
    return NONE;
  }

  private int bucket(long key) {
    return (int) (((key >>> 32) * buckets) >>> 32) * WAYS;
  }

  private static int fingerprint(long key) {
    return Math.max(1, (int) key & 0xFFFF) << 16;
  }
}
