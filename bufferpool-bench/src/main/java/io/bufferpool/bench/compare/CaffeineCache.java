package io.bufferpool.bench.compare;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Caffeine holding a direct buffer for each page. It has no latches, so it does less than the others. */
final class CaffeineCache implements PageCache {
  private final BareFile file;
  private final LoadingCache<Long, ByteBuffer> pages;

  CaffeineCache(Path path, int frames) throws IOException {
    BareFile opened = new BareFile(path);
    file = opened;
    pages = Caffeine.newBuilder()
        .maximumSize(frames)
        .build(page -> opened.readPage(page, BareFile.newBuffer(1)));
  }

  private ByteBuffer pageOf(long position) {
    return pages.get(position >>> DataFile.PAGE_SHIFT);
  }

  @Override
  public long read(long[] positions) {
    long sum = 0;
    for (long position : positions) {
      sum += DataFile.untagged(pageOf(position).getLong(DataFile.offset(position)));
    }
    return sum;
  }

  @Override
  public long descend(long[] keys) {
    long sum = 0;
    for (long key : keys) {
      long next = TreeFile.ROOT;
      for (int level = 0; level < TreeFile.LEVELS; level++) {
        next = search(pages.get(next), key);
      }
      sum += next;
    }
    return sum;
  }

  private static long search(ByteBuffer page, long key) {
    int low = 0;
    int high = page.getInt(TreeFile.COUNT);
    while (high - low > 1) {
      int middle = (low + high) >>> 1;
      if (page.getLong(TreeFile.keyOffset(middle)) <= key) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return (long) page.getInt(TreeFile.FIRST) + low;
  }

  @Override
  public void write(long[] positions, long tag) {
    for (long position : positions) {
      pageOf(position).putLong(DataFile.offset(position), position + tag);
    }
  }

  @Override
  public long get(long position) {
    return pageOf(position).getLong(DataFile.offset(position));
  }

  @Override
  public void close() throws IOException {
    pages.invalidateAll();
    file.close();
  }
}
