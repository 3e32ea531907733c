package io.bufferpool.guest;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.probe.NumberedStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Files whose pages carry a version and their number at both ends, checked without the pool. */
final class Stamps {
  static final int PAGES = 16;

  private static final int LAST_WORD = Pools.PAGE - Long.BYTES;

  private Stamps() {}

  /** Returns a pool that holds one such file, and writes only to evict or when it is told to. */
  static BufferPool pool() {
    return builder().build();
  }

  static BufferPool.Builder builder() {
    return BufferPool.builder()
        .frames(PAGES)
        .backgroundWriter(false)
        .timeout(Duration.ofMinutes(2));
  }

  static PagedFile write(PagedFile file, int version) throws IOException {
    return write(file, version, 1);
  }

  /** Writes the last page of every {@code step}. With a step above 1, each takes a transfer of its own. */
  static PagedFile write(PagedFile file, int version, int step) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      for (int page = step - 1; page < PAGES; page += step) {
        cursor.writeOrExtend(page);
        cursor.putLong(0, stamp(version, page));
        cursor.putLong(LAST_WORD, stamp(version, page));
      }
    }
    return file;
  }

  /** Writes a version as far as the kernel's cache, by evicting it, and forces nothing. */
  static void writeAndEvict(BufferPool pool, PagedFile file, int version) throws IOException {
    write(file, version);
    PageCursor[] holds = new PageCursor[PAGES];
    try (PagedFile other = pool.open(new NumberedStore(PAGES))) {
      for (int page = 0; page < PAGES; page++) {
        holds[page] = other.read(page);
      }
      for (PageCursor hold : holds) {
        hold.close();
      }
    }
  }

  static void expect(int version, Path path) throws IOException {
    expect(version, path, 1);
  }

  static void expect(int version, Path path, int step) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.LITTLE_ENDIAN);
    Expect.equal(PAGES * Pools.PAGE, bytes.limit(), "The length of " + path);
    for (int page = step - 1; page < PAGES; page += step) {
      for (int offset : new int[] {0, LAST_WORD}) {
        long found = bytes.getLong(page * Pools.PAGE + offset);
        Expect.equal(stamp(version, page), found, "Page " + page + " of " + path);
      }
    }
  }

  static long stamp(int version, int page) {
    return version * 1000L + page;
  }
}
