package io.bufferpool.internal.file;

import io.bufferpool.FileChangedException;
import io.bufferpool.FileOptions;
import io.bufferpool.MissCause;
import io.bufferpool.PageStore;
import io.bufferpool.Placement;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.io.IoQueue;
import io.bufferpool.internal.io.IoSystem;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.stats.Figures;
import io.bufferpool.internal.stats.FileMeter;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Hashing;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.Latches;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One open file, shared by all handles on it: its store, its page table and the other parts that belong to it. */
public final class CachedFile {
  /** This is long enough for a waiter to close a page's gate. */
  private static final long POLL_NANOS = 4_000_000;

  private final HoldTracker holds;
  private final long timeoutNanos;
  private final int id;
  private final int homeNode;
  private final Extent extent;
  private final PageStore store;
  private final FileOptions options;

  private final long keySalt;
  private final Hooks hooks;
  private final boolean logged;
  private final FileMeter meter;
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

  // Set while the file is being opened.
  private volatile List<CachedFile> copies = List.of(this);
  private volatile boolean repairable;
  private volatile long lsnAtOpen;

  private volatile boolean deleted;

  CachedFile(
      int id,
      long serial,
      @Nullable CachedFile original,
      int homeNode,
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

    this.holds = holds;
    this.timeoutNanos = timeoutNanos;
    this.meter = new FileMeter(ledger, pageSize);

    this.options = options;
    this.keySalt = Hashing.mix(serial);
    this.id = id;
    this.store = store;
    this.pageShift = Integer.numberOfTrailingZeros(pageSize);
    this.table = latches.table();
    this.latches = latches;
    this.durability = new Durability(store, this::timedForce, !options.readOnly());
    this.homeNode = homeNode;
    this.io = original != null
        ? original.io
        : new IoQueue(ioSystem, store, size, options, meter.counters());

    this.dirty = new DirtySet(table);
    this.hooks = new Hooks(options.hooks(), 1 << pageShift);
    this.logged = logged;
    this.group = group;
    this.lsnOffset = options.lsnOffset().orElse(-1);
    this.extent = new Extent(size, pageSize, logged, hasWholePages(), latches);
  }

  /** Returns its number among the open files, which is reused after it closes. */
  public int id() {
    return id;
  }

  /** Returns the node where its pages go whoever asks for them, or -1. */
  public int homeNode() {
    return homeNode;
  }

  /** Returns the rule that places its pages, given the pool's. */
  public Placement placement(Placement ofPool) {
    if (homeNode < 0) {
      return options.placement().orElse(ofPool);
    }
    // A node's copies may spill over, as the pages of its only reader would.
    return options.nodeCopies() ? Placement.LOCAL_FIRST : Placement.LOCAL_ONLY;
  }

  /**
   * Returns this file, and then the other nodes' copies of it. Each has a table of its own, and all share one queue.
   */
  public List<CachedFile> copies() {
    return copies;
  }

  void setCopies(List<CachedFile> all) {
    copies = List.copyOf(all);
  }

  /** Returns the place among the copies of the one that a node uses. */
  public int copyFor(int node) {
    List<CachedFile> all = copies;
    int index = all.size() - 1;
    while (index > 0 && all.get(index).homeNode != node) {
      index--;
    }
    return index;
  }

  public Extent extent() {
    return extent;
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
    boolean claimed = table.claim(page, extent.pageCount());
    if (claimed && group != null) {
      group.count(1);
    }
    return claimed;
  }

  /** Makes a claimed or seized page absent, and returns its last state. */
  public long remove(long page) {
    return remove(page, MissCause.FIRST_TOUCH);
  }

  /** The same for a page whose next miss will have a cause. */
  public long remove(long page, MissCause cause) {
    long last = latches.remove(page, cause);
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
    return meter.counters().snapshot(() -> {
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

  public FileMeter meter() {
    return meter;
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

  /**
   * Waits for a page, and polls the store meanwhile, since the page may be in flight. Returns what
   * {@link Latches#acquire} does.
   */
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

  /**
   * Tells whether a page must stay in the pool though nobody holds it. The answer stands only while the caller has
   * seized it.
   */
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

  public int pageSize() {
    return 1 << pageShift;
  }

  /**
   * Throws if the file has failed. A file that was cut short from outside fails now, before a write can hide the loss.
   *
   * @param afresh whether a recent look at its length is not enough
   */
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
      meter.recordSince(Distribution.FORCE, start);
      if (event != null) {
        event.finish(Distribution.FORCE, store, -1, 0);
      }
    }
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

  /** Throws unless the file can grow to have this page, whole. */
  public void checkAddressable(long page) throws IOException {
    if (page >= Long.MAX_VALUE >> pageShift) {
      throw new IOException(
          this + " cannot grow past 2^63 bytes: page=" + page + ". Use another file");
    }
  }

  /** A page that is not in the file. It has its own class, so that it can be told from what a hook or store throws. */
  @SuppressWarnings("serial")
  public static final class OutsideException extends IndexOutOfBoundsException {
    OutsideException(String message) {
      super(message);
    }
  }

  public IndexOutOfBoundsException outside(long page) {
    return new OutsideException(
        "A page number must be from 0 to below the page count: page=" + page + ", pageCount="
            + extent.pageCount() + ", file=" + this
            + ". Add pages with allocate() or writeOrExtend()");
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
                : "Holds are not reentrant: release the cursor that has it (leakDetection(true)"
                    + " says where it was taken)"),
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

  @Override
  public String toString() {
    return store.toString();
  }
}
