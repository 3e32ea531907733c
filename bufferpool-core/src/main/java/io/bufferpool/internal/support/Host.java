package io.bufferpool.internal.support;

import io.bufferpool.internal.spi.Simulator;
import io.bufferpool.internal.spi.Simulator.Actor;
import java.security.SecureRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The one seam between the pool and whatever differs from run to run: the clock, parking, the ids of threads and
 * randomness. A thread of a {@link Simulator} gets all these from there, and any other from the JDK.
 */
public final class Host {
  /** Stands for a wait with no limit. */
  public static final long FOREVER = Long.MAX_VALUE;

  private static final long SIMULATED_RETRY_NANOS = 1_000_000;

  private Host() {}

  public static long nanoTime() {
    return Thread.currentThread() instanceof Actor actor ? actor.nanoTime() : System.nanoTime();
  }

  public static long threadId() {
    Thread thread = Thread.currentThread();
    return thread instanceof Actor actor ? actor.number() : thread.getId();
  }

  public static long random() {
    return Thread.currentThread() instanceof Actor actor
        ? actor.random()
        : ThreadLocalRandom.current().nextLong();
  }

  /** Returns a random number that nobody can foresee. */
  public static long secret() {
    return Thread.currentThread() instanceof Actor actor
        ? actor.random()
        : new SecureRandom().nextLong();
  }

  /** Sleeps for at most a time. It may end early, so the caller checks its condition in a loop. */
  public static void park(Object blocker, long nanos) {
    if (Thread.currentThread() instanceof Actor actor) {
      actor.park(nanos);
    } else if (nanos == FOREVER) {
      LockSupport.park(blocker);
    } else {
      LockSupport.parkNanos(blocker, nanos);
    }
  }

  public static void unpark(@Nullable Thread thread) {
    if (thread instanceof Actor actor) {
      actor.unpark();
    } else {
      LockSupport.unpark(thread);
    }
  }

  /** Makes a timed wait of the JDK's. A simulated thread must not block in one, so it tries again and again. */
  static boolean await(Deadline.TimedWait wait, long nanos) throws InterruptedException {
    if (!(Thread.currentThread() instanceof Actor actor)) {
      return wait.await(nanos);
    }
    for (long start = actor.nanoTime(); !wait.await(0); actor.pause(SIMULATED_RETRY_NANOS)) {
      if (actor.nanoTime() - start >= nanos) {
        return false;
      }
    }
    return true;
  }
}
