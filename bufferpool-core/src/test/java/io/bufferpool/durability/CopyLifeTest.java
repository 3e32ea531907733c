package io.bufferpool.durability;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.CorruptPageException;
import io.bufferpool.FileInUseException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.OddFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A double-write copy belongs to one file in one state. */
class CopyLifeTest {
  private static final PageHook CHECKSUM = PageHook.crc32c(8);
  private static final FileOptions CHECKED = FileOptions.defaults().withHook(CHECKSUM);

  @TempDir
  Path root;

  private final OddFileSystem system = new OddFileSystem();
  private Path home;

  @BeforeEach
  void makeHome() throws IOException {
    home = Files.createDirectories(root.resolve("db/data")).getParent();
  }

  private Path table() {
    return home.resolve("data/table");
  }

  private BufferPool pool() {
    return small(16).doubleWrite(home.resolve("double")).build();
  }

  private static PagedFile write(BufferPool pool, Path path, long value) throws IOException {
    PagedFile file = pool.open(path, CHECKED);
    try (PageCursor page = file.cursor()) {
      for (int number = 0; number < 3; number++) {
        page.writeOrExtend(number);
        page.putLong(0, value);
      }
    }
    file.flush();
    return file;
  }

  private static void spoil(Path path, int zeros) throws IOException {
    try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
      file.write(ByteBuffer.allocate(zeros), PAGE);
    }
  }

  /** Leaves the table with 5 in its copies, and with the start of page 1 zeroed. */
  private void crash(int zeros) throws IOException {
    BufferPool pool = pool();
    write(pool, table(), 5);
    pool.abandon();
    spoil(table(), zeros);
  }

  private long recovered(Path path) throws IOException {
    try (BufferPool pool = pool()) {
      return get(pool.open(path, CHECKED), 1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {4, PAGE})
  void aPageThatIsTornOrWipedIsRepaired(int zeros) throws IOException {
    crash(zeros);
    assertEquals(5, recovered(table()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"fileClosed", "poolClosed", "repaired"})
  void aCopyEndsWithACleanCloseOrARepair(String how) throws IOException {
    BufferPool pool = pool();
    PagedFile file = write(pool, table(), 5);
    switch (how) {
      case "fileClosed" -> file.close();
      case "poolClosed" -> pool.close();
      default -> {
        file.abandon();
        pool.open(table(), CHECKED);
      }
    }
    pool.abandon();
    try (BufferPool plain = small(16).build()) {
      write(plain, table(), 6);
    }
    spoil(table(), 4);
    assertThrows(CorruptPageException.class, () -> recovered(table()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "folder", "twice", "failed"})
  void copiesFollowARenameBeforeTheRepair(String how) throws IOException {
    crash(PAGE);
    Path renamed = home.resolve("renamed");
    try (BufferPool pool = pool()) {
      switch (how) {
        case "file" -> pool.rename(table(), renamed);
        case "folder" -> {
          assertRefused(
              IOException.class,
              () -> pool.rename(home.resolve("data"), home.resolve("new")),
              "one by one");
          renamed = table();
        }
        case "twice" -> {
          pool.rename(table(), home.resolve("between"));
          write(pool, table(), 6);
          pool.rename(home.resolve("between"), renamed);
        }
        default -> {
          assertThrows(IOException.class, () -> pool.rename(table(), home.resolve("data")));
          renamed = table();
        }
      }
    }
    assertEquals(5, recovered(renamed));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copiesStandUnderBothNamesUntilARenameIsDurable(boolean undone) throws IOException {
    Path renamed = home.resolve("renamed");
    BufferPool pool = pool();
    PagedFile file = write(pool, system.wrap(table()), 4);
    system.beforeFolderForce = folder -> {
      throw new FileSystemException("Too many open files");
    };
    pool.rename(system.wrap(table()), system.wrap(renamed));
    put(file, 1, 5);
    assertThrows(FileSystemException.class, file::flush);
    assertThrows(FileSystemException.class, () -> pool.open(system.wrap(table()), CHECKED));
    pool.abandon();
    Path found = undone ? Files.move(renamed, table()) : renamed;
    spoil(found, 4);
    assertEquals(5, recovered(found));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copiesFollowAMoveOfTheFolderAndStayIfOnlyTheirOwnFileMoves(boolean whole)
      throws IOException {
    crash(PAGE);
    Path table = table();
    Path moved = root.resolve("moved");
    if (whole) {
      Files.move(home, moved);
      table = moved.resolve("data/table");
    } else {
      Files.move(home.resolve("double"), Files.createDirectory(moved).resolve("double"));
    }
    home = moved;
    pool().close();
    assertEquals(5, recovered(table));
  }

  @Test
  void copiesFollowASecondMoveThoughACrashKeptTheFirstFromBeingRecorded() throws IOException {
    crash(PAGE);
    home = Files.move(home, root.resolve("first"));
    pool().close();
    loseLastBatch();
    home = Files.move(home, root.resolve("second"));
    assertEquals(5, recovered(table()));
  }

  @Test
  void aMovedFolderIsRefusedUntilItsFilesCanBeFound() throws IOException {
    crash(PAGE);
    Path unmounted = Files.move(home.resolve("data"), root.resolve("unmounted"));
    home = Files.move(home, root.resolve("moved"));
    String message = assertThrows(UncheckedIOException.class, this::pool).getMessage();
    assertTrue(message.contains("is in neither place"), message);
    Files.move(unmounted, home.resolve("data"));
    assertEquals(5, recovered(table()));
  }

  @Test
  void copiesFollowALinkAtTheNewNameOfAnUnfinishedRename() throws IOException {
    BufferPool pool = pool();
    write(pool, home.resolve("old"), 5);
    pool.rename(home.resolve("old"), table());
    pool.abandon();
    loseLastBatch();
    spoil(table(), PAGE);
    Files.createSymbolicLink(table(), Files.move(table(), root.resolve("elsewhere")));
    assertEquals(5, recovered(table()));
  }

  private void loseLastBatch() throws IOException {
    try (FileChannel copies = FileChannel.open(home.resolve("double"), StandardOpenOption.WRITE)) {
      copies.truncate(copies.size() - 4096);
    }
  }

  @Test
  void copiesThatStayedBehindMoveWithTheirFileLater() throws IOException {
    crash(PAGE);
    Path inner = Files.createDirectory(home.resolve("inner"));
    Files.move(home.resolve("double"), inner.resolve("double"));
    small(16).doubleWrite(inner.resolve("double")).build().close();
    Path moved = Files.move(home, root.resolve("moved"));
    home = moved.resolve("inner");
    assertEquals(5, recovered(moved.resolve("data/table")));
  }

  @Test
  void copiesAreFoundThroughAHardLinkAndDoNotOutliveItsChanges() throws IOException {
    crash(PAGE);
    Path link = Files.createLink(home.resolve("link"), table());
    BufferPool pool = pool();
    assertEquals(5, get(pool.open(link, CHECKED), 1));
    write(pool, link, 6);
    pool.abandon();
    spoil(link, PAGE);
    assertEquals(6, recovered(table()));
  }

  @Test
  void aReaderOfAHardLinkLeavesTheCopiesToTheFile() throws IOException {
    crash(4);
    Path link = Files.createLink(home.resolve("snapshot"), table());
    try (BufferPool pool = pool()) {
      assertEquals(5, get(pool.open(link, CHECKED.withReadOnly(true)), 0));
    }
    Files.delete(link);
    assertEquals(5, recovered(table()));
  }

  @Test
  void anUnfinishedRenameOfASymbolicLinkLeavesItsTargetsCopies() throws IOException {
    Path current = home.resolve("current");
    Path next = Files.createSymbolicLink(home.resolve("next"), table());
    MemoryStore copies = zeroed(0);
    BufferPool pool = small(16).doubleWrite(copies).build();
    write(pool, table(), 5);
    write(pool, current, 6);
    // The batch that has the rename's outcome is lost.
    copies.before(MemoryStore.Op.WRITE, position -> {
      if (Files.isSymbolicLink(current)) {
        throw new IOException("power");
      }
    });
    pool.rename(next, current);
    pool.abandon();
    copies.heal();
    spoil(table(), PAGE);
    try (BufferPool again = small(16).doubleWrite(copies.reopen()).build()) {
      assertEquals(5, get(again.open(table(), CHECKED), 1));
    }
  }

  @Test
  void copiesFollowAFolderThatLeftALinkBehind() throws IOException {
    crash(PAGE);
    Files.createSymbolicLink(
        home.resolve("data"), Files.move(home.resolve("data"), root.resolve("big")));
    assertEquals(5, recovered(table()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnfinishedRenameIsDecidedThoughItsFolderHasGone(boolean undone) throws IOException {
    Path source = Files.createDirectory(home.resolve("tmp")).resolve("new");
    Path replaced = root.resolve("replaced");
    MemoryStore copies = zeroed(0);
    BufferPool pool = small(16).doubleWrite(copies).build();
    write(pool, table(), 5);
    write(pool, source, 6);
    // The first batch announces the rename, and the second, which has its outcome, is lost.
    copies.before(MemoryStore.Op.WRITE, position -> {
      if (Files.exists(replaced)) {
        throw new IOException("power");
      }
      Files.createLink(replaced, table());
    });
    pool.rename(source, table());
    pool.abandon();
    copies.heal();
    if (undone) {
      Files.move(replaced, table(), StandardCopyOption.REPLACE_EXISTING);
    }
    Files.delete(source.getParent());
    spoil(table(), PAGE);
    try (BufferPool again = small(16).doubleWrite(copies.reopen()).build()) {
      assertEquals(undone ? 5 : 6, get(again.open(table(), CHECKED), 1));
    }
  }

  @Test
  void aHoleInARegrownFileGetsNoOldCopy() throws IOException {
    BufferPool pool = pool();
    PagedFile file = write(pool, table(), 5);
    file.truncate(PAGE);
    try (PageCursor page = file.cursor()) {
      page.writeOrExtend(2);
    }
    file.flush();
    pool.abandon();
    assertEquals(0, recovered(table()));
  }

  @Test
  void anOpenThatCannotRepairIsRefusedAndLosesNothing() throws IOException {
    crash(PAGE);
    assertRefused(
        UncheckedIOException.class,
        () -> small(16).pageSize(1024).doubleWrite(home.resolve("double")).build(),
        "pageSize(512)");
    try (BufferPool pool = pool()) {
      assertRefused(IOException.class, () -> pool.open(table()), "page 1", "hooks");
      assertRefused(
          IOException.class, () -> pool.open(table(), CHECKED.withReadOnly(true)), "all zeros");
      assertRefused(
          IOException.class,
          () -> pool.open(table(), FileOptions.defaults().withHook(PageHook.crc32c(16))),
          "fail the hooks");
      Files.createLink(home.resolve("link"), table());
      assertRefused(FileInUseException.class, () -> pool.unlink(table()), "hard links");
    }
    assertEquals(5, recovered(table()));
  }

  @Test
  void hooksThatCannotBeTriedFailTheOpen() throws IOException {
    AtomicBoolean ready = new AtomicBoolean();
    FileOptions options = FileOptions.defaults().withHook(new PageHook() {
      public boolean afterRead(long page, ByteBuffer bytes) throws IOException {
        if (!ready.get()) {
          throw new IOException("no key");
        }
        return CHECKSUM.afterRead(page, bytes);
      }

      public void beforeWrite(long page, ByteBuffer copy) throws IOException {
        CHECKSUM.beforeWrite(page, copy);
      }
    });
    crash(4);
    try (BufferPool pool = pool()) {
      assertRefused(IOException.class, () -> pool.open(table(), options), "no key", "cannot tell");
      ready.set(true);
      assertEquals(5, get(pool.open(table(), options), 1));
    }
  }

  @Test
  void aBatchWhoseForceFailedIsSupersededByItsRetry() throws IOException {
    MemoryStore copies = zeroed(0);
    BufferPool pool = small(16).doubleWrite(copies).build();
    PagedFile file = write(pool, table(), 4);
    put(file, 1, 5);
    copies.failing(MemoryStore.Op.FORCE, "power");
    assertThrows(IOException.class, file::flush);
    copies.heal();
    write(pool, table(), 6);
    pool.abandon();
    spoil(table(), PAGE);
    try (BufferPool again = small(16).doubleWrite(copies.reopen()).build()) {
      assertEquals(6, get(again.open(table(), CHECKED), 1));
    }
  }
}
