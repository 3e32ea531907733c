package io.bufferpool.testing;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.stamp;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** The steps that tests of scans, loads and parallel writes share. */
public final class Streams {
  private Streams() {}

  /** Returns so many even pages from 0, of which no two can share a transfer. */
  public static long[] scattered(int count) {
    return LongStream.range(0, count).map(index -> 2 * index).toArray();
  }

  /** Scans a list of a stamped store's pages, and checks the order and the bytes. */
  public static void scanAll(PagedFile file, long... pages) throws IOException {
    try (PageScan scan = file.scan(pages)) {
      for (long page : pages) {
        expectNext(scan, page);
      }
      assertFalse(scan.next());
    }
  }

  public static void expectNext(PageScan scan, long page) throws IOException {
    assertTrue(scan.next());
    assertEquals(page, scan.pageNumber());
    assertEquals(stamp(page), scan.getLong(0));
  }

  /** Changes pages in a way that {@link #assertStored} knows. */
  public static void change(PagedFile file, long... pages) throws IOException {
    for (long page : pages) {
      put(file, page, ~page);
    }
  }

  public static void assertStored(MemoryStore store, long... pages) {
    for (long page : pages) {
      assertEquals(~page, store.longAt(page * PAGE));
    }
  }

  /** Returns a future's result, and fails if it hangs. */
  public static <T> T finish(Future<T> future) throws Exception {
    return future.get(Await.LIMIT.toSeconds(), TimeUnit.SECONDS);
  }

  /** Returns the cause with which a future fails. */
  public static Throwable failureOf(Future<?> future) {
    return assertThrows(ExecutionException.class, () -> finish(future)).getCause();
  }
}
