package io.bufferpool.durability;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.ForcedImage;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class CheckpointTest {
  private final RecordingLog log = new RecordingLog();
  private final MemoryStore store = zeroed(16);
  private final ForcedImage forced = new ForcedImage(store);

  private BufferPool.Builder logged() {
    return small(8).writeAheadLog(log).backgroundWriter(false);
  }

  private void assertRedoRestoresAll(long redoPoint) throws IOException {
    log.flushTo(log.currentLsn());
    ByteBuffer recovered = log.redo(forced.copy(), redoPoint);
    for (int page = 0; page < 16; page++) {
      assertEquals(log.lastLsnOf(page), recovered.getLong(page * PAGE), "page " + page);
    }
  }

  @Test
  void writesInOrderMergesNeighboursAndReturnsTheEndOfTheLog() throws IOException {
    List<Long> starts = new ArrayList<>();
    store.before(Op.WRITE, position -> starts.add(position / PAGE));
    try (BufferPool pool = logged().build()) {
      // One at a time, so that the store sees them in the order in which they begin.
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(1));
      for (int page : new int[] {12, 3, 8, 1, 13, 2}) {
        log.change(file, page);
      }
      assertEquals(6, pool.checkpoint());
      assertEquals(List.of(1L, 8L, 12L), starts);
      assertEquals(6, pool.stats().writes(WriteCause.CHECKPOINT));
      assertRedoRestoresAll(6);
      assertEquals(6, pool.checkpoint());
      assertEquals(1, store.count(Op.FORCE));
    }
  }

  @Test
  void returnsZeroWithoutALog() throws IOException {
    try (BufferPool pool = small(8).build()) {
      put(pool.open(store), 3, 7);
      assertEquals(0, pool.checkpoint());
      assertEquals(7, forced.firstLong(3));
    }
  }

  @Test
  void aRateLimitPausesBetweenWritesHoldingNothingUntilTheFileCloses() throws Exception {
    try (BufferPool pool = logged().build()) {
      PagedFile file = pool.open(store);
      log.change(file, 1);
      log.change(file, 5);
      assertRefused(IllegalArgumentException.class, () -> pool.checkpoint(0), "bytesPerSecond=0");
      Task<Long> checkpoint = Task.call(() -> pool.checkpoint(1));
      Await.until("the first write has ended", () -> pool.stats().writes() > 0);
      checkpoint.awaitParked();
      assertEquals(1, store.count(Op.WRITE));
      log.change(file, 1);
      log.change(file, 5);
      file.close();
      assertRedoRestoresAll(checkpoint.join());
    }
  }

  @Test
  void forcesWhatAnEvictionWrote() throws IOException {
    try (BufferPool pool = logged().build()) {
      log.change(pool.open(store), 3);
      evictAll(pool);
      assertEquals(0, forced.firstLong(3));
      assertEquals(1, pool.checkpoint());
      assertRedoRestoresAll(1);
    }
  }

  @Test
  void waitsForAWriterBetweenLoggingAndSetLsn() throws Exception {
    try (BufferPool pool = logged().build()) {
      Task<Long> checkpoint;
      try (PageCursor page = pool.open(store).write(3)) {
        page.putLong(0, log.append(3));
        checkpoint = Task.call(pool::checkpoint).awaitParked();
        page.setLsn(1);
      }
      assertEquals(1, checkpoint.join());
      assertRedoRestoresAll(1);
    }
  }

  @Test
  void waitsForAnEvictionsWriteAndThenForcesIt() throws Exception {
    try (BufferPool pool = logged().frames(1).build();
        Gate gate = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      log.change(file, 3);
      Task<Long> miss = Task.call(() -> get(file, 4));
      gate.awaitArrivals(1);
      Task<Long> checkpoint = Task.call(pool::checkpoint).awaitParked();
      gate.open();
      miss.join();
      assertRedoRestoresAll(checkpoint.join());
    }
  }

  @Test
  void waitsForAForceThatAnotherThreadBegan() throws Exception {
    try (BufferPool pool = logged().build();
        Gate gate = store.block(Op.FORCE)) {
      PagedFile file = pool.open(store);
      log.change(file, 3);
      Task<Void> flush = Task.run(file::flush);
      gate.awaitArrivals(1);
      Task<Long> checkpoint = Task.call(pool::checkpoint).awaitParked();
      gate.open();
      Task.joinAll(List.of(flush, checkpoint));
      assertEquals(1, store.count(Op.FORCE));
    }
  }

  @Test
  void aWriteThatEndsDuringAForceIsForcedAgain() throws Exception {
    try (BufferPool pool = logged().build();
        Gate gate = store.block(Op.FORCE)) {
      PagedFile file = pool.open(store);
      log.change(file, 3);
      Task<Void> flush = Task.run(file::flush);
      gate.awaitArrivals(1);
      log.change(file, 4);
      evictAll(pool);
      gate.open();
      flush.join();
      assertEquals(1, store.unforcedWrites());
      pool.checkpoint();
      assertEquals(0, store.unforcedWrites());
    }
  }

  @Test
  void eachCheckpointEndsAndIncludesAPageThatTwoThreadsKeepRewriting() throws Exception {
    AtomicBoolean stop = new AtomicBoolean();
    try (BufferPool pool = logged().build()) {
      PagedFile file = pool.open(store);
      List<Task<Void>> writers = Task.start(2, index -> {
        while (!stop.get()) {
          log.change(file, 3);
        }
      });
      try {
        for (int round = 0; round < 20; round++) {
          long before = log.currentLsn();
          Await.until("the page changes", () -> log.currentLsn() > before);
          long redoPoint = pool.checkpoint();
          assertTrue(redoPoint > before && forced.firstLong(3) >= redoPoint);
        }
      } finally {
        stop.set(true);
        Task.joinAll(writers);
      }
    }
  }

  private boolean changeNeedsImage(PagedFile file) throws IOException {
    try (PageCursor page = file.write(3)) {
      boolean needed = page.needsFullImage();
      log.change(page);
      assertEquals(needed, page.needsFullImage(), "this hold's own LSN does not count");
      return needed;
    }
  }

  @Test
  void theFirstChangeAfterALoadOrACheckpointNeedsAFullImage() throws IOException {
    try (BufferPool pool = logged().build()) {
      PagedFile file = pool.open(store);
      assertTrue(changeNeedsImage(file));
      assertFalse(changeNeedsImage(file));
      pool.checkpoint();
      assertTrue(changeNeedsImage(file));
      assertFalse(changeNeedsImage(file));
      evictAll(pool);
      assertTrue(changeNeedsImage(file));
    }
  }

  @Test
  void aFullImageIsNeededWhileTheRedoPointIsBeingChosen() throws Exception {
    try (BufferPool pool = logged().build();
        Gate gate = new Gate()) {
      PagedFile file = pool.open(store);
      log.change(file, 3);
      Task<Long> checkpoint;
      try (PageCursor page = file.write(3)) {
        assertFalse(page.needsFullImage());
        log.afterReadingEnd = gate::pass;
        checkpoint = Task.call(pool::checkpoint);
        gate.awaitArrivals(1);
        log.change(page);
        assertTrue(page.needsFullImage());
      }
      gate.open();
      assertEquals(1, checkpoint.join());
    }
  }
}
