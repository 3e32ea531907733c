package io.bufferpool.stores;

import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Streams.assertStored;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.expectNext;
import static io.bufferpool.testing.Streams.failureOf;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scanAll;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of transfers in flight when their file or the thread that began them goes away. */
class TransfersInFlightTest {
  private final MemoryStore store = stamped(1024);

  enum Ending {
    CLOSE,
    CLOSE_POOL,
    ABANDON,
    DELETE,
    TRUNCATE
  }

  private static void end(Ending ending, BufferPool pool, PagedFile file) throws IOException {
    switch (ending) {
      case CLOSE -> file.close();
      case CLOSE_POOL -> pool.close();
      case ABANDON -> file.abandon();
      case DELETE -> file.delete();
      case TRUNCATE -> file.truncate(0);
    }
  }

  private void endOnceTheGateOpens(Ending ending, BufferPool pool, PagedFile file, Gate gate)
      throws Exception {
    Task<Void> task = Task.run(() -> end(ending, pool, file)).awaitParked();
    assertEquals(0, store.count(Op.CLOSE) + store.count(Op.DELETE) + store.count(Op.TRUNCATE));
    gate.open();
    task.join();
    assertEquals(ending != Ending.TRUNCATE, store.isClosed());
    if (ending != Ending.CLOSE_POOL) {
      assertEquals(0, pool.stats().transfersInFlight());
      assertEquals(0, pool.stats().dirtyPages());
      evictAll(pool);
    }
  }

  @ParameterizedTest
  @EnumSource(Ending.class)
  void anEndingWaitsForReadsAndFailsTheRestOfTheirLoad(Ending ending) throws Exception {
    try (BufferPool pool = small(256).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(4));
      CompletableFuture<Void> load = file.load(scattered(100));
      gate.awaitArrivals(4);
      Task<Void> task = Task.run(() -> end(ending, pool, file)).awaitParked();
      assertEquals(0, store.count(Op.CLOSE) + store.count(Op.DELETE) + store.count(Op.TRUNCATE));
      gate.open();
      task.join();
      Class<?> expected =
          ending == Ending.TRUNCATE ? IndexOutOfBoundsException.class : IllegalStateException.class;
      assertInstanceOf(expected, failureOf(load));
      assertEquals(4, store.count(Op.READ));
      if (ending != Ending.CLOSE_POOL) {
        evictAll(pool);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Ending.class)
  void anEndingWaitsForBackgroundWrites(Ending ending) throws Exception {
    try (BufferPool pool = small(16).dirtyLimit(1.0 / 16).build();
        Gate gate = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      change(file, scattered(5));
      gate.awaitArrivals(4);
      endOnceTheGateOpens(ending, pool, file, gate);
      if (ending == Ending.TRUNCATE) {
        assertEquals(0, store.length());
      } else if (ending == Ending.CLOSE || ending == Ending.CLOSE_POOL) {
        assertStored(store, scattered(5));
        assertEquals(0, store.unforcedWrites());
      }
    }
  }

  @Test
  void theReadsOfAThreadThatHasEndedStillArrive() throws Exception {
    try (BufferPool pool = small(256).build();
        Gate gate = new Gate()) {
      PagedFile file = pool.open(store.before(Op.READ, position -> {
        if (position > 0) {
          gate.pass();
        }
      }));
      Task.run(() -> {
            try (PageScan scan = file.scan(scattered(8))) {
              expectNext(scan, 0);
            }
          })
          .join();
      assertEquals(7, file.stats().transfersInFlight());
      gate.open();
      scanAll(file, scattered(8));
      assertEquals(8, store.count(Op.READ));
      evictAll(pool);
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = Op.class,
      names = {"READ", "WRITE"})
  void aThreadThatIsInterruptedFinishesAndKeepsItsFlag(Op op) throws Exception {
    try (BufferPool pool = small(256).build();
        Gate gate = store.block(op)) {
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(4));
      Task<Boolean> task = Task.call(() -> {
        scanAll(file, scattered(20));
        change(file, scattered(20));
        file.flush();
        return Thread.interrupted();
      });
      gate.awaitArrivals(4);
      task.awaitParked().interrupt();
      gate.open();
      assertTrue(task.join());
      assertStored(store, scattered(20));
    }
  }

  @Test
  void virtualThreadsOnOneCarrierScanLoadAndFlush() throws Exception {
    assumeTrue(Runtime.version().feature() >= 21, "Virtual threads need Java 21 or later");
    List<String> oneCarrier = List.of(
        "-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1");
    assertTrue(ChildJvm.run(Crowd.class, oneCarrier).contains("all stored"));
  }

  /** The pool's own threads are virtual too. */
  static final class Crowd {
    private static final int THREADS = 200;

    public static void main(String[] arguments) throws Exception {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      ThreadFactory virtual = (ThreadFactory)
          Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
      MemoryStore.Hook sleep = position -> LockSupport.parkNanos(200_000);
      MemoryStore store = stamped(4096).before(Op.READ, sleep).before(Op.WRITE, sleep);
      try (BufferPool pool = small(512).threadFactory(virtual).build()) {
        PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(16));
        ExecutorService users = Executors.newCachedThreadPool(virtual);
        List<Future<?>> results = new ArrayList<>();
        for (int index = 0; index < THREADS; index++) {
          int own = index;
          results.add(users.submit(() -> {
            SplittableRandom random = new SplittableRandom(own);
            scanAll(file, random.longs(10, THREADS, 4096).toArray());
            finish(file.load(random.longs(4, THREADS, 4096).toArray()));
            change(file, own);
            file.flush();
            assertStored(store, own);
            return null;
          }));
        }
        for (Future<?> result : results) {
          finish(result);
        }
      }
      System.out.println("all stored");
    }
  }
}
