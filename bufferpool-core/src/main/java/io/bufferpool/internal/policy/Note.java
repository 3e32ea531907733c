package io.bufferpool.internal.policy;

/**
 * What {@link Adaptive} remembers of a page, packed into an int. Times are in ticks, and wrap around.
 *
 * <pre>
 * | last look (11 bits) | last use (11) | uses (4) | mean gap between uses (6) |
 * </pre>
 */
final class Note {
  /** The note of a page that has not been used. */
  static final int NONE = 0;

  /** This many ticks pass while a partition takes in as many pages as it has frames, which is called a turn. */
  static final int TICKS_PER_TURN = 64;

  private static final int TIME_BITS = 11;
  private static final int USES_SHIFT = 6;
  private static final int USED_SHIFT = 10;

  /** Every age is less than this. */
  static final int AGES = 1 << TIME_BITS;

  /** A ghost keeps these low bits, which are all but the last look. */
  static final int GHOST_BITS = USED_SHIFT + TIME_BITS;

  private static final int MOST_USES = 15;
  private static final int TICKS_PER_FORGOTTEN_USE = 3 * TICKS_PER_TURN;
  private static final int GAP_UNIT = 4;
  private static final int LONGEST_GAP = (1 << USES_SHIFT) - 1;
  private static final int GAPS_IN_MEAN = 4;
  private static final int SHORT_GAP = 24 / GAP_UNIT;

  /** Pages are of one kind if they are alike in how often they were used, and in the gaps between those uses. */
  static final int GAP_LEVELS = 4;

  static final int KINDS = 5 * GAP_LEVELS;

  private Note() {}

  static int firstUse(int now) {
    return lookedAt(of(now, 1, 0), now);
  }

  private static int of(int usedAt, int uses, int gap) {
    return (usedAt & (AGES - 1)) << USED_SHIFT | uses << USES_SHIFT | gap;
  }

  /** Returns a note with another time of last use, for a page that comes under another clock. */
  static int dated(int note, int time) {
    return of(time, uses(note), note & LONGEST_GAP);
  }

  static int lookedAt(int note, int now) {
    return now << GHOST_BITS | (note & ((1 << GHOST_BITS) - 1));
  }

  /** Returns a note that has more uses, of which the last was at the given time. */
  static int usedAt(int note, int time, int count) {
    int pause = age(note, time);
    int uses = uses(note);
    int gap = note & LONGEST_GAP;
    float change = Math.min(LONGEST_GAP, (float) pause / GAP_UNIT) - gap;
    return of(
        time,
        Math.min(MOST_USES, Math.max(1, uses - pause / TICKS_PER_FORGOTTEN_USE) + count),
        gap + Math.round(change / Math.min(uses, GAPS_IN_MEAN)));
  }

  /** Returns the time since the last use. */
  static int age(int note, int now) {
    return (now - (note >>> USED_SHIFT)) & (AGES - 1);
  }

  static int sinceLook(int note, int now) {
    return (now - (note >>> GHOST_BITS)) & (AGES - 1);
  }

  /** Returns 0 for one use, 1 for two, 2 for up to four, 3 for up to eight, and 4 for more. */
  static int useLevel(int note) {
    return bitsIn(uses(note) - 1);
  }

  static int kind(int note) {
    return useLevel(note) * GAP_LEVELS
        + Math.min(GAP_LEVELS - 1, bitsIn((note & LONGEST_GAP) / SHORT_GAP));
  }

  private static int uses(int note) {
    return (note >>> USES_SHIFT) & MOST_USES;
  }

  private static int bitsIn(int value) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(value);
  }
}
