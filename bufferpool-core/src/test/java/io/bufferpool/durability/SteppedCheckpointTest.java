package io.bufferpool.durability;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Streams;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** LSNs that pages keep, and checkpoints that move the redo point a little at a time. */
@Tag("frames")
class SteppedCheckpointTest {
  private static final FileOptions LSN_AT_8 = FileOptions.defaults().withLsnAt(8);

  private final RecordingLog log = new RecordingLog();
  private final MemoryStore store = zeroed(64);

  private BufferPool logged() {
    return small(64).writeAheadLog(log).backgroundWriter(false).build();
  }

  private static boolean needsImage(PagedFile file, long page) throws IOException {
    try (PageCursor cursor = file.write(page)) {
      return cursor.needsFullImage();
    }
  }

  @Test
  void aPageNeedsOneImageForEachCheckpointHoweverOftenItIsEvicted() throws IOException {
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store, LSN_AT_8.withHook(PageHook.crc32c(16)))) {
      assertTrue(needsImage(file, 3));
      long lsn = log.change(file, 3);
      evictAll(pool);
      assertEquals(lsn, store.longAt(3 * PAGE + 8));
      assertFalse(needsImage(file, 3));
      evictAll(pool);
      file.load(new long[] {3}).join();
      assertFalse(needsImage(file, 3));
      assertEquals(pool.checkpoint(), pool.redoLsn());
      evictAll(pool);
      assertTrue(needsImage(file, 3));
      log.change(file, 3);
    }
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store.reopen(), LSN_AT_8)) {
      assertTrue(needsImage(file, 3), "a new pool does not know the last redo point");
    }
  }

  @Test
  void anOffsetMustLieInThePageAndClearOfTheChecksum() throws IOException {
    try (BufferPool pool = logged()) {
      assertRefused(
          IllegalArgumentException.class,
          () -> pool.open(store, FileOptions.defaults().withLsnAt(PAGE - 7)),
          "offset=" + (PAGE - 7));
      for (int checksum : new int[] {5, 8, 15}) {
        assertRefused(
            IllegalArgumentException.class,
            () -> pool.open(store, LSN_AT_8.withHook(PageHook.crc32c(checksum))),
            "overlap");
      }
      pool.open(store, LSN_AT_8.withHook(PageHook.crc32c(4)));
    }
  }

  @Test
  void aStepWritesOnlyTheOldestPagesInTheirOrder() throws IOException {
    List<Long> written = new ArrayList<>();
    store.before(Op.WRITE, position -> written.add(position / PAGE));
    MemoryStore young = zeroed(4);
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(1));
        PagedFile other = pool.open(young)) {
      pool.checkpoint();
      for (long page : new long[] {40, 7, 20, 7, 30, 2}) {
        log.change(file, page);
      }
      log.change(other, 0);
      assertEquals(0, pool.oldestDirtyLsn());
      assertEquals(4, pool.checkpointTo(3));
      assertEquals(List.of(40L, 7L, 20L), written);
      assertEquals(0, store.unforcedWrites());
      assertEquals(1, young.count(Op.FORCE));
      assertEquals(4, pool.oldestDirtyLsn());
      assertEquals(4, pool.redoLsn());
      assertEquals(4, pool.checkpointTo(1));
      assertEquals(3, written.size());
      assertEquals(7, pool.checkpointTo(Long.MAX_VALUE));
      assertEquals(7, pool.oldestDirtyLsn());
      assertEquals(0, young.unforcedWrites());
    }
  }

  @Test
  void aPageThatIsChangedAgainWithNoImageStillNeedsItsLastOne() throws IOException {
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store)) {
      log.change(file, 9);
      long start = pool.checkpoint();
      log.change(file, 1);
      file.flush();
      log.change(file, 1);
      assertEquals(start, pool.oldestDirtyLsn());
    }
  }

  @Test
  void aStepWaitsForAnOldHolderAndNotForAYoungOne() throws Exception {
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store);
        PageCursor old = file.write(1)) {
      log.change(old);
      log.change(file, 2);
      try (PageCursor young = file.write(3)) {
        log.change(young);
        Task<Long> step = Task.call(() -> pool.checkpointTo(2)).awaitParked();
        old.release();
        assertEquals(2, step.join());
        assertEquals(1, store.longAt(PAGE));
      }
    }
  }

  @Test
  void anUrgentCheckpointHurriesAPacedOne() throws Exception {
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store)) {
      for (long page : Streams.scattered(20)) {
        log.change(file, page);
      }
      Task<Long> paced = Task.call(() -> pool.checkpoint(1));
      Await.until("its first write", () -> store.count(Op.WRITE) > 0);
      assertEquals(log.change(file, 1), pool.checkpoint());
      assertEquals(20, paced.join());
    }
  }

  @Test
  void aRedoneRecordHoldsThePointBackWhateverDirtiedItsPage() throws IOException {
    for (int record = 0; record < 9; record++) {
      log.append(0);
    }
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store)) {
      file.allocate().close();
      try (PageCursor page = file.write(64)) {
        page.putLong(0, 5);
        page.setLsn(5);
      }
      assertEquals(9, pool.checkpointTo(9));
      assertEquals(5, store.longAt(64 * PAGE));
    }
  }
}
