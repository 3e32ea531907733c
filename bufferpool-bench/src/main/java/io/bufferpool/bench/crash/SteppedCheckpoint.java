package io.bufferpool.bench.crash;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint on a second thread that takes turns with the first, so that a seed decides how the
 * two interleave. Its turn ends at a {@link #pause} in a callback, at its end, or when it parks
 * behind a page that the first thread holds.
 */
final class SteppedCheckpoint {
  private static final long POLL_MICROS = 30;

  private final Semaphore resumed = new Semaphore(0);
  private final Semaphore stopped = new Semaphore(0);
  private final Thread thread;
  private volatile @Nullable Throwable failure;
  private volatile boolean done;

  // For the first thread only.
  private boolean started;
  private boolean parked;

  SteppedCheckpoint(Ledger.Step checkpoint) {
    thread = new Thread(() -> run(checkpoint), "stepped-checkpoint");
    thread.setDaemon(true);
  }

  private void run(Ledger.Step checkpoint) {
    try {
      checkpoint.run();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
    }
    done = true;
    stopped.release();
  }

  boolean isCurrentThread() {
    return thread.equals(Thread.currentThread());
  }

  /** Hands the turn back. Only the checkpoint's thread calls it. */
  void pause() {
    stopped.release();
    resumed.acquireUninterruptibly();
  }

  /** Gives it a turn while the caller holds no page. */
  void step() {
    if (resume()) {
      stopped.acquireUninterruptibly();
    }
  }

  /** Gives it a turn while the caller holds pages. Call {@link #released} once they are free. */
  void stepBesideHolds() {
    if (parked || !resume()) {
      return;
    }
    while (!stopped.tryAcquire()) {
      // The pool's waits all have a deadline, and the wait in pause() has none.
      if (thread.getState() == Thread.State.TIMED_WAITING) {
        parked = true;
        return;
      }
      LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(POLL_MICROS));
    }
  }

  /** Lets a checkpoint that was parked end its turn, and tells whether it was. */
  boolean released() {
    boolean wasParked = parked;
    if (parked) {
      stopped.acquireUninterruptibly();
      parked = false;
    }
    return wasParked;
  }

  boolean isDone() {
    return done;
  }

  /** Runs it to its end, and throws what it threw. */
  void finish() throws IOException {
    while (!done) {
      step();
    }
    if (failure instanceof IOException e) {
      throw e;
    } else if (failure != null) {
      throw new IllegalStateException("the checkpoint threw " + failure, failure);
    }
  }

  private boolean resume() {
    if (done) {
      return false;
    }
    if (started) {
      resumed.release();
    } else {
      started = true;
      thread.start();
    }
    return true;
  }
}
