package io.bufferpool.bench.crash;

import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.bench.crash.Audit.Violation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * An unlogged file that competes with the ledger for frames, and is reached in every way that the ledger does not use.
 * Each page begins and ends with a mark of its file, number and version, which every access compares with a model.
 */
final class ScratchFile {
  private static final int LAST_MARK = Setup.PAGE_SIZE - Long.BYTES;

  /** Enough hits that some are sampled, and pages move between nodes. */
  private static final int MOST_HITS = 400;

  private final PagedFile file;
  private final int id;
  private final int[] versions;
  private final boolean prefetches;
  private final Runnable afterChange;

  /** Takes a file whose store was {@linkplain #fill filled} under the same id. */
  ScratchFile(PagedFile file, int id, boolean prefetches, Runnable afterChange) {
    this.file = file;
    this.id = id;
    this.versions = new int[(int) file.pageCount()];
    this.prefetches = prefetches;
    this.afterChange = afterChange;
  }

  static void fill(PageStore store, int id, int pages) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(pages * Setup.PAGE_SIZE).order(ByteOrder.LITTLE_ENDIAN);
    for (int page = 0; page < pages; page++) {
      bytes.putLong(page * Setup.PAGE_SIZE, mark(id, page, 0));
      bytes.putLong(page * Setup.PAGE_SIZE + LAST_MARK, mark(id, page, 0));
    }
    store.truncate(0);
    while (bytes.hasRemaining()) {
      store.write(bytes, bytes.position());
    }
    store.force();
  }

  private static long mark(int id, long page, int version) {
    return (long) (id + 1) << 56 | page << 32 | version;
  }

  void step(SplittableRandom random) throws IOException {
    // Half of the accesses go to an eighth of the pages, so that some are hot.
    int page = random.nextInt(random.nextBoolean() ? versions.length : 1 + versions.length / 8);
    int end = Math.min(versions.length, page + random.nextInt(1, 24));
    Ring ring = random.nextBoolean() ? Ring.ALWAYS : Ring.NEVER;
    switch (random.nextInt(24)) {
      case 0 -> read(file.scan(page, end, ring));
      case 1 -> read(file.scan(random.longs(end - page, 0, versions.length).toArray()));
      case 2 -> changeEach(file.scanForWrite(page, end, ring), random);
      case 3 -> load(random.longs(end - page, 0, versions.length).toArray());
      case 4 -> file.prefetch(page, prefetches ? end : page);
      case 5 -> file.dontNeed(page);
      default -> access(page, random);
    }
  }

  private void access(int number, SplittableRandom random) throws IOException {
    try (PageCursor page = file.cursor()) {
      switch (random.nextInt(10)) {
        case 0 -> {
          if (page.tryRead(number)) {
            check(page);
          }
        }
        case 1 -> {
          if (page.tryWrite(number)) {
            change(page, random);
          }
        }
        case 2 -> {
          page.peek(number);
          Crew.dawdle(random);
          check(page);
        }
        case 3 -> {
          for (int hits = random.nextInt(MOST_HITS); hits > 0; hits--) {
            page.read(number);
            check(page);
          }
        }
        case 4 -> {
          page.read(number);
          Crew.dawdle(random);
          check(page);
          page.upgrade();
          change(page, random);
        }
        default -> {
          page.write(number);
          change(page, random);
        }
      }
    }
    afterChange.run();
  }

  private void load(long[] pages) throws IOException {
    CompletableFuture<Void> loaded = file.load(pages);
    Crew.await(loaded);
    try {
      loaded.join();
    } catch (CompletionException e) {
      throw new IOException("a load of " + file + " failed", e.getCause());
    }
  }

  /** Reads every page through the pool, and not through a ring, so that they compete for frames. */
  void readAll() throws IOException {
    read(file.scan(0, versions.length, Ring.NEVER));
  }

  private void read(PageScan scan) throws IOException {
    try (scan) {
      while (scan.next()) {
        check(scan);
      }
    }
  }

  private void changeEach(PageScan scan, SplittableRandom random) throws IOException {
    try (scan) {
      while (scan.next()) {
        change(scan, random);
        afterChange.run();
      }
    }
  }

  /** Others run while the page is half changed, so a write that copies it then stores a page that no read accepts. */
  private void change(PageCursor page, SplittableRandom random) {
    check(page);
    int number = (int) page.pageNumber();
    long mark = mark(id, number, ++versions[number]);
    page.putLong(0, mark);
    Crew.dawdle(random);
    page.putLong(LAST_MARK, mark);
  }

  private void check(PageCursor page) {
    int number = (int) page.pageNumber();
    long expected = mark(id, number, versions[number]);
    long first = page.getLong(0);
    long last = page.getLong(LAST_MARK);
    if (page.validate() && (first != expected || last != expected)) {
      throw new Violation("page " + number + " of " + file + " is stale or another's: expected="
          + Long.toHexString(expected) + ", first=" + Long.toHexString(first) + ", last="
          + Long.toHexString(last));
    }
  }
}
