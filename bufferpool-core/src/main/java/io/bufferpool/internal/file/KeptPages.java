package io.bufferpool.internal.file;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The ranges of a file's pages that stay resident. Any thread may ask without a lock. Changes are made one at a time,
 * by {@link Promises}.
 */
public final class KeptPages {
  /**
   * The end of each range by its start. A change adds before it removes, so a page that stays kept is never seen
   * otherwise.
   */
  private final ConcurrentSkipListMap<Long, Long> ranges = new ConcurrentSkipListMap<>();

  private volatile long count;

  boolean has(long page) {
    if (count == 0) {
      return false;
    }
    Map.Entry<Long, Long> range = ranges.floorEntry(page);
    return range != null && page < range.getValue();
  }

  long count() {
    return count;
  }

  /** Returns how many pages of a range are kept. */
  long countIn(long from, long to) {
    return touching(from, to).entrySet().stream()
        .mapToLong(
            range -> Math.max(0, Math.min(to, range.getValue()) - Math.max(from, range.getKey())))
        .sum();
  }

  void add(long from, long to) {
    long added = to - from - countIn(from, to);
    long start = from;
    long end = to;
    Map<Long, Long> merged = touching(from, to);
    for (Map.Entry<Long, Long> range : merged.entrySet()) {
      if (range.getValue() >= from) {
        start = Math.min(start, range.getKey());
        end = Math.max(end, range.getValue());
      }
    }
    ranges.put(start, end);
    ranges.subMap(start, false, end, true).clear();
    long total = count + added;
    count = total;
  }

  void remove(long from, long to) {
    long removed = countIn(from, to);
    touching(from, to).forEach((start, end) -> {
      if (end > from && start < to) {
        if (end > to) {
          ranges.put(to, end);
        }
        if (start < from) {
          ranges.put(start, from);
        } else {
          ranges.remove(start);
        }
      }
    });
    long total = count - removed;
    count = total;
  }

  /** Returns a copy of the ranges that start within one, and of the last before it. */
  private Map<Long, Long> touching(long from, long to) {
    return new TreeMap<>(
        ranges.subMap(Objects.requireNonNullElse(ranges.floorKey(from), from), true, to, true));
  }
}
