package io.bufferpool.loading;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Streams.expectNext;
import static io.bufferpool.testing.Streams.scanAll;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.bufferpool.BufferPool;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.PolledStore;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListScanTest {
  private final MemoryStore store = stamped(2048);

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 16, 256, 4096})
  void visitsItsPagesInTheGivenOrderWithRepeats(int frames) throws IOException {
    SplittableRandom random = new SplittableRandom(frames);
    try (BufferPool pool = small(frames).build()) {
      PagedFile file = pool.open(store.transferAtMost(700));
      scanAll(file);
      for (int spread : new int[] {4, 100, 2048}) {
        scanAll(file, random.longs(400, 0, spread).toArray());
      }
      evictAll(pool);
    }
  }

  @Test
  void aRepeatedPageIsReadOnceAndMissedOnce() throws IOException {
    try (BufferPool pool = small(1024).build()) {
      PagedFile file = pool.open(store);
      scanAll(file, 9, 9, 40, 9, 7, 40, 7);
      assertEquals(3, store.count(Op.READ));
      assertEquals(3, file.stats().misses());
      assertEquals(4, file.stats().hits());
    }
  }

  @Test
  void neighboursShareAReadInWhateverOrderTheyAreListed() throws IOException {
    try (BufferPool pool = small(1024).build()) {
      scanAll(pool.open(store), 13, 101, 10, 12, 100, 11, 102);
      assertEquals(2, store.count(Op.READ));
    }
  }

  @Test
  void aFailedPageFailsOnlyItsOwnStepWhichCanBeRepeated() throws IOException {
    store.transferAtMost(PAGE).before(Op.READ, position -> {
      if (position == 5 * PAGE) {
        throw new IOException("bad sector");
      }
    });
    try (BufferPool pool = small(256).build();
        PageScan scan = pool.open(store).scan(new long[] {4, 6, 3, 7, 5, 8})) {
      for (long page : new long[] {4, 6, 3, 7}) {
        expectNext(scan, page);
      }
      assertCausedBy("bad sector", scan::next);
      store.heal();
      expectNext(scan, 5);
      expectNext(scan, 8);
      assertFalse(scan.next());
      evictAll(pool);
    }
  }

  @Test
  void theListIsCheckedAndCopied() throws IOException {
    try (BufferPool pool = small(64).build()) {
      PagedFile file = pool.open(store);
      assertRefused(IndexOutOfBoundsException.class, () -> file.scan(new long[] {0, 2048}), 2048);
      assertRefused(IndexOutOfBoundsException.class, () -> file.scan(new long[] {-1}), -1);
      long[] pages = {5};
      try (PageScan scan = file.scan(pages)) {
        pages[0] = 6;
        expectNext(scan, 5);
      }
    }
  }

  /** The reads end on another thread, just as the scan reaches their pages. */
  @Test
  void everyPageCountsAsOneMissAndAsUsedHoweverTheReadsRace() throws Exception {
    PolledStore polled = new PolledStore(stamped(1 << 17));
    AtomicBoolean over = new AtomicBoolean();
    Task<Void> completer = Task.run(() -> {
      while (!over.get()) {
        polled.poll();
      }
    });
    try (BufferPool pool = small(16).build()) {
      PagedFile file = pool.open(polled);
      scanAll(file, scattered(1 << 16));
      evictAll(pool);
      assertEquals(1 << 16, file.stats().misses());
      assertEquals(0, file.stats().pagesReadAheadUnused());
    } finally {
      over.set(true);
    }
    completer.join();
  }
}
