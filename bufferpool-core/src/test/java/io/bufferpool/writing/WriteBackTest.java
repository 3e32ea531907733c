package io.bufferpool.writing;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteBackTest {
  private final MemoryStore store = stamped(10);

  @Test
  void anEvictionWritesADirtyPageAndTheNextFlushForcesIt() throws IOException {
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      evictAll(pool);
      assertEquals(7, store.longAt(3 * PAGE));
      file.flush();
      assertEquals(0, store.unforcedWrites());
      assertEquals(1, store.count(Op.WRITE));
      assertEquals(1, pool.stats().writes());
    }
  }

  @Test
  void aFlushWritesEachDirtyPageOnceAndKeepsItCached() throws IOException {
    try (BufferPool pool = small(4).build()) {
      PagedFile file = pool.open(store);
      put(file, 3, 6);
      put(file, 3, 7);
      put(file, 5, 8);
      file.write(6).close();
      file.flush();
      assertEquals(List.of(7L, 8L), List.of(store.longAt(3 * PAGE), store.longAt(5 * PAGE)));
      assertEquals(0, store.unforcedWrites());
      assertEquals(3, residentPages(file));
      file.flush();
      evictAll(pool);
      assertEquals(2, store.count(Op.WRITE));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closingAFileOrItsPoolWritesAndForces(boolean wholePool) throws IOException {
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      (wholePool ? pool : file).close();
      assertEquals(7, store.longAt(3 * PAGE));
      assertEquals(0, store.unforcedWrites());
      assertTrue(store.isClosed());
    }
  }

  @Test
  void aFlushPassesReadersAndWaitsForAWriter() throws Exception {
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      Task<Void> flush;
      try (PageCursor cursor = file.read(3)) {
        file.flush();
        assertEquals(7, store.longAt(3 * PAGE));
        cursor.write(3);
        cursor.putLong(0, 8);
        cursor.write(3);
        cursor.putLong(0, -1);
        flush = Task.run(file::flush).awaitParked();
        cursor.putLong(0, 9);
      }
      flush.join();
      assertEquals(9, store.longAt(3 * PAGE));
    }
  }

  @Test
  void aFlushOfAHeldPageEndsAtTheTimeout() throws IOException {
    try (BufferPool pool = small(2).timeout(BRIEF).build()) {
      PagedFile file = pool.open(store);
      put(file, 9, 7);
      try (PageCursor held = file.write(9)) {
        assertRefused(PoolTimeoutException.class, file::flush, held.pageNumber());
      }
    }
    assertEquals(7, store.longAt(9 * PAGE));
  }

  @Test
  void aChangeDuringTheWriteOfItsPageIsKept() throws Exception {
    try (BufferPool pool = small(2).build();
        Gate gate = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      Task<Void> flush = Task.run(file::flush);
      gate.awaitArrivals(1);
      Task<Void> change = Task.run(() -> put(file, 3, 8));
      change.awaitParkedOrDone();
      gate.open();
      Task.joinAll(List.of(flush, change));
      evictAll(pool);
      assertEquals(8, get(file, 3));
    }
  }

  @Test
  void aFailedWriteCarriesItsCauseAndLeavesThePageDirty() throws IOException {
    try (BufferPool pool = small(1).timeout(BRIEF).build()) {
      PagedFile file = pool.open(store.failing(Op.WRITE, "disk full"));
      put(file, 3, 7);
      assertCausedBy("disk full", file::flush);
      assertCausedBy("disk full", () -> file.read(4));
      assertCausedBy("disk full", file::allocate);
      assertCausedBy("disk full", file::close);
      assertCausedBy("disk full", pool::close);
      assertEquals(10, file.pageCount());
      assertEquals(7, get(file, 3));
      store.heal();
    }
    assertEquals(7, store.longAt(3 * PAGE));
  }

  @Test
  void anAllocatedPageIsZeroedHeldAndWrittenEvenIfUntouched() throws IOException {
    try (BufferPool pool = small(1).build()) {
      PagedFile file = pool.open(store);
      assertEquals(stamp(0), get(file, 0));
      try (PageCursor page = file.allocate();
          PageCursor other = file.cursor()) {
        assertEquals(10, page.pageNumber());
        assertEquals(11 * PAGE, file.size());
        assertFalse(other.tryRead(10));
        page.downgrade();
        assertEquals(ByteBuffer.allocate(PAGE), page.buffer());
      }
    }
    assertEquals(11 * PAGE, store.length());
    assertEquals(1, store.count(Op.READ));
  }

  @Test
  void anOddLengthFileKeepsItsLengthUntilItsLastPageIsWritten(@TempDir Path folder)
      throws IOException {
    byte[] bytes = new byte[PAGE + 3];
    Arrays.fill(bytes, (byte) 1);
    Path path = Files.write(folder.resolve("odd"), bytes);
    try (BufferPool pool = small(1).build()) {
      try (PagedFile file = pool.open(path)) {
        assertEquals(2, file.pageCount());
        put(file, 0, 7);
        assertEquals(0x010101, get(file, 1), "the rest of the last page reads as zeros");
        assertEquals(PAGE + 3, file.size());
      }
      assertEquals(PAGE + 3, Files.size(path));
      try (PagedFile file = pool.open(path)) {
        put(file, 1, 8);
        assertEquals(2 * PAGE, file.size());
      }
      assertEquals(2 * PAGE, Files.size(path));
    }
  }

  @Test
  void allocatingAfterAPartialPageKeepsItsBytes(@TempDir Path folder) throws IOException {
    Path path = Files.write(folder.resolve("odd"), new byte[] {1, 2, 3});
    try (BufferPool pool = small(1).build();
        PageCursor page = pool.open(path).allocate()) {
      assertEquals(1, page.pageNumber());
    }
    assertArrayEquals(Arrays.copyOf(new byte[] {1, 2, 3}, 2 * PAGE), Files.readAllBytes(path));
  }
}
