package io.bufferpool.internal.table;

import static io.bufferpool.internal.table.StateWord.BIASED;
import static io.bufferpool.internal.table.StateWord.DIRTY;
import static io.bufferpool.internal.table.StateWord.EXCLUSIVE;
import static io.bufferpool.internal.table.StateWord.GATE;
import static io.bufferpool.internal.table.StateWord.HIT_BITS;
import static io.bufferpool.internal.table.StateWord.IDLE;
import static io.bufferpool.internal.table.StateWord.PARKED;
import static io.bufferpool.internal.table.StateWord.READERS;
import static io.bufferpool.internal.table.StateWord.TOP;
import static io.bufferpool.internal.table.StateWord.UNTOUCHED;
import static io.bufferpool.internal.table.StateWord.USAGE;
import static io.bufferpool.internal.table.StateWord.VACANT;
import static io.bufferpool.internal.table.StateWord.VERSION;
import static io.bufferpool.internal.table.StateWord.WRITING;

import java.lang.invoke.VarHandle;

/**
 * The hits that need nothing but a page's entry. Each method does the common case in a few
 * instructions, or returns false to send its caller to {@link Latches}.
 *
 * <p>Every handle on a file has a path of its own. To stop fast hits, for example while the file
 * closes, the handle shuts its path, which swaps in an array with no entries. Every lookup then fails its
 * bounds check, so no hit pays for a test of its own.
 */
public final class HitPath {
  /** Stands for the entry of a page that did not come by this path. No hit accepts it. */
  public static final int NO_ENTRY = Integer.MAX_VALUE;

  /** What {@link #read} returns for a hold that is counted in the page's entry. */
  public static final int COUNTED = ReaderSlots.NONE;

  /** What {@link #read} returns if it took no hold. */
  public static final int MISSED = -1;

  /** After this many pending hits a page's usage is at its top, and the slow path records that. */
  private static final int MAX_PENDING_HITS = 7;

  private final Entries source;
  private final long[] slots;

  /**
   * A thread reads this again after it takes a hold. Whoever refuses holds shuts the path and then looks
   * for holds, so one of the two sees the other.
   */
  private volatile long[] entries = Entries.NONE;

  /** Never shorter than the entries need, because it is written before them and never shrinks. */
  private byte[] hits = {};

  /** Is told where a hit has landed. The compiler inlines these calls, so they cost nothing. */
  public interface Visitor {
    /**
     * Takes the place of a page.
     *
     * @param entry finds the page's entry again, as long as the file is open
     * @param stamp the state to validate against
     */
    void land(int entry, long stamp, long address);

    /** Tells whether the evictor should hear of this visitor's hits. */
    boolean promotes();
  }

  HitPath(Entries source, ReaderSlots slots) {
    this.source = source;
    this.slots = slots.words();
  }

  /** Opens the path on the table as it is now, or shuts it. One thread calls this at a time. */
  public void setOpen(boolean open) {
    long[] flat = source.flat();
    hits = source.hits();
    entries = open ? flat : Entries.NONE;
  }

  /** Tells whether {@link #setOpen} would change anything, as it does after the table has grown. */
  @SuppressWarnings("ArrayEquals")
  public boolean isStale(boolean open) {
    return entries != (open ? source.flat() : Entries.NONE);
  }

  /** Returns what {@link Visitor#land} would be given for a page, or {@link #NO_ENTRY}. */
  public int entryOf(long page) {
    return Entries.covers(entries, page) ? Entries.flatIndex(page) : NO_ENTRY;
  }

  /** Lands on a page without holding it. */
  public boolean peek(long page, Visitor visitor) {
    long[] flat = entries;
    if (!Entries.covers(flat, page)) {
      return false;
    }
    int index = Entries.flatIndex(page);
    long state = StateWord.get(flat, index);
    if ((state & (HIT_BITS | EXCLUSIVE)) != TOP && !countHit(index, state, visitor)) {
      return false;
    }
    visitor.land(index, state, flat[index + 1]);
    return true;
  }

  /**
   * Notes a hit on a page whose usage is below its top. The evictor must see a page's first hits as they
   * come, since it may take them for a scan's, so those are left to the slow path.
   */
  private boolean countHit(int index, long state, Visitor visitor) {
    if ((state & (IDLE | UNTOUCHED | EXCLUSIVE)) != 0
        || (state & USAGE) == 0
        || !visitor.promotes()) {
      return false;
    }
    byte[] pending = hits;
    int at = Entries.hitsIndex(index);
    if (pending[at] >= MAX_PENDING_HITS) {
      return false;
    }
    pending[at]++;
    return true;
  }

  /** Tells whether a page is unchanged since it had a stamp. False may only mean that the path cannot tell. */
  public boolean validate(int entry, long stamp) {
    long[] flat = entries;
    return entry >= 0
        && entry < flat.length
        && PageState.isUnchanged(stamp, StateWord.get(flat, entry));
  }

  /**
   * Holds a page shared. The caller must then check {@link #isOpen}.
   *
   * @param row the caller's row of {@link ReaderSlots}
   * @param bias whether a counted hold of a hot page should open it to readers in slots
   * @return the slot that holds it, or {@link #COUNTED}, or {@link #MISSED}
   */
  public int read(long page, int row, boolean bias, Visitor visitor) {
    long[] flat = entries;
    if (!Entries.covers(flat, page)) {
      return MISSED;
    }
    int index = Entries.flatIndex(page);
    long state = StateWord.get(flat, index);
    boolean atTop = (state & (HIT_BITS | GATE | EXCLUSIVE)) == TOP;
    if (!atTop && ((state & GATE) != 0 || !countHit(index, state, visitor))) {
      return MISSED;
    }
    long address = flat[index + 1];
    int slot = COUNTED;
    if ((state & BIASED) != 0) {
      slot = ReaderSlots.slotOf(row, page);
      if (!ReaderSlots.announce(slots, slot, address)) {
        return MISSED;
      }
      // Pairs with a writer's look at the slots: either it sees this slot or this sees its hold.
      if (((StateWord.get(flat, index) ^ state) & (VERSION | VACANT | GATE | EXCLUSIVE)) != 0) {
        withdraw(slot);
        return MISSED;
      }
    } else if ((state & READERS) == READERS
        || !StateWord.compareAndSet(flat, index, state, state + (atTop && bias ? BIASED + 1 : 1))) {
      return MISSED;
    }
    visitor.land(index, state, address);
    return slot;
  }

  /**
   * Holds a page exclusively if it is dirty already, so that neither the dirty limit nor a read-only file
   * needs a check. The caller must then check {@link #isOpen}.
   */
  public boolean write(long page, Visitor visitor) {
    long[] flat = entries;
    if (!Entries.covers(flat, page)) {
      return false;
    }
    int index = Entries.flatIndex(page);
    long state = StateWord.get(flat, index);
    long free = DIRTY | BIASED | GATE | READERS | EXCLUSIVE;
    if (((state & (HIT_BITS | free)) != (TOP | DIRTY)
            && ((state & free) != DIRTY || !countHit(index, state, visitor)))
        || !StateWord.compareAndSet(flat, index, state, state | EXCLUSIVE)) {
      return false;
    }
    VarHandle.storeStoreFence(); // Pairs with the fence in validate: the bit shows before any put.
    visitor.land(index, state, flat[index + 1]);
    return true;
  }

  /** Tells whether a hold that was just taken may be kept, because the path has not been shut meanwhile. */
  @SuppressWarnings("ArrayEquals")
  public boolean isOpen() {
    return entries != Entries.NONE;
  }

  /** Ends a hold through a slot. */
  public void withdraw(int slot) {
    ReaderSlots.withdraw(slots, slot);
  }

  /** Ends a counted shared hold, unless somebody waits for the page. */
  public boolean releaseCounted(int entry) {
    long[] flat = entries;
    if (entry < 0 || entry >= flat.length) {
      return false;
    }
    long state = StateWord.get(flat, entry);
    return (state & (PARKED | EXCLUSIVE)) == 0
        && StateWord.compareAndSet(flat, entry, state, state - 1);
  }

  /**
   * Ends the exclusive hold of a dirty page that nobody waits for or writes. It uses a store in place of a
   * CAS, so that the next access can start while this one's puts are still missing the cache.
   *
   * <p>The only other update of such a state is a first waiter's marks. If the store loses them, the
   * waiter's timed park ends and it sets them again.
   */
  public boolean releaseDirty(int entry) {
    long[] flat = entries;
    if (entry < 0 || entry >= flat.length) {
      return false;
    }
    long state = StateWord.get(flat, entry);
    if ((state & (DIRTY | EXCLUSIVE | WRITING | GATE | PARKED)) != (DIRTY | EXCLUSIVE)) {
      return false;
    }
    StateWord.set(flat, entry, StateWord.released(state));
    return true;
  }

  /**
   * Returns the address of a page's frame, for a load whose only purpose is to fill the processor's cache.
   * If the page is absent it is that of some other frame, or {@code otherwise}.
   */
  public long addressHint(long page, long otherwise) {
    long[] flat = entries;
    return Entries.covers(flat, page) ? flat[Entries.flatIndex(page) + 1] : otherwise;
  }
}
