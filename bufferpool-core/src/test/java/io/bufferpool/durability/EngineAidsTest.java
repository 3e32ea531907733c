package io.bufferpool.durability;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Backups, and the small calls that spare an engine some work. */
class EngineAidsTest {
  @Test
  void aCopyIsInStoredFormAndEvictsLittle() throws IOException {
    RecordingLog log = new RecordingLog();
    FileOptions checked = FileOptions.defaults().withHook(PageHook.crc32c(8));
    MemoryStore source = zeroed(2000);
    MemoryStore target = stamped(3000);
    try (BufferPool pool = small(400).writeAheadLog(log).build();
        PagedFile file = pool.open(source, checked)) {
      for (long page = 1000; page < 1200; page++) {
        log.change(file, page);
      }
      file.copyTo(target);
      assertEquals(log.currentLsn(), log.durableLsn());
      assertEquals(0, target.unforcedWrites());
      assertFalse(target.isClosed());
      assertEquals(200, file.stats().dirtyPages());
      assertThrows(IllegalArgumentException.class, () -> file.copyTo(source));
      PagedFile copy = pool.open(target, checked);
      assertEquals(2000, copy.pageCount());
      for (long page = 0; page < 2000; page++) {
        assertEquals(log.lastLsnOf(page), get(copy, page));
      }
    }
  }

  @Test
  void aCopyHasItsFilesExactLength() throws IOException {
    MemoryStore target = zeroed(0);
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(MemoryStore.stamped(PAGE + 16, 3))) {
      file.copyTo(target);
      assertEquals(PAGE + 16, target.length());
      assertEquals(PAGE + 11, target.longAt(PAGE + 8));
    }
  }

  @Test
  void lookingAtALoggedPageNeedsNoLsn() throws IOException {
    try (BufferPool pool = small(4).writeAheadLog(new RecordingLog()).build();
        PagedFile file = pool.open(stamped(2));
        PageCursor page = file.write(0)) {
      assertTrue(page.readOnlyBuffer().isReadOnly());
      assertEquals(stamp(0), page.readOnlyBuffer().getLong(0));
      page.write(1);
      page.buffer();
      page.markUnchanged();
      page.release();
      file.flush();
      assertEquals(0, file.stats().writes());
      assertThrows(IllegalStateException.class, page::markUnchanged);
    }
  }

  @Test
  void ofTwoUpgradesThatWaitTheSecondLearnsOfTheFirst() throws Exception {
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(zeroed(1));
        PageCursor one = file.read(0);
        PageCursor other = file.read(0)) {
      Function<PageCursor, Task<Boolean>> upgrade = cursor -> Task.call(() -> {
        boolean stands = cursor.upgrade();
        cursor.putLong(0, cursor.getLong(0) + 1);
        cursor.release();
        return stands;
      });
      Task<Boolean> first = upgrade.apply(one).awaitParked();
      assertNotEquals(upgrade.apply(other).join(), first.join());
      assertEquals(2, get(file, 0));
    }
  }

  @Test
  void aCursorAllocatesAndThePoolListsItsFiles() throws IOException {
    MemoryStore store = zeroed(0);
    try (BufferPool pool = small(4).build();
        PagedFile other = pool.open(zeroed(1))) {
      PagedFile first = pool.open(store);
      PagedFile second = pool.open(store);
      try (PageCursor cursor = first.cursor()) {
        for (long page = 0; page < 6; page++) {
          assertEquals(page, cursor.allocate());
        }
      }
      assertEquals(4, first.residentPages());
      first.truncate(0);
      assertEquals(0, first.residentPages());
      assertEquals(List.of(other, first), pool.files());
      first.close();
      assertEquals(List.of(other, second), pool.files());
    }
  }

  @Test
  void aHookThatThrowsFailsTheCopy() throws IOException {
    PageHook broken = new PageHook() {
      public boolean afterRead(long page, ByteBuffer bytes) {
        return bytes.get(page == 2 ? -1 : 0) != 1;
      }

      public void beforeWrite(long page, ByteBuffer copy) {}
    };
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(stamped(4), FileOptions.defaults().withHook(broken))) {
      assertThrows(IndexOutOfBoundsException.class, () -> file.copyTo(zeroed(0)));
    }
  }
}
