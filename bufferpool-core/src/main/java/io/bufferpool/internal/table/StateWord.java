package io.bufferpool.internal.table;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The first long of an entry, and the atomic accesses to it.
 *
 * <pre>
 *  63          24 23   20   19     18      17      16     15     14    13     12     11      0
 * +--------------+-------+------+-------+-------+------+------+------+----+---------+---------+
 * |   version    | usage | IDLE |UNTOUCH|WRITING|DIRTY |BIASED|PARKED|GATE|EXCLUSIVE| readers |
 * +--------------+-------+------+-------+-------+------+------+------+----+---------+---------+
 * </pre>
 */
final class StateWord {
  /** Counts shared holds, except those announced in {@link ReaderSlots}. */
  static final long READERS = 0xFFF;

  /** One thread may change the page or its entry. */
  static final long EXCLUSIVE = 1L << 12;

  /** The page is promised to its first waiter: nobody else may take a new hold. */
  static final long GATE = 1L << 13;

  /** The first waiter sleeps, and whoever lets go must wake it. */
  static final long PARKED = 1L << 14;

  /** Readers may hold the page through {@link ReaderSlots}, without touching this word. */
  static final long BIASED = 1L << 15;

  /** The frame has changes that no write has copied yet. */
  static final long DIRTY = 1L << 16;

  /** A copy of the page is on its way to the store. */
  static final long WRITING = 1L << 17;

  /** The page was loaded ahead, and has had no access that the evictor knows of. */
  static final long UNTOUCHED = 1L << 18;

  /** No hit has come since migration marked the page, in its search for cold ones. */
  static final long IDLE = 1L << 19;

  static final int USAGE_SHIFT = 20;

  /** Four bits that belong to the evictor. In an absent page they tell how it left. */
  static final long USAGE = 0xFL << USAGE_SHIFT;

  /** With both of these usage bits set a hit changes nothing, under every evictor. */
  static final long TOP = 0xCL << USAGE_SHIFT;

  /** A hit on this usage must reach the evictor at once. */
  static final long PROMPT = 3L << USAGE_SHIFT;

  /** A hit has nothing to record if these bits of the word equal {@link #TOP}. */
  static final long HIT_BITS = TOP | IDLE | UNTOUCHED;

  static final long ONE_VERSION = 1L << 24;

  /** Rises with every exclusive hold and every removal. An absent page keeps it. */
  static final long VERSION = -ONE_VERSION;

  /**
   * The page has no frame. The word has no bit to spare, so this is a pair that a resident page never
   * has: only a page that has been accessed can be biased.
   */
  static final long VACANT = BIASED | UNTOUCHED;

  /** The page has no frame yet, and one thread is loading it. */
  static final long CLAIMED = VACANT | EXCLUSIVE;

  /** Not a state: the entry lies in another array. It fails every test that a hit makes. */
  static final long ELSEWHERE = CLAIMED | WRITING;

  /** One exclusive hold in 16 ends the bias, so a page that is only written soon loses it. */
  private static final long BIAS_LASTS = 15 * ONE_VERSION;

  private static final VarHandle WORDS = MethodHandles.arrayElementVarHandle(long[].class);

  private StateWord() {}

  /** Reads a word. Pairs with every update here, so the entry's address and page follow it. */
  static long get(long[] words, int index) {
    return (long) WORDS.getVolatile(words, index);
  }

  static boolean compareAndSet(long[] words, int index, long expected, long update) {
    return WORDS.compareAndSet(words, index, expected, update);
  }

  /** Writes a word that no other thread may be updating. Pairs with {@link #get}. */
  static void set(long[] words, int index, long update) {
    WORDS.setRelease(words, index, update);
  }

  /** Returns the word that follows the end of an exclusive hold. */
  static long released(long state) {
    long next = state + (ONE_VERSION - EXCLUSIVE);
    return (next & (BIAS_LASTS | BIASED)) == BIASED ? next - BIASED : next;
  }

  /** Returns the later of two words' versions, allowing for wrap-around. */
  static long laterVersion(long first, long second) {
    return ((second & VERSION) - (first & VERSION) > 0 ? second : first) & VERSION;
  }
}
