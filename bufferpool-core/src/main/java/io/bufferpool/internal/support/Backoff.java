package io.bufferpool.internal.support;

import java.util.function.BooleanSupplier;

/**
 * The one way in which the pool's threads sleep while they wait for a condition. Each pause is twice
 * as long as the last, up to a limit, and none lasts past the deadline. Any pause ends early if the
 * thread is unparked, so the caller checks its condition in a loop.
 *
 * <p>A thread whose interrupt flag is set cannot park. So the flag is cleared for the whole wait, and
 * {@link #close} sets it again. Used by one thread.
 */
public final class Backoff implements AutoCloseable {
  private static final long FIRST_PAUSE_NANOS = 20_000;
  private static final long LONGEST_PAUSE_NANOS = 4_000_000;

  /** A thread that expects to be woken still looks again this often, in case the wake-up was lost. */
  private static final long NAP_NANOS = 100_000_000;

  private final Deadline deadline;
  private long pauseNanos = FIRST_PAUSE_NANOS;
  private boolean interrupted;

  public Backoff(Deadline deadline) {
    this.deadline = deadline;
  }

  /** Pauses until a condition is true, and returns false if the deadline comes first. */
  public static boolean until(BooleanSupplier condition, Deadline deadline) {
    try (Backoff backoff = new Backoff(deadline)) {
      while (!condition.getAsBoolean()) {
        if (deadline.hasPassed()) {
          return false;
        }
        backoff.pause();
      }
      return true;
    }
  }

  /** Sleeps for a time, in naps, unless a condition turns true sooner. */
  public static void sleep(long nanos, BooleanSupplier cutShort) {
    Deadline end = new Deadline(nanos);
    try (Backoff backoff = new Backoff(end)) {
      while (!end.hasPassed() && !cutShort.getAsBoolean()) {
        backoff.nap();
      }
    }
  }

  /** Sleeps briefly, for a condition that may turn true without anyone waking this thread. */
  public void pause() {
    park(pauseNanos);
    pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
  }

  /** Sleeps for long, for a condition that another thread will announce by waking this one. */
  public void nap() {
    park(NAP_NANOS);
  }

  private void park(long nanos) {
    interrupted |= Thread.interrupted();
    Host.park(this, Math.min(nanos, deadline.remainingNanos()));
  }

  @Override
  public void close() {
    if (interrupted) {
      interrupted = false;
      Thread.currentThread().interrupt();
    }
  }
}
