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
import static io.bufferpool.internal.table.StateWord.VERSION;
import static io.bufferpool.internal.table.StateWord.WRITING;

import java.lang.invoke.VarHandle;

/**
 * The hits that need nothing but a page's entry. Each method does its case in a few instructions, or
 * returns false to send its caller to {@link Latches}. {@link #peek}, {@link #read} and {@link #write} are
 * inlined into the user's loop, so they leave all rarer cases out, and make no call on a rare branch.
 *
 * <p>Every handle on a file has a path of its own. To stop fast hits, for example while the file
 * closes, the handle shuts its path, which swaps in an array with no entries. Every lookup then fails its
 * bounds check, so no hit pays for a test of its own.
 */
public final class HitPath {
  /** Stands for the entry of a page that did not come by this path. No hit accepts it. */
  public static final int NO_ENTRY = Integer.MAX_VALUE;

  /** After this many pending hits a page's usage is at its top, and the slow path records that. */
  private static final int MAX_PENDING_HITS = 7;

  private final Latches latches;
  private final Entries source;
  private final long[] slots;

  /**
   * A thread reads this again after it takes a hold. Whoever refuses holds shuts the path and then looks
   * for holds, so one of the two sees the other.
   */
  private volatile long[] entries = Entries.NONE;

  /** The same, unless the handle is read-only. Then it has no entries, so no write finds a dirty page. */
  private volatile long[] writable = Entries.NONE;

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

    /** Takes a shared hold through a slot. If the hit then fails, the visitor must let go of it. */
    void announce(int slot, long address);

    /** Takes a shared hold that is counted in the page's entry. */
    void share(int entry, long address);

    /** Takes the exclusive hold. */
    void own(int entry, long address);
  }

  HitPath(Latches latches, ReaderSlots slots) {
    this.latches = latches;
    this.source = latches.table().entries();
    this.slots = slots.words();
  }

  /** Opens the path on the table as it is now, or shuts it. One thread calls this at a time. */
  public void setOpen(boolean open, boolean mayWrite) {
    long[] flat = source.flat();
    hits = source.hits();
    entries = open ? flat : Entries.NONE;
    writable = open && mayWrite ? flat : Entries.NONE;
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

  /** Lands on a page without holding it, and counts the hit if the page's usage is below its top. */
  public boolean peek(long page, Visitor visitor) {
    long[] flat = entries;
    int index = Entries.flatIndex(page);
    if (!Entries.covers(flat, page, index)) {
      return false;
    }
    long state = StateWord.get(flat, index);
    visitor.land(index, state, flat[index + 1]);
    if ((state & (HIT_BITS | EXCLUSIVE)) == TOP) {
      return true;
    }
    // This is countHit, written out. A rare call would not be inlined, and every hit would spill
    // for it.
    byte[] pending = hits;
    if ((state & (IDLE | UNTOUCHED | EXCLUSIVE)) != 0
        || (state & USAGE) == StateWord.PROMPT
        || pending[index >> 1] >= MAX_PENDING_HITS) {
      return false;
    }
    pending[index >> 1]++;
    return true;
  }

  /** Tells whether a page is unchanged since it had a stamp. False may only mean that the path cannot tell. */
  public boolean validate(int entry, long stamp) {
    long[] flat = entries;
    return entry >= 0
        && entry < flat.length
        && ((StateWord.get(flat, entry) ^ stamp) & (VERSION | EXCLUSIVE)) == 0;
  }

  /**
   * Holds a hot, biased page through a slot. The caller must then check {@link #isOpen}.
   *
   * @param row the caller's row of {@link ReaderSlots}
   */
  public boolean read(long page, int row, Visitor visitor) {
    long[] flat = entries;
    int index = Entries.flatIndex(page);
    if (!Entries.covers(flat, page, index)) {
      return false;
    }
    long state = StateWord.get(flat, index);
    return (state & (HIT_BITS | BIASED | GATE | EXCLUSIVE)) == (TOP | BIASED)
        && announce(flat, index, state, ReaderSlots.slotOf(row, page), visitor);
  }

  private boolean announce(long[] flat, int index, long state, int slot, Visitor visitor) {
    long address = flat[index + 1];
    if (!ReaderSlots.announce(slots, slot, address)) {
      return false;
    }
    visitor.announce(slot, address);
    // Pairs with a writer's look at the slots: either it sees this slot or this sees its hold.
    return StateWord.get(flat, index) == state;
  }

  /**
   * Holds a hot page exclusively if it is dirty already, so that the dirty limit needs no check. The caller must then
   * check {@link #isOpen}.
   */
  public boolean write(long page, Visitor visitor) {
    long[] flat = writable;
    int index = Entries.flatIndex(page);
    if (!Entries.covers(flat, page, index)) {
      return false;
    }
    long state = StateWord.get(flat, index);
    if ((state & (HIT_BITS | DIRTY | BIASED | GATE | READERS | EXCLUSIVE)) != (TOP | DIRTY)
        || !StateWord.compareAndSet(flat, index, state, state | EXCLUSIVE)) {
      return false;
    }
    VarHandle.storeStoreFence(); // Pairs with the fence in validate: the bit shows before any put.
    visitor.own(index, flat[index + 1]);
    return true;
  }

  /**
   * Takes the shared holds that {@link #read} leaves out: of pages that are not biased, or not at the top
   * of their usage. The caller must then check {@link #isOpen}.
   *
   * @param bias whether a counted hold of a hot page should open it to readers in slots
   */
  public boolean readOther(long page, int row, boolean bias, Visitor visitor) {
    long[] flat = entries;
    int index = Entries.flatIndex(page);
    long state = Entries.covers(flat, page, index) ? StateWord.get(flat, index) : PageState.BUSY;
    if ((state & (GATE | EXCLUSIVE)) != 0
        || (state & READERS) == READERS
        || !countHit(index, state)) {
      return false;
    }
    if ((state & BIASED) != 0) {
      return announce(flat, index, state, ReaderSlots.slotOf(row, page), visitor);
    }
    if (!StateWord.compareAndSet(
        flat, index, state, state + (bias && (state & TOP) == TOP ? BIASED + 1 : 1))) {
      return false;
    }
    visitor.share(index, flat[index + 1]);
    return true;
  }

  /**
   * Takes the exclusive holds of dirty pages that {@link #write} leaves out: those that are biased, or not at
   * the top of their usage. The caller must then check {@link #isOpen}.
   */
  public boolean writeOther(long page, Visitor visitor) {
    long[] flat = writable;
    int index = Entries.flatIndex(page);
    long state = Entries.covers(flat, page, index) ? StateWord.get(flat, index) : PageState.BUSY;
    if ((state & (DIRTY | GATE | READERS | EXCLUSIVE)) != DIRTY
        || !countHit(index, state)
        || !StateWord.compareAndSet(flat, index, state, state | EXCLUSIVE)) {
      return false;
    }
    if (!latches.confirmExclusive(page, state, flat[index + 1], 0, ReaderSlots.NONE)) {
      return false;
    }
    visitor.own(index, flat[index + 1]);
    return true;
  }

  /** Counts a hit if the usage is below its top. Returns false if the evictor must hear of it now. */
  private boolean countHit(int index, long state) {
    if ((state & HIT_BITS) == TOP) {
      return true;
    }
    byte[] pending = hits;
    if ((state & (IDLE | UNTOUCHED)) != 0
        || (state & USAGE) == StateWord.PROMPT
        || pending[index >> 1] >= MAX_PENDING_HITS) {
      return false;
    }
    pending[index >> 1]++;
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
    int index = Entries.flatIndex(page);
    return Entries.covers(flat, page, index) ? flat[index + 1] : otherwise;
  }
}
