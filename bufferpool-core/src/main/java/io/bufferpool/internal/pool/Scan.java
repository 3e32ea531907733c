package io.bufferpool.internal.pool;

import io.bufferpool.PageScan;
import io.bufferpool.Ring;
import io.bufferpool.internal.cache.FrameRing;
import io.bufferpool.internal.cache.FrameSupply;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.StateWord;
import java.io.IOException;

/** A cursor that steps through a range, and loads each run of missing pages in one read. */
final class Scan extends Cursor implements PageScan {
  /** What a scan does at each step. */
  enum Kind {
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
  private long next;
  private long readAheadEnd;

  Scan(
      PoolParts parts,
      CachedFile file,
      FileHandle handle,
      Kind kind,
      long from,
      long to,
      Ring ring) {
    super(parts, file, handle);
    this.kind = kind;
    this.next = from;
    this.end = to;
    promotes = ring == Ring.NEVER
        || (ring == Ring.AUTO && to - from <= parts.frameCount / RING_FROM_DIVISOR);
    int run = parts.runs.maxPages();
    int wanted = run * (kind == Kind.READ ? READ_RING_RUNS : WRITE_RING_RUNS);
    int frames = Math.max(run, Math.min(wanted, parts.frameCount / MAX_RING_DIVISOR));
    supply = promotes
        ? parts.source::take
        : new FrameRing(parts.source, parts.residents, parts.writer, frames)::take;
  }

  @Override
  public boolean next() throws IOException {
    leave();
    handle.checkOpen();
    if (next >= end) {
      return false;
    }
    if (kind == Kind.APPEND) {
      parts.throttle(file, -1);
      adoptNewPage(parts.loader.allocate(file, supply, promotes, parts.deadline()));
    } else {
      if (table.state(next) == StateWord.ABSENT) {
        readAhead();
      }
      loadedAhead = next < readAheadEnd;
      try {
        if (loadedAhead) {
          moveOrThrow(next, kind == Kind.READ ? Access.SHARED : Access.EXCLUSIVE);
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
          + parts.runs.load(
              file, next, end, parts.partitions.sites().current(), supply, Standing.UNPROVEN);
    } catch (IOException e) {
      readAheadEnd = next; // The fault may be in a later page. Loading this one alone tells.
    }
  }
}
