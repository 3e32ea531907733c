package io.bufferpool.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PartitionStats;
import io.bufferpool.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Small pools, and the steps that many tests take on them. */
public final class Pools {
  /** The page size of {@link #small} pools. */
  public static final int PAGE = 512;

  /** The salt of {@link #stamped} stores. */
  public static final long SALT = 0x5A00_0000_0000_0055L;

  /** A timeout for waits that a test expects to run out. */
  public static final Duration BRIEF = Duration.ofMillis(30);

  private Pools() {}

  /** Returns the settings of a pool with one partition, the same on every machine. */
  public static BufferPool.Builder small(int frames) {
    return BufferPool.builder()
        .frames(frames)
        .pageSize(PAGE)
        .topology(Topology.simulated(1, () -> 0));
  }

  /** Returns a store whose pages start with their {@link #stamp}. */
  public static MemoryStore stamped(long pages) {
    return MemoryStore.stamped(pages * PAGE, SALT);
  }

  public static MemoryStore zeroed(long pages) {
    return MemoryStore.zeroed(pages * PAGE);
  }

  /** Returns the first long of an unchanged page of a {@link #stamped} store. */
  public static long stamp(long page) {
    return SALT + page * PAGE;
  }

  /** Makes a file that is forced only when asked, of one page that starts with a value. */
  public static PagedFile createLazily(BufferPool pool, Path path, long value) throws IOException {
    PagedFile file =
        pool.open(path, FileOptions.defaults().withLazyForce(true).withCreateNew(true));
    file.allocate().close();
    put(file, 0, value);
    return file;
  }

  /** Reads the first long of a page under a shared hold. */
  public static long get(PagedFile file, long page) throws IOException {
    try (PageCursor cursor = file.read(page)) {
      return cursor.getLong(0);
    }
  }

  /** Writes the first long of a page. */
  public static void put(PagedFile file, long page, long value) throws IOException {
    try (PageCursor cursor = file.write(page)) {
      cursor.putLong(0, value);
    }
  }

  /** Reads the first long of a page optimistically. */
  public static long peek(PageCursor cursor, long page) throws IOException {
    long value;
    do {
      cursor.peek(page);
      value = cursor.getLong(0);
    } while (!cursor.validate());
    return value;
  }

  /** Holds a page of another file in every frame at once: all others go, and no frame is lost. */
  public static void evictAll(BufferPool pool) throws IOException {
    try (PagedFile other =
            pool.open(MemoryStore.stamped((long) pool.frames() * pool.pageSize(), -1));
        Holds holds = new Holds()) {
      for (long page = 0; page < pool.frames(); page++) {
        assertEquals(page * pool.pageSize() - 1, holds.add(other.read(page)).getLong(0));
      }
    }
  }

  public static long residentPages(PagedFile file) {
    return file.residentPagesByNode().values().stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  public static int freeFrames(BufferPool pool) {
    return pool.stats().partitions().stream()
        .mapToInt(PartitionStats::freeFrames)
        .sum();
  }
}
