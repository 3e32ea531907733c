package io.bufferpool.files;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.createLazily;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.FileInUseException;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.OddFileSystem;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What an engine of write-once files needs: lazy forces, readers beside a writer, and names that change under open
 * handles.
 */
class WriteOnceTest {
  private static final FileOptions READ_ONLY = FileOptions.defaults().withReadOnly(true);
  private static final FileOptions LAZY = FileOptions.defaults().withLazyForce(true);

  @TempDir
  Path folder;

  private PagedFile create(BufferPool pool, String name, long value) throws IOException {
    return createLazily(pool, folder.resolve(name), value);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReaderThatSeesANewNameNeverGetsInBeforeItsCreator(boolean createNew) throws Exception {
    OddFileSystem system = new OddFileSystem();
    Path path = system.wrap(folder.resolve("new"));
    AtomicReference<Task<PagedFile>> reader = new AtomicReference<>();
    try (BufferPool pool = small(8).build()) {
      // The folder is forced after the file is made, and before it is opened.
      system.beforeFolderForce = forced -> {
        system.beforeFolderForce = later -> {};
        reader.set(Task.call(() -> pool.open(path, READ_ONLY)));
        reader.get().awaitParkedOrDone();
      };
      PagedFile made = pool.open(path, FileOptions.defaults().withCreateNew(createNew));
      made.allocate().close();
      put(made, 0, 7);
      assertEquals(7, get(reader.get().join(), 0));
    }
  }

  @Test
  void aLazyFileIsForcedOnlyWhenAsked() throws IOException {
    MemoryStore store = zeroed(1);
    OddFileSystem system = new OddFileSystem();
    List<Path> forced = new ArrayList<>();
    system.beforeFolderForce = forced::add;
    Path path = system.wrap(folder.resolve("new"));
    try (BufferPool pool = small(4).build()) {
      try (PagedFile file = pool.open(store, LAZY)) {
        put(file, 0, 5);
      }
      assertEquals(List.of(5L, 0L), List.of(store.longAt(0), store.count(Op.FORCE)));
      pool.open(path, LAZY.withCreateNew(true)).close();
      assertEquals(List.of(), forced);
      assertThrows(
          FileAlreadyExistsException.class, () -> pool.open(path, LAZY.withCreateNew(true)));
      pool.open(path, LAZY).flush();
      assertEquals(1, forced.size());
    }
    try (BufferPool logged = small(4).writeAheadLog(new RecordingLog()).build()) {
      assertRefused(IllegalArgumentException.class, () -> logged.open(zeroed(1), LAZY), "logged");
    }
  }

  @Test
  void aReadOnlyHandleSharesThePagesAndCannotChangeThem() throws IOException {
    try (BufferPool pool = small(4).build();
        BufferPool other = small(4).build()) {
      PagedFile writer = create(pool, "table", 5);
      Path path = folder.resolve("table");
      for (int hit = 0; hit < 20; hit++) {
        put(writer, 0, 5);
      }
      PagedFile reader = pool.open(path, READ_ONLY);
      assertEquals(5, get(reader, 0));
      assertThrows(IllegalStateException.class, () -> reader.write(0));
      assertThrows(
          NonWritableChannelException.class, () -> reader.channel().write(ByteBuffer.allocate(1)));
      assertThrows(FileInUseException.class, () -> other.open(path, READ_ONLY));
      writer.close();
      assertEquals(5, get(reader, 0));
      assertEquals(0, reader.stats().misses());
      try (PagedFile far = other.open(path, READ_ONLY)) {
        assertEquals(5, get(far, 0));
        assertThrows(FileInUseException.class, () -> pool.open(path, LAZY));
      }
      put(pool.open(path, LAZY), 0, 6);
      assertEquals(6, get(reader, 0));
      assertThrows(FileInUseException.class, () -> other.open(path, READ_ONLY));
    }
  }

  @Test
  void handlesGoOnThroughUnlinksAndRenames() throws IOException {
    try (BufferPool pool = small(4).build()) {
      create(pool, "old", 1).close();
      PagedFile old = pool.open(folder.resolve("old"), READ_ONLY);
      PagedFile replaced = create(pool, "current", 2);
      PagedFile next = create(pool, "next", 3);
      pool.unlink(folder.resolve("old"));
      pool.rename(folder.resolve("next"), folder.resolve("current"));
      pool.checkpoint();
      evictAll(pool);
      assertEquals(List.of(1L, 2L, 3L), List.of(get(old, 0), get(replaced, 0), get(next, 0)));
      assertEquals(folder.resolve("current").toString(), next.toString());
      assertArrayEquals(new String[] {"current"}, folder.toFile().list());
      assertEquals(3, get(pool.open(folder.resolve("current"), READ_ONLY), 0));
      assertThrows(NoSuchFileException.class, () -> pool.unlink(folder.resolve("old")));
    }
  }
}
