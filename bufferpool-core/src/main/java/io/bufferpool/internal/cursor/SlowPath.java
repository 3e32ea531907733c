package io.bufferpool.internal.cursor;

import static io.bufferpool.internal.cursor.Cursor.ANNOUNCED;
import static io.bufferpool.internal.cursor.Cursor.CLOSED;
import static io.bufferpool.internal.cursor.Cursor.COUNTED;
import static io.bufferpool.internal.cursor.Cursor.EXCLUSIVE;
import static io.bufferpool.internal.cursor.Cursor.PEEKING;
import static io.bufferpool.internal.cursor.Cursor.STALE;

import io.bufferpool.MissCause;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.internal.evict.FrameAllocator;
import io.bufferpool.internal.evict.FrameSearch;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.load.PageLoader;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Sites;
import io.bufferpool.internal.migrate.Sampler;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Stack;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.HitPath;
import io.bufferpool.internal.table.Latches;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.ReaderSlots;
import io.bufferpool.internal.write.LogGate;
import io.bufferpool.internal.write.Writers;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The whole protocol of a pool's cursors: sampling, telling the evictor, waiting, loading, changing a hold
 * and letting go. It keeps nothing of any cursor, so all share one.
 */
public final class SlowPath {

  final Frames frames;
  final FrameAllocator allocator;
  final Observer observer;
  private final Descriptors descriptors;
  private final Sites sites;
  private final ReaderSlots slots;
  private final Residents residents;
  final PageLoader loader;
  final Writers writers;

  private final LogGate gate;
  private final @Nullable Sampler sampler;
  private final HitBatches batches;

  /** What came of a move. */
  private enum Outcome {
    ARRIVED,
    OUTSIDE_FILE,
    BUSY
  }

  public SlowPath(
      Frames frames,
      ReaderSlots slots,
      Residents residents,
      FrameAllocator allocator,
      PageLoader loader,
      Writers writers,
      LogGate gate,
      @Nullable Sampler sampler,
      Observer observer) {
    this.frames = frames;
    this.descriptors = new Descriptors(frames);
    this.sites = residents.partitions().sites();
    this.slots = slots;
    this.residents = residents;
    this.allocator = allocator;
    this.loader = loader;
    this.writers = writers;
    this.gate = gate;
    this.sampler = sampler;
    this.batches = new HitBatches(sampler != null);
    this.observer = observer;
  }

  int firstBatch() {
    return batches.first();
  }

  int rowOfCaller() {
    return slots.row(sites.likelyIndex(), (int) Host.threadId());
  }

  /**
   * Moves to a page, waiting until the timeout. Returns false if the page is outside the file.
   *
   * @param read false if the page will be replaced whole, so that a miss need not read it
   */
  boolean moveIfInside(Cursor cursor, long target, Access access, boolean read) throws IOException {
    CachedFile file = cursor.entrance.file;
    leave(cursor, access);
    if (cursor.entrance.isInDebt()) {
      throttle(file, -1);
    } else if (access == Access.EXCLUSIVE) {
      throttle(file, target);
    }
    observer.beforeMove();
    if (tryHit(cursor, target, access)) {
      return !read || mayChange(cursor);
    }
    try (PageLoader.Miss miss = missOf(cursor)) {
      Outcome outcome = loadOrWait(cursor, target, access, read, miss);
      if (outcome == Outcome.BUSY) {
        throw file.timeout(target, miss.search().deadline());
      }
      return outcome == Outcome.ARRIVED && (!read || mayChange(cursor));
    }
  }

  boolean tryMove(Cursor cursor, long target, Access access, long waitNanos) throws IOException {
    leave(cursor, access);
    observer.beforeMove();
    if (isBarred(cursor, target, access)
        && !writers.awaitRoom(cursor.entrance.file, target, waitNanos, /* forEachWrite= */ false)) {
      return false;
    }
    if (tryHit(cursor, target, access)) {
      return mayChange(cursor);
    }
    try (PageLoader.Miss miss = missOf(cursor, waitNanos)) {
      Outcome outcome = loadOrWait(cursor, target, access, true, miss);
      if (outcome == Outcome.OUTSIDE_FILE) {
        throw cursor.entrance.file.outside(target);
      }
      return outcome == Outcome.ARRIVED && mayChange(cursor);
    } catch (PoolExhaustedException e) {
      return false;
    }
  }

  boolean moveIfResident(Cursor cursor, long target, Access access) {
    leave(cursor, access);
    if (!isBarred(cursor, target, access) && tryHit(cursor, target, access)) {
      return mayChange(cursor);
    }
    cursor.entrance.checkOpen();
    if (target < 0 || target >= cursor.entrance.extent.pageCount()) {
      throw cursor.entrance.file.outside(target);
    }
    return false;
  }

  /**
   * Returns true, unless the cursor has just taken a page whose LSN is past the log's end. It then lets go and throws.
   */
  private boolean mayChange(Cursor cursor) {
    if (cursor.mode == EXCLUSIVE
        && cursor.entrance.logged
        && cursor.entrance.file.lsnOffset() >= 0) {
      try {
        gate.checkMayChange(cursor.entrance.file, cursor.page, descriptors.lsn(cursor.address));
      } catch (Throwable e) {
        cursor.release();
        throw e;
      }
    }
    return true;
  }

  /** Tells whether the dirty limit keeps a try from a page. */
  private boolean isBarred(Cursor cursor, long target, Access access) {
    CachedFile file = cursor.entrance.file;
    return access == Access.EXCLUSIVE
        && writers.bar(file, target)
        && file.extent().mayHold(target);
  }

  /** Holds a page exclusively. If it is past the end, the file grows to {@code length} first. */
  void holdAnywhere(Cursor cursor, long target, boolean read, long length) throws IOException {
    CachedFile file = cursor.entrance.file;
    leave(cursor, Access.PEEK);
    cursor.entrance.checkOpen();
    cursor.entrance.checkWritable();
    if (target < 0) {
      throw file.outside(target);
    }
    while (!moveIfInside(cursor, target, Access.EXCLUSIVE, read)) {
      try (PageLoader.Miss miss = missOf(cursor)) {
        if (loader.extend(file, target, length, miss.search(), cursor.entrance.stillOpen)) {
          adoptNewPage(cursor, target);
          return;
        }
      }
    }
  }

  /** Puts a cursor that is on no page on a new one at the file's end. */
  void allocate(Cursor cursor, FrameSupply supply) throws IOException {
    CachedFile file = cursor.entrance.file;
    throttle(file, -1);
    try (PageLoader.Miss miss = missOf(cursor)) {
      adoptNewPage(
          cursor,
          loader.allocate(
              file, supply, cursor.promotes(), miss.search(), cursor.entrance.stillOpen));
    }
  }

  private void throttle(CachedFile file, long page) throws IOException {
    if (writers.bar(file, page)
        && !writers.awaitRoom(file, page, file.timeoutNanos(), /* forEachWrite= */ true)) {
      throw file.deadline()
          .timeout(
              "a write of " + file + " to end, since the pool is over its dirty limit",
              "Find out why that store has not answered");
    }
  }

  private PageLoader.Miss missOf(Cursor cursor) {
    return missOf(cursor, cursor.entrance.file.timeoutNanos());
  }

  /** Returns what the cursor reuses for its misses and waits, with a new deadline. */
  private PageLoader.Miss missOf(Cursor cursor, long waitNanos) {
    Stack.checkRoomForMiss();
    PageLoader.Miss miss = cursor.borrowMiss();
    if (miss == null) {
      miss = new PageLoader.Miss(
          allocator.newSearch(new Deadline(waitNanos), FrameSearch.Resort.LAST));
      cursor.keepMiss(miss);
    }
    miss.search().deadline().restart(waitNanos);
    return miss;
  }

  private void adoptNewPage(Cursor cursor, long page) {
    arrive(cursor, page, Access.EXCLUSIVE, 0);
    cursor.dirtiedByPool = true;
    observer.arrived(cursor);
  }

  /** Releases the page before a move, and checks that the move is allowed. */
  static void leave(Cursor cursor, Access access) {
    cursor.release();
    if (cursor.mode == CLOSED) {
      throw Misuse.wrongMode(cursor, "Moving needs an open cursor, from cursor()");
    }
    if (access == Access.EXCLUSIVE) {
      cursor.entrance.checkWritable();
    }
  }

  private boolean tryHit(Cursor cursor, long target, Access access) {
    Entrance entrance = cursor.entrance;
    entrance.refreshIfStale();
    if (cursor.countdown == 1 && sampler != null && !cursor.sampled) {
      cursor.sampled = sampler.sample(entrance.file, target);
    }
    return !entrance.isClosed()
        && hit(cursor, target, access, entrance.file.latches().tryAcquire(target, access));
  }

  private Outcome loadOrWait(
      Cursor cursor, long target, Access access, boolean read, PageLoader.Miss miss)
      throws IOException {
    CachedFile file = cursor.entrance.file;
    Deadline deadline = miss.search().deadline();
    while (true) {
      boolean inside = file.extent().mayHold(target);
      cursor.entrance.checkOpen();
      file.durability().check();
      if (!inside) {
        if (target < 0 || target >= file.extent().pageCount()) {
          cursor.entrance.checkOpen();
          return Outcome.OUTSIDE_FILE;
        }
        // A truncation has the page barred. It may yet fail, and must then have changed nothing.
        if (!Backoff.until(
            () -> file.extent().mayHold(target)
                || target >= file.extent().pageCount()
                || file.extent().isClosing(),
            deadline)) {
          return Outcome.BUSY;
        }
        continue;
      }
      long state = await(file, target, access, deadline);
      if (state == PageState.ABSENT
          ? miss(cursor, target, access, read, miss)
          : hit(cursor, target, access, state)) {
        return Outcome.ARRIVED;
      }
      if (state == PageState.BUSY && file.extent().mayHold(target) && deadline.hasPassed()) {
        return Outcome.BUSY;
      }
    }
  }

  private static long await(CachedFile file, long target, Access access, Deadline deadline) {
    long state = file.latches().tryAcquire(target, access);
    if (state != PageState.BUSY || deadline.isTry()) {
      return state;
    }
    file.meter().countHere(Counter.LATCH_WAITS, 1);
    long start = Host.nanoTime();
    state = file.latches().acquire(target, access, deadline, () -> {
      file.io()
          .poll(); // The page may be loading for a thread that has gone off to do something else.
      return !file.extent().mayHold(target);
    });
    file.meter().recordSince(Distribution.LATCH_WAIT, start);
    return state;
  }

  /** Arrives on a page, given the result of an attempt at it. */
  private boolean hit(Cursor cursor, long target, Access access, long state) {
    if (!PageState.isResident(state)) {
      return false;
    }
    CachedFile file = cursor.entrance.file;
    arrive(cursor, target, access, state);
    if (!cursor.entrance.mayKeepHold(target)) {
      cursor.release();
      return false;
    }
    if (!PageState.isAtTop(state)) {
      if (cursor.promotes() && PageState.isUntouched(state)) {
        try (PageLoader.Miss miss = missOf(cursor)) {
          residents.touchFirst(file, target, state, cursor.address, miss.search());
        }
      } else if (cursor.promotes()) {
        residents.touch(file, target, state, cursor.address);
      }
    } else if (access == Access.SHARED && cursor.countdown > 1) {
      // Another cursor may have had this one's slot, so it tries another row from now on.
      cursor.row = slots.row(sites.likely().index(), (int) Host.random());
    }
    observer.arrived(cursor);
    MissCause loaded = cursor.loadedAhead();
    if (loaded != null) {
      file.meter().countHere(Counter.misses(loaded), 1);
    } else if (--cursor.countdown <= 0) {
      batches.ended(cursor);
      cursor.publishHits();
      cursor.batch = batches.next();
      cursor.countdown = cursor.batch;
      cursor.sampled = false;
      cursor.row = slots.sameRowOn(sites.likely().index(), cursor.row);
    }
    return true;
  }

  private boolean miss(
      Cursor cursor, long target, Access access, boolean read, PageLoader.Miss miss)
      throws IOException {
    CachedFile file = cursor.entrance.file;
    if (!loader.load(file, target, read, miss)) {
      return false;
    }
    if (access == Access.EXCLUSIVE && cursor.entrance.isClosed()) {
      // The handle's close did not wait for this hold, if it looked before the page was claimed.
      if (read) {
        file.latches().releaseExclusive(target);
      } else {
        residents.drop(file, target);
      }
      return false;
    }
    arrive(cursor, target, access, 0);
    if (access != Access.EXCLUSIVE) {
      cursor.stamp = Latches.stampAfter(
          file.latches().releaseExclusive(target, false, access == Access.SHARED));
    }
    observer.arrived(cursor);
    return true;
  }

  private void arrive(Cursor cursor, long page, Access access, long state) {
    cursor.mode = access == Access.PEEK ? PEEKING : access == Access.SHARED ? COUNTED : EXCLUSIVE;
    cursor.page = page;
    cursor.land(
        cursor.entrance.hits.entryOf(page), state, cursor.entrance.file.table().address(page));
    cursor.readLimit = cursor.pageSize;
    cursor.writeLimit = access == Access.EXCLUSIVE ? cursor.pageSize : 0;
    showToCheckpoints(cursor);
  }

  /** A holder may log a change before its page is dirty, and a checkpoint must then wait for it. */
  private void showToCheckpoints(Cursor cursor) {
    CachedFile file = cursor.entrance.file;
    if (cursor.mode == EXCLUSIVE
        && cursor.entrance.logged
        && !PageState.isDirty(file.table().state(cursor.page))) {
      file.dirty().add(cursor.page, gate.redoFrom(file, descriptors.lsn(cursor.address)));
    }
  }

  boolean validate(Cursor cursor) {
    Misuse.checkOnPage(cursor);
    if (cursor.mode == PEEKING && !observer.spoils(cursor)) {
      long state = cursor.entrance.file.table().state(cursor.page);
      if (!PageState.isResident(state) || !PageState.isUnchanged(cursor.stamp, state)) {
        markStale(cursor);
      }
    }
    return cursor.mode != STALE;
  }

  static void markStale(Cursor cursor) {
    cursor.mode = STALE;
    cursor.entry = HitPath.NO_ENTRY;
  }

  boolean tryUpgrade(Cursor cursor) {
    Misuse.checkOnPage(cursor);
    cursor.entrance.checkWritable();
    observer.spoils(cursor);
    int mode = cursor.mode;
    if (mode == EXCLUSIVE || mode == STALE) {
      return mode == EXCLUSIVE;
    }
    Latches latches = cursor.entrance.file.latches();
    int ownSlot = mode == ANNOUNCED ? cursor.readerSlot : ReaderSlots.NONE;
    long stamp = mode == PEEKING ? cursor.stamp : latches.table().state(cursor.page);
    if (!latches.tryUpgrade(cursor.page, stamp, mode == COUNTED ? 1 : 0, ownSlot)) {
      return false;
    }
    cursor.entry = cursor.entrance.hits.entryOf(cursor.page);
    if (mode == PEEKING && !cursor.entrance.mayKeepHold(cursor.page)) {
      latches.releaseExclusive(cursor.page);
      return false;
    }
    cursor.mode = EXCLUSIVE;
    cursor.writeLimit = cursor.pageSize;
    showToCheckpoints(cursor);
    observer.held(cursor);
    cursor.entrance.noteUpgrade(cursor.page);
    return mayChange(cursor);
  }

  boolean upgrade(Cursor cursor) throws IOException {
    if (tryUpgrade(cursor)) {
      return true;
    }
    PageTable table = cursor.entrance.file.table();
    boolean stale = cursor.mode == STALE;
    long before = cursor.isHolding() ? table.state(cursor.page) : cursor.stamp;
    cursor.write(cursor.page);
    return !stale && PageState.isSameVersion(before, table.state(cursor.page));
  }

  boolean tryShare(Cursor cursor) {
    Misuse.checkOnPage(cursor);
    observer.spoils(cursor);
    if (cursor.mode != PEEKING) {
      return cursor.isHolding();
    }
    Latches latches = cursor.entrance.file.latches();
    long state = latches.tryAcquire(cursor.page, Access.SHARED);
    if (!PageState.isResident(state)) {
      return false;
    }
    if (!PageState.isUnchanged(cursor.stamp, state) || !cursor.entrance.mayKeepHold(cursor.page)) {
      latches.releaseShared(cursor.page);
      return false;
    }
    cursor.mode = COUNTED;
    observer.held(cursor);
    return true;
  }

  void downgrade(Cursor cursor) {
    if (cursor.mode != EXCLUSIVE) {
      throw Misuse.wrongMode(cursor, "Only an exclusive hold, from write(), can be downgraded");
    }
    endExclusive(cursor, true);
    cursor.mode = COUNTED;
  }

  /** Ends a counted or exclusive hold. */
  void releaseHold(Cursor cursor) {
    observer.released(cursor);
    if (cursor.mode == EXCLUSIVE) {
      endExclusive(cursor, false);
    } else {
      cursor.entrance.file.latches().releaseShared(cursor.page);
    }
  }

  private void endExclusive(Cursor cursor, boolean keepShared) {
    CachedFile file = cursor.entrance.file;
    cursor.changed =
        cursor.changed && !file.withheld().has(cursor.page); // Its set's commit will dirty it.
    if (cursor.changed) {
      file.extent().extendTo(file.extent().endOf(cursor.page));
      if (file.isLogged() && !cursor.accountedFor) {
        file.durability()
            .fail(new IllegalStateException("page " + cursor.page
                + " was changed and released with neither setLsn nor markUnlogged"));
      }
    }
    if (cursor.changed || cursor.dirtiedByPool) {
      residents.releaseChanged(file, cursor.page, cursor.address, keepShared);
    } else {
      file.latches().releaseExclusive(cursor.page, false, keepShared);
      if (file.isLogged()) {
        file.dirty().settle(cursor.page);
      }
    }
    cursor.forgetExclusive();
  }

  void setLsn(Cursor cursor, long lsn) {
    if (lsn < 0) {
      throw new IllegalArgumentException(
          "An LSN is the end of a log record, and not negative: lsn=" + lsn);
    }
    cursor.markUnlogged();
    ChangeSets.checkMayLog(cursor);
    cursor.changed = true;
    CachedFile file = cursor.entrance.file;
    if ((!cursor.entrance.logged && file.lsnOffset() < 0) || file.withheld().has(cursor.page)) {
      return;
    }
    long greatest = Math.max(lsn, descriptors.lsn(cursor.address));
    descriptors.setLsn(cursor.address, greatest);
    if (file.lsnOffset() >= 0 && greatest != LogGate.UNKNOWN) {
      cursor.putLong(file.lsnOffset(), greatest);
    }
    if (cursor.entrance.logged && lsn != LogGate.UNKNOWN) {
      gate.applied(file, lsn);
      // During recovery, this LSN can be older than the hold. The page's redo point must then stay
      // before it.
      if (lsn <= file.dirty().greatestPoint()) {
        long point = gate.redoFrom(file, cursor.lsnBefore);
        file.dirty().cover(cursor.page, lsn, point < lsn ? point : LogGate.UNKNOWN);
      }
    }
  }

  /**
   * Forgets the LSN of a page that is replaced whole, if it keeps one. Redo may put an older image there, and then go
   * by that LSN.
   */
  void forgetLsn(Cursor cursor) {
    if (cursor.entrance.file.lsnOffset() >= 0
        && !cursor.entrance.file.withheld().has(cursor.page)) {
      descriptors.setLsn(cursor.address, LogGate.UNKNOWN);
    }
  }

  boolean needsFullImage(Cursor cursor) {
    long lsn = lsnBeforeHold(cursor);
    ChangeSets.checkMayLog(cursor);
    return gate.needsFullImage(cursor.entrance.file, lsn);
  }

  long lsnBeforeHold(Cursor cursor) {
    if (cursor.mode != EXCLUSIVE) {
      throw Misuse.wrongMode(cursor, "Logging a change needs an exclusive hold, from write()");
    }
    return cursor.accountedFor ? cursor.lsnBefore : descriptors.lsn(cursor.address);
  }
}
