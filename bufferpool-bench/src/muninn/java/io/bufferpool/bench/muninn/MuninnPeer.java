package io.bufferpool.bench.muninn;

import io.bufferpool.bench.compare.DataFile;
import io.bufferpool.bench.compare.PageCache;
import io.bufferpool.bench.compare.Peer;
import io.bufferpool.bench.compare.TreeFile;
import java.io.IOException;
import java.nio.file.Path;
import org.neo4j.io.fs.DefaultFileSystemAbstraction;
import org.neo4j.io.pagecache.PageCursor;
import org.neo4j.io.pagecache.PagedFile;
import org.neo4j.io.pagecache.context.CursorContext;
import org.neo4j.io.pagecache.impl.SingleFilePageSwapperFactory;
import org.neo4j.io.pagecache.impl.muninn.MuninnPageCache;
import org.neo4j.io.pagecache.tracing.PageCacheTracer;
import org.neo4j.kernel.impl.scheduler.JobSchedulerFactory;
import org.neo4j.memory.EmptyMemoryTracker;
import org.neo4j.scheduler.JobScheduler;

/** Muninn at its fastest: reused cursors, no tracing, and the machine's byte order. */
public final class MuninnPeer implements Peer {
  /** For the service loader. */
  public MuninnPeer() {}

  @Override
  public String name() {
    return "muninn";
  }

  @Override
  public PageCache open(Path path, int frames) throws IOException {
    JobScheduler scheduler = JobSchedulerFactory.createInitialisedScheduler();
    SingleFilePageSwapperFactory swappers = new SingleFilePageSwapperFactory(
        new DefaultFileSystemAbstraction(), PageCacheTracer.NULL, EmptyMemoryTracker.INSTANCE);
    MuninnPageCache cache = new MuninnPageCache(
        swappers, scheduler, MuninnPageCache.config(frames).closeAllocatorOnShutdown(true));
    return new Muninn(scheduler, cache, cache.map(path, DataFile.PAGE_SIZE, "compare"));
  }

  private record Muninn(JobScheduler scheduler, MuninnPageCache cache, PagedFile file)
      implements PageCache {
    private PageCursor cursor(int flags) throws IOException {
      return file.io(0, flags, CursorContext.NULL_CONTEXT);
    }

    @Override
    public long read(long[] positions) throws IOException {
      long sum = 0;
      try (PageCursor cursor = cursor(PagedFile.PF_SHARED_READ_LOCK)) {
        for (long position : positions) {
          cursor.next(position >>> DataFile.PAGE_SHIFT);
          sum += DataFile.untagged(validLong(cursor, DataFile.offset(position)));
        }
      }
      return sum;
    }

    @Override
    public long descend(long[] keys) throws IOException {
      long sum = 0;
      try (PageCursor cursor = cursor(PagedFile.PF_SHARED_READ_LOCK)) {
        for (long key : keys) {
          long next = TreeFile.ROOT;
          for (int level = 0; level < TreeFile.LEVELS; level++) {
            cursor.next(next);
            do {
              next = search(cursor, key);
            } while (cursor.shouldRetry());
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
      try (PageCursor cursor = cursor(PagedFile.PF_SHARED_WRITE_LOCK)) {
        for (long position : positions) {
          cursor.next(position >>> DataFile.PAGE_SHIFT);
          cursor.putLong(DataFile.offset(position), position + tag);
        }
      }
    }

    @Override
    public long get(long position) throws IOException {
      try (PageCursor cursor = cursor(PagedFile.PF_SHARED_READ_LOCK)) {
        cursor.next(position >>> DataFile.PAGE_SHIFT);
        return validLong(cursor, DataFile.offset(position));
      }
    }

    @Override
    public long scan(long pages) throws IOException {
      long sum = 0;
      try (PageCursor cursor = cursor(PagedFile.PF_SHARED_READ_LOCK | PagedFile.PF_READ_AHEAD)) {
        while (cursor.next()) {
          sum += DataFile.untagged(validLong(cursor, 0));
        }
      }
      return sum;
    }

    private static long validLong(PageCursor cursor, int offset) throws IOException {
      long value;
      do {
        value = cursor.getLong(offset);
      } while (cursor.shouldRetry());
      return value;
    }

    @Override
    public void close() throws IOException {
      file.setDeleteOnClose(true);
      file.close();
      cache.close();
      try {
        scheduler.shutdown();
      } catch (Exception e) {
        throw new IOException("Neo4j's scheduler did not stop", e);
      }
    }
  }
}
