package io.bufferpool.internal.cursor;

/**
 * Tells from a reader's moves whether it is streaming through data that it reads once. Only then does a ring suit it,
 * whatever its user has said. Used by one thread.
 */
final class Streak {
  /** A decoder may step back by so many pages, to the start of a block. */
  static final int MAX_STEP_BACK = 4;

  /** A step forward by so many pages is no jump, and after a jump a streak must be this long. */
  private static final int MAX_STEP = 16;

  /** Reading more pages than this again is streaming too, since they would not have stayed. */
  private final long mostKept;

  private boolean jumped;

  // The pages of the present streak, and of the longest before it. Each range includes its end.
  private long first = -1;
  private long last = -1;
  private long earlierFirst = -1;
  private long earlierLast = -1;

  Streak(long mostKept) {
    this.mostKept = mostKept;
  }

  /** Notes a move to a page, and tells whether that should go through a ring. */
  boolean follow(long page) {
    if (first < 0) {
      first = page;
    } else if (page < Math.max(first, last - MAX_STEP_BACK) || page > last + MAX_STEP) {
      if (last - first >= earlierLast - earlierFirst) {
        earlierFirst = first;
        earlierLast = last;
      }
      jumped = true;
      first = page;
      last = page;
    }
    last = Math.max(last, page);
    boolean again =
        page >= earlierFirst && page <= earlierLast && earlierLast - earlierFirst < mostKept;
    return !jumped || (last - first >= MAX_STEP && !again);
  }
}
