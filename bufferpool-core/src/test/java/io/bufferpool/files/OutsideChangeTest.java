package io.bufferpool.files;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileChangedException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Streams;
import io.bufferpool.testing.Warnings;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Something other than the pool cuts, replaces, renames or unlinks an open file. */
class OutsideChangeTest {
  @TempDir
  Path folder;

  private Path filled(String name, int pages) throws IOException {
    byte[] bytes = new byte[pages * PAGE];
    Arrays.fill(bytes, (byte) 1);
    return Files.write(folder.resolve(name), bytes);
  }

  private static void cut(Path path, int pages) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
      channel.truncate((long) pages * PAGE);
    }
  }

  private void replace(Path path) throws IOException {
    Files.move(filled("copy", 4), path, StandardCopyOption.REPLACE_EXISTING);
  }

  @Test
  void noWayOfReadingServesALostPage() throws Exception {
    Path path = filled("table", 40);
    try (BufferPool pool = small(64).build();
        PagedFile file = pool.open(path);
        PageCursor cursor = file.cursor()) {
      cut(path, 20);
      for (Mode mode : Mode.values()) {
        assertRefused(
            FileChangedException.class, () -> mode.move(cursor, 30), "cut short", path, 20 * PAGE);
      }
      assertThrows(
          FileChangedException.class, () -> file.channel().read(ByteBuffer.allocate(8), 30 * PAGE));
      assertInstanceOf(
          FileChangedException.class, Streams.failureOf(file.load(new long[] {19, 20})));
      assertThrows(FileChangedException.class, () -> file.prewarm(Placement.LOCAL_FIRST));
      try (PageScan scan = file.scan(0, 40)) {
        for (int page = 0; page < 20; page++) {
          assertTrue(scan.next());
          assertEquals(1, scan.getByte(0));
        }
        assertThrows(FileChangedException.class, scan::next);
      }
      assertEquals(20, residentPages(file));
    }
  }

  @Test
  void aWarmUpLoadsOnlyWhatIsLeft() throws Exception {
    Path path = filled("table", 40);
    Path list = folder.resolve("list");
    try (BufferPool pool = small(64).build();
        PagedFile file = pool.open(path);
        Warnings warnings = new Warnings()) {
      file.prewarm(Placement.LOCAL_FIRST);
      pool.saveResidentPages(list);
      evictAll(pool);
      cut(path, 21);
      assertEquals(21, pool.warmUp(list).get());
      assertTrue(warnings.take().toString().contains("cut short"));
    }
  }

  @Test
  void aWritePastTheCutDoesNotHideIt() throws Exception {
    Path path = filled("table", 40);
    try (BufferPool pool = small(64).build()) {
      PagedFile file = pool.open(path);
      put(file, 39, 5);
      cut(path, 20);
      assertThrows(FileChangedException.class, file::flush);
      assertEquals(20 * PAGE, Files.size(path));
      assertThrows(FileChangedException.class, file::close);
      assertThrows(IOException.class, pool::checkpoint);
    }
  }

  @Test
  void pagesThatThePoolWroteCountAndGapsDoNot() throws Exception {
    MemoryStore store = zeroed(0);
    try (BufferPool pool = small(8).backgroundWriter(false).build();
        PagedFile file = pool.open(store);
        PageCursor cursor = file.cursor()) {
      cursor.writeOrExtend(9);
      cursor.release();
      assertEquals(0, get(file, 5));
      file.flush();
      file.truncate(3 * PAGE);
      cursor.writeOrExtend(9);
      cursor.release();
      assertEquals(0, get(file, 6));
      file.flush();
      evictAll(pool);
      store.truncate(4 * PAGE);
      assertThrows(FileChangedException.class, () -> get(file, 9));
    }
  }

  @Test
  void aStoreThatEndsBeforeItsOwnSizeIsNamed() throws Exception {
    PageStore liar = (PageStore) Proxy.newProxyInstance(
        getClass().getClassLoader(),
        new Class<?>[] {PageStore.class},
        (proxy, method, arguments) ->
            method.getName().equals("read") ? -1 : method.invoke(stamped(4), arguments));
    try (BufferPool pool = small(8).build();
        PagedFile file = pool.open(liar)) {
      assertRefused(
          FileChangedException.class, () -> get(file, 1), "PageStore.read", "size=" + 4 * PAGE);
    }
  }

  @Test
  void aReplacedFileFailsItsNextForce() throws Exception {
    assumeTrue(Files.isDirectory(Path.of("/proc/self/fd")));
    Path path = filled("table", 4);
    try (BufferPool pool = small(8).build()) {
      PagedFile file = pool.open(path);
      file.rename(folder.resolve("moved"));
      replace(folder.resolve("moved"));
      put(file, 0, 7);
      assertRefused(FileChangedException.class, pool::checkpoint, "replaced", "moved");
      assertThrows(FileChangedException.class, file::close);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"unlinked", "rotated", "linked", "reused", "renamedOver", "readOnly"})
  void aFileThatOnlyLostItsPathGoesOnWorking(String how) throws Exception {
    Path path = filled("table", 4);
    try (BufferPool pool = small(8).build();
        PagedFile file =
            pool.open(path, FileOptions.defaults().withReadOnly(how.equals("readOnly")))) {
      switch (how) {
        case "unlinked" -> Files.delete(path);
        case "rotated" -> {
          Files.move(path, folder.resolve("old"));
          replace(path);
        }
        case "linked" -> {
          Files.createLink(folder.resolve("link"), path);
          replace(path);
        }
        case "reused" -> {
          Files.delete(path);
          pool.open(path).close();
        }
        case "renamedOver" -> {
          Files.delete(path);
          pool.open(folder.resolve("new")).rename(path);
        }
        default -> replace(path);
      }
      if (!how.equals("readOnly")) {
        put(file, 0, 7);
      }
      file.flush();
      assertEquals(0, pool.checkpoint());
      evictAll(pool);
      assertEquals(how.equals("readOnly") ? 0x0101010101010101L : 7, get(file, 0));
    }
  }

  @Test
  void aDanglingLinksTargetIsCreated() throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("target"));
    try (BufferPool pool = small(8).build();
        PagedFile file = pool.open(link)) {
      file.allocate().close();
    }
    assertEquals(PAGE, Files.size(folder.resolve("target")));
  }

  @Test
  void anOpenBesideTheApplicationsOwnLockLeavesThatLock() throws Exception {
    Path path = filled("table", 1);
    try (BufferPool pool = small(8).build()) {
      try (FileChannel own = FileChannel.open(path, StandardOpenOption.WRITE)) {
        own.lock();
        for (int attempt = 0; attempt < 2; attempt++) {
          assertRefused(IOException.class, () -> pool.open(path), "other code in this process");
        }
        assertEquals("locked", ChildJvm.run(LockCheck.class, List.of(), path).strip());
      }
      assertEquals(1, pool.open(path).pageCount());
      assertEquals("locked", ChildJvm.run(LockCheck.class, List.of(), path).strip());
    }
  }

  static final class LockCheck {
    public static void main(String[] args) throws IOException {
      try (FileChannel channel = FileChannel.open(Path.of(args[0]), StandardOpenOption.WRITE)) {
        System.out.println(channel.tryLock() == null ? "locked" : "free");
      }
    }
  }
}
