package io.bufferpool.internal.pool;

import static io.bufferpool.internal.table.StateWord.BIASED;
import static io.bufferpool.internal.table.StateWord.HIT_BITS;
import static io.bufferpool.internal.table.StateWord.SATURATED;

import io.bufferpool.PoolExhaustedException;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.LatchWait;
import io.bufferpool.internal.table.Latches;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.StateWord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;

/** A cursor's whole protocol for getting onto a page: sampling, telling the evictor, waiting, loading. */
abstract class CursorMoves extends CursorPosition {
  private static final int HITS_PER_BATCH = 1024;

  /** One counted shared hit in this many opens its page to readers in slots. */
  private static final int BIAS_PERIOD = 4;

  private static final long UNTIL_TIMEOUT = -1;

  /** What came of a move. */
  private enum Outcome {
    ARRIVED,
    OUTSIDE_FILE,
    BUSY
  }

  /** Hits left in this batch. Its last takes the slow path, to be sampled and to publish them. */
  int countdown;

  private int batch;

  /** Whether this batch has had its sample, so that attempts that fail do not repeat it. */
  private boolean sampled;

  private int rowChoice = (int) Thread.currentThread().getId();
  int row;

  /** Whether hits are reported to the evictor. */
  boolean promotes = true;

  /** Whether this cursor has just loaded the page that it is moving to, so that it is no hit. */
  boolean loadedAhead;

  /** Whether the page that it is moving to will be replaced whole, and need not be read. */
  private boolean overwriting;

  CursorMoves(PoolParts parts, CachedFile file, FileHandle handle) {
    super(parts, file, handle);
    batch = parts.sampler == null ? HITS_PER_BATCH : parts.sampler.firstInterval();
    countdown = batch;
    chooseRow();
  }

  @Override
  public final void close() {
    release();
    if (mode != CLOSED) {
      mode = CLOSED;
      publishHits();
    }
  }

  @Override
  public final void writeOrExtend(long target) throws IOException {
    holdAnywhere(target, true, file.endOf(target));
  }

  @Override
  public final void overwrite(long target) throws IOException {
    holdAnywhere(target, false, file.endOf(target));
    fill(0, pageSize, (byte) 0);
  }

  /** Puts bytes in a page and releases it, growing the file only as far as they go. */
  final void putExactly(long target, int offset, ByteBuffer bytes) throws IOException {
    long end = file.position(target) + offset + bytes.remaining();
    holdAnywhere(target, bytes.remaining() < pageSize, end);
    putBytes(offset, bytes);
    file.extendTo(end);
    keepLength();
    release();
  }

  /** Zeroes the page that it holds from an offset, without growing the file back. */
  final void zeroTail(int offset) {
    fill(offset, pageSize - offset, (byte) 0);
    keepLength();
  }

  /** Has the page that it holds written, as no change of the engine's and with no growth. */
  final void keepLength() {
    changed = false;
    dirtiedByPool = true;
  }

  /** Lets a truncation that refuses some page end, after which the page is there or gone. */
  final void awaitShapeChange() throws IOException {
    parts.deadline().lock(file.shapeLock(), "a change of the file's length");
    file.shapeLock().unlock();
  }

  /** Holds a page exclusively. If it is past the end, the file grows to {@code length} first. */
  private void holdAnywhere(long target, boolean read, long length) throws IOException {
    leave();
    handle.checkOpen();
    handle.checkWritable();
    if (target < 0) {
      throw file.outside(target);
    }
    overwriting = !read;
    try {
      while (!moveIfInside(target, Access.EXCLUSIVE)) {
        if (parts.loader.extend(file, target, length, parts.deadline())) {
          adoptNewPage(target);
          return;
        }
      }
    } finally {
      overwriting = false;
    }
  }

  final void moveOrThrow(long target, Access access) throws IOException {
    if (move(target, access, UNTIL_TIMEOUT) == Outcome.OUTSIDE_FILE) {
      throw file.outside(target);
    }
  }

  final boolean moveIfInside(long target, Access access) throws IOException {
    return move(target, access, UNTIL_TIMEOUT) == Outcome.ARRIVED;
  }

  final boolean moveIfResident(long target, Access access) {
    leave();
    if (access == Access.EXCLUSIVE) {
      handle.checkWritable();
    }
    if (tryHit(target, access)) {
      return true;
    }
    handle.checkOpen();
    if (target < 0 || target >= file.pageCount()) {
      throw file.outside(target);
    }
    return false;
  }

  final boolean tryMove(long target, Access access, long waitNanos) throws IOException {
    Outcome outcome = move(target, access, waitNanos);
    if (outcome == Outcome.OUTSIDE_FILE) {
      throw file.outside(target);
    }
    return outcome == Outcome.ARRIVED;
  }

  /** The whole protocol. A wait of {@link #UNTIL_TIMEOUT} throws where another gives BUSY. */
  private Outcome move(long target, Access access, long waitNanos) throws IOException {
    leave();
    if (access == Access.EXCLUSIVE) {
      handle.checkWritable();
      if (waitNanos == UNTIL_TIMEOUT) {
        parts.throttle(file, target);
      }
    }
    if (parts.chaos != null && parts.chaos.strikes()) {
      parts.chaos.evictAny();
    }
    if (tryHit(target, access)) {
      return Outcome.ARRIVED;
    }
    if (waitNanos == UNTIL_TIMEOUT) {
      Deadline deadline = parts.deadline();
      Outcome outcome = loadOrWait(target, access, deadline);
      if (outcome == Outcome.BUSY) {
        throw file.timeout(target, deadline);
      }
      return outcome;
    }
    try {
      return loadOrWait(target, access, new Deadline(waitNanos));
    } catch (PoolExhaustedException e) {
      return Outcome.BUSY;
    }
  }

  private boolean tryHit(long target, Access access) {
    handle.refreshIfStale();
    if (countdown == 1 && parts.sampler != null && !sampled) {
      sampled = parts.sampler.sample(file, target);
    }
    long[] chunk = table.chunk(target);
    return chunk != null
        && !handle.isClosed()
        && hit(chunk, target, access, latches.tryAcquire(chunk, target, access, false));
  }

  private Outcome loadOrWait(long target, Access access, Deadline deadline) throws IOException {
    while (true) {
      boolean inside = file.mayHold(target);
      handle.checkOpen();
      file.durability().check();
      // Twice, because a close may have begun and failed in between.
      if (!inside && !file.mayHold(target)) {
        handle.checkOpen();
        return Outcome.OUTSIDE_FILE;
      }
      long[] chunk = table.chunk(target);
      long state = StateWord.ABSENT;
      if (chunk != null && StateWord.getVolatile(chunk, table.slot(target)) != StateWord.ABSENT) {
        state = await(chunk, target, access, deadline);
        if (hit(chunk, target, access, state)) {
          return Outcome.ARRIVED;
        }
      }
      if (state == StateWord.ABSENT && miss(target, access, deadline)) {
        return Outcome.ARRIVED;
      }
      if (state == Latches.BUSY && file.mayHold(target) && deadline.hasPassed()) {
        return Outcome.BUSY;
      }
    }
  }

  private long await(long[] chunk, long target, Access access, Deadline deadline) {
    long state = latches.tryAcquire(chunk, target, access, false);
    if (state != Latches.BUSY || deadline.isTry()) {
      return state;
    }
    file.countHere(Counter.LATCH_WAITS, 1);
    long start = System.nanoTime();
    state = LatchWait.await(latches, chunk, target, access, deadline, () -> !file.mayHold(target));
    file.recordSince(Distribution.LATCH_WAIT, start);
    return state;
  }

  /** Arrives on a page, given the result of an attempt at it. */
  private boolean hit(long[] chunk, long target, Access access, long state) {
    if (!Latches.succeeded(state)) {
      return false;
    }
    int slot = table.slot(target);
    arriveBy(access, target, state, PageTable.address(chunk, slot));
    if (!mayKeepHold()) {
      release();
      return false;
    }
    if ((state & HIT_BITS) != SATURATED) {
      if (promotes) {
        parts.residents.touch(file, chunk, target, state, address);
      }
    } else if (access == Access.SHARED) {
      favourSlots(chunk, state);
    }
    tellWatchers();
    if (loadedAhead) {
      file.countHere(Counter.MISSES, 1);
    } else if (--countdown == 0) {
      publishHits();
      batch = parts.sampler == null ? HITS_PER_BATCH : parts.sampler.nextInterval();
      countdown = batch;
      sampled = false;
      chooseRow();
    }
    return true;
  }

  /** After a counted hold of a hot page: bias it, or if it is biased, try another row next time. */
  private void favourSlots(long[] chunk, long state) {
    int random = ThreadLocalRandom.current().nextInt();
    if ((state & BIASED) == 0) {
      if (random % BIAS_PERIOD == 0) {
        latches.bias(chunk, page);
      }
    } else if (countdown > 1) {
      rowChoice = random;
      chooseRow();
    }
  }

  private boolean miss(long target, Access access, Deadline deadline) throws IOException {
    long[] chunk = parts.loader.load(file, target, !overwriting, deadline);
    if (chunk == null) {
      return false;
    }
    long frame = PageTable.address(chunk, table.slot(target));
    long state = 0;
    if (access != Access.EXCLUSIVE) {
      int readers = access == Access.SHARED ? 1 : 0;
      state = Latches.released(latches.releaseExclusive(chunk, target, readers), readers);
    }
    arriveBy(access, target, state, frame);
    tellWatchers();
    return true;
  }

  private void arriveBy(Access access, long target, long state, long frame) {
    if (access == Access.EXCLUSIVE) {
      arrive(EXCLUSIVE, target, state, frame);
      writeLimit = pageSize;
    } else {
      arrive(access == Access.PEEK ? PEEKING : COUNTED, target, state, frame);
    }
  }

  private void publishHits() {
    if (countdown != batch) {
      file.countHere(Counter.HITS, batch - countdown);
    }
  }

  private void chooseRow() {
    row = slots.row(parts.partitions.sites().likely().index(), rowChoice);
  }
}
