package io.bufferpool.writing;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.peek;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.CorruptPageException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("frames")
class PageHookTest {
  private static final FileOptions CHECKED = FileOptions.defaults().withHook(PageHook.crc32c(12));

  private final MemoryStore store = zeroed(8);

  /** Appends its digit to a page's first long on the way out, and takes it off on the way in. */
  private record Digit(int digit) implements PageHook {
    @Override
    public boolean afterRead(long page, ByteBuffer bytes) {
      long stored = bytes.getLong(0);
      bytes.putLong(0, stored / 10);
      return stored % 10 == digit;
    }

    @Override
    public void beforeWrite(long page, ByteBuffer copy) throws IOException {
      if (copy.getLong(0) < 0) {
        throw new IOException("negative");
      }
      copy.putLong(0, copy.getLong(0) * 10 + digit);
    }
  }

  /** Stores every page full of one byte, with its checksum, and leaves none cached. */
  private PagedFile stored(BufferPool pool, int value) throws IOException {
    PagedFile file = pool.open(store, CHECKED);
    for (int page = 0; page < 8; page++) {
      try (PageCursor cursor = file.write(page)) {
        cursor.fill(0, PAGE, (byte) value);
      }
    }
    evictAll(pool);
    return file;
  }

  @Test
  void theStoredFormatNeverChanges() throws IOException {
    long number = 0x01_0203_0405L;
    byte[] bytes = new byte[PAGE];
    for (int offset = 0; offset < PAGE; offset++) {
      bytes[offset] = (byte) offset;
    }
    try (BufferPool pool = small(2).build();
        PageCursor page = pool.open(store, CHECKED).cursor()) {
      page.overwrite(number);
      page.buffer().put(bytes);
    }
    System.arraycopy(HexFormat.of().parseHex("3391f419"), 0, bytes, 12, 4);
    assertArrayEquals(bytes, store.bytesAt(number * PAGE, PAGE));
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  void aTornPageIsNamedNeverCachedAndCanBeOverwrittenUnread(Mode mode) throws IOException {
    try (BufferPool pool = small(8).build();
        PagedFile file = stored(pool, 1);
        PageCursor cursor = file.cursor()) {
      store.write(ByteBuffer.allocate(PAGE / 2), 3 * PAGE + PAGE / 2);
      CorruptPageException torn =
          assertThrows(CorruptPageException.class, () -> mode.move(cursor, 3));
      assertEquals(List.of(file.toString(), 3L), List.of(torn.file(), torn.page()));
      assertEquals(0, residentPages(file));
      assertEquals(8, freeFrames(pool));
      long reads = store.count(Op.READ);
      cursor.overwrite(3);
      cursor.putLong(0, 9);
      cursor.release();
      assertEquals(reads, store.count(Op.READ));
      evictAll(pool);
      assertEquals(9, get(file, 3));
    }
  }

  /** A redo may cut a file behind a torn page, whose image comes later in the log. */
  @Test
  void aTruncationDoesNotReadTheTornPageInWhichTheStoreEnds() throws IOException {
    try (BufferPool pool = small(8).build()) {
      stored(pool, 1).close();
      store.reopen().truncate(3 * PAGE + PAGE / 2);
      try (PagedFile file = pool.open(store, CHECKED);
          PageCursor cursor = file.cursor()) {
        cursor.overwrite(6);
        cursor.release();
        file.truncate(4 * PAGE);
        assertEquals(4, file.pageCount());
      }
      try (PagedFile file = pool.open(store.reopen(), CHECKED)) {
        assertEquals(4, file.pageCount());
        assertThrows(CorruptPageException.class, () -> get(file, 3));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Ring.class)
  void aMisplacedPageStopsAScanThereAndNoSooner(Ring ring) throws IOException {
    try (BufferPool pool = small(64).build();
        PageScan scan = stored(pool, 1).scan(0, 8, ring)) {
      store.write(ByteBuffer.wrap(store.bytesAt(2 * PAGE, PAGE)), 5 * PAGE);
      for (int page = 0; page < 5; page++) {
        assertTrue(scan.next());
      }
      assertEquals(5, assertThrows(CorruptPageException.class, scan::next).page());
    }
  }

  @Test
  void aPageUnderCheckIsInvisibleAndEveryWaiterSeesItFail() throws Exception {
    try (BufferPool pool = small(8).build();
        Gate gate = new Gate()) {
      PagedFile file = pool.open(stamped(1), FileOptions.defaults().withHook(new PageHook() {
        @Override
        public boolean afterRead(long page, ByteBuffer bytes) {
          gate.pass();
          return false;
        }

        @Override
        public void beforeWrite(long page, ByteBuffer copy) {}
      }));
      Task<Long> first = Task.call(() -> get(file, 0));
      gate.awaitArrivals(1);
      Task<Long> second = Task.call(() -> peek(file.cursor(), 0)).awaitParked();
      assertFalse(file.cursor().tryRead(0));
      gate.open();
      assertThrows(CorruptPageException.class, first::join);
      assertThrows(CorruptPageException.class, second::join);
    }
  }

  @Test
  void anAllZeroPageIsNewButOneStrayBitIsDamage() throws IOException {
    store.write(ByteBuffer.wrap(new byte[] {1}), 2 * PAGE - 1);
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(store, CHECKED);
      assertEquals(0, get(file, 0));
      assertThrows(CorruptPageException.class, () -> file.read(1));
    }
  }

  @Test
  void hooksRunInOrderOnACopyAndInReverseAfterARead() throws IOException {
    try (BufferPool pool = small(2).build()) {
      PagedFile file =
          pool.open(store, FileOptions.defaults().withHook(new Digit(1)).withHook(new Digit(2)));
      put(file, 3, 7);
      put(file, 4, 8);
      file.flush();
      assertEquals(List.of(712L, 812L), List.of(store.longAt(3 * PAGE), store.longAt(4 * PAGE)));
      assertEquals(7, get(file, 3));
      evictAll(pool);
      assertEquals(8, get(file, 4));
    }
  }

  @Test
  void aHookThatThrowsLeavesItsRunDirtyAndUnwritten() throws IOException {
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(store, FileOptions.defaults().withHook(new Digit(1)));
      put(file, 3, 7);
      put(file, 4, -1);
      assertCausedBy("negative", file::flush);
      assertEquals(0, store.count(Op.WRITE));
      put(file, 4, 8);
    }
    assertEquals(71, store.longAt(3 * PAGE));
  }

  @Test
  void aChecksumOutsideThePageIsRefused() throws IOException {
    assertRefused(IllegalArgumentException.class, () -> PageHook.crc32c(-1), "offset=-1");
    FileOptions outside = FileOptions.defaults().withHook(PageHook.crc32c(PAGE - 3));
    try (BufferPool pool = small(2).build()) {
      assertRefused(IllegalArgumentException.class, () -> pool.open(store, outside), PAGE - 3);
    }
  }
}
