package io.bufferpool.internal.table;

import static io.bufferpool.internal.table.StateWord.BIASED;
import static io.bufferpool.internal.table.StateWord.CLAIMED;
import static io.bufferpool.internal.table.StateWord.DIRTY;
import static io.bufferpool.internal.table.StateWord.EXCLUSIVE;
import static io.bufferpool.internal.table.StateWord.GATE;
import static io.bufferpool.internal.table.StateWord.HIT_BITS;
import static io.bufferpool.internal.table.StateWord.IDLE;
import static io.bufferpool.internal.table.StateWord.ONE_VERSION;
import static io.bufferpool.internal.table.StateWord.PARKED;
import static io.bufferpool.internal.table.StateWord.READERS;
import static io.bufferpool.internal.table.StateWord.TOP;
import static io.bufferpool.internal.table.StateWord.UNTOUCHED;
import static io.bufferpool.internal.table.StateWord.USAGE;
import static io.bufferpool.internal.table.StateWord.USAGE_SHIFT;
import static io.bufferpool.internal.table.StateWord.VACANT;
import static io.bufferpool.internal.table.StateWord.VERSION;
import static io.bufferpool.internal.table.StateWord.WRITING;

import io.bufferpool.MissCause;

/** What other packages may ask of a page's state, which to them is an opaque long. */
public final class PageState {
  /** The state of a page that the table knows nothing of, and the result of an attempt at one. */
  public static final long ABSENT = VACANT;

  /** The result of an attempt at a page that cannot be had now. */
  public static final long BUSY = CLAIMED;

  /** The least usage at which a hit is not even counted. */
  public static final int TOP_USAGE = usage(TOP);

  /** The usage at which a hit is not counted for later, but left to the slow path. */
  public static final int PROMPT_USAGE = usage(StateWord.PROMPT);

  private static final MissCause[] MISS_CAUSES = MissCause.values();

  private PageState() {}

  /** Tells whether the page has a frame and its bytes. This also tells an attempt's success. */
  public static boolean isResident(long state) {
    return (state & VACANT) != VACANT;
  }

  /** Tells whether the page is neither resident nor being loaded. */
  public static boolean isAbsent(long state) {
    return (state & CLAIMED) == VACANT;
  }

  /** Tells whether the page has changes that no write has copied. */
  public static boolean isDirty(long state) {
    return (state & DIRTY) != 0;
  }

  /** Tells whether a copy of the page is on its way to the store. */
  public static boolean isBeingWritten(long state) {
    return (state & WRITING) != 0;
  }

  /** Tells whether the page has changes that are not in the store. */
  public static boolean isUnwritten(long state) {
    return (state & (DIRTY | WRITING)) != 0;
  }

  /** Tells whether the page is dirty, and a write of it could begin at once. */
  public static boolean isWritable(long state) {
    return (state & (DIRTY | WRITING | EXCLUSIVE)) == DIRTY;
  }

  /** Tells whether the page is held exclusively or being loaded. */
  public static boolean isExclusive(long state) {
    return (state & EXCLUSIVE) != 0;
  }

  /** Tells whether the page is held, waited for or being written. Readers in slots do not show. */
  public static boolean isInUse(long state) {
    return (state & (EXCLUSIVE | READERS | GATE | PARKED | WRITING)) != 0;
  }

  /** Tells whether the page was loaded ahead, and has not been accessed since. */
  public static boolean isUntouched(long state) {
    return (state & UNTOUCHED) != 0;
  }

  /** Tells whether no hit has come since {@link PageTable#tryMarkIdle}. */
  public static boolean isIdle(long state) {
    return (state & IDLE) != 0;
  }

  /** Tells whether a hit would tell the evictor nothing new. */
  public static boolean isAtTop(long state) {
    return (state & HIT_BITS) == TOP;
  }

  /** Returns the evictor's four bits, without any {@linkplain PageTable#pendingHits pending hits}. */
  public static int usage(long state) {
    return (int) ((state & USAGE) >>> USAGE_SHIFT);
  }

  /** Returns why an absent page is absent. */
  public static MissCause missCause(long state) {
    return MISS_CAUSES[usage(state) % MISS_CAUSES.length];
  }

  /** Tells whether nobody changed, moved or evicted the page between two readings of its state. */
  public static boolean isUnchanged(long before, long after) {
    return ((before ^ after) & (VERSION | EXCLUSIVE)) == 0;
  }

  /** Tells whether no exclusive hold has ended between two readings of a page's state. */
  public static boolean isSameVersion(long before, long after) {
    return ((before ^ after) & VERSION) == 0;
  }

  /** Puts a state in words, for an error message. */
  public static String describe(long state) {
    if (!isResident(state)) {
      return isAbsent(state) ? "absent" : "being loaded";
    }
    return "version=" + Long.divideUnsigned(state, ONE_VERSION)
        + (isExclusive(state) ? ", held exclusively" : ", readers=" + (state & READERS))
        + ((state & BIASED) != 0 ? ", may have uncounted readers" : "")
        + ((state & GATE) != 0 ? ", promised to a waiter" : "")
        + (isDirty(state) ? ", dirty" : "")
        + (isBeingWritten(state) ? ", being written" : "");
  }
}
