package io.bufferpool.access;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Overwriting, extending, discarding and truncating. */
@Tag("frames")
class PageLifeTest {
  @Test
  void overwriteZeroesAPageWithoutReadingIt() throws IOException {
    MemoryStore store = stamped(2);
    try (BufferPool pool = small(4).build();
        PageCursor cursor = pool.open(store).cursor()) {
      cursor.read(0);
      cursor.overwrite(0);
      cursor.overwrite(1);
    }
    assertEquals(1, store.count(Op.READ));
    assertArrayEquals(new byte[2 * PAGE], store.bytesAt(0, 2 * PAGE));
  }

  @Test
  void writeOrExtendKeepsAPageAndLeavesZerosInAGap() throws IOException {
    MemoryStore store = stamped(1);
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(store);
        PageCursor cursor = file.cursor()) {
      cursor.writeOrExtend(0);
      assertEquals(stamp(0), cursor.getLong(0));
      cursor.writeOrExtend(20);
      cursor.release();
      for (long page = 1; page <= 20; page++) {
        assertEquals(0, get(file, page));
      }
    }
    assertEquals(21 * PAGE, store.length());
  }

  @Test
  void discardForgetsChangesButNotTheLength() throws IOException {
    MemoryStore store = stamped(1);
    try (BufferPool pool = small(8).backgroundWriter(false).build();
        PagedFile file = pool.open(store)) {
      file.allocate().close();
      put(file, 0, 7);
      put(file, 1, 7);
      file.discard(0);
      file.discard(1);
      assertEquals(stamp(0), get(file, 0));
      assertEquals(0, get(file, 1));
      assertRefused(IndexOutOfBoundsException.class, () -> file.discard(2), "page=2");
    }
    assertEquals(2 * PAGE, store.length());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileCutWithinAPageRegrowsWithZeros(boolean evicted) throws IOException {
    MemoryStore store = stamped(4);
    byte[] expected = Arrays.copyOf(store.bytesAt(0, PAGE + 3), 4 * PAGE);
    try (BufferPool pool = small(8).build();
        PagedFile file = pool.open(store);
        PageCursor cursor = file.cursor()) {
      put(file, 2, 7);
      cursor.peek(2);
      file.truncate(PAGE + 3);
      assertFalse(cursor.validate());
      if (evicted) {
        evictAll(pool);
      }
      cursor.writeOrExtend(3);
      cursor.release();
      ByteBuffer seen = ByteBuffer.allocate(4 * PAGE);
      file.channel().read(seen);
      assertArrayEquals(expected, seen.array());
    }
    assertArrayEquals(expected, store.bytesAt(0, 4 * PAGE));
  }

  @Test
  void aWriteInFlightDoesNotUndoATruncation() throws Exception {
    MemoryStore store = stamped(4);
    try (BufferPool pool = small(8).build();
        Gate write = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      Task<Void> flush = Task.run(file::flush);
      write.awaitArrivals(1);
      Task<Void> cut = Task.run(() -> file.truncate(PAGE)).awaitParked();
      write.open();
      Task.joinAll(List.of(flush, cut));
    }
    assertEquals(PAGE, store.length());
  }

  @Test
  void aFailedTruncationOrDeleteChangesNothing() throws IOException {
    MemoryStore store = stamped(4).failing(Op.TRUNCATE, "no cut").failing(Op.DELETE, "no delete");
    try (BufferPool pool = small(8).backgroundWriter(false).timeout(BRIEF).build();
        PagedFile file = pool.open(store)) {
      put(file, 2, 7);
      try (Holds holds = new Holds()) {
        holds.read(file, 3, 4);
        assertRefused(PoolTimeoutException.class, () -> file.truncate(1), "page 3");
        assertRefused(PoolTimeoutException.class, file::delete, "page 3");
      }
      assertCausedBy("no cut", () -> file.truncate(1));
      assertCausedBy("no delete", file::delete);
      assertEquals(4 * PAGE, file.size());
      assertEquals(stamp(0), get(file, 0));
      assertEquals(7, get(file, 2));
    }
    assertEquals(7, store.longAt(2 * PAGE));
  }
}
