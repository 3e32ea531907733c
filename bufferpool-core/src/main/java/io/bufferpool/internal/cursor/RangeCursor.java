package io.bufferpool.internal.cursor;

import static io.bufferpool.internal.cursor.Cursor.CLOSED;

import io.bufferpool.MissCause;
import io.bufferpool.internal.evict.FrameAllocator;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.load.PageLoader;
import io.bufferpool.internal.load.Pages;
import io.bufferpool.internal.load.ScanWindow;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A cursor for calls that read a range of bytes. It fetches the absent pages of a range together. One that
 * may use a ring does so while it streams, and then also reads ahead of its calls.
 */
abstract class RangeCursor extends Cursor {
  private static final int RING_RUNS = 2;

  private final @Nullable Streak streak;
  private boolean throughRing;
  private @Nullable Ahead ahead;

  RangeCursor(Entrance entrance, boolean mayUseRing) {
    super(entrance);
    streak = mayUseRing
        ? new Streak(entrance.slow.allocator.framesFor(entrance.file) / Scan.RING_FROM_DIVISOR)
        : null;
  }

  /** Is told of a move to a page, and tells whether that goes through a ring. */
  final boolean streamsTo(long target) {
    if (streak == null) {
      return false;
    } else if (streak.follow(target) != throughRing) {
      OutOfLine.switchRing(this);
    }
    return throughRing;
  }

  final void switchRing() {
    throughRing = !throughRing;
    if (ahead != null) {
      ahead.close();
      ahead.window = null;
    }
  }

  /** Tells whether a move to a page, of a range that ends before another, has more to do than a plain move. */
  final boolean fetches(long target, long end) {
    return streamsTo(target)
        || (ahead != null && ahead.continuesAt(target))
        || (end - target > 1 && PageState.isAbsent(entrance.file.table().state(target)));
  }

  /** Moves to a page of a range that ends before another. Returns false if the page is outside the file. */
  public final boolean moveInRange(long target, long end, Access access) throws IOException {
    release();
    if (!fetches(target, end) || !entrance.extent.mayHold(target)) {
      return OutOfLine.moveIfInside(this, target, access);
    }
    Ahead reads = ahead == null ? new Ahead() : ahead;
    ahead = reads;
    entrance.checkOpen();
    try {
      reads.prepare(target, end);
      return OutOfLine.moveIfInside(this, target, access);
    } finally {
      reads.loaded = null;
    }
  }

  private final class Ahead {
    private final PageLoader loader = entrance.slow.loader;
    private final FrameAllocator allocator = entrance.slow.allocator;
    private final int maxRun = entrance.file.io().maxReadPages();
    private final FrameSupply ring = allocator.newRing(RING_RUNS * maxRun + Streak.MAX_STEP_BACK);
    private @Nullable ScanWindow window;
    private long first;
    private long next;
    private long end;
    private @Nullable MissCause loaded;

    boolean continuesAt(long target) {
      return window != null && target == next && target < end;
    }

    void prepare(long target, long rangeEnd) {
      CachedFile file = entrance.file;
      // A short step back finds its page still in the ring.
      if (target < next
          && (throughRing || target == next - 1)
          && PageState.isResident(file.table().state(target))) {
        return;
      }
      ScanWindow reading = window;
      if (reading == null || !continuesAt(target)) {
        close();
        first = target;
        long wanted = throughRing && target == next ? Long.MAX_VALUE : rangeEnd;
        end = Math.max(target + 1, Math.min(wanted, file.extent().pageCount()));
        int width = Math.max(1, allocator.framesFor(file) / 8);
        reading = new ScanWindow(
            loader,
            file,
            Pages.range(first, end),
            throughRing ? ring : allocator,
            throughRing ? Math.min(width, RING_RUNS * maxRun) : width);
        window = reading;
      }
      next = target + 1;
      loaded = reading.prepare(target - first);
    }

    void close() {
      if (window != null) {
        window.close(next - first);
      }
    }
  }

  @Override
  final boolean promotes() {
    return !throughRing;
  }

  @Override
  final @Nullable MissCause loadedAhead() {
    return ahead == null ? null : ahead.loaded;
  }

  @Override
  public void close() {
    if (mode != CLOSED && ahead != null) {
      ahead.close();
    }
    super.close();
  }
}
