package io.bufferpool.stores;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that are slow or fail, and what may be promised afterwards. */
class StoreFailureTest {
  private final MemoryStore store = zeroed(16);

  private static BufferPool.Builder quiet(int frames) {
    return small(frames).backgroundWriter(false);
  }

  @Test
  void aChangeDuringAnEvictionsWriteStaysCachedAndIsWrittenOnlyAfterIt() throws Exception {
    try (BufferPool pool = quiet(1).build();
        Gate gate = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      Task<Long> miss = Task.call(() -> get(file, 4));
      gate.awaitArrivals(1);
      put(file, 3, 8);
      Task<Void> flush = Task.run(file::flush).awaitParked();
      assertEquals(1, store.count(Op.WRITE), "one I/O for a page at a time");
      gate.open();
      Task.joinAll(List.of(miss, flush));
      evictAll(pool);
      assertEquals(8, get(file, 3));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void truncateAndDiscardWaitForAWriteInFlight(boolean truncate) throws Exception {
    try (BufferPool pool = quiet(2).build();
        Gate gate = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      Task<Void> flush = Task.run(file::flush);
      gate.awaitArrivals(1);
      Task<Void> drop =
          Task.run(truncate ? () -> file.truncate(PAGE) : () -> file.discard(3)).awaitParked();
      gate.open();
      Task.joinAll(List.of(flush, drop));
      assertEquals(0, residentPages(file));
      assertEquals(truncate ? PAGE : 16 * PAGE, store.length());
    }
  }

  @Test
  void aMissPassesOverADirtyVictimThatItsOwnThreadHolds() throws IOException {
    try (BufferPool pool = quiet(2).build()) {
      PagedFile file = pool.open(store);
      put(file, 0, 7);
      put(file, 1, 8);
      try (PageCursor held = file.write(0)) {
        get(file, 2);
        assertEquals(List.of(0L, 8L), List.of(store.longAt(0), store.longAt(PAGE)));
        assertEquals(7, held.getLong(0));
      }
    }
  }

  @Test
  void aFailedForceIsNeverRetriedAndFailsEveryCheckpointEvenAfterReopening() throws IOException {
    try (BufferPool pool = quiet(2).build()) {
      PagedFile file = pool.open(store.failing(Op.FORCE, "EIO"));
      put(file, 3, 7);
      assertCausedBy("EIO", file::flush);
      store.heal();
      assertCausedBy("EIO", file::flush);
      assertCausedBy("EIO", () -> file.read(3));
      assertCausedBy("EIO", pool::checkpoint);
      assertCausedBy("EIO", file::close);
      assertEquals(1, store.count(Op.FORCE));
      assertCausedBy("EIO", pool::checkpoint);
      pool.open(store.reopen()).flush();
      assertCausedBy("EIO", pool::checkpoint);
    }
  }

  @Test
  void abandoningChangesFailsCheckpointsUntilTheFileIsDeleted(@TempDir Path folder)
      throws IOException {
    Path path = folder.resolve("table");
    try (BufferPool pool = quiet(2).build()) {
      pool.open(path).abandon();
      pool.checkpoint();
      PagedFile file = pool.open(path);
      file.allocate().close();
      file.abandon();
      assertRefused(IOException.class, pool::checkpoint, "table", "abandoned");
      pool.open(path).delete();
      assertEquals(0, pool.checkpoint());
    }
  }

  @Test
  void aFullDiskCostsEachMissOneWriteAndLosesNothing() throws IOException {
    try (BufferPool pool = quiet(8).build()) {
      PagedFile file = pool.open(store.failing(Op.WRITE, "disk full"));
      for (int page = 0; page < 8; page++) {
        put(file, page, 70 + page);
      }
      for (int miss = 1; miss <= 5; miss++) {
        assertCausedBy("disk full", () -> file.read(9));
        assertEquals(miss, store.count(Op.WRITE));
      }
      assertCausedBy("disk full", pool::checkpoint);
      assertEquals(8, pool.stats().dirtyPages());
      store.heal();
      pool.checkpoint();
      evictAll(pool);
      for (int page = 0; page < 8; page++) {
        assertEquals(70 + page, get(file, page));
      }
    }
  }

  @Test
  void thePublicFileStoreSurvivesInterruptsAsALogMust(@TempDir Path folder) throws IOException {
    Path path = folder.resolve("log");
    try (PageStore log = PageStore.open(path)) {
      Thread.currentThread().interrupt();
      try {
        log.write(ByteBuffer.wrap(new byte[] {7}), 0);
        log.force();
      } finally {
        assertTrue(Thread.interrupted());
      }
    }
    assertArrayEquals(new byte[] {7}, Files.readAllBytes(path));
  }
}
