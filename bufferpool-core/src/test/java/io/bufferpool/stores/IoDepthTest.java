package io.bufferpool.stores;

import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Streams.assertStored;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scanAll;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Cached;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class IoDepthTest {
  private final MemoryStore store = stamped(2048);
  private final AtomicInteger inStore = new AtomicInteger();
  private final AtomicInteger most = new AtomicInteger();

  @TempDir
  Path folder;

  enum Work {
    SCAN,
    LOAD,
    PREFETCH,
    WARM_UP,
    FLUSH,
    CHECKPOINT
  }

  private void watch(Runnable step) {
    MemoryStore.Hook hook = position -> {
      most.accumulateAndGet(inStore.incrementAndGet(), Math::max);
      step.run();
      inStore.decrementAndGet();
    };
    store.before(Op.READ, hook).before(Op.WRITE, hook);
  }

  @ParameterizedTest
  @EnumSource(Work.class)
  void isReachedAndNeverExceededOverAStoreThatBlocks(Work work) throws Exception {
    long[] pages = scattered(100);
    Path list = folder.resolve("list");
    try (BufferPool pool = small(1024).build();
        Gate gate = new Gate()) {
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(12));
      if (work == Work.FLUSH || work == Work.CHECKPOINT) {
        change(file, pages);
      } else if (work == Work.WARM_UP) {
        scanAll(file, pages);
        pool.saveResidentPages(list);
        Arrays.stream(pages).forEach(file::dontNeed);
      }
      long before = store.count(Op.READ) + store.count(Op.WRITE);
      watch(gate::pass);
      Task<Void> task = Task.run(() -> {
        switch (work) {
          case SCAN -> scanAll(file, pages);
          case LOAD -> finish(file.load(pages));
          case PREFETCH -> {
            file.prefetch(pages);
            Cached.awaitReadAhead(file, 100);
          }
          case WARM_UP -> assertEquals(100, finish(pool.warmUp(list)));
          case FLUSH -> file.flush();
          case CHECKPOINT -> pool.checkpoint();
        }
      });
      gate.awaitArrivals(12);
      assertEquals(12, file.stats().transfersInFlight());
      gate.open();
      task.join();
      assertEquals(12, most.get());
      assertEquals(100, store.count(Op.READ) + store.count(Op.WRITE) - before);
    }
  }

  @Test
  void isThirtyTwoByDefaultAndThenDoesNotHoldUpAMiss() throws Exception {
    try (BufferPool pool = small(1024).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store);
      CompletableFuture<Void> load = file.load(scattered(100));
      gate.awaitArrivals(32);
      store.heal();
      assertEquals(stamp(1), get(file, 1));
      assertEquals(32, file.stats().transfersInFlight());
      gate.open();
      finish(load);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void boundsMissesEvictionsScansAndFlushesTogether(int depth) throws Exception {
    watch(Thread::yield);
    try (BufferPool pool = small(64).build()) {
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(depth));
      Task.runAll(6, thread -> {
        long[] own = LongStream.range(0, 100).map(index -> 6 * index + thread).toArray();
        change(file, own);
        scanAll(file, new SplittableRandom(thread).longs(100, 600, 2048).toArray());
        file.flush();
        assertStored(store, own);
      });
    }
    assertTrue(most.get() <= depth, most + " transfers at once");
  }

  @Test
  void aMissThatWaitsForASlotSleepsUntilOneIsFree() throws Exception {
    try (BufferPool pool = small(64).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(1));
      Task<Long> first = Task.call(() -> get(file, 0));
      gate.awaitArrivals(1);
      AtomicLong id = new AtomicLong();
      Task<Long> second = Task.call(() -> {
            id.set(Thread.currentThread().getId());
            return get(file, 2);
          })
          .awaitParked();
      ThreadMXBean threads = ManagementFactory.getThreadMXBean();
      long parks = threads.getThreadInfo(id.get()).getWaitedCount();
      try (PageCursor cursor = file.cursor()) {
        assertFalse(cursor.tryRead(0, BRIEF));
      }
      long more = threads.getThreadInfo(id.get()).getWaitedCount() - parks;
      gate.open();
      assertEquals(stamp(0), first.join());
      assertEquals(stamp(2), second.join());
      assertTrue(more <= 2, "It woke " + more + " times");
    }
  }
}
