package io.bufferpool.bench.trace;

import java.util.Arrays;
import java.util.BitSet;

/** An immutable, non-empty sequence of page accesses. */
public final class Trace {
  /** Numbers from here on are keys or hashes rather than positions in a file. */
  private static final long PAGE_LIMIT = 1L << 40;

  private final long[] pages;
  private final BitSet writes;
  private final int distinctPages;
  private final long highestPage;

  /** Takes over the array. Numbers too high for a file give way to their ranks, which hit alike. */
  Trace(long[] pages, BitSet writes) {
    this.writes = writes;
    long[] sorted = pages.clone();
    Arrays.sort(sorted);
    int distinct = 1;
    for (int i = 1; i < sorted.length; i++) {
      if (sorted[i] != sorted[distinct - 1]) {
        sorted[distinct++] = sorted[i];
      }
    }
    boolean ranked = sorted[0] < 0 || sorted[distinct - 1] >= PAGE_LIMIT;
    if (ranked) {
      for (int i = 0; i < pages.length; i++) {
        pages[i] = Arrays.binarySearch(sorted, 0, distinct, pages[i]);
      }
    }
    this.pages = pages;
    this.distinctPages = distinct;
    this.highestPage = ranked ? distinct - 1 : sorted[distinct - 1];
  }

  /** Returns a trace of at least one access, in which those with a set bit are writes. */
  public static Trace of(long[] pages, BitSet writes) {
    if (pages.length == 0) {
      throw new IllegalArgumentException("a trace needs at least one access");
    }
    return new Trace(pages.clone(), writes.get(0, pages.length));
  }

  /** Returns the number of accesses. */
  public int length() {
    return pages.length;
  }

  /** Returns the page of an access, counted from 0. */
  public long page(int access) {
    return pages[access];
  }

  /** Tells whether an access is marked as a write. */
  public boolean isWrite(int access) {
    return writes.get(access);
  }

  /** Returns how many accesses are marked as writes. */
  public int writes() {
    return writes.cardinality();
  }

  /** Returns how many different pages are accessed. */
  public int distinctPages() {
    return distinctPages;
  }

  /** Returns the highest value of {@link #page}. */
  public long highestPage() {
    return highestPage;
  }
}
