package io.bufferpool.internal.cursor;

import io.bufferpool.MissCause;
import io.bufferpool.PageCursor;
import io.bufferpool.internal.load.PageLoader;
import io.bufferpool.internal.memory.Memory;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.HitPath;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A window on one page. Each move first tries the table's {@link HitPath}, and leaves everything else to
 * {@link SlowPath}. The position is kept in primitives, since storing a reference on each move would cost a
 * collector's barrier.
 *
 * <p>No use of a cursor can crash the JVM, not even by two threads at once. Its address is always that of
 * some frame, every offset is checked against a limit of at most the page size, and its {@link Memory}
 * keeps the frames mapped. The same comparison checks the mode, because a limit is 0 wherever that kind of
 * access is not allowed.
 */
public class Cursor implements PageCursor, HitPath.Visitor {
  // The modes. Those from COUNTED up are holds.
  static final int NO_PAGE = 0;
  static final int PEEKING = 1;
  static final int STALE = 2;
  static final int CLOSED = 3;
  static final int COUNTED = 4;
  static final int ANNOUNCED = 5;
  static final int EXCLUSIVE = 6;

  /** The estimate of a cursor whose first batch of hits is not over. */
  static final short FIRST_BATCH = 0;

  final Entrance entrance;
  final Memory memory;
  final int pageSize;
  private final HitPath hits;

  int mode;
  long page;
  long address;

  /** The page's entry, as the hit path knows it. There is none unless a peek or hold could be valid. */
  int entry = HitPath.NO_ENTRY;

  /** The page's state at the peek. */
  long stamp;

  /** The page size while the cursor is on a page, else 0. */
  int readLimit;

  /** The page size under an exclusive hold, else 0. */
  int writeLimit;

  /** The row in which this cursor announces its shared holds, and the slot of the present one. */
  int row;

  int readerSlot;

  /** The hits left in this batch. The last takes the slow path, which samples it and publishes them all. */
  int countdown;

  int batch;

  /** What {@link HitBatches} has counted in case this cursor is abandoned. It is negative for nothing. */
  short estimate;

  /** Whether this batch has had its sample, so that attempts that fail do not repeat it. */
  boolean sampled;

  /** Whether anything was put under this exclusive hold. */
  boolean changed;

  /** Whether the page must be written even if nothing is put, with no change of the engine's in it. */
  boolean dirtiedByPool;

  /** Whether the engine has called {@link #setLsn} or {@link #markUnlogged} under this hold. */
  boolean accountedFor;

  /** The page's LSN before this hold, once that is accounted for. */
  long lsnBefore;

  /** What its misses reuse. It is made at the first, and lent to one move at a time. */
  private PageLoader.@Nullable Miss miss;

  Cursor(Entrance entrance) {
    this(
        entrance,
        entrance.slow.frames.memory(),
        entrance.slow.rowOfCaller(),
        entrance.slow.firstBatch());
  }

  Cursor(Entrance entrance, Memory memory, int row, int batch) {
    this.entrance = entrance;
    this.hits = entrance.hits;
    this.memory = memory;
    this.pageSize = memory.pageSize();
    this.address = memory.anyAddress();
    this.row = row;
    this.batch = batch;
    this.countdown = batch;
  }

  /** Takes what the misses reuse, if it is there. Threads that race on one cursor must not share a transfer. */
  final PageLoader.@Nullable Miss borrowMiss() {
    PageLoader.Miss kept = miss;
    return kept != null && kept.tryBorrow() ? kept : null;
  }

  final void keepMiss(PageLoader.Miss made) {
    miss = made;
  }

  @Override
  public final void land(int newEntry, long newStamp, long newAddress) {
    entry = newEntry;
    stamp = newStamp;
    address = newAddress;
  }

  @Override
  public final void announce(int slot, long newAddress) {
    readerSlot = slot;
    mode = ANNOUNCED;
    address = newAddress;
    readLimit = pageSize;
  }

  @Override
  public final void share(int newEntry, long newAddress) {
    entry = newEntry;
    mode = COUNTED;
    address = newAddress;
    readLimit = pageSize;
  }

  @Override
  public final void own(int newEntry, long newAddress) {
    entry = newEntry;
    mode = EXCLUSIVE;
    address = newAddress;
    readLimit = pageSize;
    writeLimit = pageSize;
  }

  /** Tells whether the slow path should tell the evictor of this cursor's hits. */
  boolean promotes() {
    return true;
  }

  /** Returns why the page that it is moving to was absent, if its own read ahead has loaded that page. */
  @Nullable
  MissCause loadedAhead() {
    return null;
  }

  // Each fast move stores what it can before it asks the table, so that few values have to stay in
  // registers. If it fails, the slow path undoes that, and lets go of a hold that may not be kept.

  private boolean peekFast(long target) {
    if (mode != PEEKING) {
      if (!isFree()) {
        return false;
      }
      mode = PEEKING;
      readLimit = pageSize;
    }
    page = target;
    return (--countdown > 0 && hits.peek(target, this)) || uncount();
  }

  private boolean readFast(long target) {
    if (!isFree()) {
      return false;
    }
    page = target;
    return (--countdown > 0 && hits.read(target, row, this) && hits.isOpen()) || uncount();
  }

  private boolean writeFast(long target) {
    if (!isFree()) {
      return false;
    }
    page = target;
    return (--countdown > 0 && hits.write(target, this) && hits.isOpen()) || uncount();
  }

  /** Tries the holds that are too rare to inline, but need no more than the hit path either. */
  final boolean holdOther(long target, Access access) {
    if (access == Access.PEEK || mode > STALE || countdown <= 1) {
      return false;
    }
    page = target;
    boolean held = access == Access.SHARED
        ? hits.readOther(target, row, HitBatches.biases(countdown) || countdown == batch, this)
        : hits.writeOther(target, this);
    if (!held || !hits.isOpen()) {
      return false;
    }
    countdown--;
    return true;
  }

  private boolean uncount() {
    countdown++;
    return false;
  }

  /** Lets go of any hold, and tells whether the cursor is still open. */
  private boolean isFree() {
    if (mode > STALE) {
      release();
      return mode != CLOSED;
    }
    return true;
  }

  @Override
  public final void release() {
    if (mode == ANNOUNCED) {
      hits.withdraw(readerSlot);
    } else if (mode == EXCLUSIVE && entrance.extent.isPlain() && hits.releaseDirty(entry)) {
      forgetExclusive();
    } else if (mode > STALE) {
      OutOfLine.release(this);
      return;
    }
    leavePage();
  }

  /** Does the releases that are too rare to inline. */
  final void releaseOther() {
    if (mode == CLOSED) {
      return;
    }
    if (mode == EXCLUSIVE
        && (accountedFor || !entrance.logged)
        && entrance.extent.hasAllOf(page)
        && hits.releaseDirty(entry)) {
      forgetExclusive();
    } else if (mode != COUNTED || !hits.releaseCounted(entry)) {
      entrance.slow.releaseHold(this);
    }
    leavePage();
  }

  private void leavePage() {
    mode = NO_PAGE;
    entry = HitPath.NO_ENTRY;
    readLimit = 0;
  }

  final void forgetExclusive() {
    writeLimit = 0;
    changed = false;
    dirtiedByPool = false;
    accountedFor = false;
  }

  /** Tells whether the hit path finds the peek valid. False may only mean that it cannot tell. */
  final boolean isPeekValid() {
    VarHandle.acquireFence(); // As in validate.
    return hits.validate(entry, stamp);
  }

  @Override
  public final boolean validate() {
    // This pairs with the fence after an exclusive hold is taken, so that the gets come first.
    VarHandle.acquireFence();
    return hits.validate(entry, stamp) || mode >= COUNTED || OutOfLine.validate(this);
  }

  @Override
  public final void peek(long target) throws IOException {
    if (!peekFast(target)) {
      OutOfLine.move(this, target, Access.PEEK);
    }
  }

  @Override
  public final boolean tryPeek(long target) throws IOException {
    return peekFast(target) || OutOfLine.moveIfInside(this, target, Access.PEEK);
  }

  @Override
  public final boolean peekIfResident(long target) {
    return peekFast(target) || OutOfLine.moveIfResident(this, target, Access.PEEK);
  }

  @Override
  public final void read(long target) throws IOException {
    if (!readFast(target)) {
      OutOfLine.move(this, target, Access.SHARED);
    }
  }

  @Override
  public final boolean tryRead(long target) throws IOException {
    return readFast(target) || OutOfLine.tryMove(this, target, Access.SHARED, 0);
  }

  @Override
  public final boolean tryRead(long target, Duration wait) throws IOException {
    return OutOfLine.tryMove(this, target, Access.SHARED, Deadline.nanos(wait));
  }

  @Override
  public final boolean readIfResident(long target) {
    return readFast(target) || OutOfLine.moveIfResident(this, target, Access.SHARED);
  }

  @Override
  public final void write(long target) throws IOException {
    if (!writeFast(target)) {
      OutOfLine.move(this, target, Access.EXCLUSIVE);
    }
  }

  @Override
  public final boolean tryWrite(long target) throws IOException {
    return writeFast(target) || OutOfLine.tryMove(this, target, Access.EXCLUSIVE, 0);
  }

  @Override
  public final boolean tryWrite(long target, Duration wait) throws IOException {
    return OutOfLine.tryMove(this, target, Access.EXCLUSIVE, Deadline.nanos(wait));
  }

  @Override
  public final boolean writeIfResident(long target) {
    return writeFast(target) || OutOfLine.moveIfResident(this, target, Access.EXCLUSIVE);
  }

  @Override
  public final void writeOrExtend(long target) throws IOException {
    entrance.slow.holdAnywhere(this, target, true, entrance.extent.endOf(target));
  }

  @Override
  public final void overwrite(long target) throws IOException {
    entrance.slow.holdAnywhere(this, target, false, entrance.extent.endOf(target));
    fill(0, pageSize, (byte) 0);
    entrance.slow.forgetLsn(this);
    dirtiedByPool = !entrance.file.withheld().has(target);
  }

  @Override
  public final long allocate() throws IOException {
    SlowPath.leave(this, Access.EXCLUSIVE);
    entrance.checkOpen();
    entrance.slow.allocate(this, entrance.slow.allocator);
    return page;
  }

  @Override
  public final void preload(long[] pages, int[] offsets, int count) {
    Objects.checkFromIndexSize(0, count, Math.min(pages.length, offsets.length));
    entrance.consume(Ranges.preload(hits, memory, pageSize, pages, offsets, count));
  }

  @Override
  public final boolean tryUpgrade() {
    return entrance.slow.tryUpgrade(this);
  }

  @Override
  public final boolean upgrade() throws IOException {
    return entrance.slow.upgrade(this);
  }

  @Override
  public final boolean tryShare() {
    return entrance.slow.tryShare(this);
  }

  @Override
  public final void downgrade() {
    entrance.slow.downgrade(this);
  }

  @Override
  public final void setLsn(long lsn) {
    entrance.slow.setLsn(this, lsn);
  }

  @Override
  public final void markUnlogged() {
    lsnBefore = entrance.slow.lsnBeforeHold(this);
    accountedFor = true;
  }

  @Override
  public final void markUnchanged() {
    if (mode != EXCLUSIVE) {
      throw Misuse.wrongMode(this, "Only an exclusive hold, from write(), can be marked unchanged");
    }
    changed = false;
  }

  @Override
  public final boolean needsFullImage() {
    return entrance.slow.needsFullImage(this);
  }

  @Override
  public final long pageNumber() {
    Misuse.checkOnPage(this);
    return page;
  }

  @Override
  public final int pageSize() {
    return pageSize;
  }

  @Override
  public void close() {
    release();
    if (mode != CLOSED) {
      mode = CLOSED;
      publishHits();
      if (estimate > 0) {
        OutOfLine.withdrawEstimate(this);
      }
    }
  }

  /** Adds the hits so far to the statistics. */
  final void publishHits() {
    if (countdown != batch) {
      entrance.file.meter().countHere(Counter.HITS, batch - countdown);
      batch = countdown;
    }
  }

  /** Checks a get. Under a peek that is no longer valid, a bad range is no error and reads as zero. */
  private boolean isReadable(int offset, int length) {
    return (offset >= 0 && offset <= readLimit - length)
        || OutOfLine.refuseRead(this, offset, length);
  }

  /** Checks a put, and returns its address. */
  private long toWrite(int offset, int length) {
    if (offset < 0 || offset > writeLimit - length) {
      throw Misuse.refuseWrite(this, offset, length);
    }
    changed = true;
    return address + offset;
  }

  @Override
  public final byte getByte(int offset) {
    return isReadable(offset, Byte.BYTES) ? Memory.getByte(memory, address + offset) : 0;
  }

  @Override
  public final void putByte(int offset, byte value) {
    Memory.putByte(memory, toWrite(offset, Byte.BYTES), value);
  }

  @Override
  public final short getShort(int offset) {
    return isReadable(offset, Short.BYTES) ? Memory.getShort(memory, address + offset) : 0;
  }

  @Override
  public final void putShort(int offset, short value) {
    Memory.putShort(memory, toWrite(offset, Short.BYTES), value);
  }

  @Override
  public final int getInt(int offset) {
    return isReadable(offset, Integer.BYTES) ? Memory.getInt(memory, address + offset) : 0;
  }

  @Override
  public final void putInt(int offset, int value) {
    Memory.putInt(memory, toWrite(offset, Integer.BYTES), value);
  }

  @Override
  public final long getLong(int offset) {
    return isReadable(offset, Long.BYTES) ? Memory.getLong(memory, address + offset) : 0;
  }

  @Override
  public final void putLong(int offset, long value) {
    Memory.putLong(memory, toWrite(offset, Long.BYTES), value);
  }

  @Override
  public final char getChar(int offset) {
    return (char) getShort(offset);
  }

  @Override
  public final void putChar(int offset, char value) {
    putShort(offset, (short) value);
  }

  @Override
  public final float getFloat(int offset) {
    return Float.intBitsToFloat(getInt(offset));
  }

  @Override
  public final void putFloat(int offset, float value) {
    putInt(offset, Float.floatToRawIntBits(value));
  }

  @Override
  public final double getDouble(int offset) {
    return Double.longBitsToDouble(getLong(offset));
  }

  @Override
  public final void putDouble(int offset, double value) {
    putLong(offset, Double.doubleToRawLongBits(value));
  }

  @Override
  public final int compareUnsigned(int offset, int length, byte[] key) {
    return Ranges.compareUnsigned(this, offset, length, key);
  }

  @Override
  public final void getBytes(int offset, byte[] target, int targetOffset, int length) {
    Ranges.get(this, offset, target, targetOffset, length);
  }

  @Override
  public final void getBytes(int offset, byte[] target) {
    Ranges.get(this, offset, target, 0, target.length);
  }

  @Override
  public final void getBytes(int offset, ByteBuffer target) {
    Ranges.get(this, offset, target);
  }

  @Override
  public final void putBytes(int offset, byte[] source, int sourceOffset, int length) {
    Ranges.put(this, offset, source, sourceOffset, length);
  }

  @Override
  public final void putBytes(int offset, byte[] source) {
    Ranges.put(this, offset, source, 0, source.length);
  }

  @Override
  public final void putBytes(int offset, ByteBuffer source) {
    Ranges.put(this, offset, source);
  }

  @Override
  public final void copyWithin(int fromOffset, int toOffset, int length) {
    Ranges.copyWithin(this, fromOffset, toOffset, length);
  }

  @Override
  public final void copyTo(int offset, PageCursor target, int targetOffset, int length) {
    Ranges.copyTo(this, offset, target, targetOffset, length);
  }

  @Override
  public final void fill(int offset, int length, byte value) {
    Ranges.fill(this, offset, length, value);
  }

  @Override
  public final ByteBuffer buffer() {
    return Ranges.view(this, writeLimit != 0);
  }

  @Override
  public final ByteBuffer readOnlyBuffer() {
    return Ranges.view(this, false);
  }

  final boolean isHolding() {
    return mode >= COUNTED;
  }

  @Override
  public final String toString() {
    return Misuse.describe(this);
  }
}
