package io.bufferpool.loading;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Streams.assertStored;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.failureOf;
import static io.bufferpool.testing.Streams.finish;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.testing.Cached;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadFutureTest {
  private final MemoryStore store = stamped(2048);

  @Test
  void completesOnlyOnceEveryPageIsResident() throws Exception {
    try (BufferPool pool = small(256).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store);
      finish(file.load(new long[0]));
      CompletableFuture<Void> load = file.load(new long[] {30, 2, 30, 1});
      gate.awaitArrivals(2);
      assertFalse(load.isDone());
      gate.open();
      finish(load);
      assertEquals(Set.of(1L, 2L, 30L), Cached.states(file, pool).keySet());
      assertEquals(2, store.count(Op.READ));
    }
  }

  @Test
  void aFailedPageFailsTheFutureAndCostsNoOtherPage() throws Exception {
    IOException fault = new IOException("bad sector");
    store.transferAtMost(PAGE).before(Op.READ, position -> {
      if (position == 5 * PAGE) {
        throw fault;
      }
    });
    try (BufferPool pool = small(256).build()) {
      PagedFile file = pool.open(store);
      assertSame(fault, failureOf(file.load(LongStream.range(0, 100).toArray())));
      assertEquals(99, residentPages(file));
      evictAll(pool);
    }
  }

  @Test
  void loadsAPageItselfWhenTheMissThatItWaitedForFails() throws Exception {
    try (BufferPool pool = small(64).build();
        Gate gate = new Gate()) {
      AtomicBoolean first = new AtomicBoolean(true);
      PagedFile file = pool.open(store.before(Op.READ, position -> {
        if (first.getAndSet(false)) {
          gate.pass();
          throw new IOException("once");
        }
      }));
      Task<Long> miss = Task.call(() -> get(file, 3));
      gate.awaitArrivals(1);
      CompletableFuture<Void> load = file.load(new long[] {3, 9});
      Cached.awaitReadAhead(file, 1);
      gate.open();
      assertCausedBy("once", miss::join);
      finish(load);
      assertEquals(2, residentPages(file));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 0", "64, 0", "64, 20", "64, 63"})
  void morePagesThanThePoolHasRoomForAreAllLoaded(int frames, int held) throws Exception {
    try (BufferPool pool = small(frames).timeout(Duration.ofSeconds(5)).build();
        Holds holds = new Holds()) {
      holds.read(pool.open(zeroed(held)), 0, held);
      PagedFile file = pool.open(store);
      finish(file.load(LongStream.range(0, frames + 10).toArray()));
      assertEquals(frames + 10, file.stats().pagesReadAhead());
    }
  }

  @Test
  void failsAtTheTimeoutIfEveryFrameStaysHeld() throws Exception {
    try (BufferPool pool = small(4).timeout(BRIEF).build();
        Holds holds = new Holds()) {
      PagedFile file = pool.open(store);
      holds.read(file, 0, 4);
      assertInstanceOf(PoolExhaustedException.class, failureOf(file.load(new long[] {9})));
    }
  }

  @Test
  void aCallbackMayTakeItsPagesLoadMoreAndCloseThePool() throws Exception {
    try (BufferPool pool = small(256).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store);
      CompletableFuture<Long> held = file.load(new long[] {0, 1, 2})
          .thenApply(done -> assertDoesNotThrow(() -> {
            long pages = file.stats().heldPages();
            change(file, 0, 1, 2);
            finish(file.load(new long[] {50}));
            pool.close();
            return pages;
          }));
      gate.open();
      assertEquals(0, finish(held));
      assertStored(store, 0, 1, 2);
    }
  }

  @Test
  void failsIfNoThreadCanBeHad() throws IOException {
    try (BufferPool pool = small(8).threadFactory(task -> null).build()) {
      assertInstanceOf(IOException.class, failureOf(pool.open(store).load(new long[] {1})));
    }
  }
}
