package io.bufferpool.bench.experiment;

import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.util.function.LongSupplier;

/** One client's way through its pages, without end. */
interface Pager extends AutoCloseable {
  /** Holds the next page shared. The caller releases it. */
  PageCursor next() throws IOException;

  @Override
  void close();

  /** Returns one that reads the pages of a sequence. */
  static Pager of(PagedFile file, LongSupplier pages) {
    PageCursor cursor = file.cursor();
    return new Pager() {
      @Override
      public PageCursor next() throws IOException {
        cursor.read(pages.getAsLong());
        return cursor;
      }

      @Override
      public void close() {
        cursor.close();
      }
    };
  }
}
