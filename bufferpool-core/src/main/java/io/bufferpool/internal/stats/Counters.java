package io.bufferpool.internal.stats;

import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The counters and histograms of one file or one partition. Any thread may add to them.
 *
 * <p>All are cells in rows of atomic longs, and a row is made when it is first used, so an idle file
 * costs little. The counters are repeated in several rows, which threads pick by their id, so that busy
 * threads share no cache line. A histogram has a row for each power of two, cut into as many buckets
 * as HdrHistogram has at that precision.
 */
@SuppressWarnings("EnumOrdinal")
public final class Counters {
  private static final int COUNT = Counter.values().length;
  private static final int PADDING = 8;
  private static final int ROWS_PER_HISTOGRAM = 42;
  private static final int HISTOGRAM_ROWS = Distribution.values().length * ROWS_PER_HISTOGRAM;

  /** The histograms' rows, then the counters'. */
  private final AtomicReferenceArray<@Nullable AtomicLongArray> rows;

  private final int stripeMask;
  private final int digits;

  /**
   * Makes counters that are all zero.
   *
   * @param stripes how many rows repeat the counters: a power of two
   * @param digits the significant digits of the histograms: 1 or 2
   */
  public Counters(int stripes, int digits) {
    this.rows = new AtomicReferenceArray<>(HISTOGRAM_ROWS + stripes);
    this.stripeMask = stripes - 1;
    this.digits = digits;
  }

  public void add(Counter counter, long delta) {
    int stripe = (int) Thread.currentThread().getId() & stripeMask;
    row(HISTOGRAM_ROWS + stripe, COUNT + 2 * PADDING).getAndAdd(PADDING + counter.ordinal(), delta);
  }

  public long get(Counter counter) {
    long sum = 0;
    for (int index = HISTOGRAM_ROWS; index < rows.length(); index++) {
      AtomicLongArray row = rows.get(index);
      sum += row == null ? 0 : row.get(PADDING + counter.ordinal());
    }
    return sum;
  }

  public void record(Distribution kind, long value) {
    int bits = bucketBits(digits);
    long units = kind.clamp(value) / kind.lowest();
    int power = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(units) - bits);
    int bucket = (int) (units >>> Math.max(0, power - 1)) & ((1 << bits) - 1);
    row(kind.ordinal() * ROWS_PER_HISTOGRAM + power, 1 << bits).getAndIncrement(bucket);
  }

  private AtomicLongArray row(int index, int length) {
    AtomicLongArray row = rows.get(index);
    if (row == null) {
      rows.compareAndSet(index, null, new AtomicLongArray(length));
      row = Objects.requireNonNull(rows.get(index));
    }
    return row;
  }

  /** Copies everything. The first row of the copy has the counters, and the rest the histograms. */
  public Figures snapshot(LongSupplier heldPages) {
    long[][] copy = new long[1 + HISTOGRAM_ROWS][];
    copy[0] = Arrays.stream(Counter.values()).mapToLong(this::get).toArray();
    long[] unused = {};
    for (int index = 0; index < HISTOGRAM_ROWS; index++) {
      AtomicLongArray row = rows.get(index);
      copy[1 + index] = row == null
          ? unused
          : IntStream.range(0, row.length()).mapToLong(row::get).toArray();
    }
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
