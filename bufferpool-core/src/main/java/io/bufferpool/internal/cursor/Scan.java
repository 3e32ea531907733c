package io.bufferpool.internal.cursor;

import io.bufferpool.PageScan;
import io.bufferpool.Ring;
import io.bufferpool.internal.cache.FrameAllocator;
import io.bufferpool.internal.cache.FrameSupply;
import io.bufferpool.internal.cache.RunLoader;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;

/** A cursor that steps through a range, and loads each run of missing pages in one read. */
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
  private final long end;
  private final FrameSupply supply;
  private final RunLoader runs;
  private final boolean promotes;
  private boolean loadedAhead;
  private long next;
  private long readAheadEnd;

  public Scan(Entrance entrance, RunLoader runs, Kind kind, long from, long to, Ring ring) {
    super(entrance);
    this.runs = runs;
    FrameAllocator allocator = entrance.slow.allocator;
    this.kind = kind;
    this.next = from;
    this.end = to;
    promotes = ring == Ring.NEVER
        || (ring == Ring.AUTO && to - from <= allocator.frames() / RING_FROM_DIVISOR);
    int run = runs.maxPages();
    int wanted = run * (kind == Kind.READ ? READ_RING_RUNS : WRITE_RING_RUNS);
    int frames = Math.max(run, Math.min(wanted, allocator.frames() / MAX_RING_DIVISOR));
    supply = promotes ? allocator::take : allocator.newRing(frames);
  }

  @Override
  boolean promotes() {
    return promotes;
  }

  @Override
  boolean hasLoadedAhead() {
    return loadedAhead;
  }

  @Override
  public boolean next() throws IOException {
    SlowPath.leave(this, Access.PEEK);
    entrance.checkOpen();
    if (next >= end) {
      return false;
    }
    if (kind == Kind.APPEND) {
      entrance.slow.allocate(this, supply);
    } else {
      long state = entrance.file.table().state(next);
      if (PageState.isAbsent(state)) {
        readAhead();
      }
      loadedAhead = next < readAheadEnd;
      try {
        // The hit path would count a hit for the evictor, which a ring must not.
        if (loadedAhead || (!promotes && !PageState.isAtTop(state))) {
          if (!OutOfLine.moveIfInside(
              this, next, kind == Kind.READ ? Access.SHARED : Access.EXCLUSIVE)) {
            throw entrance.file.outside(next);
          }
        } else if (kind == Kind.READ) {
          read(next);
        } else {
          write(next);
        }
      } finally {
        loadedAhead = false;
      }
    }
    next++;
    return true;
  }

  private void readAhead() {
    try {
      readAheadEnd = next
          + runs.load(
              entrance.file,
              next,
              end,
              entrance.slow.allocator.currentSite(),
              supply,
              Standing.UNPROVEN);
    } catch (IOException e) {
      readAheadEnd = next; // The fault may be in a later page. Loading this one alone tells.
    }
  }
}
