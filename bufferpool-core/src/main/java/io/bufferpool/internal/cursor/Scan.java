package io.bufferpool.internal.cursor;

import static io.bufferpool.internal.cursor.Cursor.CLOSED;

import io.bufferpool.MissCause;
import io.bufferpool.PageScan;
import io.bufferpool.Placement;
import io.bufferpool.Ring;
import io.bufferpool.internal.evict.FrameAllocator;
import io.bufferpool.internal.evict.FrameRing;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.load.Pages;
import io.bufferpool.internal.load.ScanWindow;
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
  static final int RING_FROM_DIVISOR = 4;

  /** A ring for writing is larger, so that its pages leave in long writes with few log flushes. */
  private static final int WRITE_RING_RUNS = 8;

  private static final int READ_RING_RUNS = 2;
  private static final int MAX_RING_DIVISOR = 8;

  private final Kind kind;
  private final @Nullable SharedRange shared;
  private final FrameSupply supply;
  private final int maxWidth;
  private final @Nullable FrameRing ring;
  private Pages pages;
  private ScanWindow window;
  private long step;
  private @Nullable MissCause loadedAhead;
  private boolean underWay = true;

  /** Makes a scan. For one that appends, only the count of the pages matters. */
  public Scan(Entrance entrance, Kind kind, Pages pages, Ring choice) {
    this(entrance, kind, pages, pages.count(), choice, null);
  }

  /** Makes one worker's part of a parallel scan of so many pages. */
  Scan(Entrance entrance, SharedRange shared, long count) {
    this(entrance, Kind.READ, Pages.range(0, 0), count, Ring.AUTO, shared);
  }

  private Scan(
      Entrance entrance,
      Kind kind,
      Pages pages,
      long count,
      Ring choice,
      @Nullable SharedRange shared) {
    super(entrance);
    this.shared = shared;
    this.kind = kind;
    this.pages = pages;
    FrameAllocator allocator = entrance.slow.allocator;
    int frames = allocator.framesFor(entrance.file);
    int run = Math.min(entrance.file.io().maxReadPages(), Math.max(1, frames / RING_FROM_DIVISOR));
    int most = Math.max(run, frames / MAX_RING_DIVISOR);
    int ringFrames = Math.min(most, run * (kind == Kind.READ ? READ_RING_RUNS : WRITE_RING_RUNS));
    boolean promotes =
        choice == Ring.NEVER || (choice == Ring.AUTO && count <= frames / RING_FROM_DIVISOR);
    ring = promotes ? null : allocator.newRing(ringFrames);
    // Half of a ring for writing is kept for changed pages, so that they leave together.
    maxWidth = ring != null && kind == Kind.WRITE ? Math.max(run, ringFrames / 2) : most;
    supply =
        ring != null ? ring : shared != null ? allocator.placing(Placement.LOCAL_FIRST) : allocator;
    window = newWindow();
    entrance.slow.loader.countScan(1);
  }

  private void end() {
    if (underWay) {
      underWay = false;
      entrance.slow.loader.countScan(-1);
    }
  }

  private ScanWindow newWindow() {
    return new ScanWindow(entrance.slow.loader, entrance.file, pages, supply, maxWidth);
  }

  private boolean takeMore() {
    Pages more = shared == null ? null : shared.take();
    if (more == null) {
      return false;
    }
    pages = more;
    step = 0;
    window = newWindow();
    return true;
  }

  @Override
  boolean promotes() {
    return ring == null;
  }

  @Override
  @Nullable
  MissCause loadedAhead() {
    return loadedAhead;
  }

  @Override
  public boolean next() throws IOException {
    SlowPath.leave(this, Access.PEEK);
    entrance.checkOpen();
    if (step >= pages.count() && !takeMore()) {
      end();
      return false;
    }
    if (kind == Kind.APPEND) {
      entrance.slow.allocate(this, supply);
    } else {
      loadedAhead = window.prepare(step);
      try {
        visit(pages.get(step));
      } finally {
        loadedAhead = null;
      }
    }
    step++;
    return true;
  }

  private void visit(long target) throws IOException {
    // The hit path would count a hit for the evictor, which a ring must not.
    if (loadedAhead != null
        || (ring != null && !PageState.isAtTop(entrance.file.table().state(target)))) {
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
    end();
    boolean open = mode != CLOSED;
    super.close();
    if (open) {
      window.close(step);
      if (shared != null && step < pages.count()) {
        shared.giveBack(pages.from(step));
      }
    }
  }
}
