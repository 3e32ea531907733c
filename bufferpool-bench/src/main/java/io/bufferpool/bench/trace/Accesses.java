package io.bufferpool.bench.trace;

import java.util.Arrays;
import java.util.BitSet;

/** Collects a trace's accesses. */
final class Accesses {
  static final int MAX_LENGTH = Integer.MAX_VALUE - 8;

  private long[] pages = new long[1024];
  private final BitSet writes = new BitSet();
  private int length;

  boolean isEmpty() {
    return length == 0;
  }

  /** Adds a run of pages, or returns false if the trace would grow too long. */
  boolean add(long first, long count, boolean write) {
    if (count > MAX_LENGTH - length) {
      return false;
    }
    if (count > pages.length - length) {
      pages =
          Arrays.copyOf(pages, (int) Math.min(MAX_LENGTH, Math.max(2L * length, length + count)));
    }
    writes.set(length, length + (int) count, write);
    for (long i = 0; i < count; i++) {
      pages[length++] = first + i;
    }
    return true;
  }

  Trace toTrace() {
    pages = Arrays.copyOf(pages, length);
    return new Trace(pages, writes);
  }
}
