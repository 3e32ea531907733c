package io.bufferpool.internal.table;

import java.util.Objects;

/**
 * A sorted set of page numbers, as bits in the leaves of a radix tree. Its cost follows its members, and not the file's
 * length. It is not thread-safe.
 */
public final class PageSet {
  private static final int LEAF_SHIFT = 11;
  private static final int WORDS = 1 << (LEAF_SHIFT - 6);

  /** After its words, a leaf counts its members. */
  private final ChunkTree leaves = new ChunkTree();

  public void add(long page) {
    long[] leaf = leaves.get(page >>> LEAF_SHIFT);
    if (leaf == null) {
      leaf = new long[WORDS + 1];
      leaves.put(page >>> LEAF_SHIFT, leaf);
    }
    leaf[WORDS] += (~leaf[word(page)] >>> page) & 1;
    leaf[word(page)] |= 1L << page;
  }

  public void remove(long page) {
    long[] leaf = leaves.get(page >>> LEAF_SHIFT);
    if (leaf != null) {
      leaf[WORDS] -= (leaf[word(page)] >>> page) & 1;
      leaf[word(page)] &= ~(1L << page);
      if (leaf[WORDS] == 0) {
        leaves.remove(page >>> LEAF_SHIFT);
      }
    }
  }

  /** Returns the first member from {@code from}, or {@link PageTable#NONE}. */
  public long next(long from) {
    for (long number = leaves.next(from >>> LEAF_SHIFT);
        number != PageTable.NONE;
        number = leaves.next(number + 1)) {
      long[] leaf = Objects.requireNonNull(leaves.get(number));
      long start = Math.max(from, number << LEAF_SHIFT);
      for (int index = word(start); index < WORDS; index++) {
        long members = leaf[index] & (index == word(start) ? -1L << start : -1L);
        if (members != 0) {
          return (number << LEAF_SHIFT)
              + (long) index * Long.SIZE
              + Long.numberOfTrailingZeros(members);
        }
      }
    }
    return PageTable.NONE;
  }

  private static int word(long page) {
    return (int) (page >>> 6) & (WORDS - 1);
  }
}
