package io.bufferpool.internal.write;

import io.bufferpool.internal.memory.Descriptors;

/**
 * The dirty victims of one file that wait for their writes to begin, oldest first. A page's descriptor notes its place,
 * so that the evictor can tell that the page is in the line. Both are hints: a page may be in it twice, or be gone.
 */
final class VictimLine {
  static final int CAPACITY = 256;

  private final Descriptors descriptors;

  // Changed under this lock. The places begin at 1, since a descriptor's fields begin at 0.
  private long[] pages = {};
  private volatile int first = 1;
  private volatile int end = 1;

  VictimLine(Descriptors descriptors) {
    this.descriptors = descriptors;
  }

  int size() {
    int taken = first;
    return end - taken;
  }

  boolean has(long address) {
    int place = descriptors.get(address, Descriptors.Field.HANDED);
    return place - first >= 0 && end - place > 0;
  }

  /** Adds a page, unless the line has so many already. */
  synchronized boolean add(long page, long address, int most) {
    if (size() >= Math.min(most, CAPACITY)) {
      return false;
    }
    if (pages.length == 0) {
      pages = new long[CAPACITY];
    }
    pages[end & (CAPACITY - 1)] = page;
    descriptors.set(address, Descriptors.Field.HANDED, end);
    end = end + 1;
    return true;
  }

  /** Moves up to so many of the oldest pages to an array, and returns their count. */
  synchronized int take(long[] into, int most) {
    int count = Math.min(most, size());
    for (int index = 0; index < count; index++) {
      into[index] = pages[(first + index) & (CAPACITY - 1)];
    }
    first = first + count;
    return count;
  }

  synchronized void clear() {
    first = end;
  }
}
