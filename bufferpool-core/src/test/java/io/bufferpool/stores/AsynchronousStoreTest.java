package io.bufferpool.stores;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Streams.assertStored;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.expectNext;
import static io.bufferpool.testing.Streams.scanAll;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.PolledStore;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AsynchronousStoreTest {
  private final MemoryStore bytes = stamped(2048);
  private final PolledStore store = new PolledStore(bytes);

  private static BufferPool.Builder pool(int frames) {
    return small(frames).timeout(Duration.ofSeconds(5));
  }

  @Test
  void scansFlushesAndCheckpointsFillItsDepthWithNoThread() throws IOException {

    bytes.transferAtMost(200);
    try (BufferPool pool = pool(1024)
        .threadFactory(task -> {
          throw new IllegalStateException("no threads");
        })
        .build()) {
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(8));
      scanAll(file, scattered(100));
      assertEquals(8, store.mostPending.getAndSet(0));
      change(file, scattered(50));
      file.flush();
      assertEquals(8, store.mostPending.getAndSet(0));
      assertStored(bytes, scattered(50));
      change(file, scattered(100));
      pool.checkpoint();
      assertEquals(8, store.mostPending.get());
      assertStored(bytes, scattered(100));
    }
  }

  @Test
  void failedWritesLeaveTheirPagesDirtyAndNothingIsForced() throws IOException {
    try (BufferPool pool = pool(256).build()) {
      PagedFile file = pool.open(store);
      change(file, scattered(40));
      bytes.failing(Op.WRITE, "disk full");
      assertCausedBy("disk full", file::flush);
      assertEquals(40, file.stats().dirtyPages());
      assertEquals(0, bytes.count(Op.FORCE));
      bytes.heal();
      file.flush();
      assertStored(bytes, scattered(40));
    }
  }

  enum Waiter {
    CLOSE,
    DELETE,
    TRUNCATE,
    DISCARD,
    READ,
    MISS_OF_ANOTHER_FILE
  }

  @ParameterizedTest
  @EnumSource(Waiter.class)
  void whoeverWaitsForAReadThatAScanLeftBehindPollsTheStore(Waiter waiter) throws IOException {
    Gate poolThreads = new Gate();
    try (BufferPool pool = pool(256).threadFactory(poolThreads::newThread).build();
        poolThreads) {
      PagedFile file = pool.open(store);
      try (PageScan scan = file.scan(new long[] {20, 10})) {
        expectNext(scan, 20);
      }
      assertEquals(1, store.pending());
      if (waiter == Waiter.MISS_OF_ANOTHER_FILE) {
        poolThreads
            .open(); // A miss calls no store but its own, so a thread of the pool's polls for it.
      }
      switch (waiter) {
        case CLOSE -> file.close();
        case DELETE -> file.delete();
        case TRUNCATE -> file.truncate(0);
        case DISCARD -> file.discard(10);
        case READ -> assertEquals(stamp(10), get(file, 10));
        case MISS_OF_ANOTHER_FILE -> evictAll(pool);
      }
      assertEquals(0, store.pending());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whoeverWaitsForABackgroundWritePollsTheStore(boolean truncate) throws IOException {
    try (BufferPool pool = pool(16).dirtyLimit(1.0 / 16).build()) {
      PagedFile file = pool.open(store.pause(true));
      change(file, 0, 2);
      Await.until("a background write begins", () -> store.pending() == 1);
      store.pause(false);
      if (truncate) {
        file.discard(2);
        file.truncate(PAGE / 2);
      } else {
        file.flush();
      }
      assertStored(bytes, 0);
    }
  }
}
