package io.bufferpool.files;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HandleTest {
  @TempDir
  Path folder;

  @Test
  void oneFileUnderAnyNameGivesCountedHandlesOnTheSamePages() throws IOException {
    Path path = Files.write(folder.resolve("table"), new byte[PAGE]);
    List<Path> names = List.of(
        path,
        folder.resolve(".").resolve("table"),
        Files.createSymbolicLink(folder.resolve("soft"), path),
        Files.createLink(folder.resolve("hard"), path));
    try (BufferPool pool = small(2).build();
        PagedFile first = pool.open(path)) {
      long value = 0;
      for (Path name : names) {
        PagedFile other = pool.open(name);
        put(other, 0, ++value);
        assertEquals(value, get(first, 0));
        PageCursor cursor = other.cursor();
        cursor.peek(0);
        other.close();
        other.close();
        assertThrows(IllegalStateException.class, () -> other.read(0));
        assertThrows(IllegalStateException.class, () -> cursor.peek(0));
      }
      assertEquals(value, get(first, 0));
      assertEquals(1, pool.stats().misses());
    }
  }

  @Test
  void everyHandleFlushesAndTheLastClosesTheStoreAndFreesTheFrames() throws IOException {
    MemoryStore store = stamped(2);
    try (BufferPool pool = small(2).build()) {
      PagedFile first = pool.open(store);
      PagedFile second = pool.open(store);
      put(first, 0, 7);
      first.close();
      assertEquals(7, store.longAt(0));
      assertFalse(store.isClosed());
      assertEquals(1, freeFrames(pool));
      second.close();
      assertEquals(2, freeFrames(pool));
    }
    assertEquals(1, store.count(Op.CLOSE));
  }

  @Test
  void aSecondPoolIsRefusedUntilTheFirstLetsGo() throws IOException {
    Path path = folder.resolve("table");
    try (BufferPool second = small(2).build()) {
      try (BufferPool first = small(2).build()) {
        first.open(path).allocate().close();
        assertRefused(IOException.class, () -> second.open(path), path);
      }
      assertEquals(1, second.open(path).pageCount());
    }
  }

  @Test
  void anotherProcessIsRefusedAlsoAfterFurtherOpensInThisOne() throws Exception {
    Path path = folder.resolve("table");
    try (BufferPool pool = small(2).build();
        BufferPool second = small(2).build()) {
      pool.open(path);
      pool.open(path).close();
      assertThrows(
          IOException.class, () -> second.open(Files.createLink(folder.resolve("hard"), path)));
      assertThrows(IOException.class, () -> PageStore.open(path));
      String output = ChildJvm.run(OtherProcess.class, List.of(), path);
      assertTrue(output.contains("refused") && output.contains(path.toString()), output);
    }
  }

  static final class OtherProcess {
    public static void main(String[] arguments) throws IOException {
      try (BufferPool pool = small(2).build()) {
        System.out.println("opened " + pool.open(Path.of(arguments[0])).pageCount());
      } catch (IOException e) {
        System.out.println("refused " + e.getMessage());
      }
    }
  }

  @Test
  void aStoreThatFailsToOpenStaysTheCallers() throws IOException {
    MemoryStore store = stamped(1).failing(Op.SIZE, "offline");
    try (BufferPool pool = small(2).build()) {
      assertCausedBy("offline", () -> pool.open(store));
      assertFalse(store.isClosed());
      store.heal();
      assertEquals(stamp(0), get(pool.open(store), 0));
    }
  }

  @Test
  void threadsThatOpenAndCloseOneFileLoseNoUpdate() throws Exception {
    Path path = Files.write(folder.resolve("table"), new byte[PAGE]);
    try (BufferPool pool = small(2).build()) {
      Task.runAll(3, thread -> {
        for (int i = 0; i < 30; i++) {
          try (PagedFile file = pool.open(path);
              PageCursor page = file.write(0)) {
            page.putLong(0, page.getLong(0) + 1);
          }
        }
      });
      assertEquals(90, get(pool.open(path), 0));
    }
  }

  @Test
  void manyFilesKeepTheirPagesApart() throws IOException {
    try (BufferPool pool = small(64).build()) {
      List<PagedFile> files = new ArrayList<>();
      for (int i = 0; i < 1000; i++) {
        files.add(pool.open(zeroed(1)));
        put(files.get(i), 0, i);
      }
      for (int i = 0; i < 1000; i++) {
        assertEquals(i, get(files.get(i), 0));
      }
    }
  }
}
