package io.bufferpool.internal.load;

import io.bufferpool.internal.evict.FrameSearch;
import io.bufferpool.internal.evict.FrameSearch.Resort;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Stack;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a range or a list of pages ahead of their use. Scans, prefetching, prewarming and warm restarts all go through
 * it.
 *
 * <p>It looks at its pages in order, and gathers the absent ones until the file's queue would be full. It then sorts
 * those, merges neighbours, and begins one read for each run. A {@link ScanWindow} or a {@link LoadJob} says how far it
 * may go. One thread drives it, and its reads end on any.
 */
final class ReadStream {
  private static final int MAX_BATCH = 256;

  private final PageLoader loader;
  private final CachedFile file;
  private final Pages pages;
  private final FrameSupply supply;
  private final FrameSearch search;
  private final Standing standing;
  private final Listener listener;
  private final boolean insists;
  private final int maxRun;
  private final int maxGap;
  private final long[] batch;
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicLong loaded = new AtomicLong();

  /** How many of the pages it has looked at. */
  private long seen;

  /** How many pages the batch has. */
  private int count;

  /** Hears what becomes of the pages. */
  interface Listener {
    /** Is told of each page as the stream looks at it. */
    void saw(long index, long state);

    /** Is told of an absent page that was not read after all, because it got no frame or somebody else came first. */
    default void skipped(long page) {}

    /**
     * Is told, on any thread, of a page that failed.
     *
     * @param alone false if the fault may lie in another page of the same read
     */
    default void failed(long page, Throwable cause, boolean alone) {}
  }

  /**
   * Makes a stream whose reads have at most {@code maxRun} pages.
   *
   * @param insists whether a page gets its frame as a miss would, while the file has no other read ahead in flight
   */
  ReadStream(
      PageLoader loader,
      CachedFile file,
      Pages pages,
      FrameSupply supply,
      boolean insists,
      Standing standing,
      int maxRun,
      Listener listener) {
    this.loader = loader;
    this.file = file;
    this.pages = pages;
    this.supply = supply;
    this.insists = insists;
    this.search = loader.allocator().newSearch(new Deadline(0), Resort.FIRST);
    this.standing = standing;
    this.maxRun = maxRun;
    // A warm restart has one free frame for each listed page, and none for gaps.
    this.maxGap = standing == Standing.UNPROVEN ? 0 : file.io().maxGap();
    this.listener = listener;
    this.batch = new long[(int) Math.min(pages.count(), MAX_BATCH + maxRun)];
  }

  CachedFile file() {
    return file;
  }

  Standing standing() {
    return standing;
  }

  /** Returns where the thread runs that the pages are for. */
  Site site() {
    return search.site();
  }

  void setSite(Site site) {
    search.setSite(site);
  }

  long seen() {
    return seen;
  }

  /** Passes over the pages before an index without looking. */
  void skipTo(long index) {
    seen = Math.max(seen, index);
  }

  boolean hasReadsInFlight() {
    return inFlight.get() > 0;
  }

  /** Returns how many pages it has loaded. */
  long loaded() {
    return loaded.get();
  }

  /** Tells whether {@link #advance} could begin a read now. */
  boolean hasRoom() {
    return file.io().room() > 0 && loader.allowance(file) > 0;
  }

  /**
   * Begins the reads for the pages before an index, as far as there is room.
   *
   * @param urgent whether the caller is about to wait for the next page, which is then read even without room
   */
  void advance(long limit, boolean urgent) {
    Stack.checkRoomForTransfers();
    long end = Math.min(limit, pages.count());
    for (boolean needed = urgent; seen < end && (needed || hasRoom()); needed = false) {
      boolean room = hasRoom();
      count = gather(end, room ? file.io().room() : 1);
      // A read that the caller would only wait for is quickest on its own thread.
      boolean lone = seen == pages.count()
          && !hasReadsInFlight()
          && count > 0
          && batch[0] + runFrom(0) > batch[count - 1];
      try {
        beginAll(needed && (!room || lone));
      } finally {
        file.io().submit();
      }
    }
  }

  /** Puts the next absent pages in the batch, sorted, as many as about so many reads can take. Returns their count. */
  private int gather(long end, int reads) {
    int allowance = Math.min(MAX_BATCH, loader.allowance(file));
    int most = Math.min(batch.length, Math.max(1, loader.headroom()));
    int found = 0;
    int runs = 0;
    for (int runLength = 0; seen < end && found < most; seen++) {
      long page = pages.get(seen);
      long state = file.table().state(page);
      if (PageState.isAbsent(state)) {
        if (found == 0 || Math.abs(page - batch[found - 1]) > 1 + maxGap || runLength == maxRun) {
          if (found > 0 && (runs >= reads || found >= allowance)) {
            break;
          }
          runs++;
          runLength = 0;
        }
        batch[found++] = page;
        runLength++;
      }
      listener.saw(seen, state);
    }
    Arrays.sort(batch, 0, found);
    int distinct = Math.min(1, found);
    for (int index = 1; index < found; index++) {
      if (batch[index] != batch[distinct - 1]) {
        batch[distinct++] = batch[index];
      }
    }
    return distinct;
  }

  /** Returns how many pages one read should take from a page of the batch on, with any gaps that are worth bridging. */
  private int runFrom(int index) {
    long first = batch[index];
    long last = first;
    for (int next = index + 1;
        next < count && batch[next] - first < maxRun && mayBridge(first, last, batch[next]);
        next++) {
      last = batch[next];
    }
    return (int) (last - first + 1);
  }

  private boolean mayBridge(long first, long last, long next) {
    return next == last + 1
        || (next - last - 1 <= maxGap
            && next - first < loader.allowance(file)
            && LongStream.range(last + 1, next)
                .allMatch(page -> PageState.isAbsent(file.table().state(page))));
  }

  /** Tells whether a page of the read that is beginning was asked for. */
  boolean wants(long page) {
    return Arrays.binarySearch(batch, 0, count, page) >= 0;
  }

  /** Once a page has got no frame, the rest of the batch is skipped, since each would search in vain. */
  private void beginAll(boolean inline) {
    int begun = 0;
    for (int index = 0; index < count; ) {
      long first = batch[index];
      try {
        file.durability().check();
        begun = begun == PageLoader.NO_FRAME
            ? begun
            : loader.begin(this, first, runFrom(index), inline);
        if (begun <= 0) {
          listener.skipped(first);
        }
      } catch (IOException e) {
        listener.failed(first, e, true);
        begun = PageLoader.NO_FRAME;
      }
      while (index < count && batch[index] < first + Math.max(1, begun)) {
        index++;
      }
    }
  }

  long takeFrame(long page) throws IOException {
    supply.expectUseBy(pages.isRange() ? page - pages.get(0) + 1 : seen);
    // The file's count falls just before a page is installed, and the stream's just after.
    boolean waits = insists && !hasReadsInFlight() && file.loadingAhead().get() == 0;
    if (insists) {
      search.setLast(waits ? Resort.LAST : Resort.AWAITED_PAGES);
      search.deadline().restart(waits ? file.timeoutNanos() : 0);
    }
    long address = supply.take(file, page, search);
    if (address == Partition.NO_FRAME && waits && !file.extent().isClosing()) {
      seen = pages.count(); // Each further page would wait as long in vain.
      throw file.exhausted(page, search.deadline(), loader.allocator().frames(), search.awaited());
    }
    return address;
  }

  @Nullable
  CachedFile awaited() {
    return search.awaited();
  }

  void began() {
    inFlight.incrementAndGet();
  }

  void failed(long page, Throwable cause, boolean alone) {
    listener.failed(page, cause, alone);
  }

  void ended(int pagesLoaded) {
    loaded.addAndGet(pagesLoaded);
    inFlight.decrementAndGet();
  }
}
