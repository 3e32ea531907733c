package io.bufferpool.internal.table;

import static io.bufferpool.internal.table.StateWord.EXCLUSIVE;
import static io.bufferpool.internal.table.StateWord.GATE;
import static io.bufferpool.internal.table.StateWord.PARKED;
import static io.bufferpool.internal.table.StateWord.WRITING;

import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.WaitLines;
import java.util.function.BooleanSupplier;

/**
 * Waits for a page: spins briefly, then queues and parks.
 *
 * <p>Newcomers may overtake the queue, which avoids convoys, until its first waiter closes the
 * {@linkplain StateWord#GATE gate}. A writer does so as soon as readers are in its way, and anyone
 * after a millisecond, so nobody starves. Readers in slots wake nobody, so every park is
 * timed.
 */
public final class LatchWait {
  private static final int SPINS = 128;

  private LatchWait() {}

  /**
   * Returns as {@link Latches#tryAcquire} does; {@link Latches#BUSY} means that the deadline passed
   * or that {@code giveUp} said so.
   */
  public static long await(
      Latches latches,
      long[] chunk,
      long page,
      Access access,
      Deadline deadline,
      BooleanSupplier giveUp) {
    if (deadline.hasPassed()) {
      return latches.tryAcquire(chunk, page, access, false);
    }
    for (int spin = 0; spin < SPINS; spin++) {
      long result = latches.tryAcquire(chunk, page, access, false);
      if (result != Latches.BUSY) {
        return result;
      }
      Thread.onSpinWait();
    }
    if (access == Access.COPY) {
      awaitWrite(chunk, latches.table().slot(page), deadline);
    }
    try (WaitLines.Place place = latches.waiters().place(page, deadline)) {
      try {
        return awaitInQueue(latches, chunk, page, access, deadline, giveUp, place);
      } finally {
        if (place.isFirst()) {
          StateWord.getAndUpdate(chunk, latches.table().slot(page), GATE | PARKED, 0);
        }
      }
    }
  }

  private static long awaitInQueue(
      Latches latches,
      long[] chunk,
      long page,
      Access access,
      Deadline deadline,
      BooleanSupplier giveUp,
      WaitLines.Place place) {
    int slot = latches.table().slot(page);
    while (true) {
      boolean first = place.takeTurn();
      long seen = StateWord.getVolatile(chunk, slot);
      long result = latches.tryAcquire(chunk, page, access, first);
      if (result != Latches.BUSY || deadline.hasPassed() || giveUp.getAsBoolean()) {
        return result;
      }
      if (first) {
        long gate = wantsGate(access, seen, place.isStarving()) ? GATE : 0;
        // Pairs with the update in every release: either that sees PARKED or this fails.
        if (seen == StateWord.ABSENT
            || !StateWord.compareAndSet(chunk, slot, seen, (seen & ~GATE) | gate | PARKED)) {
          continue;
        }
      }
      place.pause();
    }
  }

  private static boolean wantsGate(Access access, long state, boolean starving) {
    if (access == Access.COPY && (state & WRITING) != 0) {
      return false; // It waits for the store, and keeping others out would not hurry that.
    }
    boolean behindReaders =
        (access == Access.EXCLUSIVE || access == Access.SEIZE) && (state & EXCLUSIVE) == 0;
    return behindReaders || (state & GATE) != 0 || starving;
  }

  /** Waits out another thread's write outside the queue, where it holds nobody up. False at the deadline. */
  public static boolean awaitWrite(long[] chunk, int slot, Deadline deadline) {
    return Backoff.until(() -> (StateWord.getVolatile(chunk, slot) & WRITING) == 0, deadline);
  }
}
