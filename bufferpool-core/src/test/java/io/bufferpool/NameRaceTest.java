package io.bufferpool;

import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens, renames and deletes that meet on one name, or on one inode. */
class NameRaceTest {
  private static final int ROUNDS = 1000;
  private static final FileOptions LAZY = FileOptions.defaults().withLazyForce(true);
  private static final FileOptions READING = LAZY.withReadOnly(true);

  @TempDir
  Path folder;

  private PagedFile create(BufferPool pool, String name, long value) throws IOException {
    PagedFile file = pool.open(folder.resolve(name), LAZY.withCreateNew(true));
    file.allocate().close();
    put(file, 0, value);
    return file;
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
