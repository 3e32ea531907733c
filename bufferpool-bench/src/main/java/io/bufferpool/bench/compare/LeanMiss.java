package io.bufferpool.bench.compare;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A prototype of a clean miss alone, which shows how little one can cost. A miss claims its entry,
 * takes a ready frame, reads and publishes. All else happens once for a batch: moving the hand,
 * removing victims, and updating ghosts, use counts and statistics.
 *
 * <p>It pays for an evictor's tables and for the atomic steps that several threads would need,
 * though its rule is only a clock and one thread uses it. It has no writes, waiting, groups or nodes.
 */
final class LeanMiss {
  private static final int BATCH = 32;
  private static final int WAYS = 8;
  private static final long EXCLUSIVE = 1;
  private static final long RESIDENT = 2;
  private static final long USED = 4;
  private static final long VERSION = 8;
  private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);

  /** Two longs for each page: its state, then its frame. */
  private final long[] entries;

  /** For each frame, its page plus one. A frame that has had no page yet holds 0, or -1 once taken. */
  private final long[] owners;

  private final long[] useCounts;
  private final int[] ghosts;
  private final PageStore store;
  private final ByteBuffer memory;
  private final ByteBuffer window;
  private final AtomicLong hand = new AtomicLong();
  private final AtomicLong admitted = new AtomicLong();
  private final int[] ready = new int[BATCH];
  private final long[] loaded = new long[BATCH];
  private final long[] states = new long[BATCH];
  private int readyCount;
  private int loadedCount;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the early loads.
  private long touched;

  /** Makes one whose frames fill the memory. Their number must be a power of two, and at least 32. */
  LeanMiss(PageStore store, int pages, ByteBuffer memory) {
    int frames = memory.capacity() / DataFile.PAGE_SIZE;
    if (frames < BATCH || Integer.bitCount(frames) != 1) {
      throw new IllegalArgumentException(frames + " frames; give a power of two from " + BATCH);
    }
    this.store = store;
    this.memory = memory.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    window = memory.duplicate();
    entries = new long[2 * pages];
    owners = new long[frames];
    useCounts = new long[4 * frames];
    ghosts = new int[2 * frames];
  }

  long misses() {
    return admitted.get() + loadedCount;
  }

  /** As {@link PageCache#read}. */
  long read(long[] positions) throws IOException {
    long sum = 0;
    for (long position : positions) {
      sum += DataFile.untagged(
          getLong((int) (position >>> DataFile.PAGE_SHIFT), DataFile.offset(position)));
    }
    return sum;
  }

  private long getLong(int page, int offset) throws IOException {
    int at = page << 1;
    while (true) {
      long state = (long) LONGS.getAcquire(entries, at); // Pairs with the release in load.
      if ((state & (RESIDENT | EXCLUSIVE)) == RESIDENT) {
        long value = memory.getLong((int) entries[at + 1] * DataFile.PAGE_SIZE + offset);
        VarHandle.acquireFence(); // The value is read before the state is read again.
        if (((entries[at] ^ state) & ~USED) == 0) {
          if ((state & USED) == 0) {
            LONGS.compareAndSet(entries, at, state, state | USED);
          }
          return value;
        }
      } else if ((state & EXCLUSIVE) == 0
          && LONGS.compareAndSet(entries, at, state, state | EXCLUSIVE)) {
        return load(page, state, offset);
      }
    }
  }

  private long load(int page, long state, int offset) throws IOException {
    while (readyCount == 0) {
      admitLoaded();
      evictBatch();
    }
    int frame = ready[--readyCount];
    int start = frame * DataFile.PAGE_SIZE;
    store.read(
        window.clear().position(start).limit(start + DataFile.PAGE_SIZE),
        (long) page * DataFile.PAGE_SIZE);
    long value = memory.getLong(start + offset);
    entries[(page << 1) + 1] = frame;
    LONGS.setRelease(owners, frame, page + 1L); // Pairs with the acquire in evictBatch.
    LONGS.setRelease(entries, page << 1, (state + VERSION) | RESIDENT);
    loaded[loadedCount++] = key(page);
    return value;
  }

  /** The first loop starts all the processor's cache misses together. */
  private void admitLoaded() {
    for (int index = 0; index < loadedCount; index++) {
      touched += useCounts[block(loaded[index])] + ghosts[bucket(loaded[index])];
    }
    for (int index = 0; index < loadedCount; index++) {
      long key = loaded[index];
      for (int counter = 0; counter < 4; counter++) {
        useCounts[block(key) + 2 * counter + ((int) (key >>> counter) & 1)] +=
            1L << (((key >>> (4 * counter + 4)) & 15) << 2);
      }
      for (int way = bucket(key); way < bucket(key) + WAYS; way++) {
        ghosts[way] = ghosts[way] == (int) key ? 0 : ghosts[way];
      }
    }
    admitted.addAndGet(loadedCount);
    loadedCount = 0;
  }

  private void evictBatch() {
    int first = (int) hand.getAndAdd(BATCH) & (owners.length - 1);
    for (int index = 0; index < BATCH; index++) {
      long page = Math.max(0, (long) LONGS.getAcquire(owners, first + index) - 1);
      states[index] = entries[(int) page << 1];
      touched += ghosts[bucket(key(page))];
    }
    for (int index = 0; index < BATCH; index++) {
      int frame = first + index;
      long page = owners[frame] - 1;
      if (page == -1
          ? LONGS.compareAndSet(owners, frame, 0L, -1L)
          : page >= 0 && remove((int) page << 1, states[index], frame)) {
        ready[readyCount++] = frame;
        long key = key(page);
        System.arraycopy(ghosts, bucket(key), ghosts, bucket(key) + 1, WAYS - 1);
        ghosts[bucket(key)] = (int) key;
      }
    }
  }

  /** Gives a used page another lap, and removes any other with one compare-and-set. */
  private boolean remove(int at, long state, int frame) {
    if ((state & (RESIDENT | EXCLUSIVE)) != RESIDENT || entries[at + 1] != frame) {
      return false;
    }
    boolean used = (state & USED) != 0;
    long next = used ? state & ~USED : (state + VERSION) & ~RESIDENT;
    return LONGS.compareAndSet(entries, at, state, next) && !used;
  }

  private static long key(long page) {
    return page * 0x9E3779B97F4A7C15L;
  }

  private int block(long key) {
    return (int) (key >>> 40) & (useCounts.length - WAYS);
  }

  private int bucket(long key) {
    return (int) (key >>> 36) & (ghosts.length - WAYS);
  }
}
