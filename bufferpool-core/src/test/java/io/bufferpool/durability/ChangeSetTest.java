package io.bufferpool.durability;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.ChangeSet;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("frames")
class ChangeSetTest {
  private final RecordingLog log = new RecordingLog();
  private final MemoryStore store = zeroed(200);

  private BufferPool logged() {
    return small(32).writeAheadLog(log).build();
  }

  private static void change(ChangeSet set, PagedFile file, long page, long value)
      throws IOException {
    try (PageCursor cursor = file.write(page)) {
      set.add(cursor);
      cursor.putLong(0, value);
    }
  }

  @Test
  void nobodyElseCanLogAPageOfAnOpenSet() throws IOException {
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store)) {
      try (ChangeSet set = pool.changeSet()) {
        change(set, file, 1, 70);
        assertThrows(
            IOException.class,
            () -> set.commit(pages -> {
              throw new IOException("the log is full");
            }));
        try (PageCursor other = file.write(1)) {
          assertRefused(IllegalStateException.class, other::needsFullImage, "that set's commit");
          assertRefused(IllegalStateException.class, () -> other.setLsn(1), "that set's commit");
        }
      }
      long lsn = log.change(file, 1);
      assertEquals(lsn, pool.checkpoint());
    }
  }

  @Test
  void aPoolDoesNotShrinkBelowWhatItsSetsNeed() throws IOException {
    try (BufferPool pool = small(64).writeAheadLog(log).build();
        PagedFile file = pool.open(store)) {
      long eightFrames = 8L * pool.pageSize();
      try (ChangeSet set = pool.changeSet()) {
        for (int page = 0; page < 8; page++) {
          change(set, file, page, 70);
        }
        assertRefused(
            IllegalArgumentException.class, () -> pool.resize(eightFrames), "have 8 pages");
        file.read(100).close();
      }
      pool.resize(eightFrames);
      assertEquals(8, pool.frames());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingOfASetIsStoredBeforeItsCommit(boolean commit) throws IOException {
    MemoryStore copy = zeroed(0);
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store)) {
      long earlier = log.change(file, 1);
      try (ChangeSet set = pool.changeSet()) {
        change(set, file, 1, 70);
        change(set, file, 2, 80);
        change(set, file, 1, 71);
        assertEquals(earlier, pool.checkpoint());
        file.dontNeed(1);
        file.copyTo(copy);
        for (long page = 3; page < 200; page++) {
          log.change(file, page);
        }
        file.flush();
        assertEquals(
            List.of(earlier, 0L, earlier, 0L),
            List.of(
                store.longAt(PAGE),
                store.longAt(2 * PAGE),
                copy.longAt(PAGE),
                copy.longAt(2 * PAGE)));
        assertEquals(71, get(file, 1));
        if (commit) {
          long lsn = set.commit(pages -> log.append(pages.get(1).pageNumber()));
          assertTrue(pool.oldestDirtyLsn() < lsn);
        }
      }
      evictAll(pool);
      assertEquals(
          commit ? List.of(71L, 80L) : List.of(earlier, 0L), List.of(get(file, 1), get(file, 2)));
      assertEquals(log.currentLsn(), log.durableLsn());
    }
  }

  @Test
  void everyRefusalLeavesTheSetAsItWas() throws IOException {
    try (BufferPool pool = logged();
        PagedFile file = pool.open(store);
        ChangeSet set = pool.changeSet();
        ChangeSet other = pool.changeSet()) {
      for (long page = 0; page < 4; page++) {
        change(set, file, page, 9);
      }
      assertRefused(
          PoolExhaustedException.class, () -> change(other, file, 4, 9), "at most 4 pages");
      assertRefused(IllegalStateException.class, () -> change(other, file, 0, 9), "one change set");
      assertRefused(IllegalStateException.class, () -> file.truncate(PAGE), "change set");
      assertRefused(IllegalStateException.class, () -> file.discard(2), "change set");
      assertRefused(
          IOException.class,
          () -> set.commit(pages -> {
            throw new IOException("log full");
          }),
          "log full");
      file.flush();
      assertEquals(0, store.count(Op.WRITE));
      set.commit(pages -> log.append(0));
      file.flush();
      assertEquals(9, store.longAt(3 * PAGE));
      change(other, file, 4, 9);
      try (PageCursor changed = file.write(5)) {
        log.change(changed);
        assertRefused(
            IllegalStateException.class, () -> other.add(changed), "before its first change");
      }
    }
  }

  @Test
  void closingAFileRollsItsPagesBack() throws IOException {
    try (BufferPool pool = logged();
        ChangeSet set = pool.changeSet()) {
      PagedFile file = pool.open(store);
      long earlier = log.change(file, 1);
      change(set, file, 1, 70);
      file.close();
      assertEquals(earlier, store.longAt(PAGE));
      assertThrows(IllegalStateException.class, () -> set.commit(pages -> 0));
    }
  }
}
