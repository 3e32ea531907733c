package io.bufferpool.internal.table;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The entries that a pool's flat arrays may have between them, which keeps the heap in proportion to
 * the pool. Only pages in a flat array take the hit path, so half of the budget is kept from the files
 * that are far larger than the pool, for those that could be largely resident.
 */
public final class FlatBudget {
  private static final long MIN_ENTRIES = 1 << 15;
  private static final int MODEST_POOLS = 2;
  private static final int LARGEST_POOLS = 32;

  /** Each half takes at most about a thirtieth of the heap, unless the pool itself needs more. */
  private static final int HEAP_BYTES_PER_ENTRY = 512;

  private final AtomicLong left;
  private final long reserve;
  private final long modestLength;

  /**
   * Makes a full budget.
   *
   * @param modestLength the most entries of an array that may take from the second half
   */
  FlatBudget(long entries, long modestLength) {
    this.left = new AtomicLong(entries);
    this.reserve = entries / 2;
    this.modestLength = modestLength;
  }

  public static FlatBudget forPool(long frames) {
    long modest = MODEST_POOLS * frames;
    long affordable = Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ENTRY;
    long half = MIN_ENTRIES + Math.max(modest, Math.min(LARGEST_POOLS * frames, affordable));
    return new FlatBudget(2 * half, modest);
  }

  /** Takes the entries by which an array grows to a length, or none. */
  boolean tryTake(long entries, long length) {
    long needed = length <= modestLength ? entries : entries + reserve;
    return left.getAndUpdate(now -> now >= needed ? now - entries : now) >= needed;
  }

  void giveBack(long entries) {
    left.addAndGet(entries);
  }
}
