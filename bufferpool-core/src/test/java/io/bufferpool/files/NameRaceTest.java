package io.bufferpool.files;

import static io.bufferpool.testing.Pools.createLazily;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.ChangeSet;
import io.bufferpool.FileInUseException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens, renames and deletes that meet on one name, or on one inode. */
class NameRaceTest {
  private static final int ROUNDS = 1000;
  private static final FileOptions LAZY = FileOptions.defaults().withLazyForce(true);
  private static final FileOptions READING = LAZY.withReadOnly(true);

  @TempDir
  Path folder;

  private PagedFile create(BufferPool pool, String name, long value) throws IOException {
    return createLazily(pool, folder.resolve(name), value);
  }

  private long read(BufferPool pool, String name) throws IOException {
    try (PagedFile file = pool.open(folder.resolve(name), READING)) {
      return get(file, 0);
    }
  }

  /** Repeats a change of names while two threads repeat a look at them. */
  private static void race(Task.Action change, Task.Action look) throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    List<Task<Void>> lookers = Task.start(2, thread -> {
      while (!done.get()) {
        look.run();
        Thread.yield();
      }
    });
    try {
      for (int round = 0; round < ROUNDS; round++) {
        change.run();
      }
    } finally {
      done.set(true);
      Task.joinAll(lookers);
    }
  }

  @Test
  void aFileThatIsRenamedAwayIsNotTakenForTheOneThatIsReplaced() throws Exception {
    try (BufferPool pool = small(8).build()) {
      create(pool, "other", 9).close();
      try (PagedFile file = create(pool, "first", 1)) {
        List<Task<Void>> renames;
        try (PageCursor held = file.write(0)) { // The first rename's flush waits for it.
          held.putLong(0, 2);
          renames = List.of(
              Task.run(() -> file.rename(folder.resolve("second"))).awaitParked(),
              Task.run(() -> pool.rename(folder.resolve("other"), folder.resolve("first")))
                  .awaitParked());
        }
        Task.joinAll(renames);
        put(file, 0, 3);
      }
      assertEquals(List.of(9L, 3L), List.of(read(pool, "first"), read(pool, "second")));
    }
  }

  @Test
  void aNameThatIsReplacedAgainAndAgainAlwaysOpens() throws Exception {
    try (BufferPool pool = small(16).build()) {
      create(pool, "current", 1).close();
      race(
          () -> {
            create(pool, "next", 1).close();
            pool.rename(folder.resolve("next"), folder.resolve("current"));
            create(pool, "unrelated", 2).close(); // It may get the inode that has come free.
            assertEquals(2, read(pool, "unrelated"));
            pool.unlink(folder.resolve("unrelated"));
          },
          () -> assertEquals(1, read(pool, "current")));
    }
  }

  @Test
  void anOpenFileThatIsBeingRenamedIsNeverInUseByItsOwnPool() throws Exception {
    try (BufferPool pool = small(16).build();
        PagedFile file = create(pool, "here", 1)) {
      race(
          () -> {
            pool.rename(folder.resolve("here"), folder.resolve("there"));
            pool.rename(folder.resolve("there"), folder.resolve("here"));
          },
          () -> {
            try {
              assertEquals(get(file, 0), read(pool, "there"));
            } catch (NoSuchFileException elsewhere) {
              Thread.onSpinWait();
            }
          });
    }
  }

  @Test
  void anOpenThatMayCreateNeverMissesAFileThatIsBeingUnlinked() throws Exception {
    Path path = folder.resolve("flickering");
    try (BufferPool pool = small(16).build()) {
      race(
          () -> {
            pool.open(path, LAZY).close();
            pool.unlink(path);
          },
          () -> pool.open(path, LAZY).close());
      assertEquals(List.of(), pool.files());
    }
  }

  @Test
  void aRenameOntoAFileThatIsClosingLeavesItTheDoubleWriteFile() throws Exception {
    FileOptions checked = FileOptions.defaults().withHook(PageHook.crc32c(8));
    try (BufferPool pool = small(8).doubleWrite(folder.resolve("double")).build()) {
      PagedFile source = pool.open(folder.resolve("source"), checked);
      PagedFile target = pool.open(folder.resolve("target"), checked);
      source.allocate().close();
      put(source, 0, 7);
      Task<Void> close;
      try (PageCursor held = target.allocate()) { // The close waits for it, and then writes it.
        held.putLong(0, 1);
        close = Task.run(target::close).awaitParked();
        pool.rename(folder.resolve("source"), folder.resolve("target"));
      }
      close.join();
      source.close();
      assertEquals(7, get(pool.open(folder.resolve("target"), checked), 0));
    }
  }

  @Test
  void aHandleOpenedThroughALinkThatIsReplacedKnowsItsOwnFile() throws Exception {
    try (BufferPool pool = small(8).build()) {
      create(pool, "new", 2).close();
      PagedFile old = create(pool, "old", 1);
      Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("old"));
      Task<Void> rename;
      Task<PagedFile> open;
      try (PageCursor held = old.write(0)) { // The rename keeps the name "old" while it waits.
        held.putLong(0, 3);
        rename = Task.run(() -> old.rename(folder.resolve("older"))).awaitParked();
        open = Task.call(() -> pool.open(link, LAZY)).awaitParked();
        pool.rename(folder.resolve("new"), link);
      }
      rename.join();
      PagedFile opened = open.join();
      assertEquals(2, get(opened, 0));
      opened.delete();
      assertFalse(Files.exists(link));
      assertEquals(3, get(old, 0));
    }
  }

  @Test
  void aRenameOntoALinkToTheSameFileReplacesTheLink() throws IOException {
    try (BufferPool pool = small(8).build()) {
      create(pool, "file", 1).close();
      Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("file"));
      pool.rename(folder.resolve("file"), link);
      assertFalse(Files.exists(folder.resolve("file")) || Files.isSymbolicLink(link));
      assertEquals(1, read(pool, "link"));
    }
  }

  @Test
  void aStoreThatTheUserOpenedIsDeletedBesideAnOpenOfItsPath() throws Exception {
    Path path = folder.resolve("file");
    try (BufferPool pool = small(8).build()) {
      PagedFile file = pool.open(PageStore.open(path));
      Task<Void> delete;
      Task<PagedFile> open;
      try (PageCursor held = file.allocate()) {
        held.putLong(0, 1);
        delete = Task.run(file::delete).awaitParked();
        open = Task.call(() -> pool.open(path)).awaitParked();
      }
      delete.join();
      assertEquals(0, open.join().pageCount());
    }
  }

  @Test
  void aPoolDoesNotRenameAFileThatAnotherIsWriting() throws IOException {
    try (BufferPool pool = small(8).build();
        BufferPool other = small(8).build()) {
      Path first = folder.resolve("first");
      Path second = folder.resolve("second");
      PagedFile writer = create(pool, "first", 1);
      PagedFile reader = pool.open(first, READING);
      assertThrows(FileInUseException.class, () -> other.rename(first, second));
      writer.close();
      other.rename(first, second);
      assertEquals(List.of(1L, 1L), List.of(get(reader, 0), read(other, "second")));
    }
  }

  @Test
  void aProtectedFileIsNotWrittenUnderANameThatItHasLost() throws IOException {
    FileOptions checked = FileOptions.defaults().withHook(PageHook.crc32c(8));
    Path second = folder.resolve("second");
    try (BufferPool pool = small(8).doubleWrite(folder.resolve("double")).build()) {
      PagedFile writer = pool.open(folder.resolve("first"), checked);
      writer.allocate().close();
      put(writer, 0, 7);
      PagedFile reader = pool.open(folder.resolve("first"), checked.withReadOnly(true));
      writer.close();
      Files.move(folder.resolve("first"), second);
      assertThrows(FileInUseException.class, () -> pool.open(second, checked));
      reader.close();
      assertEquals(7, get(pool.open(second, checked), 0));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deletingAFileThatHasLostItsNameKeepsTheChangesForItsOtherOne(boolean toThePool)
      throws IOException {
    try (BufferPool pool = small(8).build()) {
      PagedFile file = create(pool, "first", 5);
      Files.createLink(folder.resolve("second"), folder.resolve("first"));
      if (toThePool) {
        pool.unlink(folder.resolve("first"));
      } else {
        Files.delete(folder.resolve("first"));
      }
      file.delete();
      assertEquals(5, read(pool, "second"));
    }
  }

  @Test
  void aNameThatIsMadeAgainAndAgainGoesToItsCreator() throws Exception {
    Path path = folder.resolve("again");
    try (BufferPool pool = small(16).build()) {
      race(
          () -> {
            create(pool, "again", 1).close();
            pool.unlink(path);
          },
          () -> {
            try {
              pool.open(path, READING).close();
            } catch (NoSuchFileException between) {
              Thread.onSpinWait();
            }
          });
      assertEquals(List.of(), pool.files());
    }
  }

  @Test
  void aNewFileMayGetTheInodeOfOneThatAnotherPoolIsClosing() throws Exception {
    Task.runAll(4, thread -> {
      try (BufferPool pool = small(8).build()) {
        Path path = folder.resolve("file" + thread);
        for (int round = 0; round < ROUNDS; round++) {
          try (PagedFile file = pool.open(path, LAZY.withCreateNew(true))) {
            Files.delete(path);
            assertEquals(0, file.size());
          }
        }
        assertFalse(Files.exists(path));
      }
    });
  }

  @Test
  void anotherPoolCannotReadAFileThatAChangeSetMayStillCommitTo() throws IOException {
    try (BufferPool pool = small(8).build();
        BufferPool other = small(8).build();
        ChangeSet set = pool.changeSet()) {
      PagedFile writer = create(pool, "file", 1);
      PagedFile reader = pool.open(folder.resolve("file"), READING);
      try (PageCursor page = writer.write(0)) {
        set.add(page);
        page.putLong(0, 2);
      }
      writer.close();
      assertThrows(FileInUseException.class, () -> read(other, "file"));
      set.commit(pages -> 0);
      reader.close();
      assertEquals(2, read(other, "file"));
    }
  }
}
