package io.bufferpool.internal.io;

import io.bufferpool.FileChangedException;
import io.bufferpool.PageStore;
import io.bufferpool.internal.support.Host;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The length that a store is known to have: what it had at the open, or what the pool has since written or cut it to.
 * Past that length a file has only gaps that the pool has yet to write, which read as zeros. A store that ends before
 * it has lost pages, and those must never be served as zeros.
 */
public final class StoredLength {
  /**
   * A write past a cut would hide it behind a hole. Asking before every write would slow them, so it asks this often.
   */
  private static final long CHECK_NANOS = 1_000_000;

  private final PageStore store;
  private final AtomicLong known;
  private volatile long checkedAt = Host.nanoTime() - CHECK_NANOS;
  private volatile boolean cut;

  /** Counts the pool's own cuts, after each of which the file may have grown again. */
  private final AtomicInteger truncations = new AtomicInteger();

  StoredLength(PageStore store, long size) {
    this.store = store;
    this.known = new AtomicLong(size);
  }

  long get() {
    return known.get();
  }

  /** Notes a write that has ended at a position. */
  void wrote(long end) {
    if (end > known.get()) {
      known.accumulateAndGet(end, Math::max);
    }
  }

  /** Cuts the store. No transfer past the cut may be in flight. */
  public void truncate(long size) throws IOException {
    check();
    // Lowered first, so that a check beside this never takes the pool's own cut for a stranger's.
    long before = known.getAndAccumulate(size, Math::min);
    truncations.incrementAndGet();
    try {
      store.truncate(size);
    } catch (Throwable e) {
      wrote(before);
      throw e;
    }
  }

  /** Makes the exception for a read that met the store's end at a position below the known length. */
  IOException endedAt(long position) throws IOException {
    long size = store.size();
    if (size > position) {
      return new FileChangedException(
          "PageStore.read must return -1 only at or past the end: position=" + position + ", size="
              + size + ", store=" + store);
    }
    cut = true;
    return cutShort(size);
  }

  /** Throws if the store is known to have been cut short, or is a local file that is too short now. */
  public void check() throws IOException {
    if (cut || store instanceof FileStore) {
      int seen = truncations.get();
      long expected = known.get();
      long size = store.size();
      if (cut || (size < expected && seen == truncations.get())) {
        cut = true;
        throw cutShort(size);
      }
      checkedAt = Host.nanoTime();
    }
  }

  /** As {@link #check}, but it trusts a look of the last millisecond. */
  public void checkBeforeWrite() throws IOException {
    if (cut || Host.nanoTime() - checkedAt >= CHECK_NANOS) {
      check();
    }
  }

  private FileChangedException cutShort(long size) {
    return new FileChangedException(
        store + " was cut short outside the pool, and has lost pages: size=" + size + ", expected="
            + known.get() + ". Close it, and restore it from a backup");
  }
}
