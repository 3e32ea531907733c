package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.util.Arrays;

/** This library, through its public API. Each call uses one cursor for all its accesses. */
record PoolCache(BufferPool pool, PagedFile file) implements PageCache {
  private static final int BATCH = 32;

  @Override
  public long read(long[] positions) throws IOException {
    long sum = 0;
    try (PageCursor cursor = file.cursor()) {
      for (long position : positions) {
        long value;
        do {
          cursor.peek(position >>> DataFile.PAGE_SHIFT);
          value = cursor.getLong(DataFile.offset(position));
        } while (!cursor.validate());
        sum += DataFile.untagged(value);
      }
    }
    return sum;
  }

  @Override
  public long readShared(long[] positions) throws IOException {
    long sum = 0;
    try (PageCursor cursor = file.cursor()) {
      for (long position : positions) {
        cursor.read(position >>> DataFile.PAGE_SHIFT);
        sum += DataFile.untagged(cursor.getLong(DataFile.offset(position)));
        cursor.release();
      }
    }
    return sum;
  }

  long readWithNewCursors(long[] positions) throws IOException {
    long sum = 0;
    for (long position : positions) {
      try (PageCursor cursor = file.read(position >>> DataFile.PAGE_SHIFT)) {
        sum += DataFile.untagged(cursor.getLong(DataFile.offset(position)));
      }
    }
    return sum;
  }

  /** As {@link #read}, but it preloads each batch of positions before it peeks at them. */
  long readPreloaded(long[] positions) throws IOException {
    long[] pages = new long[BATCH];
    int[] offsets = new int[BATCH];
    long sum = 0;
    try (PageCursor cursor = file.cursor()) {
      for (int start = 0; start < positions.length; start += BATCH) {
        int count = Math.min(BATCH, positions.length - start);
        for (int index = 0; index < count; index++) {
          pages[index] = positions[start + index] >>> DataFile.PAGE_SHIFT;
          offsets[index] = DataFile.offset(positions[start + index]);
        }
        cursor.preload(pages, offsets, count);
        for (int index = 0; index < count; index++) {
          long value;
          do {
            cursor.peek(pages[index]);
            value = cursor.getLong(offsets[index]);
          } while (!cursor.validate());
          sum += DataFile.untagged(value);
        }
      }
    }
    return sum;
  }

  @Override
  public long descend(long[] keys) throws IOException {
    long sum = 0;
    try (PageCursor cursor = file.cursor()) {
      for (long key : keys) {
        long next = TreeFile.ROOT;
        for (int level = 0; level < TreeFile.LEVELS; level++) {
          long page = next;
          do {
            cursor.peek(page);
            next = search(cursor, key);
          } while (!cursor.validate());
        }
        sum += next;
      }
    }
    return sum;
  }

  private static long search(PageCursor cursor, long key) {
    int low = 0;
    int high = cursor.getInt(TreeFile.COUNT);
    while (high - low > 1) {
      int middle = (low + high) >>> 1;
      if (cursor.getLong(TreeFile.keyOffset(middle)) <= key) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return (long) cursor.getInt(TreeFile.FIRST) + low;
  }

  @Override
  public void write(long[] positions, long tag) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      for (long position : positions) {
        cursor.write(position >>> DataFile.PAGE_SHIFT);
        cursor.putLong(DataFile.offset(position), position + tag);
        cursor.release();
      }
    }
  }

  @Override
  public long get(long position) throws IOException {
    try (PageCursor cursor = file.read(position >>> DataFile.PAGE_SHIFT)) {
      return cursor.getLong(DataFile.offset(position));
    }
  }

  @Override
  public long scan(long pages) throws IOException {
    long sum = 0;
    try (PageScan scan = file.scan(0, pages)) {
      while (scan.next()) {
        sum += DataFile.untagged(scan.getLong(0));
      }
    }
    return sum;
  }

  @Override
  public void close() throws IOException {
    pool.abandon();
  }

  /** As {@link #readShared}, through one scan of all the positions' pages. */
  long readListed(long[] positions) throws IOException {
    long[] pages = new long[positions.length];
    Arrays.setAll(pages, index -> positions[index] >>> DataFile.PAGE_SHIFT);
    long sum = 0;
    try (PageScan scan = file.scan(pages)) {
      for (int index = 0; scan.next(); index++) {
        sum += DataFile.untagged(scan.getLong(DataFile.offset(positions[index])));
      }
    }
    return sum;
  }
}
