package io.bufferpool.internal.policy;

import java.util.Arrays;

/**
 * Learns what a frame yields if it keeps a page of some kind and age: the hits to expect for each turn that it waits.
 *
 * <p>For each kind and age it counts the time that pages have waited, resident or as ghosts, and the uses that ended
 * those waits. Their ratio is the rate at which such a page is used. A page is worth its best average rate over any
 * stretch of the ages to come, so a page of a loop gains worth as its next use draws near.
 *
 * <p>Threads use it without a lock. A race can lose a count, which is only a hint.
 */
final class Yields {
  /** Ages are put in ranges. The first is this many turns long, and every second one is twice as long. */
  private static final double FIRST_RANGE = 0.09;

  private static final int RANGES = 15;
  private static final float[] LENGTH = new float[RANGES];
  private static final float[] MIDDLE = new float[RANGES];
  private static final byte[] RANGE_OF_AGE = new byte[Note.AGES];

  /** Counts fade to about a third in this many turns. */
  private static final double MEMORY = 4;

  // Where there are few counts, a kind is taken to be somewhat better than all pages of its age,
  // and those to be
  // used at a rate that falls with age. That makes the rule LRU until it has learned something.
  private static final float HOPE = 2;
  private static final float FIRST_WAIT = 2;
  private static final float WAIT_PER_AGE = 0.4f;

  /** Each stretch counts as this many turns longer, so that one short range with a chance count decides nothing. */
  private static final float CAUTION = 0.18f;

  /** Each doubling of a page's uses adds this share to its worth, since such pages outlast the memory of the counts. */
  private static final float LOYALTY = 0.2f;

  /** Keeps a fading count away from the tiny numbers on which processors are slow. */
  private static final float TRACE = 1e-6f;

  static {
    double start = 0;
    for (int range = 0; range < RANGES; range++) {
      LENGTH[range] = (float) (FIRST_RANGE * StrictMath.pow(2, range / 2.0));
      MIDDLE[range] = (float) start + LENGTH[range] / 2;
      Arrays.fill(
          RANGE_OF_AGE, (int) Math.ceil(start * Note.TICKS_PER_TURN), Note.AGES, (byte) range);
      start += LENGTH[range];
    }
  }

  private final float[] uses = new float[Note.KINDS * RANGES];
  private final float[] waits = new float[Note.KINDS * RANGES];
  private final float[] worths = new float[Note.KINDS * RANGES];

  // What learn works with: the rate of all pages in each range, and a kind's chance of a use and
  // its mean wait there.
  private final float[] commonRates = new float[RANGES];
  private final float[] chances = new float[RANGES];
  private final float[] meanWaits = new float[RANGES];

  private static int cell(int note, int age) {
    return Note.kind(note) * RANGES + RANGE_OF_AGE[age];
  }

  /** Counts that a page waited for so many ticks at an age, and whether it was then used. */
  void count(int note, int age, float ticks, boolean used) {
    int cell = cell(note, age);
    waits[cell] += ticks / Note.TICKS_PER_TURN;
    uses[cell] += used ? 1 : 0;
  }

  float worth(int note, int now) {
    return note == Note.NONE ? 0 : worths[cell(note, Note.age(note, now))];
  }

  /**
   * Works the worths out again from the counts.
   *
   * @param turns the time since the last call
   * @param doubt how many uses it takes for counts to weigh as much as the guess that stands in for them
   */
  void learn(double turns, float doubt) {
    for (int range = 0; range < RANGES; range++) {
      float used = doubt;
      float waited = doubt * (FIRST_WAIT + WAIT_PER_AGE * MIDDLE[range]);
      for (int cell = range; cell < uses.length; cell += RANGES) {
        used += uses[cell];
        waited += waits[cell];
      }
      commonRates[range] = used / waited;
    }
    float fade = (float) StrictMath.exp(-turns / MEMORY);
    for (int kind = 0; kind < Note.KINDS; kind++) {
      for (int range = 0, cell = kind * RANGES; range < RANGES; range++, cell++) {
        float rate = (uses[cell] + doubt) / (waits[cell] + doubt / (HOPE * commonRates[range]));
        float expected = rate * LENGTH[range];
        chances[range] = Math.min(1, expected / (1 + expected / 2));
        meanWaits[range] = chances[range] / rate;
        uses[cell] = uses[cell] * fade + TRACE;
        waits[cell] = waits[cell] * fade + TRACE;
      }
      int useLevel = kind / Note.GAP_LEVELS;
      for (int range = 0; range < RANGES; range++) {
        worths[kind * RANGES + range] = bestRateFrom(range) * (1 + LOYALTY * useLevel);
      }
    }
  }

  private float bestRateFrom(int first) {
    float stillWaiting = 1;
    float hits = 0;
    float time = CAUTION;
    float best = 0;
    for (int range = first; range < RANGES; range++) {
      hits += stillWaiting * chances[range];
      time += stillWaiting * meanWaits[range];
      stillWaiting *= 1 - chances[range];
      if (hits > best * time) {
        best = hits / time;
      }
    }
    return best;
  }
}
