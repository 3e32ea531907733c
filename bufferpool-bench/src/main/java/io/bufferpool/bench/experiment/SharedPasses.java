package io.bufferpool.bench.experiment;

import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.ParallelScan;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** Passes over one table that clients share. Whoever finds a pass used up starts the next. */
final class SharedPasses {
  private final PagedFile file;
  private final long pages;
  private final AtomicReference<ParallelScan> current;

  /** Loads the table, spread over all nodes. */
  SharedPasses(PagedFile file) throws IOException {
    this.file = file;
    this.pages = file.pageCount() / 2;
    try (PageCursor cursor = file.cursor()) {
      for (long page = 0; page < pages; page++) {
        cursor.peek(page);
      }
    }
    current = new AtomicReference<>(file.parallelScan(0, pages));
  }

  Client join() {
    return new Client();
  }

  /** One client's part in the passes. */
  final class Client implements Pager {
    private ParallelScan pass = Objects.requireNonNull(current.get());
    private PageScan scan = pass.join();

    @Override
    public PageCursor next() throws IOException {
      while (!scan.next()) {
        scan.close();
        if (pass.equals(current.get())) {
          current.compareAndSet(pass, file.parallelScan(0, pages));
        }
        pass = Objects.requireNonNull(current.get());
        scan = pass.join();
      }
      return scan;
    }

    @Override
    public void close() {
      scan.close();
    }
  }
}
