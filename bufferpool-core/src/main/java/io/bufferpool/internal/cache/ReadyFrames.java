package io.bufferpool.internal.cache;

import io.bufferpool.internal.support.PaddedCount;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The frames of a partition whose pages were evicted ahead, oldest first. Its reclaimer adds them, and any miss takes them.
 * They do not count as free when a miss picks its partition, or a full pool would start borrowing.
 */
final class ReadyFrames {
  private static final int SHARE_DIVISOR = 128;
  private static final int MIN_CAPACITY = 16;
  private static final int MAX_CAPACITY = 512;

  private final AtomicLongArray addresses;
  private volatile int capacity;
  private final PaddedCount added = new PaddedCount();
  private final PaddedCount taken = new PaddedCount();

  ReadyFrames(int frames, int mostFrames) {
    addresses = new AtomicLongArray(capacityFor(mostFrames));
    capacity = capacityFor(frames);
  }

  /** A small partition has none, since every frame that waits here caches nothing. */
  static int capacityFor(int frames) {
    int capacity = Math.min(MAX_CAPACITY, Integer.highestOneBit(frames / SHARE_DIVISOR));
    return capacity < MIN_CAPACITY ? 0 : capacity;
  }

  void resize(int frames) {
    capacity = capacityFor(frames);
  }

  int mostCapacity() {
    return addresses.length();
  }

  int capacity() {
    return capacity;
  }

  int size() {
    long gone = taken.get();
    return (int) Math.min(mostCapacity(), added.get() - gone);
  }

  /** Adds a frame. There must be room for it. */
  void add(long address) {
    addresses.set((int) added.get() & (mostCapacity() - 1), address);
    added.add(1);
  }

  /** Returns a frame that the caller then owns, or {@link Partition#NO_FRAME}. */
  long take() {
    for (long next = taken.get(); next < added.get(); next = taken.get()) {
      long address = addresses.get((int) next & (mostCapacity() - 1));
      if (taken.compareAndSet(next, next + 1)) { // Its place is reused only after this succeeds.
        return address;
      }
    }
    return Partition.NO_FRAME;
  }
}
