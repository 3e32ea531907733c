package io.bufferpool.access;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.Topology;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("frames")
class BadInputTest {
  private static final Class<IllegalArgumentException> BAD = IllegalArgumentException.class;

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, -512, 0, 256, 513, 3000, 2 << 20, Integer.MAX_VALUE})
  void aPageSizeIsAPowerOfTwoInRange(int bytes) {
    assertRefused(BAD, () -> BufferPool.builder().pageSize(bytes), bytes, "power of two");
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, -7, 0})
  void sizesCountsAndTimeoutsArePositive(int value) {
    assertRefused(BAD, () -> BufferPool.builder().frames(value), "frames", value);
    assertRefused(BAD, () -> BufferPool.builder().capacityBytes(value), "capacityBytes", value);
    assertRefused(BAD, () -> BufferPool.builder().partitions(value), "partitions", value);
    assertRefused(BAD, () -> Topology.simulated(value, () -> 0), "nodes", value);
    Duration negative = Duration.ofSeconds(value - 1L);
    assertRefused(BAD, () -> BufferPool.builder().timeout(negative), "timeout", negative);
  }

  @Test
  void aMissingSizeOrContradictorySettingsAreRefused() {
    assertRefused(BAD, () -> BufferPool.builder().build(), "capacityBytes", "frames");
    assertRefused(BAD, () -> BufferPool.builder().capacityBytes(8191).build(), 8191, 8192);
    assertRefused(BAD, () -> small(13).partitions(14).build(), 13, 14);
    assertRefused(BAD, () -> small(1).capacityBytes(Long.MAX_VALUE).build(), Long.MAX_VALUE);
  }

  @Test
  void nullsAreRefusedByName() throws IOException {
    Class<NullPointerException> missing = NullPointerException.class;
    assertRefused(missing, () -> small(1).eviction(null), "eviction");
    assertRefused(missing, () -> small(1).topology(null), "topology");
    assertRefused(missing, () -> small(1).timeout(null), "timeout");
    try (BufferPool pool = small(1).build()) {
      assertRefused(missing, () -> pool.open((Path) null), "path");
      assertRefused(missing, () -> pool.open((PageStore) null), "store");
    }
  }

  @Test
  void memoryThatIsRequiredAndCannotBeHadIsRefusedWithTheSetting() {
    assertRefused(
        PoolMemoryException.class, () -> small(1).hugePages(Demand.REQUIRED).build(), "hugePages");
    assertRefused(
        PoolMemoryException.class, () -> small(1).binding(Demand.REQUIRED).build(), "binding");
  }

  @ParameterizedTest
  @ValueSource(
      longs = {Long.MIN_VALUE, -1, 37, 1L << 31, 1L << 32, (1L << 32) + 1, 1L << 55, Long.MAX_VALUE
      })
  void aPageOutsideTheFileIsRefusedWithTheFilesLength(long page) throws IOException {
    MemoryStore store = stamped(37);
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(store);
      assertEquals(List.of(stamp(0), stamp(1)), List.of(get(file, 0), get(file, 1)));
      try (PageCursor cursor = file.cursor()) {
        for (Executable move : moves(cursor, page)) {
          assertRefused(IndexOutOfBoundsException.class, move, page, 37);
        }
        assertFalse(cursor.tryPeek(page));
      }
      assertRefused(IndexOutOfBoundsException.class, () -> file.read(page), page, 37);
      assertRefused(IndexOutOfBoundsException.class, () -> file.write(page), page, 37);
      assertEquals(37, file.pageCount());
    }
    assertEquals(2, store.count(Op.READ));
    assertEquals(37 * PAGE, store.length());
  }

  @ParameterizedTest
  @EnumSource
  void aCursorOnNoPageRefusesAccess(Mode mode) throws IOException {
    try (BufferPool pool = small(2).build()) {
      PageCursor cursor = pool.open(stamped(2)).cursor();
      assertOnNoPage(cursor);
      mode.move(cursor, 1);
      cursor.release();
      assertOnNoPage(cursor);
      mode.move(cursor, 1);
      cursor.close();
      assertOnNoPage(cursor);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cursor", "file", "pool"})
  void nothingMovesAfterAClose(String closed) throws Exception {
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(stamped(2));
      PageCursor cursor = file.cursor();
      cursor.peek(0);
      AutoCloseable target =
          Map.of("cursor", cursor, "file", file, "pool", pool).get(closed);
      target.close();
      target.close();
      for (long page = 0; page < 2; page++) {
        for (Executable move : moves(cursor, page)) {
          assertRefused(IllegalStateException.class, move, "closed");
        }
      }
      assertRefused(IllegalStateException.class, () -> cursor.tryPeek(0), "closed");
    }
  }

  @Test
  void aClosedPoolAndItsFilesRefuseWork(@TempDir Path folder) throws IOException {
    BufferPool pool = small(2).build();
    PagedFile file = pool.open(stamped(2));
    assertEquals(stamp(0), get(file, 0));
    pool.close();
    MemoryStore late = stamped(1);
    for (Executable call : List.<Executable>of(
        () -> pool.open(late),
        () -> pool.open(folder.resolve("late")),
        pool::memory,
        () -> file.read(0),
        () -> file.write(0),
        file::allocate,
        file::flush)) {
      assertRefused(IllegalStateException.class, call, "closed");
    }
    assertFalse(late.isClosed());
    assertFalse(Files.exists(folder.resolve("late")));
    assertEquals(1, pool.stats().misses());
  }

  @Test
  void aPathThatCannotBeAFileIsNamed(@TempDir Path folder) throws IOException {
    try (BufferPool pool = small(2).build()) {
      assertRefused(IOException.class, () -> pool.open(folder), folder);
      Path orphan = folder.resolve("absent").resolve("table");
      assertRefused(IOException.class, () -> pool.open(orphan), orphan.getParent());
    }
  }

  private static List<Executable> moves(PageCursor cursor, long page) {
    return List.of(
        () -> cursor.peek(page),
        () -> cursor.read(page),
        () -> cursor.write(page),
        () -> cursor.tryRead(page),
        () -> cursor.tryWrite(page),
        () -> cursor.tryRead(page, BRIEF),
        () -> cursor.tryWrite(page, BRIEF));
  }

  private static void assertOnNoPage(PageCursor cursor) {
    for (Executable call : List.<Executable>of(
        cursor::pageNumber,
        cursor::validate,
        cursor::tryUpgrade,
        cursor::downgrade,
        cursor::buffer,
        () -> cursor.getByte(0),
        () -> cursor.getLong(0),
        () -> cursor.putLong(0, 1),
        () -> cursor.getBytes(0, new byte[1]),
        () -> cursor.getBytes(0, new byte[0]),
        () -> cursor.getBytes(0, ByteBuffer.allocate(1)))) {
      assertThrows(IllegalStateException.class, call);
    }
  }
}
