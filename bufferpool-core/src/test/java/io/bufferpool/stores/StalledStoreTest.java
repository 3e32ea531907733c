package io.bufferpool.stores;

import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Streams.assertStored;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scanAll;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that stalls holds up only its own pages. */
class StalledStoreTest {
  private static MemoryStore stalling(Op op, Gate gate) {
    return stamped(1024).before(op, position -> gate.pass());
  }

  private static void useAHealthyFile(BufferPool pool) throws Exception {
    MemoryStore store = stamped(600);
    long[] all = LongStream.range(0, 600).toArray();
    Task.run(() -> {
          try (PagedFile file = pool.open(store)) {
            finish(file.load(scattered(8)));
            scanAll(file, all);
            change(file, all);
          }
        })
        .join();
    assertStored(store, all);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stuckReadsOfManyStoresLeaveFramesBuffersAndThreads(boolean scans) throws Exception {
    List<Task<Void>> stuck = new ArrayList<>();
    try (BufferPool pool = small(256).timeout(Duration.ofSeconds(5)).build();
        Gate gate = new Gate()) {
      for (int index = 0; index < 24; index++) {
        MemoryStore store = stalling(Op.READ, gate);
        PagedFile file = pool.open(store);
        long[] pages = LongStream.range(0, 40).toArray();
        stuck.add(Task.run(() -> {
          if (scans) {
            scanAll(file, pages);
          } else {
            finish(file.load(pages));
          }
        }));
        Await.until("the store is stuck", Duration.ofSeconds(10), () -> store.count(Op.READ) > 0);
      }
      useAHealthyFile(pool);
      gate.open();
      Task.joinAll(stuck);
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = Op.class,
      names = {"WRITE", "FORCE"})
  void stuckFlushesOfManyStoresHoldUpNoOtherFile(Op op) throws Exception {
    List<Task<Void>> stuck = new ArrayList<>();
    try (BufferPool pool = small(256).build();
        Gate gate = new Gate()) {
      for (int index = 0; index < 16; index++) {
        PagedFile file = pool.open(stalling(op, gate));
        change(file, 0, 1, 5);
        stuck.add(Task.run(file::flush));
      }
      gate.awaitArrivals(op == Op.WRITE ? 32 : 16);
      useAHealthyFile(pool);
      gate.open();
      Task.joinAll(stuck);
    }
  }

  @Test
  void aStuckOpenHoldsUpNoOtherAndTwoOpensOfItShareTheFile() throws Exception {
    try (BufferPool pool = small(64).timeout(Duration.ofSeconds(5)).build();
        Gate gate = new Gate()) {
      MemoryStore store = stalling(Op.SIZE, gate);
      Task<PagedFile> first = Task.call(() -> pool.open(store));
      gate.awaitArrivals(1);
      useAHealthyFile(pool);
      Task<PagedFile> second = Task.call(() -> pool.open(store)).awaitParked();
      gate.open();
      put(first.join(), 0, 7);
      assertEquals(7, get(second.join(), 0));
      assertEquals(1, store.count(Op.SIZE));
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aMissLeavesAnotherStoresDirtyPagesAloneWhileCleanFramesExist(Eviction eviction)
      throws Exception {
    try (BufferPool pool = small(64).eviction(eviction).build();
        Gate gate = new Gate()) {
      change(pool.open(stalling(Op.WRITE, gate)), scattered(8));
      PagedFile healthy = pool.open(stamped(1000));
      Task.run(() -> {
            try (PageCursor cursor = healthy.cursor()) {
              for (int step = 0; step < 4000; step++) {
                assertTrue(cursor.tryRead(step / 2 % 1000, BRIEF));
              }
            }
          })
          .join();
      assertEquals(0, pool.stats().writes());
    }
  }

  @Test
  void aMissWithNoOtherFrameWritesNoPageOfAStoreWhoseFlushIsStuck() throws Exception {
    try (BufferPool pool = small(16).build();
        Gate gate = new Gate()) {
      PagedFile file = pool.open(stalling(Op.WRITE, gate));
      PagedFile healthy = pool.open(stamped(1));
      change(file, 0);
      Task<Void> flush = Task.run(file::flush);
      gate.awaitArrivals(1);
      change(file, LongStream.range(1, 16).toArray());
      Task.run(() -> {
            try (PageCursor cursor = healthy.cursor()) {
              assertFalse(cursor.tryRead(0, BRIEF));
            }
          })
          .join();
      gate.open();
      flush.join();
      assertEquals(stamp(0), get(healthy, 0));
    }
  }

  @Test
  void aMissInAFullGroupPassesOverTheDirtyPagesOfAStoreWhoseFlushIsStuck() throws Exception {
    try (BufferPool pool = small(256).build();
        Gate gate = new Gate()) {
      FileOptions grouped = FileOptions.defaults().withGroup(pool.group("both", 0, 32 * PAGE));
      PagedFile file = pool.open(stalling(Op.WRITE, gate), grouped);
      PagedFile healthy = pool.open(stamped(500), grouped);
      change(file, 0);
      Task<Void> flush = Task.run(file::flush);
      gate.awaitArrivals(1);
      change(file, scattered(8));
      Task.run(() -> {
            for (long page = 0; page < 500; page++) {
              assertEquals(stamp(page), get(healthy, page));
            }
          })
          .join();
      assertFalse(flush.isDone());
      gate.open();
      flush.join();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3})
  void aMissInAGroupFullOfAStalledStoresPagesDoesNotWaitForTheStuckWrite(long stuck)
      throws Exception {
    try (BufferPool pool =
            small(256).backgroundWriter(false).timeout(Duration.ofDays(1)).build();
        Gate gate = new Gate()) {
      FileOptions grouped = FileOptions.defaults().withGroup(pool.group("both", 0, 4 * PAGE));
      MemoryStore stuckAtOnePage = stamped(4).before(Op.WRITE, position -> {
        if (position == stuck * PAGE) {
          gate.pass();
        }
      });
      PagedFile file = pool.open(stuckAtOnePage, grouped);
      PagedFile healthy = pool.open(stamped(1), grouped);
      for (long page = 0; page < 4; page++) {
        get(
            file,
            page); // In order, so that the hand meets the stuck page first in one of the cases.
      }
      change(file, stuck);
      Task<Void> flush = Task.run(file::flush);
      gate.awaitArrivals(1);
      change(file, LongStream.range(0, 4).filter(page -> page != stuck).toArray());
      Task.run(() -> assertEquals(stamp(0), get(healthy, 0))).join();
      assertFalse(flush.isDone());
      gate.open();
      flush.join();
    }
  }

  @Test
  void aMissInAFullGroupPassesOverAStoreWhoseStuckReadHasItsOnlySlot() throws Exception {
    try (BufferPool pool = small(256).build();
        Gate gate = new Gate()) {
      FileOptions grouped = FileOptions.defaults().withGroup(pool.group("both", 0, 4 * PAGE));
      MemoryStore store = stamped(4);
      PagedFile file = pool.open(store, grouped.withIoDepth(1));
      PagedFile healthy = pool.open(stamped(1), grouped);
      change(file, 0, 1, 2);
      store.before(Op.READ, position -> gate.pass());
      Task<Long> read = Task.call(() -> get(file, 3));
      gate.awaitArrivals(1);
      Task.run(() -> assertEquals(stamp(0), get(healthy, 0))).join();
      gate.open();
      assertEquals(stamp(3), read.join());
    }
  }

  @Test
  void theBackgroundWriterMovesOnIfAStuckReadTakesTheSlotThatItSawFree() throws Exception {
    try (BufferPool pool = small(16).dirtyLimit(1.0 / 16).build();
        Gate copying = new Gate();
        Gate reading = new Gate()) {
      PageHook pause = new PageHook() {
        @Override
        public void beforeWrite(long page, ByteBuffer bytes) {
          copying.pass();
        }

        @Override
        public boolean afterRead(long page, ByteBuffer bytes) {
          return true;
        }
      };
      MemoryStore store = stamped(64);
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(1).withHook(pause));
      PagedFile healthy = pool.open(zeroed(8));
      change(file, 0, 2);
      copying.awaitArrivals(1);
      store.before(Op.READ, position -> reading.pass());
      Task<Long> miss = Task.call(() -> get(file, 9));
      reading.awaitArrivals(1);
      copying.open();
      change(healthy, 0, 2, 4, 6);
      Await.until(
          "the healthy file is written",
          Duration.ofSeconds(10),
          () -> healthy.stats().writes(WriteCause.BACKGROUND) > 0);
      assertEquals(0, store.count(Op.WRITE));
      reading.open();
      miss.join();
      file.flush();
      assertStored(store, 0, 2);
    }
  }
}
