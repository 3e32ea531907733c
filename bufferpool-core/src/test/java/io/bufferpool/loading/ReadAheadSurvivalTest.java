package io.bufferpool.loading;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Streams.expectNext;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.testing.Cached;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Pages that were read ahead stay until they are used, in a pool that is full of pages in use. */
class ReadAheadSurvivalTest {
  private static BufferPool warm(Eviction eviction) throws IOException {
    BufferPool pool = small(1024).eviction(eviction).build();
    SplittableRandom random = new SplittableRandom(1);
    try (PageCursor cursor = pool.open(zeroed(3072)).cursor()) {
      for (int step = 0; step < 30_000; step++) {
        cursor.peek((long) (3072 * Math.pow(random.nextDouble(), 4)));
      }
    }
    return pool;
  }

  @ParameterizedTest
  @CsvSource({
    "ADAPTIVE,4",
    "ADAPTIVE,40",
    "HOT_COOL,4",
    "HOT_COOL,40",
    "CLOCK_SWEEP,4",
    "CLOCK_SWEEP,40"
  })
  void scansThatAdvanceInTurnReadEachPageOnce(Eviction eviction, int count) throws IOException {
    try (BufferPool pool = warm(eviction);
        Holds holds = new Holds()) {
      List<MemoryStore> stores = new ArrayList<>();
      List<PageScan> scans = new ArrayList<>();
      for (int index = 0; index < count; index++) {
        stores.add(stamped(600).transferAtMost(PAGE));
        scans.add(
            pool.open(stores.get(index)).scan(0, 600, index % 2 == 0 ? Ring.NEVER : Ring.AUTO));
        holds.add(scans.get(index));
      }
      for (int page = 0; page < 600; page++) {
        for (PageScan scan : scans) {
          expectNext(scan, page);
        }
      }
      assertEquals(
          Collections.nCopies(count, 600L),
          stores.stream().map(store -> store.count(Op.READ)).toList());
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void prefetchedPagesOutlastOtherMisses(Eviction eviction) throws IOException {
    try (BufferPool pool = warm(eviction)) {
      PagedFile file = pool.open(stamped(256));
      file.prefetch(0, 256);
      Cached.awaitReadAhead(file, 256);
      PagedFile other = pool.open(stamped(256));
      for (int page = 0; page < 256; page++) {
        get(other, page);
      }
      for (int page = 0; page < 256; page++) {
        assertEquals(stamp(page), get(file, page));
      }
      assertEquals(0, file.stats().misses());
    }
  }
}
