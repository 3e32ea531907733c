package io.bufferpool.internal.stats;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The counters and histograms of one file or one partition. Any thread may add to them.
 *
 * <p>All are cells in rows of longs, and a row is made when it is first used, so an idle file
 * costs little. The counters are repeated in stripes, which threads pick by their id, so that busy
 * threads share no cache line. The first thread to use a stripe owns half of it, and adds there without an
 * atomic instruction. A histogram has a row for each power of two, cut into as many buckets
 * as HdrHistogram has at that precision.
 */
@SuppressWarnings("EnumOrdinal")
public final class Counters {
  private static final int COUNT = Counter.values().length;
  private static final int ROWS_PER_HISTOGRAM = 42;
  private static final int HISTOGRAM_ROWS = Distribution.values().length * ROWS_PER_HISTOGRAM;
  private static final int STRIPES = 64;

  /** So few unclosed cursors are taken to be in use, and the hits stay an exact count with no estimate. */
  private static final int MAX_CURSORS_IN_USE = 32;

  // A stripe is padding, its owner's id, the owner's counters, everyone else's, and padding.
  private static final int OWNER = 8;
  private static final int OWN = OWNER + 1;
  private static final int SHARED = OWN + COUNT;
  private static final int STRIPE_LENGTH = SHARED + COUNT + 8;

  private static final VarHandle ROWS = MethodHandles.arrayElementVarHandle(long[][].class);
  private static final VarHandle CELLS = MethodHandles.arrayElementVarHandle(long[].class);

  /** The stripes, then the histograms' rows. */
  private final long[] @Nullable [] rows = new long[STRIPES + HISTOGRAM_ROWS][];

  private final int digits;

  private final int pageSize;

  /** Makes counters that are all zero, with histograms of 1 or 2 significant digits. */
  public Counters(int digits, int pageSize) {
    this.digits = digits;
    this.pageSize = pageSize;
  }

  /** Adds to a counter, and returns this thread's part of it. */
  public long add(Counter counter, long delta) {
    long thread = Thread.currentThread().getId();
    long[] stripe = rows[(int) thread & (STRIPES - 1)];
    if (stripe == null || stripe[OWNER] != thread) {
      return addAtomically(thread, counter, delta);
    }
    long sum = stripe[OWN + counter.ordinal()] + delta;
    CELLS.setOpaque(stripe, OWN + counter.ordinal(), sum);
    return sum;
  }

  private long addAtomically(long thread, Counter counter, long delta) {
    long[] stripe = row((int) thread & (STRIPES - 1), STRIPE_LENGTH);
    if (stripe[OWNER] == 0) {
      CELLS.compareAndSet(stripe, OWNER, 0L, thread);
    }
    return (long) CELLS.getAndAdd(stripe, SHARED + counter.ordinal(), delta) + delta;
  }

  public long get(Counter counter) {
    // Of two threads that each add and then get, at least one sees both additions.
    VarHandle.fullFence();
    long sum = 0;
    for (int index = 0; index < STRIPES; index++) {
      long[] stripe = rows[index];
      if (stripe != null) {
        sum += cell(stripe, OWN + counter.ordinal()) + cell(stripe, SHARED + counter.ordinal());
      }
    }
    return sum;
  }

  public void record(Distribution kind, long value) {
    record(kind, value, 1);
  }

  /** Records a value that stands for so many. */
  public void record(Distribution kind, long value, long weight) {
    int bits = bucketBits(digits);
    int cell = cellOf(kind, value);
    CELLS.getAndAdd(row(STRIPES + (cell >>> bits), 1 << bits), cell & ((1 << bits) - 1), weight);
  }

  /** Returns a value's row among those of the histograms, above its bucket there. */
  private int cellOf(Distribution kind, long value) {
    int bits = bucketBits(digits);
    long units = kind.clamp(value) >>> Long.numberOfTrailingZeros(kind.lowest());
    int power = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(units) - bits);
    int bucket = (int) (units >>> Math.max(0, power - 1)) & ((1 << bits) - 1);
    return (kind.ordinal() * ROWS_PER_HISTOGRAM + power) << bits | bucket;
  }

  /** A row starts as zeros, so a plain read of it is safe. */
  private long[] row(int index, int length) {
    if (rows[index] == null) {
      ROWS.compareAndSet(rows, index, null, new long[length]);
    }
    return Objects.requireNonNull(rows[index]);
  }

  private static long cell(long[] row, int index) {
    return (long) CELLS.getOpaque(row, index);
  }

  /** Copies everything. The first row of the copy has the counters, and the rest the histograms. */
  public Figures snapshot(LongSupplier heldPages) {
    long[][] copy = new long[1 + HISTOGRAM_ROWS][];
    copy[0] = new long[COUNT];
    VarHandle.fullFence();
    for (int index = 0; index < STRIPES; index++) {
      long[] stripe = rows[index];
      for (int counter = 0; stripe != null && counter < COUNT; counter++) {
        copy[0][counter] += cell(stripe, OWN + counter) + cell(stripe, SHARED + counter);
      }
    }
    if (copy[0][Counter.ESTIMATED_CURSORS.ordinal()] <= MAX_CURSORS_IN_USE) {
      copy[0][Counter.ESTIMATED_HITS.ordinal()] = 0;
    }
    long[] unused = {};
    for (int index = 0; index < HISTOGRAM_ROWS; index++) {
      long[] row = rows[STRIPES + index];
      copy[1 + index] = row == null ? unused : new long[row.length];
      for (int at = 0; row != null && at < row.length; at++) {
        copy[1 + index][at] = cell(row, at);
      }
    }
    int bits = bucketBits(digits);
    int cell = cellOf(Distribution.READ_BYTES, pageSize);
    copy[1 + (cell >>> bits)] = Arrays.copyOf(copy[1 + (cell >>> bits)], 1 << bits);
    copy[1 + (cell >>> bits)][cell & ((1 << bits) - 1)] += copy[0][Counter.PAGE_READS.ordinal()];
    return new Figures(this, copy, Figures.once(heldPages));
  }

  /** Makes a histogram from a copy of these counters, or from a sum or difference of such copies. */
  Histogram histogram(Distribution kind, long[][] copy) {
    Histogram histogram = new Histogram(kind.lowest(), kind.highest(), digits);
    for (int power = 0; power < ROWS_PER_HISTOGRAM; power++) {
      long[] row = copy[1 + kind.ordinal() * ROWS_PER_HISTOGRAM + power];
      for (int bucket = 0; bucket < row.length; bucket++) {
        if (row[bucket] > 0) {
          long units = power == 0 ? bucket : ((long) row.length + bucket) << (power - 1);
          histogram.recordValueWithCount(units * kind.lowest(), row[bucket]);
        }
      }
    }
    return histogram;
  }

  private static int bucketBits(int digits) {
    return digits == 1 ? 4 : 7;
  }
}
