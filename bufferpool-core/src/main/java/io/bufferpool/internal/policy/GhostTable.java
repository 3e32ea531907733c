package io.bufferpool.internal.policy;

import java.util.function.IntBinaryOperator;

/**
 * Remembers a few bits about each of the last pages that were evicted. Such a note is called a ghost.
 *
 * <p>It is set-associative. In a direct-mapped table, two pages of a loop that share a slot erase
 * each other on every pass, so neither is ever recognised and the loop's hit ratio stalls.
 *
 * <p>Threads use it without a lock. A race can lose or double a ghost, which is only a hint.
 */
final class GhostTable {
  /** Stands for no ghost. */
  static final int NONE = -1;

  private static final int WAYS = 8;
  private static final int MAX_BUCKETS = 1 << 27;

  /** Each is a fingerprint above a note, or 0. */
  private final int[] ghosts;

  private final int buckets;
  private final int noteBits;
  private final int noteMask;
  private final IntBinaryOperator staleness;

  /** Keeps the compiler from dropping the read of a preload. It hardly ever changes. */
  @SuppressWarnings("UnusedVariable")
  private int preloads;

  /**
   * Makes an empty table.
   *
   * @param staleness tells from a note and the time how ready its ghost is to make room for another
   */
  GhostTable(long size, int noteBits, IntBinaryOperator staleness) {
    this.buckets = (int) Math.max(1, Math.min(MAX_BUCKETS, size / WAYS));
    this.ghosts = new int[buckets * WAYS];
    this.noteBits = noteBits;
    this.noteMask = (1 << noteBits) - 1;
    this.staleness = staleness;
  }

  int size() {
    return ghosts.length;
  }

  /** Returns the note in a place of the table, or {@link #NONE}. */
  int noteAt(int place) {
    int ghost = ghosts[place];
    return ghost == 0 ? NONE : ghost & noteMask;
  }

  /** Adds a ghost, in place of its bucket's stalest if that is full. */
  void put(long key, int note, int now) {
    int first = bucket(key);
    // The way is packed below the staleness, so that finding the greatest takes no branch.
    int stalest = Integer.MIN_VALUE;
    for (int way = 0; way < WAYS; way++) {
      int ghost = ghosts[first + way];
      int stale = ghost == 0 ? 1 << noteBits : staleness.applyAsInt(ghost & noteMask, now);
      stalest = Math.max(stalest, stale * WAYS + way);
    }
    ghosts[first + (stalest & (WAYS - 1))] = fingerprint(key) | (note & noteMask);
  }

  /** Begins to fetch a page's bucket, so that the cache misses of several overlap. */
  void preload(long key) {
    if (ghosts[bucket(key)] == NONE) {
      preloads++;
    }
  }

  boolean has(long key) {
    return find(key) != NONE;
  }

  /** Removes a page's ghost and returns its note, or {@link #NONE}. */
  int take(long key) {
    int place = find(key);
    if (place == NONE) {
      return NONE;
    }
    int note = noteAt(place);
    ghosts[place] = 0;
    return note;
  }

  private int find(long key) {
    int first = bucket(key);
    int fingerprint = fingerprint(key);
    for (int place = first; place < first + WAYS; place++) {
      if ((ghosts[place] & ~noteMask) == fingerprint) {
        return place;
      }
    }
    return NONE;
  }

  private int bucket(long key) {
    return (int) (((key >>> 32) * buckets) >>> 32) * WAYS;
  }

  private int fingerprint(long key) {
    return Math.max(1, (int) key & (-1 >>> noteBits)) << noteBits;
  }
}
