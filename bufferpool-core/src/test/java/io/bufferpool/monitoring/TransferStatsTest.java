package io.bufferpool.monitoring;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.failureOf;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scanAll;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.AccessStats;
import io.bufferpool.BufferPool;
import io.bufferpool.Operation;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class TransferStatsTest {
  private final MemoryStore store = stamped(256);

  @Test
  void transfersAreInFlightFromTheirStartToTheirEndEvenIfTheyFail() throws Exception {
    try (BufferPool pool = small(256).build();
        Gate gate = new Gate()) {
      PagedFile file = pool.open(store.before(Op.READ, position -> {
        gate.pass();
        throw new IOException("bad sector");
      }));
      CompletableFuture<Void> load = file.load(scattered(3));
      Task<Long> miss = Task.call(() -> get(file, 99));
      gate.awaitArrivals(4);
      assertEquals(4, file.stats().transfersInFlight());
      assertEquals(4, pool.stats().transfersInFlight());
      gate.open();
      assertEquals("bad sector", failureOf(load).getMessage());
      assertCausedBy("bad sector", miss::join);
      assertEquals(0, file.stats().transfersInFlight());
      assertEquals(0, pool.stats().transfersInFlight());
    }
  }

  @Test
  void eachTransferIsCountedOnceWithItsSize() throws Exception {
    try (BufferPool pool = small(256).build()) {
      PagedFile file = pool.open(store.transferAtMost(100));
      finish(file.load(new long[] {0, 1, 2, 3, 4, 5, 6, 7, 20}));
      change(file, 1, 2, 3, 4);
      file.flush();
      for (AccessStats stats : List.of(file.stats(), pool.stats())) {
        assertSizes(stats.transferBytes(Operation.READ), 1, 8);
        assertSizes(stats.transferBytes(Operation.WRITE), 4);
        assertSizes(stats.transferBytes(Operation.FORCE));
      }
    }
  }

  private static void assertSizes(Histogram bytes, int... pages) {
    assertEquals(pages.length, bytes.getTotalCount());
    for (long size : pages) {
      assertEquals(1, bytes.getCountAtValue(size * PAGE));
    }
  }

  @Test
  void pagesReadAheadAreUnusedOnlyIfTheyLeaveWithoutAnAccess() throws Exception {
    try (BufferPool pool = small(64).build()) {
      PagedFile file = pool.open(store);
      finish(file.load(scattered(10)));
      scanAll(file, 0, 2);
      get(file, 4);
      get(file, 101);
      assertEquals(0, file.stats().pagesReadAheadUnused());
      evictAll(pool);
      for (AccessStats stats : List.of(file.stats(), pool.stats())) {
        assertEquals(10, stats.pagesReadAhead());
        assertEquals(7, stats.pagesReadAheadUnused());
      }
    }
  }
}
