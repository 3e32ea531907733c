package io.bufferpool.internal.support;

import io.bufferpool.PoolTimeoutException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/**
 * The end of one call's waiting. Its clock starts at the first wait, so a call that never waits
 * never reads the time. Interrupts end no wait, and the flag is kept. Used by one thread.
 */
public final class Deadline {
  private long allowedNanos;
  private long start;
  private boolean started;

  public Deadline(long allowedNanos) {
    this.allowedNanos = allowedNanos;
  }

  /** Returns one that never passes, for a wait on the caller's own I/O, which takes as long as the store does. */
  public static Deadline never() {
    return new Deadline(Long.MAX_VALUE);
  }

  /** Makes it as good as new, for another call. */
  public void restart(long nanos) {
    allowedNanos = nanos;
    started = false;
  }

  /** Converts a duration, clamping what does not fit. */
  public static long nanos(Duration duration) {
    return Math.max(0, TimeUnit.NANOSECONDS.convert(duration));
  }

  /** Tells whether it allows no waiting at all. */
  public boolean isTry() {
    return allowedNanos == 0;
  }

  public boolean outlasts(long nanos) {
    return remainingNanos() > nanos;
  }

  public boolean hasPassed() {
    return remainingNanos() <= 0;
  }

  /** Takes a lock, or returns false at the deadline. */
  public boolean tryLock(Lock lock) {
    return lock.tryLock() || await(nanos -> lock.tryLock(nanos, TimeUnit.NANOSECONDS));
  }

  /**
   * Takes a lock.
   *
   * @param what names the thing waited for
   */
  public void lock(Lock lock, String what) throws PoolTimeoutException {
    if (!tryLock(lock)) {
      throw timeout(what, "Find the call that is stuck");
    }
  }

  /** Makes a timed wait of the JDK's for the time that is left, through any interrupts. */
  public boolean await(TimedWait wait) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return Host.await(wait, remainingNanos());
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Makes the exception for this deadline's passing. */
  public PoolTimeoutException timeout(String what, String remedy) {
    return new PoolTimeoutException(
        "Waited " + this + " for " + what + ". " + remedy + ", or raise the pool's timeout");
  }

  long remainingNanos() {
    if (!started) {
      started = true;
      start = Host.nanoTime();
      return allowedNanos;
    }
    return allowedNanos - (Host.nanoTime() - start);
  }

  @Override
  public String toString() {
    return TimeUnit.NANOSECONDS.toMillis(allowedNanos) + " ms";
  }

  /** An interruptible wait that tells whether it got what it waited for. */
  public interface TimedWait {
    boolean await(long nanos) throws InterruptedException;
  }
}
