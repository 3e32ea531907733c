package io.bufferpool.internal.cache;

import java.util.function.LongSupplier;

/**
 * Judges from a partition's recent misses whether evicting ahead is worth doing. It is not in two cases:
 *
 * <ul>
 *   <li>Misses are rare. Data that only just fits the pool can then stay in it.
 *   <li>No page is dirty, and there is a missing thread for each processor. The reclaimer would take a processor from one of
 *       them, to do what they do more cheaply themselves.
 * </ul>
 *
 * <p>Misses update it without a lock. A lost race can only make one verdict wrong, and the verdict is a hint.
 */
final class MissPressure {
  static final int MISSES_PER_LOOK = 256;

  /** Misses count as frequent if there are fewer hits than this for each. */
  static final int HITS_PER_MISS = 32;

  /** This many missing threads leave no processor to spare. One thread alone is always helped. */
  private final int crowd;

  private final LongSupplier hits;
  private final LongSupplier dirtyPages;

  private int misses;
  private long hitsAtLastLook;

  /** Has a bit for each thread that has missed since the last look, by the low six bits of its id. */
  private long threads;

  private volatile boolean worthEvictingAhead;

  /** Takes the partition's share of the processors, and its counts of hits and of dirty pages. */
  MissPressure(int processors, LongSupplier hits, LongSupplier dirtyPages) {
    this.crowd = Math.max(2, processors);
    this.hits = hits;
    this.dirtyPages = dirtyPages;
  }

  void noteMiss(long threadId) {
    threads |= 1L << threadId;
    if (++misses % MISSES_PER_LOOK == 0) {
      long hitsNow = hits.getAsLong();
      boolean frequent = hitsNow - hitsAtLastLook < (long) HITS_PER_MISS * MISSES_PER_LOOK;
      worthEvictingAhead =
          frequent && (Long.bitCount(threads) < crowd || dirtyPages.getAsLong() > 0);
      hitsAtLastLook = hitsNow;
      threads = 0;
    }
  }

  boolean isWorthEvictingAhead() {
    return worthEvictingAhead;
  }
}
