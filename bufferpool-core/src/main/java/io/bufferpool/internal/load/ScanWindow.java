package io.bufferpool.internal.load;

import io.bufferpool.MissCause;
import io.bufferpool.internal.evict.FrameRing;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Stack;
import io.bufferpool.internal.table.PageState;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a stream ahead of one scan. The window is how many pages ahead it looks.
 *
 * <ul>
 *   <li>A page that had to be loaded opens the window, and each page that was resident narrows it by one. So a scan of
 *       resident pages looks at nothing but its next.
 *   <li>Each wait for a read doubles the width that it opens to, so that grows only as far as the store needs.
 *   <li>The windows of all scans that are under way together take at most half the pool.
 *   <li>A page that is gone again before its use halves the most that it may be, which then creeps back.
 * </ul>
 *
 * <p>It reports no failure. The scan finds such a page absent, and meets the failure in its own miss. Used by one
 * thread.
 */
public final class ScanWindow implements ReadStream.Listener {
  private static final int MAX_WIDTH = 1024;
  private static final int FIRST_WIDTH = 32;

  /** A list's reads begin in batches of this many pages, to share a system call. */
  private static final int LIST_STEP = 16;

  private final PageLoader loader;
  private final CachedFile file;
  private final Pages pages;
  private final @Nullable FrameRing ring;
  private final FrameSupply supply;
  private final int maxRun;
  private final int maxWidth;

  /** For the pages in the window, by index: why the stream found them absent, or null if it did not. */
  private @Nullable MissCause[] absences = {};

  private @Nullable ReadStream stream;
  private int width;
  private int wanted;
  private int ceiling;

  /** Losses before this index have been paid for by the last halving. */
  private long halvedUntil;

  public ScanWindow(
      PageLoader loader, CachedFile file, Pages pages, FrameSupply supply, int maxWidth) {
    this.supply = supply;
    this.loader = loader;
    this.file = file;
    this.pages = pages;
    this.ring = supply instanceof FrameRing own ? own : null;
    if (ring != null) {
      ring.startOver();
    }
    this.maxRun = file.io().maxReadPages();
    this.maxWidth = Math.min(Math.max(MAX_WIDTH, 2 * maxRun), maxWidth);
    this.ceiling = this.maxWidth;
    this.wanted = Math.max(FIRST_WIDTH, 2 * maxRun);
  }

  @Override
  public void saw(long index, long state) {
    absences[place(index)] = PageState.isAbsent(state) ? PageState.missCause(state) : null;
  }

  private boolean wasAbsent(long index) {
    return absences[place(index)] != null;
  }

  private int place(long index) {
    return (int) (index % absences.length);
  }

  /**
   * Waits for the page at an index, if this scan is loading it. Returns the cause of the miss if this scan's read
   * brought the page in, and otherwise null.
   */
  public @Nullable MissCause prepare(long index) {
    long page = pages.get(index);
    boolean own = false;
    if (width > 0
        || (stream != null && index < stream.seen())
        || PageState.isAbsent(file.table().state(page))) {
      own = follow(index, page);
    }
    if (ring != null) {
      loader.residents().stopAwaiting(file, page, true);
    }
    return own ? absences[place(index)] : null;
  }

  private boolean follow(long index, long page) {
    Stack.checkRoomForMiss();
    ReadStream reads = open();
    reads.skipTo(index);
    if (ring != null) {
      ring.setStepsMade(index);
    }
    if (index == reads.seen() ? PageState.isAbsent(file.table().state(page)) : wasAbsent(index)) {
      width = Math.min(Math.min(wanted, ceiling), loader.framesForEachScan());
    }
    topUp(reads, index);
    if (index == reads.seen() || !wasAbsent(index)) {
      width = Math.max(0, width - 1);
      return false;
    }
    if (isLoading(reads, page)) {
      wanted = Math.min(maxWidth, 2 * wanted);
    }
    while (isLoading(reads, page)) {
      file.io()
          .await(
              () -> !isLoading(reads, page)
                  || (limit(reads, index) > reads.seen() && reads.hasRoom()),
              Deadline.never());
      topUp(reads, index);
    }
    long state = file.table().state(page);
    if (!PageState.isAbsent(state)) {
      ceiling = Math.min(maxWidth, ceiling + (index % 4 == 0 ? 1 : 0));
    } else if (index >= halvedUntil) {
      ceiling = Math.max(1, width / 2);
      halvedUntil = reads.seen();
    }
    return loader.residents().isUnused(file, page, state);
  }

  private ReadStream open() {
    if (stream == null) {
      absences = new MissCause[(int) Math.min(pages.count(), maxWidth + 1)];
      stream = new ReadStream(
          loader, file, pages, supply, /* insists= */ false, Standing.AWAITED, maxRun, this);
    }
    return stream;
  }

  /** A read that has ended holds its page for a moment longer, while it marks the page as awaited. */
  private boolean isLoading(ReadStream reads, long page) {
    long state = file.table().state(page);
    boolean pending = PageState.isResident(state)
        ? PageState.isExclusive(state) && PageState.isUntouched(state)
        : !PageState.isAbsent(state);
    return pending && reads.hasReadsInFlight();
  }

  private void topUp(ReadStream reads, long index) {
    long limit = limit(reads, index);
    if (limit > reads.seen()) {
      reads.setSite(loader.residents().partitions().sites().current());
      reads.advance(
          limit, index == reads.seen() && PageState.isAbsent(file.table().state(pages.get(index))));
    }
  }

  /** Returns how far the stream may look. It moves in whole steps, so that a range goes in long reads. */
  private long limit(ReadStream reads, long index) {
    int step =
        Math.max(1, pages.isRange() ? Math.min(maxRun, width) : Math.min(LIST_STEP, width / 2));
    long room = Math.max(0, index + width - reads.seen());
    return Math.min(pages.count(), reads.seen() + room / step * step);
  }

  /** Gives up the pages that were loaded for the steps from an index. Reads in flight end by themselves. */
  public void close(long from) {
    for (long index = from;
        stream != null && index < stream.seen() && !file.extent().isClosing();
        index++) {
      if (wasAbsent(index)) {
        loader.residents().stopAwaiting(file, pages.get(index), false);
      }
    }
  }
}
