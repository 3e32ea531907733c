package io.bufferpool.internal.table;

import static io.bufferpool.internal.table.StateWord.ABSENT;
import static io.bufferpool.internal.table.StateWord.BIASED;
import static io.bufferpool.internal.table.StateWord.DIRTY;
import static io.bufferpool.internal.table.StateWord.EXCLUSIVE;
import static io.bufferpool.internal.table.StateWord.GATE;
import static io.bufferpool.internal.table.StateWord.PARKED;
import static io.bufferpool.internal.table.StateWord.READERS;
import static io.bufferpool.internal.table.StateWord.WRITING;
import static io.bufferpool.internal.table.StateWord.compareAndSet;
import static io.bufferpool.internal.table.StateWord.getVolatile;

import io.bufferpool.internal.support.WaitLines;
import java.lang.invoke.VarHandle;

/**
 * The transitions of one file's state words. None of them waits; {@link LatchWait} does that.
 *
 * <p>An attempt returns the word that it left, or {@link StateWord#ABSENT}, or {@link #BUSY}.
 */
public final class Latches {
  /** The page cannot be had now. No entry ever has this word. */
  public static final long BUSY = 1;

  private final PageTable table;
  private final ReaderSlots slots;
  private final WaitLines waiters = new WaitLines();

  public Latches(PageTable table, ReaderSlots slots) {
    this.table = table;
    this.slots = slots;
  }

  /** Tells an attempt's success from {@link StateWord#ABSENT} and {@link #BUSY}. */
  public static boolean succeeded(long result) {
    return StateWord.isResident(result);
  }

  /** Tries for a page. Only its first waiter may pass the gate. */
  public long tryAcquire(long[] chunk, long page, Access access, boolean firstWaiter) {
    int slot = table.slot(page);
    long barred = firstWaiter ? EXCLUSIVE : EXCLUSIVE | GATE;
    while (true) {
      long state = getVolatile(chunk, slot);
      if (state == ABSENT) {
        return ABSENT;
      }
      long result = switch (access) {
        case PEEK -> (state & EXCLUSIVE) == 0 ? state : BUSY;
        case SHARED -> share(chunk, slot, state, barred, state + 1);
        case COPY ->
          (state & (EXCLUSIVE | WRITING | DIRTY)) == 0
              ? state
              : share(chunk, slot, state, EXCLUSIVE | WRITING, ((state & ~DIRTY) | WRITING) + 1);
        case EXCLUSIVE -> exclude(chunk, page, state, barred);
        case SEIZE -> exclude(chunk, page, state, barred | WRITING);
      };
      if (result != ABSENT) {
        return result;
      }
    }
  }

  /** Returns {@link StateWord#ABSENT} for a lost race. */
  private static long share(long[] chunk, int slot, long state, long barred, long update) {
    if ((state & barred) != 0 || (state & READERS) == READERS) {
      return BUSY;
    }
    return compareAndSet(chunk, slot, state, update) ? update : ABSENT;
  }

  /** Returns {@link StateWord#ABSENT} for a lost race. */
  private long exclude(long[] chunk, long page, long state, long barred) {
    if ((state & (barred | READERS)) != 0) {
      return BUSY;
    }
    return revokeAndExclude(chunk, page, state, 0, ReaderSlots.NONE);
  }

  /**
   * Sets {@link StateWord#EXCLUSIVE} on exactly this word, unless a slot holds the page. The first
   * look at the slots spares optimistic readers a hold that would only be taken back.
   */
  private long revokeAndExclude(long[] chunk, long page, long state, int ownCount, int ownSlot) {
    int slot = table.slot(page);
    long address = PageTable.address(chunk, slot);
    boolean biased = (state & BIASED) != 0;
    if (biased && slots.isHeld(page, address, ownSlot)) {
      return getVolatile(chunk, slot) == state ? BUSY : ABSENT;
    }
    long update = (state - ownCount) | EXCLUSIVE;
    if (!compareAndSet(chunk, slot, state, update)) {
      return ABSENT;
    }
    // Pairs with tryAnnounce: either it sees EXCLUSIVE or this sees its slot.
    if (biased && slots.isHeld(page, address, ownSlot)) {
      wake(page, StateWord.getAndAdd(chunk, slot, ownCount - EXCLUSIVE));
      return BUSY;
    }
    VarHandle.storeStoreFence(); // Pairs with the fence in validate: the bit shows before any put.
    return update;
  }

  /** Takes the exclusive hold in one step if the word is still {@code state}, which has no hold. */
  public static boolean tryExcludeUnbiased(long[] chunk, int slot, long state) {
    boolean taken = compareAndSet(chunk, slot, state, state | EXCLUSIVE);
    VarHandle.storeStoreFence(); // Pairs with the fence in validate: the bit shows before any put.
    return taken;
  }

  /** Takes {@link Access#SEIZE} only if the word is still exactly {@code state}. */
  public boolean trySeize(long[] chunk, long page, long state) {
    return succeeded(exclude(chunk, page, state, EXCLUSIVE | GATE | PARKED | WRITING));
  }

  /**
   * Holds a biased page through a slot, given a word and the address read after it.
   *
   * @return the slot, or {@link ReaderSlots#NONE}
   */
  public static int tryAnnounce(
      ReaderSlots slots, int row, long[] chunk, int slot, long page, long state, long address) {
    int taken = slots.announce(row, page, address);
    if (taken == ReaderSlots.NONE) {
      return taken;
    }
    long now = getVolatile(chunk, slot);
    if ((now & (StateWord.VERSION | BIASED | GATE | EXCLUSIVE))
        == ((state & StateWord.VERSION) | BIASED)) {
      return taken;
    }
    slots.withdraw(taken);
    return ReaderSlots.NONE;
  }

  /** Opens a page that the caller holds by count to readers in slots, until the next writer. */
  public void bias(long[] chunk, long page) {
    StateWord.getAndUpdate(chunk, table.slot(page), 0, BIASED);
  }

  /**
   * Takes the exclusive hold if the page still has the version of {@code stamp} and no holds but
   * the caller's own: a count of 0 or 1, or a slot, which is then withdrawn.
   */
  public boolean tryUpgrade(long[] chunk, long page, long stamp, int ownCount, int ownSlot) {
    boolean holding = ownCount != 0 || ownSlot != ReaderSlots.NONE;
    long result = ABSENT;
    while (result == ABSENT) {
      long state = getVolatile(chunk, table.slot(page));
      if (!StateWord.isUnchanged(stamp & ~EXCLUSIVE, state)
          || (state & READERS) != ownCount
          || (!holding && (state & GATE) != 0)) {
        return false;
      }
      result = revokeAndExclude(chunk, page, state, ownCount, ownSlot);
    }
    if (result != BUSY && ownSlot != ReaderSlots.NONE) {
      slots.withdraw(ownSlot);
    }
    return result != BUSY;
  }

  /** Ends a counted shared hold. */
  public void releaseShared(long[] chunk, long page) {
    wake(page, StateWord.getAndAdd(chunk, table.slot(page), -1));
  }

  /**
   * Ends the exclusive hold with a new version.
   *
   * @param set {@link StateWord#DIRTY} if the page was changed, plus 1 to keep a shared hold
   * @return the word before
   */
  public long releaseExclusive(long[] chunk, long page, long set) {
    int slot = table.slot(page);
    long state;
    do {
      state = getVolatile(chunk, slot);
    } while (!compareAndSet(chunk, slot, state, released(state, set)));
    wake(page, state);
    return state;
  }

  /**
   * Ends the exclusive hold of a dirty page that nobody waits for or writes, with a store in place of
   * a CAS, so that the next access can start while this one's puts are still missing the cache.
   *
   * <p>Under EXCLUSIVE the only other update of such a word is a first waiter's marks. If the store
   * loses them, the waiter's timed park ends and it sets them again.
   */
  public static boolean tryReleaseDirty(long[] chunk, int slot) {
    long state = getVolatile(chunk, slot);
    if ((state & (DIRTY | WRITING | GATE | PARKED)) != DIRTY) {
      return false;
    }
    StateWord.setRelease(chunk, slot, released(state, 0));
    return true;
  }

  /** Returns the word that {@link #releaseExclusive} leaves. */
  public static long released(long state, long set) {
    return (StateWord.nextVersion(state) & ~(EXCLUSIVE | BIASED)) | set;
  }

  /**
   * Trades {@link StateWord#DIRTY} for {@link StateWord#WRITING} without taking a hold. The copy
   * must then be validated against the word that this returns.
   */
  public long tryBeginWrite(long[] chunk, long page) {
    int slot = table.slot(page);
    while (true) {
      long state = getVolatile(chunk, slot);
      if ((state & (DIRTY | WRITING | EXCLUSIVE)) != DIRTY) {
        return BUSY;
      }
      if (compareAndSet(chunk, slot, state, state ^ (DIRTY | WRITING))) {
        return state;
      }
    }
  }

  /** Ends a write, and returns the word before. After a failed one the page is dirty again. */
  public long endWrite(long[] chunk, long page, boolean written) {
    long state = StateWord.getAndUpdate(chunk, table.slot(page), WRITING, written ? 0 : DIRTY);
    wake(page, state);
    return state;
  }

  /** Makes a claimed or idle page absent, and returns its last word. */
  public long remove(long[] chunk, long page) {
    long state = table.remove(chunk, page);
    wake(page, state);
    return state;
  }

  /** Tells whether a page with this word is held by anyone, in any way. */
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

  PageTable table() {
    return table;
  }

  WaitLines waiters() {
    return waiters;
  }
}
