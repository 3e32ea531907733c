package io.bufferpool.internal.pool;

import io.bufferpool.internal.cursor.SizingCursor;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.write.Flusher;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Truncating a file and discarding a page.
 *
 * <p>Both keep one rule: while a store is shorter than its file, the file's last page is dirty. So
 * writing the dirty pages always brings the store to its exact length, with holes for the rest.
 */
final class Shrinking {
  private final Residents residents;
  private final Flusher flusher;
  private final CachedFile file;
  private final FileHandle handle;

  /** Runs a change after its record is in the log. */
  interface Logging {
    void around(Failures.Step change) throws IOException;
  }

  Shrinking(CachedFile file, FileHandle handle, Residents residents, Flusher flusher) {
    this.residents = residents;
    this.flusher = flusher;
    this.file = file;
    this.handle = handle;
  }

  /**
   * Cuts the file.
   *
   * <ol>
   *   <li>If the store is shorter than the cut, write the new last page. Leaving that page dirty
   *       would not do: a flush that has passed it already would find the old last page gone.
   *   <li>Hold that page, if the cut goes through it, and let its write end.
   *   <li>Refuse holds past the cut, and seize the pages there.
   *   <li>Cut the store. Up to here a failure changes nothing.
   *   <li>Drop those pages, and zero the last one's tail.
   * </ol>
   */
  void truncate(long size, Logging logging) throws IOException {
    boolean withinPage = size % file.pageSize() != 0;
    long pages = size / file.pageSize() + (withinPage ? 1 : 0);
    try (SizingCursor last = new SizingCursor(handle.entrance())) {
      while (size < file.extent().size()) {
        last.release();
        lengthenStore(last, size, pages - 1);
        if (!withinPage) {
          file.deadline().lock(file.extent().shapeLock(), "another change of the file's length");
        } else if (!last.moveIfInside(pages - 1, Access.EXCLUSIVE)
            || !file.extent().shapeLock().tryLock()) {
          last.release(); // The lock's owner may be a deeper cut, which waits for this page.
          last.awaitShapeChange();
          continue;
        }
        try {
          handle.checkOpen();
          file.durability().check();
          // Another truncation may have shortened the store since the first look.
          if (size < file.extent().size() && storeReaches(size)) {
            cut(size, pages, withinPage ? last : null, logging);
            return;
          }
        } finally {
          file.extent().shapeLock().unlock();
        }
      }
    }
  }

  /** Writes a page until the store has a length, unless a deeper cut makes that needless. */
  private void lengthenStore(SizingCursor cursor, long size, long page) throws IOException {
    Deadline deadline = file.deadline();
    while (storeEndsBefore(size)) {
      if (deadline.hasPassed()) {
        throw deadline.timeout(
            file + " to reach " + size + " bytes", "PageStore.size must count what was written");
      }
      if (cursor.moveIfInside(page, Access.EXCLUSIVE)) {
        cursor.keepLength();
        cursor.release();
        flusher.write(file, page, page + 1);
      } else {
        cursor.awaitShapeChange();
      }
    }
  }

  /** Asks under the shape lock, which a close waits for before it closes the store. */
  private boolean storeEndsBefore(long size) throws IOException {
    file.deadline().lock(file.extent().shapeLock(), "another change of the file's length");
    try {
      handle.checkOpen();
      return size < file.extent().size() && !storeReaches(size);
    } finally {
      file.extent().shapeLock().unlock();
    }
  }

  /**
   * In a file of whole pages, a page counts as stored once any of it is. A crash may have torn that page, so it must
   * not be read.
   */
  private boolean storeReaches(long size) throws IOException {
    return file.store().size() > size - (file.hasWholePages() ? file.pageSize() : 1);
  }

  private void cut(long size, long pages, @Nullable SizingCursor last, Logging logging)
      throws IOException {
    if (last != null) {
      Deadline deadline = file.deadline();
      if (!file.awaitWrite(pages - 1, deadline)) {
        throw file.timeout(pages - 1, deadline);
      }
    }
    file.extent().limitHolds(pages);
    try (SeizedPages cutOff = SeizedPages.from(file, pages)) {
      file.withheld().checkNoneIn(last == null ? pages : pages - 1, Long.MAX_VALUE);
      logging.around(() -> {
        file.io().length().truncate(size);
        file.durability().wrote(0);
      });
      file.extent().shrinkTo(size);
      residents.files().promises().unkeep(file, pages, Long.MAX_VALUE);
      cutOff.drop(residents);
      if (last != null) {
        last.zeroTail((int) (size - file.extent().position(pages - 1)));
      }
      if (file.isRepairable()) {
        Objects.requireNonNull(flusher.writer().doubleWrite()).truncated(file, pages);
      }
    } finally {
      file.extent().limitHolds(file.extent().pageCount());
    }
  }

  /** Drops a page with its changes. One that the store's length depends on is zeroed and kept instead. */
  void discard(long page) throws IOException {
    try (SeizedPages seized = SeizedPages.only(file, page)) {
      handle.checkOpen();
      file.withheld().checkNoneIn(page, page + 1);
      if (seized.anyDirty() && carriesLength(page)) {
        residents.zero(file, page);
      } else {
        seized.drop(residents);
      }
    }
  }

  /**
   * Tells whether a flush could leave the store short without this dirty page. A later page makes up
   * for it only once released, and not for a flush that began before the file grew.
   */
  private boolean carriesLength(long page) throws IOException {
    long last = file.extent().pageCount() - 1;
    boolean covered = page < last
        && PageState.isUnwritten(file.table().state(last))
        && !file.durability().isBeingFlushed();
    return !covered
        && file.store().size() < Math.min(file.extent().size(), file.extent().endOf(page));
  }
}
