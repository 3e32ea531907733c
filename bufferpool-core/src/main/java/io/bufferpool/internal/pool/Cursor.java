package io.bufferpool.internal.pool;

import static io.bufferpool.internal.table.StateWord.BIASED;
import static io.bufferpool.internal.table.StateWord.DIRTY;
import static io.bufferpool.internal.table.StateWord.GATE;
import static io.bufferpool.internal.table.StateWord.HIT_BITS;
import static io.bufferpool.internal.table.StateWord.READERS;
import static io.bufferpool.internal.table.StateWord.SATURATED;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.Latches;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.ReaderSlots;
import io.bufferpool.internal.table.StateWord;
import java.io.IOException;
import java.time.Duration;

/**
 * The hit path. Each move first tries the common case, a hot resident page, which touches the
 * page's entry and nothing else that is shared. Everything else is left to {@link CursorMoves}.
 */
class Cursor extends CursorMoves {
  /** Keeps the compiler from dropping the loads of {@link #preload}. */
  int preloaded;

  Cursor(PoolParts parts, CachedFile file, FileHandle handle) {
    super(parts, file, handle);
  }

  @Override
  public final void peek(long target) throws IOException {
    if (!peekHot(target)) {
      OutOfLine.moveOrThrow(this, target, Access.PEEK);
    }
  }

  @Override
  public final boolean tryPeek(long target) throws IOException {
    return peekHot(target) || OutOfLine.moveIfInside(this, target, Access.PEEK);
  }

  @Override
  public final void read(long target) throws IOException {
    if (!readHot(target)) {
      OutOfLine.moveOrThrow(this, target, Access.SHARED);
    }
  }

  @Override
  public final boolean tryRead(long target) throws IOException {
    return readHot(target) || OutOfLine.tryMove(this, target, Access.SHARED);
  }

  @Override
  public final boolean tryRead(long target, Duration wait) throws IOException {
    return tryMove(target, Access.SHARED, Deadline.nanos(wait));
  }

  @Override
  public final void write(long target) throws IOException {
    if (!writeHot(target)) {
      OutOfLine.moveOrThrow(this, target, Access.EXCLUSIVE);
    }
  }

  @Override
  public final boolean tryWrite(long target) throws IOException {
    return writeHot(target) || OutOfLine.tryMove(this, target, Access.EXCLUSIVE);
  }

  @Override
  public final boolean tryWrite(long target, Duration wait) throws IOException {
    return tryMove(target, Access.EXCLUSIVE, Deadline.nanos(wait));
  }

  @Override
  public final boolean peekIfResident(long target) {
    return peekHot(target) || OutOfLine.moveIfResident(this, target, Access.PEEK);
  }

  @Override
  public final boolean readIfResident(long target) {
    return readHot(target) || OutOfLine.moveIfResident(this, target, Access.SHARED);
  }

  @Override
  public final boolean writeIfResident(long target) {
    return writeHot(target) || OutOfLine.moveIfResident(this, target, Access.EXCLUSIVE);
  }

  @Override
  public final void preload(long[] pages, int[] offsets, int count) {
    java.util.Objects.checkFromIndexSize(0, count, Math.min(pages.length, offsets.length));
    for (int index = 0; index < count; index++) {
      long[] chunk = hotChunk(handle.hotChunks, pages[index]);
      if (chunk != null) {
        long frame = PageTable.address(chunk, PageTable.slot(pages[index], slotMask()));
        preloaded += touch(frame, offsets[index]);
      }
    }
  }

  private boolean peekHot(long target) {
    long[] chunk = hotChunk(handle.hotChunks, target);
    if (chunk == null) {
      return false;
    }
    int slot = PageTable.slot(target, slotMask());
    long state = StateWord.getVolatile(chunk, slot);
    int left = countdown - 1;
    if ((state & (HIT_BITS | StateWord.EXCLUSIVE)) != SATURATED || left == 0) {
      return false;
    }
    if (mode != PEEKING) {
      if (mode > STALE) {
        return false;
      }
      mode = PEEKING;
      readLimit = pageSize;
    }
    address = PageTable.address(chunk, slot);
    page = target;
    stamp = state;
    countdown = left;
    return true;
  }

  private boolean readHot(long target) {
    long[][] chunks = handle.hotChunks;
    long[] chunk = hotChunk(chunks, target);
    if (chunk == null || !isFree()) {
      return false;
    }
    int slot = PageTable.slot(target, slotMask());
    long state = StateWord.getVolatile(chunk, slot);
    if ((state & (HIT_BITS | BIASED | GATE | StateWord.EXCLUSIVE)) != (SATURATED | BIASED)) {
      return false;
    }
    long frame = PageTable.address(chunk, slot);
    int taken = Latches.tryAnnounce(slots, row, chunk, slot, target, state, frame);
    if (taken == ReaderSlots.NONE) {
      return false;
    }
    readerSlot = taken;
    arrive(ANNOUNCED, target, state, frame);
    return confirmHit(chunks);
  }

  /** Only for a page that is dirty already, so the dirty limit and read-only files need no check. */
  private boolean writeHot(long target) {
    long[][] chunks = handle.hotChunks;
    long[] chunk = hotChunk(chunks, target);
    if (chunk == null || !isFree()) {
      return false;
    }
    int slot = PageTable.slot(target, slotMask());
    long state = StateWord.getVolatile(chunk, slot);
    if ((state & (HIT_BITS | DIRTY | BIASED | GATE | READERS | StateWord.EXCLUSIVE))
            != (SATURATED | DIRTY)
        || !Latches.tryExcludeUnbiased(chunk, slot, state)) {
      return false;
    }
    arrive(EXCLUSIVE, target, state, PageTable.address(chunk, slot));
    writeLimit = pageSize;
    return confirmHit(chunks);
  }

  /** Lets go of any hold, and tells whether the next may be taken on the fast path. */
  private boolean isFree() {
    if (mode > STALE) {
      release();
      if (mode == CLOSED) {
        return false;
      }
    }
    return countdown > 1;
  }

  /**
   * Pairs with {@link FileHandle#refresh}: whoever refuses holds empties the chunks and then looks
   * for holds, so one of the two sees the other. The slow path lets go of a hold that is refused.
   */
  private boolean confirmHit(long[][] chunks) {
    if (handle.hotChunks != chunks) {
      return false;
    }
    countdown--;
    return true;
  }
}
