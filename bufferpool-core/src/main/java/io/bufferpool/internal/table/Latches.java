package io.bufferpool.internal.table;

import static io.bufferpool.internal.table.PageState.ABSENT;
import static io.bufferpool.internal.table.PageState.BUSY;
import static io.bufferpool.internal.table.StateWord.BIASED;
import static io.bufferpool.internal.table.StateWord.DIRTY;
import static io.bufferpool.internal.table.StateWord.ELSEWHERE;
import static io.bufferpool.internal.table.StateWord.EXCLUSIVE;
import static io.bufferpool.internal.table.StateWord.GATE;
import static io.bufferpool.internal.table.StateWord.PARKED;
import static io.bufferpool.internal.table.StateWord.READERS;
import static io.bufferpool.internal.table.StateWord.WRITING;

import io.bufferpool.MissCause;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.WaitLines;
import java.lang.invoke.VarHandle;
import java.util.function.BooleanSupplier;

/**
 * The holds on one file's pages. An attempt returns the state that it left, or {@link PageState#ABSENT},
 * or {@link PageState#BUSY}.
 *
 * <p>A thread that must wait spins briefly, then joins the page's line and parks. Newcomers may overtake
 * the line until its first waiter closes the page's gate. A writer does so as soon as readers are in its
 * way, and anyone after a millisecond, so nobody starves. Readers in slots wake nobody, so every park
 * is timed.
 */
public final class Latches {
  private static final int SPINS = 128;

  /** The result of a step whose CAS lost a race, and which should be tried again. */
  private static final long AGAIN = ELSEWHERE;

  private final PageTable table;
  private final ReaderSlots slots;
  private final WaitLines waiters = new WaitLines();

  public Latches(PageTable table, ReaderSlots slots) {
    this.table = table;
    this.slots = slots;
  }

  public PageTable table() {
    return table;
  }

  /** Makes a hit path into these pages, which is shut at first. */
  public HitPath newHitPath() {
    return new HitPath(this, slots);
  }

  /** Tries for a page without waiting. */
  public long tryAcquire(long page, Access access) {
    return tryAcquire(page, access, EXCLUSIVE | GATE);
  }

  private long tryAcquire(long page, Access access, long barred) {
    long result = AGAIN;
    while (result == AGAIN) {
      long state = table.state(page);
      if (!PageState.isResident(state)) {
        return PageState.isAbsent(state) ? ABSENT : BUSY;
      }
      result = switch (access) {
        case PEEK -> (state & EXCLUSIVE) == 0 ? state : BUSY;
        case SHARED -> share(page, state, barred, state + 1);
        case COPY ->
          (state & (EXCLUSIVE | WRITING | DIRTY)) == 0
              ? state
              : share(page, state, EXCLUSIVE | WRITING, ((state & ~DIRTY) | WRITING) + 1);
        case EXCLUSIVE -> exclude(page, state, barred);
        case SEIZE -> exclude(page, state, barred | WRITING);
      };
    }
    return result;
  }

  private long share(long page, long state, long barred, long update) {
    if ((state & barred) != 0 || (state & READERS) == READERS) {
      return BUSY;
    }
    return table.compareAndSet(page, state, update) ? update : AGAIN;
  }

  private long exclude(long page, long state, long barred) {
    return (state & (barred | READERS)) != 0
        ? BUSY
        : revokeAndExclude(page, state, 0, ReaderSlots.NONE);
  }

  /**
   * Takes the exclusive hold from exactly this state, unless a slot holds the page. The first look at
   * the slots spares optimistic readers a hold that would only be taken back.
   */
  private long revokeAndExclude(long page, long state, int ownCount, int ownSlot) {
    boolean biased = (state & BIASED) != 0;
    long address = biased ? table.address(page) : 0;
    if (biased && slots.isHeld(page, address, ownSlot)) {
      return table.state(page) == state ? BUSY : AGAIN;
    }
    long update = (state - ownCount) | EXCLUSIVE;
    if (!table.compareAndSet(page, state, update)) {
      return AGAIN;
    }
    return confirmExclusive(page, state, address, ownCount, ownSlot) ? update : BUSY;
  }

  /** Keeps an exclusive hold that was just taken from a state, or takes it back if a slot holds the page. */
  boolean confirmExclusive(long page, long state, long address, int ownCount, int ownSlot) {
    // Pairs with HitPath.announce: either it sees EXCLUSIVE or this sees its slot.
    if ((state & BIASED) != 0 && slots.isHeld(page, address, ownSlot)) {
      wake(page, table.update(page, EXCLUSIVE, ownCount));
      return false;
    }
    VarHandle.storeStoreFence(); // Pairs with the fence in validate: the bit shows before any put.
    return true;
  }

  /** Waits for a page. {@link PageState#BUSY} means that the deadline passed or that {@code giveUp} said so. */
  public long acquire(long page, Access access, Deadline deadline, BooleanSupplier giveUp) {
    long result = tryAcquire(page, access);
    for (int spin = 0; result == BUSY && spin < SPINS && !deadline.isTry(); spin++) {
      Thread.onSpinWait();
      result = tryAcquire(page, access);
    }
    if (result != BUSY || deadline.hasPassed()) {
      return result;
    }
    if (access == Access.COPY) {
      awaitWrite(page, deadline);
    }
    try (WaitLines.Place place = waiters.place(page, deadline)) {
      try {
        return awaitInLine(
            page, access, place, () -> deadline.hasPassed() || giveUp.getAsBoolean());
      } finally {
        if (place.isFirst()) {
          openGate(page);
        }
      }
    }
  }

  private long awaitInLine(long page, Access access, WaitLines.Place place, BooleanSupplier over) {
    while (true) {
      boolean first = place.takeTurn();
      long seen = table.state(page);
      long result = tryAcquire(page, access, first ? EXCLUSIVE : EXCLUSIVE | GATE);
      if (result != BUSY || over.getAsBoolean()) {
        return result;
      }
      long marked = (seen & ~GATE) | PARKED | (wantsGate(access, seen, place) ? GATE : 0);
      // Pairs with the update in every release: either that sees PARKED or this fails.
      if (!first || (!PageState.isAbsent(seen) && table.compareAndSet(page, seen, marked))) {
        place.pause();
      }
    }
  }

  private static boolean wantsGate(Access access, long state, WaitLines.Place place) {
    if (access == Access.COPY && (state & WRITING) != 0) {
      return false; // It waits for the store, and keeping others out would not hurry that.
    }
    boolean behindReaders =
        (access == Access.EXCLUSIVE || access == Access.SEIZE) && (state & EXCLUSIVE) == 0;
    return behindReaders || (state & GATE) != 0 || place.isStarving();
  }

  private void openGate(long page) {
    long state;
    do {
      state = table.state(page);
    } while ((state & (GATE | PARKED)) != 0
        && !table.compareAndSet(page, state, state & ~(GATE | PARKED)));
  }

  /** Waits out a write of the page outside its line, where it holds nobody up. False at the deadline. */
  public boolean awaitWrite(long page, Deadline deadline) {
    return Backoff.until(() -> !PageState.isBeingWritten(table.state(page)), deadline);
  }

  /** Takes {@link Access#SEIZE} only if the page's state is still exactly as given. */
  public boolean trySeize(long page, long state) {
    return PageState.isResident(state)
        && PageState.isResident(exclude(page, state, EXCLUSIVE | GATE | PARKED | WRITING));
  }

  /**
   * Takes the exclusive hold if the page is unchanged since {@code stamp}, and has no holds but the
   * caller's own. That is a count of 0 or 1, or a slot, which is then withdrawn.
   */
  public boolean tryUpgrade(long page, long stamp, int ownCount, int ownSlot) {
    boolean holding = ownCount != 0 || ownSlot != ReaderSlots.NONE;
    long result = AGAIN;
    while (result == AGAIN) {
      long state = table.state(page);
      if (!PageState.isResident(state)
          || !PageState.isUnchanged(stamp & ~EXCLUSIVE, state)
          || (state & READERS) != ownCount
          || (!holding && (state & GATE) != 0)) {
        return false;
      }
      result = revokeAndExclude(page, state, ownCount, ownSlot);
    }
    if (result != BUSY && ownSlot != ReaderSlots.NONE) {
      slots.withdraw(ownSlot);
    }
    return result != BUSY;
  }

  /** Ends a counted shared hold. */
  public void releaseShared(long page) {
    long state;
    do {
      state = table.present(page);
    } while (!table.compareAndSet(page, state, state - 1));
    wake(page, state);
  }

  /** Ends an exclusive hold under which nothing was changed. */
  public void releaseExclusive(long page) {
    releaseExclusive(page, false, false);
  }

  /**
   * Ends the exclusive hold with a new version, and returns the state before.
   *
   * @param changed whether the page is now dirty
   * @param keepShared whether a counted shared hold follows, with no writer in between
   */
  public long releaseExclusive(long page, boolean changed, boolean keepShared) {
    long set = (changed ? DIRTY : 0) | (keepShared ? 1 : 0);
    long state;
    do {
      state = table.present(page);
    } while (!table.compareAndSet(page, state, StateWord.released(state) | set));
    table.entries().find(page); // Moves the entry, if growth has left it behind.
    wake(page, state);
    return state;
  }

  /** Returns the stamp that a peek would have taken just after the release that returned this state. */
  public static long stampAfter(long stateBeforeRelease) {
    return StateWord.released(stateBeforeRelease);
  }

  /**
   * Marks a dirty page as being written instead, without taking a hold. A copy of it must then be
   * validated against the state that this returns.
   */
  public long tryBeginWrite(long page) {
    for (long state = table.state(page); PageState.isWritable(state); state = table.state(page)) {
      if (table.compareAndSet(page, state, state ^ (DIRTY | WRITING))) {
        return state;
      }
    }
    return BUSY;
  }

  /** Ends a write, and returns the state before. After a failed one the page is dirty again. */
  public long endWrite(long page, boolean written) {
    long state = table.update(page, WRITING, written ? 0 : DIRTY);
    assert (state & WRITING) != 0 : "invariant 6: a page has one write at a time";
    wake(page, state);
    return state;
  }

  /** Makes a claimed or seized page absent, and returns its last state. */
  public long remove(long page, MissCause cause) {
    long state = table.remove(page, cause);
    wake(page, state);
    return state;
  }

  /** Tells whether a resident page with this state is held by anyone, in any way. */
  public boolean isHeld(long page, long state, long address) {
    return (state & (EXCLUSIVE | READERS)) != 0
        || ((state & BIASED) != 0 && slots.isHeld(page, address, ReaderSlots.NONE));
  }

  /** Makes every waiter look again at whether it should go on waiting. */
  public void wakeAll() {
    waiters.wakeAll();
  }

  private void wake(long page, long state) {
    if ((state & PARKED) != 0) {
      waiters.wakeFirst(page);
    }
  }
}
