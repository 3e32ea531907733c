package io.bufferpool.bench.compare;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;

/**
 * A file laid out as a tree of three levels: the root, then the inner pages, then full leaves.
 *
 * <pre>
 * 0  count (4)   of keys
 * 4  first (4)   what the first key leads to
 * 8  keys (8)    in ascending order
 * </pre>
 *
 * <p>A search of a page finds the last slot whose key is no greater than the one wanted, and leads to
 * {@code first} plus that slot. Above the leaves that is the number of a child page. In a leaf it is
 * the key's row, which is its place among all the keys.
 */
public final class TreeFile {
  public static final int LEVELS = 3;
  public static final long ROOT = 0;
  public static final int COUNT = 0;
  public static final int FIRST = 4;

  /** Each key is its row times this. */
  static final long KEY_STEP = 7;

  private static final int KEYS = 8;
  private static final int CAPACITY = (DataFile.PAGE_SIZE - KEYS) / Long.BYTES;

  private final int fanOut;
  private final int innerPages;
  private final int leaves;

  /** Plans the largest tree that fits, with about as many keys in the root as in an inner page. */
  TreeFile(int maxPages) {
    fanOut = Math.min(CAPACITY, (int) Math.ceil(Math.sqrt(maxPages)));
    innerPages = Math.min(CAPACITY, (maxPages - 2 + fanOut) / (fanOut + 1));
    leaves = Math.min(innerPages * fanOut, maxPages - 1 - innerPages);
  }

  /** Returns the offset in its page of a slot's key. */
  public static int keyOffset(int slot) {
    return KEYS + slot * Long.BYTES;
  }

  int pages() {
    return 1 + innerPages + leaves;
  }

  long rows() {
    return (long) leaves * CAPACITY;
  }

  /** Returns keys of the tree, drawn uniformly. */
  long[] randomKeys(long seed, int count) {
    return new SplittableRandom(seed)
        .longs(count, 0, rows())
        .map(row -> row * KEY_STEP)
        .toArray();
  }

  void create(Path path) throws IOException {
    ByteBuffer buffer = BareFile.newBuffer(1);
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
      for (int page = 0; page < pages(); page++) {
        format(buffer.clear(), page);
        while (buffer.hasRemaining()) {
          channel.write(buffer);
        }
      }
      channel.force(false); // So that the kernel's write-back does not run beside the timing.
    }
  }

  private void format(ByteBuffer buffer, int page) {
    int firstLeaf = 1 + innerPages;
    if (page == ROOT) {
      fill(buffer, innerPages, 1, 0, (long) fanOut * CAPACITY);
    } else if (page < firstLeaf) {
      int leaf = (page - 1) * fanOut;
      int count = Math.min(fanOut, leaves - leaf);
      fill(buffer, count, firstLeaf + leaf, (long) leaf * CAPACITY, CAPACITY);
    } else {
      int row = (page - firstLeaf) * CAPACITY;
      fill(buffer, CAPACITY, row, row, 1);
    }
  }

  private static void fill(
      ByteBuffer buffer, int count, int first, long firstRow, long rowsForEachKey) {
    buffer.putInt(COUNT, count).putInt(FIRST, first);
    for (int slot = 0; slot < CAPACITY; slot++) {
      buffer.putLong(
          keyOffset(slot), slot < count ? (firstRow + slot * rowsForEachKey) * KEY_STEP : 0);
    }
  }
}
