package io.bufferpool.internal.load;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The pages of a stream, in their order: a range, or a list that nobody changes. */
public final class Pages {
  private final long @Nullable [] list;
  private final long first;
  private final long count;

  private Pages(long @Nullable [] list, long first, long count) {
    this.list = list;
    this.first = first;
    this.count = count;
  }

  public static Pages range(long from, long to) {
    return new Pages(null, from, to - from);
  }

  public static Pages list(long[] pages) {
    return new Pages(pages, 0, pages.length);
  }

  public long count() {
    return count;
  }

  public long get(long index) {
    return list == null ? first + index : list[(int) index];
  }

  /** Returns the pages from an index on. */
  public Pages from(long index) {
    return list == null
        ? range(first + index, first + count)
        : list(Arrays.copyOfRange(list, (int) index, list.length));
  }

  boolean isRange() {
    return list == null;
  }
}
