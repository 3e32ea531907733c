package io.bufferpool.internal.cursor;

import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Hashing;
import io.bufferpool.internal.support.Host;

/**
 * Says how many hits a cursor makes before it publishes them, and estimates those of cursors that are abandoned first.
 *
 * <p>A new cursor's first batch has a random length, and every later one about a full length. So a cursor that makes n
 * hits ends n / length batches on average, however small n is. If each counts as a full one, the total is right on
 * average. The hits of the first batch are published as they are, and the rest of a full length goes to an estimate,
 * which the cursor takes back if it is closed after all.
 */
final class HitBatches {
  private static final int FULL = 1024;

  /** With a sampler, batches have this mean length and vary by a quarter, so that no loop falls into step with them. */
  private static final int SAMPLED = 64;

  private static final int THREADS = 256;
  private static final int STRIDE = 16;

  /** Multiples of this cover all ints evenly. */
  private static final int GOLDEN_RATIO = 0x9E37_79B9;

  private final boolean sampling;
  private final int length;

  /**
   * Random states by thread id. All start alike, so that a run on one thread can be repeated. Races only add
   * randomness.
   */
  private final int[] seeds = new int[(THREADS + 1) * STRIDE];

  HitBatches(boolean sampling) {
    this.sampling = sampling;
    this.length = sampling ? SAMPLED : FULL;
  }

  int first() {
    return 1 + (int) ((Integer.toUnsignedLong(draw(0)) * length) >>> Integer.SIZE);
  }

  int next() {
    return sampling
        ? SAMPLED * 3 / 4 + (int) ((Hashing.mix(draw(1)) >>> 1) % (SAMPLED / 2 + 1))
        : FULL;
  }

  private int draw(int sequence) {
    int cell = (((int) Host.threadId() & (THREADS - 1)) + 1) * STRIDE + sequence;
    seeds[cell] += GOLDEN_RATIO;
    return seeds[cell];
  }

  /**
   * Is told that a cursor's batch has ended, before its hits are published. Only a cursor that peeks may be abandoned.
   */
  void ended(Cursor cursor) {
    if (cursor.estimate == Cursor.FIRST_BATCH) {
      cursor.estimate = -1;
      if (cursor.mode == Cursor.PEEKING && cursor.batch < length) {
        cursor.estimate = (short) (length - cursor.batch);
        count(cursor, 1);
      }
    }
  }

  /** Adds a cursor's estimate to the statistics, or with -1 takes it back. */
  static void count(Cursor cursor, int sign) {
    cursor.entrance.file.meter().countHere(Counter.ESTIMATED_HITS, (long) sign * cursor.estimate);
    cursor.entrance.file.meter().countHere(Counter.ESTIMATED_CURSORS, sign);
  }

  /** Picks one hit in four to bias its page. The choice is scattered, so that no loop falls into step with it. */
  static boolean biases(int countdown) {
    return (countdown * 0x9E3779B9) >>> 30 == 0;
  }
}
