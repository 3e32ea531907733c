package io.bufferpool.internal.file;

import io.bufferpool.internal.table.Latches;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** A file's length, and which of its pages may be held while it grows, is cut or closes. */
public final class Extent {
  private final int pageShift;
  private final Latches latches;
  private final ReentrantLock shapeLock = new ReentrantLock();

  private final AtomicLong size;

  /**
   * Pages from here up cannot be held or loaded. A thread checks it after taking a hold or claim,
   * and whoever lowers it then looks for holds, so one of the two sees the other.
   */
  private volatile long holdLimit;

  /** Cleared under the exclusive hold of the page that the file then ends in, whose release publishes it. */
  private boolean plain;

  private volatile boolean closing;

  private volatile boolean refusingHolds;

  private volatile Runnable onRefusal = () -> {};

  Extent(long stored, int pageSize, boolean logged, boolean wholePages, Latches latches) {
    this.pageShift = Integer.numberOfTrailingZeros(pageSize);
    this.latches = latches;
    // A crash can tear a file's growth. The rest of that page reads as zeros, for hooks and redo to
    // judge.
    this.size = new AtomicLong(wholePages && stored > 0 ? endOf(pagesIn(stored) - 1) : stored);
    this.holdLimit = pagesIn(stored);
    this.plain = !logged && stored % pageSize == 0;
  }

  /** Returns the lock under which the page count changes. Never wait for a frame under it. */
  public ReentrantLock shapeLock() {
    return shapeLock;
  }

  public long size() {
    return size.get();
  }

  public long pageCount() {
    return pagesIn(size.get());
  }

  public long position(long page) {
    return page << pageShift;
  }

  /** Returns how many bytes of a run of pages lie within the file. */
  public int bytesIn(long firstPage, int pages) {
    return (int) Math.max(0, Math.min((long) pages << pageShift, size.get() - position(firstPage)));
  }

  /** Tells whether a page is inside the file, and the file is not closing. */
  public boolean mayHold(long page) {
    return page >= 0 && page < holdLimit;
  }

  /** Returns a bound on the pages that may be held. While the file grows, that is ahead of its page count. */
  public long holdablePages() {
    return Math.max(holdLimit, pageCount());
  }

  public boolean isClosing() {
    return closing;
  }

  /** Returns the position after a page's last byte. */
  public long endOf(long page) {
    long lastByte = position(page) + (1 << pageShift) - 1;
    return Math.max(lastByte, lastByte + 1);
  }

  /** Tells whether a change to a dirty page can never need a log record or lengthen the file. */
  public boolean isPlain() {
    return plain;
  }

  private void noteLength(long length) {
    if (length % (1 << pageShift) != 0) {
      plain = false;
    }
  }

  /** Tells whether a page lies wholly within the file. */
  public boolean hasAllOf(long page) {
    return page < size.get() >>> pageShift;
  }

  /** Extends the file to a length that ends in a page which the caller holds exclusively. */
  public void extendTo(long length) {
    if (length > size.get()) {
      noteLength(length);
      size.accumulateAndGet(length, Math::max);
    }
  }

  /** Grows the file by whole or partial pages. The caller has the shape lock. */
  public void grow(long length) {
    holdLimit = pagesIn(length); // First, so that a page within the count can always be held.
    extendTo(length);
  }

  /** Refuses holds from a page up. The caller has the shape lock. */
  public void limitHolds(long pages) {
    holdLimit = pages;
    refusingHolds = pages < pageCount();
    onRefusal.run();
    latches.wakeAll();
  }

  /** Tells whether some page within the file may not be held. */
  public boolean isRefusingHolds() {
    return refusingHolds;
  }

  /** Sets what runs whenever {@link #isRefusingHolds} may have changed. Call it before the file is used. */
  public void onRefusal(Runnable action) {
    onRefusal = action;
  }

  /** Shortens the file. The caller has the shape lock, and every page that is cut. */
  public void shrinkTo(long length) {
    noteLength(length);
    size.set(length);
  }

  /** Refuses new holds, under the shape lock, or allows them again. */
  public void setClosing(boolean value) {
    // In this order, a refused thread never takes a closing file for a short one.
    if (value) {
      closing = true;
      limitHolds(0);
    } else {
      limitHolds(pageCount());
      closing = false;
    }
  }

  private long pagesIn(long bytes) {
    return (bytes + (1 << pageShift) - 1) >>> pageShift;
  }
}
