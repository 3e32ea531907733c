package io.bufferpool.bench.demo;

import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The demo's file, and what it must hold. A page is its version followed by words that depend on
 * page, version and offset, so that a lost, torn or misplaced write shows.
 */
final class StampedPages {
  private static final long MIX = 0x9e3779b97f4a7c15L;

  private final int pageSize;
  /** Counted apart from the pool: how often each page has been rewritten. */
  private final AtomicLongArray versions;

  StampedPages(int pages, int pageSize) {
    this.pageSize = pageSize;
    this.versions = new AtomicLongArray(pages);
  }

  int count() {
    return versions.length();
  }

  /** Returns the offset of a random word after the version. */
  int randomOffset(SplittableRandom random) {
    return random.nextInt(1, pageSize / Long.BYTES) * Long.BYTES;
  }

  /** Fills an empty file with every page at version 0. */
  void create(PagedFile file) throws IOException {
    for (int page = 0; page < count(); page++) {
      try (PageCursor cursor = file.allocate()) {
        stamp(cursor, page, 0);
      }
    }
  }

  /** Rewrites a page, held exclusively, as its next version. */
  void advance(PageCursor cursor, int page) throws IOException {
    long version = versions.getAndIncrement(page);
    checkVersion(cursor, page, version);
    stamp(cursor, page, version + 1);
  }

  /** Checks every word of every page, through a read stream. No writer may be running. */
  void checkAll(PagedFile file) throws IOException {
    if (file.pageCount() != count()) {
      throw new IOException(
          "check failed: the file has " + file.pageCount() + " pages, not " + count());
    }
    try (PageScan cursor = file.scan(0, count())) {
      for (int page = 0; cursor.next(); page++) {
        long version = versions.get(page);
        checkVersion(cursor, page, version);
        for (int offset = Long.BYTES; offset < pageSize; offset += Long.BYTES) {
          checkWord(page, version, offset, cursor.getLong(offset));
        }
      }
    }
  }

  static void checkWord(int page, long version, int offset, long found) throws IOException {
    if (found != word(page, version, offset)) {
      throw new IOException(
          "check failed: page " + page + " has foreign bytes at offset " + offset);
    }
  }

  private static void checkVersion(PageCursor cursor, int page, long expected) throws IOException {
    long found = cursor.getLong(0);
    if (found != expected) {
      throw new IOException(
          "check failed: page " + page + " has version " + found + ", not " + expected);
    }
  }

  private void stamp(PageCursor cursor, int page, long version) {
    cursor.putLong(0, version);
    for (int offset = Long.BYTES; offset < pageSize; offset += Long.BYTES) {
      cursor.putLong(offset, word(page, version, offset));
    }
  }

  private static long word(int page, long version, int offset) {
    return ((page + 1) * MIX + version) * MIX + offset;
  }
}
