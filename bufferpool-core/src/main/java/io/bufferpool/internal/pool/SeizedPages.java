package io.bufferpool.internal.pool;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.LatchWait;
import io.bufferpool.internal.table.Latches;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.StateWord;
import java.util.Arrays;

/**
 * The resident pages of a file from some number up, held exclusively with no write in flight, so
 * that they can be dropped all together or not at all. New holds on them must already be refused.
 */
final class SeizedPages implements AutoCloseable {
  private final PoolParts parts;
  private final CachedFile file;
  private long[] pages = new long[16];
  private int count;

  private SeizedPages(PoolParts parts, CachedFile file) {
    this.parts = parts;
    this.file = file;
  }

  /** Waits for each page from {@code from} and keeps it, or throws and keeps none. */
  static SeizedPages from(PoolParts parts, CachedFile file, long from) throws PoolTimeoutException {
    awaitHolds(parts, file, from); // A load among them may need the frame of another.
    SeizedPages seized = new SeizedPages(parts, file);
    try {
      Deadline deadline = parts.deadline();
      PageTable table = file.table();
      for (long page = table.nextPage(from);
          page != PageTable.NONE;
          page = table.nextPage(page + 1)) {
        seized.add(page, deadline);
      }
      return seized;
    } catch (PoolTimeoutException | RuntimeException | Error e) {
      seized.close();
      throw e;
    }
  }

  /** Waits for one page and keeps it, if it is resident. */
  static SeizedPages only(PoolParts parts, CachedFile file, long page) throws PoolTimeoutException {
    SeizedPages seized = new SeizedPages(parts, file);
    seized.add(page, parts.deadline());
    return seized;
  }

  /** Waits until each page has been idle once, keeping none. */
  static void awaitHolds(PoolParts parts, CachedFile file) throws PoolTimeoutException {
    awaitHolds(parts, file, 0);
  }

  private static void awaitHolds(PoolParts parts, CachedFile file, long from)
      throws PoolTimeoutException {
    SeizedPages seized = new SeizedPages(parts, file);
    Deadline deadline = parts.deadline();
    PageTable table = file.table();
    for (long page = table.nextPage(from);
        page != PageTable.NONE;
        page = table.nextPage(page + 1)) {
      seized.add(page, deadline);
      seized.close();
    }
  }

  private void add(long page, Deadline deadline) throws PoolTimeoutException {
    if (count == pages.length) {
      pages = Arrays.copyOf(pages, 2 * count);
    }
    long[] chunk = file.table().chunk(page);
    if (chunk == null) {
      return;
    }
    long result = file.latches().tryAcquire(chunk, page, Access.SEIZE, false);
    if (result == Latches.BUSY) {
      result = LatchWait.await(file.latches(), chunk, page, Access.SEIZE, deadline, () -> false);
    }
    if (result == Latches.BUSY) {
      throw file.timeout(page, deadline);
    }
    if (result != StateWord.ABSENT) {
      pages[count++] = page;
    }
  }

  boolean anyDirty() {
    return Arrays.stream(pages, 0, count)
        .anyMatch(page -> (file.table().state(page) & StateWord.DIRTY) != 0);
  }

  /** Frees the pages' frames, and loses their changes. */
  void drop() {
    while (count > 0) {
      long page = pages[--count];
      parts.residents.drop(file, file.table().heldChunk(page), page);
    }
  }

  /** Lets go of the pages that were not dropped. */
  @Override
  public void close() {
    while (count > 0) {
      long page = pages[--count];
      file.latches().releaseExclusive(file.table().heldChunk(page), page, 0);
    }
  }
}
