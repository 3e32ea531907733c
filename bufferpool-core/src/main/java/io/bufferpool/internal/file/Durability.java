package io.bufferpool.internal.file;

import io.bufferpool.FileChangedException;
import io.bufferpool.PageStore;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Whether a store has writes that are not yet forced, and whether its file has failed for good.
 *
 * <p>After a failed force Linux forgets the pages that it could not write, and the next force
 * succeeds. So the first failure is final.
 */
public final class Durability {
  private static final long ALL_FORCED = Long.MAX_VALUE;

  private final PageStore store;
  private final Failures.Step force;
  private final ReentrantLock forceLock = new ReentrantLock();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final AtomicReference<@Nullable IOException> backgroundError = new AtomicReference<>();
  private volatile Consumer<Throwable> onFailure = cause -> {};
  private final AtomicInteger flushes = new AtomicInteger();
  /** A point from which redo restores every write that is not forced, or ALL_FORCED. */
  private final AtomicLong unforcedFrom = new AtomicLong(ALL_FORCED);

  private final AtomicLong forcesBegun = new AtomicLong();
  private volatile long lastForced;
  private volatile boolean retired;
  private volatile boolean droppedChanges;

  /** A process that was killed may have left writes unforced, which this one has read and may build on. */
  private volatile boolean neverForced;

  Durability(PageStore store, Failures.Step force, boolean writable) {
    this.neverForced = writable;
    this.force = force;
    this.store = store;
  }

  /** Sets what runs when the file fails. Call it before the file is used. */
  public void onFailure(Consumer<Throwable> action) {
    onFailure = action;
  }

  /**
   * Notes a write that has ended. Call it before the page stops counting as being written.
   *
   * @param redoFrom a point from which redo would restore it, or 0
   */
  public void wrote(long redoFrom) {
    if (redoFrom < unforcedFrom.get()) {
      unforcedFrom.accumulateAndGet(redoFrom, Math::min);
    }
  }

  public long forcesBegun() {
    return forcesBegun.get();
  }

  /** Tells whether a force has succeeded that began after so many others. */
  public boolean hasForcedAfter(long forces) {
    return lastForced > forces;
  }

  /** Counts a flush or checkpoint as under way while a step of it runs. */
  public void flushing(Failures.Step step) throws IOException {
    flushes.incrementAndGet();
    try {
      step.run();
    } finally {
      flushes.decrementAndGet();
    }
  }

  /** Pairs with {@link #flushing}: if false, any later flush sees the file as the caller has. */
  public boolean isBeingFlushed() {
    return flushes.get() > 0;
  }

  /** Fails the file for good: nothing more of it is read, written or held. */
  public void fail(Throwable cause) {
    Throwable first = failure.compareAndExchange(null, cause);
    // By every caller, since none may release its page before the fast paths are closed.
    onFailure.accept(first == null ? cause : first);
  }

  public boolean hasFailed() {
    return failure.get() != null;
  }

  /** Throws if the file has failed for good. */
  public void check() throws IOException {
    Throwable cause = failure.get();
    if (cause != null) {
      String message = store + " has failed and may have lost writes (" + cause
          + "). Close it, and recover it from a log or a backup";
      IOException error = cause instanceof FileChangedException
          ? new FileChangedException(message)
          : new IOException(message);
      error.initCause(cause);
      throw error;
    }
  }

  /** Keeps the error of a background write for the next flush, unless it has one already. */
  public void noteBackgroundError(IOException error) {
    backgroundError.compareAndSet(null, error);
  }

  /** Returns and forgets the first background error since the last call. */
  public @Nullable IOException takeBackgroundError() {
    return backgroundError.getAndSet(null);
  }

  /**
   * Makes every write noted so far durable, waiting for a force that is under way. Returns false if a close came first
   * and left some unforced.
   *
   * @param inherited whether the writes of the store's earlier owners must be durable too
   */
  public boolean force(Deadline deadline, boolean inherited) throws IOException {
    return forceBefore(ALL_FORCED, deadline, inherited) == ALL_FORCED;
  }

  /**
   * Makes all writes durable, also those of earlier owners. Returns false if a close came first and left some unforced
   * or unwritten.
   */
  public boolean forceAll(Deadline deadline) throws IOException {
    deadline.lock(forceLock, "another force of the file");
    try {
      return force(deadline, true) && !neverForced && !droppedChanges;
    } finally {
      forceLock.unlock();
    }
  }

  /**
   * As {@link #force}, but only if redo from an LSN would miss some write. Returns a point from which redo misses none.
   */
  public long forceBefore(long lsn, Deadline deadline, boolean inherited) throws IOException {
    deadline.lock(forceLock, "another force of the file");
    try {
      check();
      long from = unforcedFrom.get();
      if ((from >= lsn && !(inherited && neverForced)) || retired) {
        return from;
      }
      unforcedFrom.set(ALL_FORCED);
      long number = forcesBegun.incrementAndGet();
      forceOrFail(from);
      lastForced = number;
      neverForced = false;
      return ALL_FORCED;
    } finally {
      forceLock.unlock();
    }
  }

  /** Waits out a force, and tells whether any write is still not durable. */
  public boolean hasUnforcedWrites(Deadline deadline) throws PoolTimeoutException {
    deadline.lock(forceLock, "a force of the file");
    try {
      return unforcedFrom.get() != ALL_FORCED;
    } finally {
      forceLock.unlock();
    }
  }

  /**
   * Waits out a force and allows no more, because the store is about to close.
   *
   * @param droppingChanges whether dirty pages are about to go without being written
   */
  public void retire(Deadline deadline, boolean droppingChanges) throws PoolTimeoutException {
    deadline.lock(forceLock, "a force of the file");
    retired = true;
    droppedChanges = droppingChanges;
    forceLock.unlock();
  }

  private void forceOrFail(long from) throws IOException {
    try {
      force.run();
    } catch (Throwable e) { // A store in another JVM language can throw any kind.
      if (e instanceof FileSystemException && store instanceof FileStore) {
        wrote(from); // Only its folder could not be opened, and the next force tries again.
      } else {
        fail(e);
      }
      throw e;
    }
  }
}
