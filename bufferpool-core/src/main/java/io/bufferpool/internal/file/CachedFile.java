package io.bufferpool.internal.file;

import io.bufferpool.FileChangedException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.io.IoQueue;
import io.bufferpool.internal.io.IoSystem;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.stats.Figures;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Hashing;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.Latches;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One open file, shared by all handles on it: its store, page table and length. */
public final class CachedFile {
  /** This is long enough for a waiter to close a page's gate. */
  private static final long POLL_NANOS = 4_000_000;

  private final Ledger ledger;
  private final HoldTracker holds;
  private final long timeoutNanos;
  private final int id;
  private final PageStore store;
  private final FileOptions options;

  private final long keySalt;
  private final Hooks hooks;
  private final boolean logged;
  private final Counters counters;
  private final int pageShift;
  private final PageTable table;
  private final Latches latches;
  private final Durability durability;
  private final IoQueue io;
  private final DirtySet dirty;
  private final Withheld withheld = new Withheld();
  private final int lsnOffset;
  private final KeptPages kept = new KeptPages();
  private final @Nullable Group group;
  private final AtomicInteger loadingAhead = new AtomicInteger();
  private final ReentrantLock shapeLock = new ReentrantLock();
  private final AtomicLong size;

  /**
   * Pages from here up cannot be held or loaded. A thread checks it after taking a hold or claim,
   * and whoever lowers it then looks for holds, so one of the two sees the other.
   */
  private volatile long holdLimit;

  /** Cleared under the exclusive hold of the page that the file then ends in, whose release publishes it. */
  private boolean plain;

  // Set while the file is being opened.
  private volatile boolean repairable;
  private volatile long lsnAtOpen;

  private volatile boolean closing;
  private volatile boolean deleted;
  private volatile boolean refusingHolds;
  private volatile Runnable onRefusal = () -> {};

  CachedFile(
      int id,
      long serial,
      PageStore store,
      long size,
      FileOptions options,
      @Nullable Group group,
      Latches latches,
      IoSystem ioSystem,
      Ledger ledger,
      HoldTracker holds,
      int pageSize,
      boolean logged,
      long timeoutNanos) {
    this.ledger = ledger;
    this.holds = holds;
    this.timeoutNanos = timeoutNanos;
    this.counters = new Counters(1, pageSize); // Coarser than a partition's, since files are many.

    this.options = options;
    this.keySalt = Hashing.mix(serial);
    this.id = id;
    this.store = store;
    this.pageShift = Integer.numberOfTrailingZeros(pageSize);
    this.table = latches.table();
    this.latches = latches;
    this.durability = new Durability(store, this::timedForce, !options.readOnly());
    this.io = new IoQueue(ioSystem, store, size, options, counters);

    this.dirty = new DirtySet(table);
    this.hooks = new Hooks(options.hooks(), 1 << pageShift);
    this.logged = logged;
    this.group = group;
    this.lsnOffset = options.lsnOffset().orElse(-1);
    // A crash can tear a file's growth. The rest of that page reads as zeros, for hooks and redo to
    // judge.
    this.size = new AtomicLong(hasWholePages() && size > 0 ? endOf(pagesIn(size) - 1) : size);
    this.holdLimit = pagesIn(size);
    this.plain = !logged && size % pageSize == 0;
  }

  /** Returns its number among the open files, which is reused after it closes. */
  public int id() {
    return id;
  }

  public PageStore store() {
    return store;
  }

  public FileOptions options() {
    return options;
  }

  public long timeoutNanos() {
    return timeoutNanos;
  }

  /** Starts the pool's timeout, for one call on this file. */
  public Deadline deadline() {
    return new Deadline(timeoutNanos);
  }

  /** Marks an absent page as being loaded by the caller, as {@link PageTable#claim} does. */
  public boolean claim(long page) {
    boolean claimed = table.claim(page, pageCount());
    if (claimed && group != null) {
      group.count(1);
    }
    return claimed;
  }

  /** Makes a claimed or seized page absent, and returns its last state. */
  public long remove(long page) {
    long last = latches.remove(page);
    if (group != null) {
      group.count(-1);
    }
    return last;
  }

  public @Nullable Group group() {
    return group;
  }

  KeptPages kept() {
    return kept;
  }

  /** Copies its counters. */
  public Figures figures() {
    return counters.snapshot(() -> {
      long[] held = {0};
      table.forEachResident(
          (page, state, address) -> held[0] += latches.isHeld(page, state, address) ? 1 : 0);
      return held[0];
    });
  }

  /** Returns a hash that tells one of its pages from those of every file that the pool has had. */
  public long key(long page) {
    return Hashing.mix(keySalt + page);
  }

  public Counters counters() {
    return counters;
  }

  /** Counts something for this file and for a partition. */
  public void count(Counters partition, Counter counter, long delta) {
    counters.add(counter, delta);
    partition.add(counter, delta);
  }

  /** Counts something for this file and for the partition of a frame. */
  public void countAt(long address, Counter counter, long delta) {
    count(ledger.at(address), counter, delta);
  }

  public PageTable table() {
    return table;
  }

  public Latches latches() {
    return latches;
  }

  /** Returns the queue that every read and write of its pages goes through. */
  public IoQueue io() {
    assert !table.isLockedByCaller() && !Thread.holdsLock(dirty)
        : "invariant 9: no monitor is held across I/O";
    return io;
  }

  /** Waits for a page, and polls the store meanwhile, since the page may be in flight. Returns what {@link Latches#acquire} does. */
  public long acquire(long page, Access access, Deadline deadline) {
    if (access == Access.COPY && io.isAsynchronous()) {
      // Latches would wait out a write with no poll, and the next write may begin at any moment.
      long[] result = new long[1];
      io.await(
          () -> (result[0] = latches.acquire(page, access, new Deadline(POLL_NANOS), () -> false))
              != PageState.BUSY,
          deadline);
      return result[0];
    }
    return latches.acquire(page, access, deadline, () -> {
      io.poll();
      return false;
    });
  }

  /** Waits out a write of a page, and polls the store meanwhile. Returns false at the deadline. */
  public boolean awaitWrite(long page, Deadline deadline) {
    return io.await(() -> !PageState.isBeingWritten(table.state(page)), deadline);
  }

  public DirtySet dirty() {
    return dirty;
  }

  public Withheld withheld() {
    return withheld;
  }

  /** Tells whether a page must stay in the pool though nobody holds it.  The answer stands only while the caller has seized it. */
  public boolean isPinned(long page) {
    return withheld.has(page) || kept.has(page);
  }

  public boolean isKept(long page) {
    return kept.has(page);
  }

  /** Returns where each page keeps its LSN, or a negative number. */
  public int lsnOffset() {
    return lsnOffset;
  }

  /** Tells whether its pages go through the double-write file. */
  public boolean isRepairable() {
    return repairable;
  }

  public void setRepairable(boolean value) {
    repairable = value;
  }

  /** Returns where the log ended when the file was opened. */
  public long lsnAtOpen() {
    return lsnAtOpen;
  }

  public void setLsnAtOpen(long lsn) {
    lsnAtOpen = lsn;
  }

  /** Returns how many of its pages are cached. Two counts are read in turn, so it may be a moment out of date. */
  public long residentPages() {
    long gone = counters.get(Counter.EVICTIONS) + counters.get(Counter.DROPS);
    return counters.get(Counter.ALLOCATIONS) - gone;
  }

  public Hooks hooks() {
    return hooks;
  }

  /** Returns the count of its frames that are being loaded ahead. */
  public AtomicInteger loadingAhead() {
    return loadingAhead;
  }

  public Durability durability() {
    return durability;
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

  public int pageSize() {
    return 1 << pageShift;
  }

  public long position(long page) {
    return page << pageShift;
  }

  /** Returns how many bytes of a run of pages lie within the file. */
  public int bytesIn(long firstPage, int pages) {
    return (int) Math.max(0, Math.min((long) pages << pageShift, size.get() - position(firstPage)));
  }

  /** Throws if the file has failed. A file that was cut short from outside fails now, before a write can hide the loss.
   * @param afresh whether a recent look at its length is not enough */
  public void checkBeforeWrite(boolean afresh) throws IOException {
    durability.check();
    try {
      if (afresh) {
        io.length().check();
      } else {
        io.length().checkBeforeWrite();
      }
    } catch (FileChangedException e) {
      durability.fail(e);
      throw e;
    }
  }

  private void timedForce() throws IOException {
    Events.SlowIo event = Events.beginIo();
    long start = Host.nanoTime();
    try {
      io.length().check();
      store.force();
    } finally {
      recordSince(Distribution.FORCE, start);
      if (event != null) {
        event.finish(Distribution.FORCE, store, -1, 0);
      }
    }
  }

  /** Records a latency for this file and for the calling thread's partition. */
  public void recordSince(Distribution kind, long startNanos) {
    long nanos = Host.nanoTime() - startNanos;
    counters.record(kind, nanos);
    ledger.here().record(kind, nanos);
  }

  /** Counts something for this file and for the calling thread's partition. */
  public void countHere(Counter counter, long delta) {
    count(ledger.here(), counter, delta);
  }

  public boolean isLogged() {
    return logged;
  }

  /** Tells whether its length is always a whole number of pages. */
  public boolean hasWholePages() {
    return logged || !options.hooks().isEmpty();
  }

  public boolean isDeleted() {
    return deleted;
  }

  public void markDeleted() {
    deleted = true;
  }

  /** Returns a name that is the same in a later process. */
  public String name() {
    return store instanceof FileStore local ? local.realPath().toString() : store.toString();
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
    if (length % pageSize() != 0) {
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

  /** Throws unless the file can grow to have this page, whole. */
  public void checkAddressable(long page) throws IOException {
    if (page >= Long.MAX_VALUE >> pageShift) {
      throw new IOException(
          this + " cannot grow past 2^63 bytes: page=" + page + ". Use another file");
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

  public IndexOutOfBoundsException outside(long page) {
    return new IndexOutOfBoundsException(
        "A page number must be from 0 to below the page count: page=" + page + ", pageCount="
            + pageCount() + ", file=" + this + ". Add pages with allocate() or writeOrExtend()");
  }

  public IllegalStateException closed() {
    return new IllegalStateException(this + " is closed or closing; open it again to use it");
  }

  /** Makes the exception for a wait on one of its pages that passed the deadline. */
  public PoolTimeoutException timeout(long page, Deadline deadline) {
    long state = table.state(page);
    boolean inStore = PageState.isResident(state)
        ? PageState.isBeingWritten(state) && !latches.isHeld(page, state, table.address(page))
        : !PageState.isAbsent(state);
    return holds.explain(
        deadline.timeout(
            "page " + page + " of " + this + " (" + PageState.describe(state) + ")",
            inStore
                ? "Find out why the store " + this + " has not answered"
                : "Holds are not reentrant: release the cursor that has it (leakDetection(true) says where it was taken)"),
        this,
        page);
  }

  /**
   * Makes the exception for a miss that got no frame by the deadline.
   *
   * @param awaited a file whose write would have freed one
   */
  public PoolTimeoutException exhausted(
      long page, Deadline deadline, int frames, @Nullable CachedFile awaited) {
    return holds.explainExhaustion("Waited " + deadline + " for a frame for page " + page + " of "
        + this + " (absent), but all " + frames + " frames stayed held"
        + (awaited == null
            ? ". Release cursors sooner"
            : " or dirty. Find out why the store " + awaited + " takes no writes")
        + ", or make the pool larger");
  }

  private long pagesIn(long bytes) {
    return (bytes + (1 << pageShift) - 1) >>> pageShift;
  }

  @Override
  public String toString() {
    return store.toString();
  }
}
