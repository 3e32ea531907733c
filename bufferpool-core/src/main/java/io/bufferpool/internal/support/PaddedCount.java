package io.bufferpool.internal.support;

import java.util.concurrent.atomic.AtomicLongArray;

/** An atomic count on a cache line of its own. */
public final class PaddedCount {
  private static final int CELL = 8;

  private final AtomicLongArray cells = new AtomicLongArray(2 * CELL + 1);

  public long get() {
    return cells.get(CELL);
  }

  /** Adds to the count, and returns the sum. */
  public long add(long delta) {
    return cells.addAndGet(CELL, delta);
  }

  public boolean compareAndSet(long expected, long update) {
    return cells.compareAndSet(CELL, expected, update);
  }
}
