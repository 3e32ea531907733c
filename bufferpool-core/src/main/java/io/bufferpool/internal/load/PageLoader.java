package io.bufferpool.internal.load;

import io.bufferpool.PoolExhaustedException;
import io.bufferpool.internal.evict.FrameAllocator;
import io.bufferpool.internal.evict.FrameSearch;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.evict.Partitions;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.Transfer;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.support.Spares;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import java.util.BitSet;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Gets pages into frames. A load has a beginning and an end, and for a miss both are on the missing thread.
 *
 * <ol>
 *   <li>Claim each page's entry. Whoever loses that race waits on the entry, so there is one load.
 *   <li>Check that the page is still inside the file, and the file open.
 *   <li>Get a frame for it, and hand the read to the file's queue.
 *   <li>When the read ends, run the hooks and install each page.
 * </ol>
 *
 * <p>If a page fails at any step, its frame is freed and its claim removed, and a waiter tries in its turn.
 */
public final class PageLoader {
  /** What {@link #begin} returns if it could not get a frame. */
  static final int NO_FRAME = -1;

  private static final long AT_END = -1;
  private static final int KEPT_LOADS = 1024;

  /**
   * A file may have this part of the frames that other files' loads ahead have left, so stalled stores never take them
   * all.
   */
  private static final int AHEAD_DIVISOR = 8;

  private final Frames frames;
  private final Partitions partitions;
  private final FrameAllocator allocator;
  private final Residents residents;
  private final Spares<Run> spares = new Spares<>(KEPT_LOADS);
  private final AtomicInteger loadingAhead = new AtomicInteger();
  private final AtomicInteger scans = new AtomicInteger();

  public PageLoader(Frames frames, FrameAllocator allocator, Residents residents) {
    this.frames = frames;
    this.partitions = residents.partitions();
    this.allocator = allocator;
    this.residents = residents;
  }

  FrameAllocator allocator() {
    return allocator;
  }

  Residents residents() {
    return residents;
  }

  /** What one cursor reuses for each of its misses. */
  public static final class Miss extends Transfer implements AutoCloseable {
    private final AtomicBoolean spare = new AtomicBoolean();
    private final FrameSearch search;
    private @Nullable Throwable failure;

    public Miss(FrameSearch search) {
      super(1);
      this.search = search;
      this.pages = 1;
    }

    /** Takes it for one move, unless another has it. A new one is taken already. */
    public boolean tryBorrow() {
      return spare.compareAndSet(true, false);
    }

    /** Ends the move. Pairs with {@link #tryBorrow}. */
    @Override
    public void close() {
      spare.setRelease(true);
    }

    public FrameSearch search() {
      return search;
    }

    private void read(CachedFile file, long page, long address) throws IOException {
      frames[0] = address;
      position = file.extent().position(page);
      bytes = file.extent().bytesIn(page, 1);
      file.io().run(this);
      Failures.rethrow(failure);
    }

    @Override
    protected void end(@Nullable Throwable error) {
      if (error != null || failure != null) {
        failure = error;
      }
    }
  }

  /**
   * Loads an absent page, and leaves it held exclusively. Returns false if the caller should look again: another thread
   * came first, or the page may not be held any more.
   *
   * @param read false to zero the frame instead; the caller must then mark the page dirty
   * @throws PoolExhaustedException if no frame was found by the deadline
   */
  public boolean load(CachedFile file, long page, boolean read, Miss miss) throws IOException {
    FrameSearch search = miss.search;
    search.setSite(partitions.sites().current());
    Counter misses = Counter.misses(PageState.missCause(file.table().state(page)));
    if (!file.claim(page)) {
      return false;
    }
    long address = Partition.NO_FRAME;
    boolean installed = false;
    try {
      if (!file.extent().mayHold(page)) {
        return false;
      }
      address = takeFrame(file, page, allocator, search);
      if (read) {
        miss.read(file, page, address);
        runHooks(file, page, address);
      } else {
        frames.zero(address);
      }
      residents.install(file, page, address, search);
      installed = true;
      file.meter().count(partitions.home(search.site()).counters(), misses, read ? 1 : 0);
      return true;
    } finally {
      if (!installed) {
        giveUp(file, page, address);
      }
    }
  }

  private void runHooks(CachedFile file, long page, long address) throws IOException {
    if (!file.hooks().isEmpty()) {
      file.hooks().afterRead(file, page, frames.view(address, 1));
    }
  }

  private void giveUp(CachedFile file, long page, long address) {
    if (address != Partition.NO_FRAME) {
      residents.free(address);
    }
    file.remove(page);
  }

  /** Returns how many more of a file's pages may be loading ahead now. */
  int allowance(CachedFile file) {
    int own = file.loadingAhead().get();
    int left = Math.min(headroom() + own, allocator.framesFor(file));
    int maxRun = file.io().maxReadPages();
    int twoRuns = maxRun > 1 ? Math.min(2 * maxRun, left / 2) : 1;
    return Math.max(1, Math.max(twoRuns, left / AHEAD_DIVISOR)) - own;
  }

  /** Counts a scan that begins, or with -1 one that ends. */
  public void countScan(int sign) {
    scans.addAndGet(sign);
  }

  int framesForEachScan() {
    return Math.max(1, allocator.unreservedFrames() / 2 / Math.max(1, scans.get()));
  }

  /**
   * Returns how many more pages of all files together may be loading ahead. Past that, each file gets one, as a miss
   * would.
   */
  int headroom() {
    int unreserved = allocator.unreservedFrames();
    return unreserved - unreserved / 4 - loadingAhead.get();
  }

  /**
   * Begins one read of a stream's adjacent pages, up to the first that is not absent or gets no frame. It waits for no
   * page and no frame.
   *
   * @param inline whether to read on this thread
   * @return how many pages the read has, or {@link #NO_FRAME} if the first got none
   */
  int begin(ReadStream stream, long first, int maxPages, boolean inline) throws IOException {
    Run run = Objects.requireNonNullElseGet(spares.poll(), Run::new);
    int pages = run.claim(stream, first, maxPages);
    if (pages <= 0) {
      spares.offer(run);
    } else if (inline) {
      stream.file().io().run(run);
    } else {
      stream.file().io().begin(run);
    }
    return pages;
  }

  /** One read ahead, from its claims to its end. */
  private final class Run extends Transfer {
    private @Nullable ReadStream stream;
    private @Nullable Partition home;
    private int node;
    private long first;

    /** The pages that are read only because they lie between others. */
    private final BitSet bridged = new BitSet();

    Run() {
      super(1);
    }

    int claim(ReadStream owner, long firstPage, int maxPages) throws IOException {
      CachedFile file = owner.file();
      if (frames.length < maxPages) {
        frames = new long[Integer.highestOneBit(2 * maxPages - 1)];
      }
      boolean frameless = claimFrames(owner, firstPage, maxPages);
      if (pages == 0) {
        return frameless ? NO_FRAME : 0;
      }
      stream = owner;
      home = partitions.home(owner.site());
      node = owner.site().node();
      first = firstPage;
      bridged.clear();
      for (int index = 0; file.io().maxGap() > 0 && index < pages; index++) {
        bridged.set(index, !owner.wants(first + index));
      }
      position = file.extent().position(first);
      bytes = file.extent().bytesIn(first, pages);
      countAhead(file, pages);
      owner.began();
      return pages;
    }

    /**
     * Claims pages and gives each a frame. Tells whether it stopped for want of one. If it throws, it keeps nothing.
     */
    private boolean claimFrames(ReadStream owner, long firstPage, int maxPages) throws IOException {
      CachedFile file = owner.file();
      pages = 0;
      try {
        while (pages < maxPages
            && file.extent().mayHold(firstPage + pages)
            && file.claim(firstPage + pages)) {
          long page = firstPage + pages;
          frames[pages++] = Partition.NO_FRAME;
          if (!file.extent().mayHold(page)
              || (frames[pages - 1] = owner.takeFrame(page)) == Partition.NO_FRAME) {
            pages--;
            file.remove(page);
            return true;
          }
        }
        return false;
      } catch (Throwable e) {
        for (int index = 0; index < pages; index++) {
          giveUp(file, firstPage + index, frames[index]);
        }
        throw e;
      }
    }

    @Override
    protected void end(@Nullable Throwable failure) {
      ReadStream owner = Objects.requireNonNull(stream);
      CachedFile file = owner.file();
      int loaded = 0;
      countAhead(file, -pages);
      for (int index = 0; index < pages; index++) {
        Throwable fault = failure != null
            ? failure
            : tryInstall(
                owner,
                first + index,
                frames[index],
                bridged.get(index) ? Standing.UNPROVEN : owner.standing());
        if (fault != null) {
          giveUp(file, first + index, frames[index]);
        }
        if (fault == null) {
          loaded += bridged.get(index) ? 0 : 1;
        } else if (!bridged.get(index)) {
          owner.failed(first + index, fault, failure == null || pages == 1);
        }
      }
      stream = null;
      spares.offer(this);
      owner.ended(loaded);
    }

    private @Nullable Throwable tryInstall(
        ReadStream owner, long page, long address, Standing standing) {
      CachedFile file = owner.file();
      try {
        runHooks(file, page, address);
      } catch (Throwable e) { // It fails this page alone, whatever it is.
        return e;
      }
      Partition homePartition = Objects.requireNonNull(home);
      residents.installAhead(file, page, address, node, homePartition, standing);
      file.meter().count(homePartition.counters(), Counter.READ_AHEAD, 1);
      file.latches().releaseExclusive(page);
      return null;
    }
  }

  private void countAhead(CachedFile file, int pages) {
    file.loadingAhead().addAndGet(pages);
    loadingAhead.addAndGet(pages);
  }

  /**
   * Adds a zeroed page at the end, held exclusively, and returns its number.
   *
   * @param accessed whether the evictor should count this as an access
   * @param check throws if the caller's handle has closed
   */
  public long allocate(
      CachedFile file, FrameSupply supply, boolean accessed, FrameSearch search, Runnable check)
      throws IOException {
    return grow(file, AT_END, 0, supply, accessed, search, check);
  }

  /**
   * Grows the file to a length that ends in a page, which is then zeroed and held exclusively. Returns false, having
   * done nothing, if the file has that page already.
   */
  public boolean extend(CachedFile file, long page, long length, FrameSearch search, Runnable check)
      throws IOException {
    return grow(file, page, length, allocator, true, search, check) == page;
  }

  /** The frame comes first, so that a failure leaves the file as it was. */
  private long grow(
      CachedFile file,
      long wanted,
      long length,
      FrameSupply supply,
      boolean accessed,
      FrameSearch search,
      Runnable check)
      throws IOException {
    search.setSite(partitions.sites().current());
    long address = takeFrame(file, Math.max(wanted, file.extent().pageCount()), supply, search);
    boolean installed = false;
    try {
      frames.zero(address);
      search.deadline().lock(file.extent().shapeLock(), "another change of the file's length");
      try {
        long page = wanted == AT_END ? file.extent().pageCount() : wanted;
        if (page < file.extent().pageCount()) {
          return AT_END;
        }
        claimPastEnd(file, page, search.deadline());
        try {
          check.run(); // After the claim, which a close that this check misses will wait for.
        } catch (Throwable e) {
          file.remove(page);
          throw e;
        }
        if (accessed) {
          residents.install(file, page, address, search);
        } else {
          residents.installUnaccessed(file, page, address, search.site());
        }
        installed = true;
        file.extent().grow(wanted == AT_END ? file.extent().endOf(page) : length);
        return page;
      } finally {
        file.extent().shapeLock().unlock();
      }
    } finally {
      if (!installed && !frames.isClosed()) {
        residents.free(address);
      }
    }
  }

  private static void claimPastEnd(CachedFile file, long page, Deadline deadline)
      throws IOException {
    if (file.extent().isClosing()) {
      throw file.closed();
    }
    file.checkAddressable(page);
    // A load that raced with a truncation can have this entry for a moment, and then backs off.
    if (!Backoff.until(() -> file.claim(page), deadline)) {
      throw file.timeout(page, deadline);
    }
  }

  private long takeFrame(CachedFile file, long page, FrameSupply supply, FrameSearch search)
      throws IOException {
    file.durability().check(); // A file that can never be written must not gain frames.
    long address = supply.take(file, page, search);
    if (address != Partition.NO_FRAME) {
      return address;
    }
    if (file.extent().isClosing()) {
      throw file.closed();
    }
    throw file.exhausted(page, search.deadline(), allocator.frames(), search.awaited());
  }
}
