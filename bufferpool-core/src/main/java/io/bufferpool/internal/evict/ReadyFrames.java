package io.bufferpool.internal.evict;

import io.bufferpool.internal.support.PaddedCount;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The frames of a partition that were freed in a batch and wait for the next misses, oldest first. One thread at a time
 * fills it. They do not count as free when a miss picks its partition, or a full pool would start borrowing.
 */
final class ReadyFrames {
  static final int MAX_BATCH = 32;

  /** A fill adds a batch of pages that have been cleaned, and a batch of new victims. */
  private static final int CAPACITY = 2 * MAX_BATCH;

  private final AtomicLongArray addresses = new AtomicLongArray(CAPACITY);
  private final AtomicBoolean filling = new AtomicBoolean();
  private final AtomicLong added = new AtomicLong();
  private final PaddedCount taken = new PaddedCount();

  int size() {
    long gone = taken.get();
    return (int) Math.min(CAPACITY, added.get() - gone);
  }

  /** Makes the caller the one that fills it, if it is empty and has no other. Call {@link #endFill} after that. */
  boolean tryBeginFill() {
    if (!filling.compareAndSet(false, true)) {
      return false;
    }
    boolean empty = size() == 0;
    if (!empty) {
      endFill();
    }
    return empty;
  }

  void endFill() {
    filling.setRelease(false);
  }

  void add(long address) {
    long next = added.get();
    addresses.setRelease((int) next & (CAPACITY - 1), address);
    added.setRelease(next + 1);
  }

  /** Returns a frame that the caller then owns, or {@link Partition#NO_FRAME}. */
  long take() {
    for (long next = taken.get(); next < added.get(); next = taken.get()) {
      long address = addresses.get((int) next & (CAPACITY - 1));
      if (taken.compareAndSet(next, next + 1)) { // Its place is reused only after this succeeds.
        return address;
      }
    }
    return Partition.NO_FRAME;
  }
}
