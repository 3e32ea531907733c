package io.bufferpool.durability;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.FileInUseException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Pools;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mistakes that the pool can see are refused before anything is lost. */
class MistakesTest {
  private static final FileOptions CHECKED = FileOptions.defaults().withHook(PageHook.crc32c(16));
  private static final FileOptions WITH_LSNS = CHECKED.withLsnAt(8);

  @TempDir
  Path folder;

  private final RecordingLog log = new RecordingLog();

  @Test
  void aPageWhoseLsnIsPastTheLogCannotBeChangedInAnyWayButOverwriting() throws IOException {
    MemoryStore store = zeroed(1);
    try (BufferPool pool = small(8).writeAheadLog(log).build()) {
      log.append(0);
      log.change(pool.open(store, WITH_LSNS), 0);
    }
    RecordingLog restarted = new RecordingLog();
    try (BufferPool pool = small(8).writeAheadLog(restarted).build();
        PageCursor page = pool.open(store.reopen(), WITH_LSNS).cursor()) {
      for (Executable way : List.<Executable>of(
          () -> page.write(0),
          () -> page.write(0),
          () -> page.tryWrite(0),
          () -> page.writeIfResident(0),
          () -> page.writeOrExtend(0),
          () -> {
            page.read(0);
            page.upgrade();
          })) {
        assertRefused(IllegalStateException.class, way, "lsn=2", "currentLsn=0");
      }
      page.overwrite(0);
      assertEquals(1, restarted.change(page));
    }
    assertEquals(1, store.longAt(8));
  }

  @ParameterizedTest
  @CsvSource({"512,4096", "4096,512", "1024,2048"})
  void anotherPageSizeIsRefusedAlsoWhenPagesAreTorn(int right, int wrong) throws IOException {
    MemoryStore store = zeroed(0);
    try (BufferPool pool = small(8).pageSize(right).build();
        PagedFile file = pool.open(store, CHECKED)) {
      for (int page = 0; page < 9; page++) {
        file.allocate().close();
        put(file, page, page + 1);
      }
    }
    for (long torn : new long[] {0, 1, 8}) {
      store.reopen().write(ByteBuffer.wrap(new byte[] {1}), torn * right + 100);
    }
    try (BufferPool pool = small(8).pageSize(wrong).build()) {
      assertRefused(IOException.class, () -> pool.open(store, CHECKED), "pageSize(" + right + ")");
    }
    try (BufferPool pool = small(8).pageSize(right).build()) {
      assertEquals(4, get(pool.open(store, CHECKED), 3));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStepInARecoveryNeverPassesWhatWasRedone(boolean doubleWrite) throws IOException {
    LongStream.range(0, 100).forEach(record -> log.append(record % 4));
    BufferPool.Builder settings = small(8).writeAheadLog(log);
    try (BufferPool pool = (doubleWrite ? settings.doubleWrite(zeroed(0)) : settings).build()) {
      assertEquals(0, pool.checkpointTo(5)); // The first records need no file.
      PagedFile file = pool.open(zeroed(4), WITH_LSNS);
      assertEquals(0, pool.checkpointTo(10));
      for (long lsn = 11; lsn <= 40; lsn++) {
        try (PageCursor page = file.write(lsn % 4)) {
          page.setLsn(lsn);
        }
      }
      assertEquals(0, pool.checkpointTo(35)); // The pool cannot tell whether a record ends there.
      // With images, later records rely on those that were redone already.
      assertEquals(doubleWrite ? 40 : 0, pool.checkpointTo(45));
      assertEquals(100, pool.checkpoint());
      LongStream.range(0, 10).forEach(record -> log.append(0));
      assertEquals(110, pool.checkpointTo(105));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noCheckpointPassesALoggedCutBeforeItIsDurable(boolean deleting) throws Exception {
    MemoryStore store = stamped(4);
    try (BufferPool pool = small(8).writeAheadLog(log).build()) {
      PagedFile file = pool.open(store);
      List<Task<Long>> checkpoint = new ArrayList<>();
      PagedFile.Logger logger = () -> {
        log.append(0);
        checkpoint.add(Task.call(pool::checkpoint));
        checkpoint.get(0).awaitParkedOrDone();
        assertFalse(checkpoint.get(0).isDone());
      };
      if (deleting) {
        file.delete(logger);
      } else {
        file.truncate(PAGE, logger);
      }
      assertEquals(1, checkpoint.get(0).join());
      assertEquals(deleting ? 1 : 0, store.count(MemoryStore.Op.DELETE));
      assertEquals(0, store.unforcedWrites());
    }
  }

  @Test
  void aCutThatFailsAfterItsRecordFailsTheFileAndOneThatIsNotLoggedDoesNot() throws IOException {
    MemoryStore store = stamped(4);
    BufferPool pool = small(8).writeAheadLog(log).build();
    PagedFile file = pool.open(store);
    assertRefused(
        IOException.class,
        () -> file.truncate(0, () -> {
          throw new IOException("log full");
        }),
        "log full");
    assertEquals(Pools.stamp(3), get(file, 3));
    store.failing(MemoryStore.Op.TRUNCATE, "device");
    assertThrows(IOException.class, () -> file.truncate(0, () -> log.append(0)));
    assertRefused(IOException.class, pool::checkpoint, "may have lost writes");
    pool.abandon();
  }

  @Test
  void thePoolLeavesItsDoubleWriteFileAndOtherWritersFilesAlone() throws IOException {
    Path copies = folder.resolve("double");
    Path theirs = folder.resolve("theirs");
    Path mine = Files.createFile(folder.resolve("mine"));
    try (BufferPool pool = small(8).doubleWrite(copies).build();
        BufferPool other = small(8).build()) {
      other.open(theirs);
      for (Path taken : List.of(copies, theirs)) {
        assertThrows(FileInUseException.class, () -> pool.unlink(taken));
        assertThrows(FileInUseException.class, () -> pool.rename(taken, folder.resolve("new")));
        assertThrows(FileInUseException.class, () -> pool.rename(mine, taken));
        assertThrows(FileInUseException.class, () -> pool.open(taken));
      }
    }
    MemoryStore store = zeroed(0);
    try (BufferPool pool = small(8).doubleWrite(store).build()) {
      assertRefused(IllegalArgumentException.class, () -> pool.open(store), "double-write");
      assertRefused(
          IllegalArgumentException.class, () -> pool.open(mine).copyTo(store), "double-write");
    }
  }

  @Test
  void aRefusedOpenLeavesNoFile() throws IOException {
    Path path = folder.resolve("new");
    try (BufferPool pool = small(8).writeAheadLog(log).build()) {
      assertThrows(
          IllegalArgumentException.class,
          () -> pool.open(path, FileOptions.defaults().withLazyForce(true)));
      assertFalse(Files.exists(path));
    }
  }
}
