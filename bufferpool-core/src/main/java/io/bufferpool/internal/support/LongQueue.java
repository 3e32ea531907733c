package io.bufferpool.internal.support;

import java.util.function.LongConsumer;

/**
 * A short queue of hints, which are not negative. When it is full it drops new ones. It has no array until it is used.
 */
public final class LongQueue implements LongConsumer {
  /** What {@link #poll} returns if it is empty. */
  public static final long NONE = -1;

  private static final int CAPACITY = 512;

  // Guarded by this.
  private long[] values = {};
  private int oldest;
  private volatile int size;

  @Override
  public synchronized void accept(long value) {
    if (values.length == 0) {
      values = new long[CAPACITY];
    }
    if (size < CAPACITY) {
      values[(oldest + size) % CAPACITY] = value;
      size = size + 1;
    }
  }

  public long poll() {
    return size == 0 ? NONE : pollLocked();
  }

  private synchronized long pollLocked() {
    if (size == 0) {
      return NONE;
    }
    long value = values[oldest];
    oldest = (oldest + 1) % CAPACITY;
    size = size - 1;
    return value;
  }

  public boolean isEmpty() {
    return size == 0;
  }
}
