package io.bufferpool.internal.pool;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.util.Arrays;

/**
 * The resident pages of a file from some number up, held exclusively with no write in flight, so
 * that they can be dropped all together or not at all. New holds on them must already be refused.
 */
final class SeizedPages implements AutoCloseable {

  private final CachedFile file;
  private long[] pages = new long[16];
  private int count;

  private SeizedPages(CachedFile file) {

    this.file = file;
  }

  /** Waits for each page from {@code from} and keeps it, or throws and keeps none. */
  static SeizedPages from(CachedFile file, long from) throws PoolTimeoutException {
    awaitHolds(file, from); // A load among them may need the frame of another.
    SeizedPages seized = new SeizedPages(file);
    try {
      Deadline deadline = file.deadline();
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
  static SeizedPages only(CachedFile file, long page) throws PoolTimeoutException {
    SeizedPages seized = new SeizedPages(file);
    seized.add(page, file.deadline());
    return seized;
  }

  /** Waits until each page has been idle once, keeping none. */
  static void awaitHolds(CachedFile file) throws PoolTimeoutException {
    awaitHolds(file, 0);
  }

  /** Waits until no page has an exclusive hold that began before the call. */
  static void awaitExclusiveHolds(CachedFile file) throws PoolTimeoutException {
    Deadline deadline = file.deadline();
    PageTable table = file.table();
    for (long page = table.nextPage(0); page != PageTable.NONE; page = table.nextPage(page + 1)) {
      if (PageState.isExclusive(table.state(page))
          && file.acquire(page, Access.PEEK, deadline) == PageState.BUSY) {
        throw file.timeout(page, deadline);
      }
    }
  }

  private static void awaitHolds(CachedFile file, long from) throws PoolTimeoutException {
    SeizedPages seized = new SeizedPages(file);
    Deadline deadline = file.deadline();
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
    long result = file.acquire(page, Access.SEIZE, deadline);
    if (result == PageState.BUSY) {
      throw file.timeout(page, deadline);
    }
    if (result != PageState.ABSENT) {
      pages[count++] = page;
    }
  }

  boolean anyDirty() {
    return Arrays.stream(pages, 0, count)
        .anyMatch(page -> PageState.isDirty(file.table().state(page)));
  }

  /** Frees the pages' frames, and loses their changes. */
  void drop(Residents residents) {
    while (count > 0) {
      long page = pages[--count];
      residents.drop(file, page);
    }
  }

  /** Lets go of the pages that were not dropped. */
  @Override
  public void close() {
    while (count > 0) {
      long page = pages[--count];
      file.latches().releaseExclusive(page);
    }
  }
}
