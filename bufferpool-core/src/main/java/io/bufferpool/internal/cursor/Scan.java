package io.bufferpool.internal.cursor;

import io.bufferpool.PageScan;
import io.bufferpool.Ring;
import io.bufferpool.internal.cache.FrameAllocator;
import io.bufferpool.internal.cache.FrameRing;
import io.bufferpool.internal.cache.Pages;
import io.bufferpool.internal.cache.ScanWindow;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A cursor that steps through a range or a list of pages, with a window of reads ahead of it. */
public final class Scan extends Cursor implements PageScan {
  /** What a scan does at each step. */
  public enum Kind {
    READ,
    WRITE,
    APPEND
  }

  /** A longer scan than this part of the pool goes through a ring. */
  private static final int RING_FROM_DIVISOR = 4;

  /** A ring for writing is larger, so that its pages leave in long writes with few log flushes. */
  private static final int WRITE_RING_RUNS = 8;

  private static final int READ_RING_RUNS = 2;
  private static final int MAX_RING_DIVISOR = 8;

  private final Kind kind;
  private final Pages pages;
  private final @Nullable FrameRing ring;
  private final ScanWindow window;
  private long step;
  private boolean loadedAhead;

  /** Makes a scan. For one that appends, only the count of the pages matters. */
  public Scan(Entrance entrance, Kind kind, Pages pages, Ring choice) {
    super(entrance);
    this.kind = kind;
    this.pages = pages;
    FrameAllocator allocator = entrance.slow.allocator;
    int run = entrance.slow.loader.maxRun();
    int most = Math.max(run, allocator.frames() / MAX_RING_DIVISOR);
    int ringFrames = Math.min(most, run * (kind == Kind.READ ? READ_RING_RUNS : WRITE_RING_RUNS));
    boolean promotes = choice == Ring.NEVER
        || (choice == Ring.AUTO && pages.count() <= allocator.frames() / RING_FROM_DIVISOR);
    ring = promotes ? null : allocator.newRing(ringFrames);
    // Half of a ring for writing is kept for changed pages, so that they leave together.
    int maxWidth = ring != null && kind == Kind.WRITE ? Math.max(run, ringFrames / 2) : most;
    window = new ScanWindow(entrance.slow.loader, entrance.file, pages, ring, maxWidth);
  }

  @Override
  boolean promotes() {
    return ring == null;
  }

  @Override
  boolean hasLoadedAhead() {
    return loadedAhead;
  }

  @Override
  public boolean next() throws IOException {
    SlowPath.leave(this, Access.PEEK);
    entrance.checkOpen();
    if (step >= pages.count()) {
      return false;
    }
    if (kind == Kind.APPEND) {
      entrance.slow.allocate(this, ring == null ? entrance.slow.allocator : ring);
    } else {
      loadedAhead = window.prepare(step);
      try {
        visit(pages.get(step));
      } finally {
        loadedAhead = false;
      }
    }
    step++;
    return true;
  }

  private void visit(long target) throws IOException {
    // The hit path would count a hit for the evictor, which a ring must not.
    if (loadedAhead || (ring != null && !PageState.isAtTop(entrance.file.table().state(target)))) {
      if (!OutOfLine.moveIfInside(
          this, target, kind == Kind.READ ? Access.SHARED : Access.EXCLUSIVE)) {
        throw entrance.file.outside(target);
      }
    } else if (kind == Kind.READ) {
      read(target);
    } else {
      write(target);
    }
  }

  @Override
  public void close() {
    boolean open = mode != CLOSED;
    super.close();
    if (open) {
      window.close(step);
    }
  }
}
