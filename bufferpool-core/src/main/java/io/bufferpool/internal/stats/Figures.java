package io.bufferpool.internal.stats;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * The contents of a snapshot, which nobody changes.
 *
 * @param source what was counted, so that only snapshots of the same thing are subtracted
 * @param rows as {@link Counters#snapshot} lays them out; an empty one stands for zeros
 */
@SuppressWarnings({"ArrayRecordComponent", "EnumOrdinal"})
public record Figures(Counters source, long[][] rows, LongSupplier heldPages) {
  /** Returns a supplier that asks another only the first time. */
  static LongSupplier once(LongSupplier supplier) {
    AtomicLong known = new AtomicLong(-1);
    return () -> known.updateAndGet(value -> value < 0 ? supplier.getAsLong() : value);
  }

  public static Figures sum(List<Figures> parts) {
    return new Figures(
        parts.get(0).source,
        parts.stream()
            .map(Figures::rows)
            .reduce((sum, part) -> combine(sum, part, 1))
            .orElseThrow(),
        () -> parts.stream().mapToLong(part -> part.heldPages.getAsLong()).sum());
  }

  Figures minus(Figures earlier) {
    if (!source.equals(earlier.source)) {
      throw notEarlier();
    }
    long[][] since = combine(rows, earlier.rows, -1);
    since[0][Counter.DIRTY.ordinal()] = Math.max(0, get(Counter.DIRTY));
    since[0][Counter.IN_FLIGHT.ordinal()] = Math.max(0, get(Counter.IN_FLIGHT));
    // An estimate can fall, so it says nothing of which snapshot came first.
    long estimated = since[0][Counter.ESTIMATED_HITS.ordinal()];
    since[0][Counter.ESTIMATED_HITS.ordinal()] = 0;
    since[0][Counter.ESTIMATED_CURSORS.ordinal()] = 0;
    if (Arrays.stream(since).flatMapToLong(Arrays::stream).anyMatch(count -> count < 0)) {
      throw notEarlier();
    }
    since[0][Counter.ESTIMATED_HITS.ordinal()] = estimated;
    return new Figures(source, since, heldPages);
  }

  long get(Counter counter) {
    return rows[0][counter.ordinal()];
  }

  private static long[][] combine(long[][] first, long[][] second, int sign) {
    long[][] result = new long[first.length][];
    for (int row = 0; row < result.length; row++) {
      result[row] = Arrays.copyOf(first[row], Math.max(first[row].length, second[row].length));
      for (int cell = 0; cell < second[row].length; cell++) {
        result[row][cell] += sign * second[row][cell];
      }
    }
    return result;
  }

  static IllegalArgumentException notEarlier() {
    return new IllegalArgumentException(
        "Only an earlier snapshot of the same thing can be subtracted: call later.minus(earlier)");
  }
}
