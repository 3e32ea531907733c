package io.bufferpool.stores;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InterruptTest {
  @TempDir
  Path folder;

  @Test
  void anInterruptedThreadOpensMissesEvictsForcesAndClosesAndKeepsItsFlag() throws Exception {
    Path path = folder.resolve("table");
    Task.run(() -> {
          Thread.currentThread().interrupt();
          try (BufferPool pool = small(2).build()) {
            PagedFile file = pool.open(path);
            for (long page = 0; page < 8; page++) {
              file.allocate().close();
              put(file, page, stamp(page));
            }
            file.flush();
            assertEquals(stamp(0), get(file, 0));
          }
          assertTrue(Thread.interrupted());
        })
        .join();
    try (BufferPool pool = small(2).build()) {
      assertEquals(stamp(7), get(pool.open(path), 7));
    }
  }

  @Test
  void interruptsDuringMissesEvictionsAndForcesHarmNobody() throws Exception {
    Path path = Files.write(folder.resolve("table"), new byte[32 * PAGE]);
    Path renamed = folder.resolve("renamed");
    try (BufferPool pool = small(4).build()) {
      PagedFile file = pool.open(path);
      Files.move(path, renamed);
      List<Task<Void>> writers = Task.start(3, thread -> {
        for (int i = 0; i < 3200; i++) {
          try (PageCursor page = file.write(i % 32)) {
            page.putLong(0, page.getLong(0) + 1);
          }
          if (i % 400 == 0) {
            file.flush();
          }
          Thread.interrupted();
        }
      });
      Await.until("the writers end", () -> {
        writers.stream().limit(2).forEach(Task::interrupt);
        return writers.stream().allMatch(Task::isDone);
      });
      Task.joinAll(writers);
    }
    try (BufferPool pool = small(4).build()) {
      PagedFile file = pool.open(renamed);
      for (long page = 0; page < 32; page++) {
        assertEquals(300, get(file, page));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void anInterruptedWaitGoesOnParkedAndKeepsTheFlag(Mode mode) throws Exception {
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(stamped(1));
      Task<Boolean> waiter;
      try (PageCursor held = file.write(0)) {
        waiter = Task.call(() -> {
              Thread.currentThread().interrupt();
              assertEquals(7, mode.firstLong(file.cursor(), 0));
              return Thread.interrupted();
            })
            .awaitParked();
        waiter.interrupt();
        waiter.awaitParked();
        held.putLong(0, 7);
      }
      assertTrue(waiter.join());
    }
  }

  @Test
  void everyCallOfTheFileStoreWorksOnAnInterruptedThread() throws Exception {
    Path path = folder.resolve("log");
    Task.run(() -> {
          Thread.currentThread().interrupt();
          try (PageStore store = PageStore.open(path)) {
            ByteBuffer source = ByteBuffer.wrap(new byte[] {1, 2, 3});
            assertEquals(3, store.write(source, 2));
            assertFalse(source.hasRemaining());
            store.truncate(4);
            store.truncate(100);
            store.force();
            assertEquals(4, store.size());
            ByteBuffer target = ByteBuffer.allocateDirect(8);
            assertEquals(4, store.read(target, 0));
            assertEquals(-1, store.read(target, 4));
            assertEquals(ByteBuffer.wrap(new byte[] {0, 0, 1, 2}), target.flip());
          }
          assertTrue(Thread.interrupted());
        })
        .join();
    assertArrayEquals(new byte[] {0, 0, 1, 2}, Files.readAllBytes(path));
  }

  @Test
  void aClosedFileStoreRefusesCallsAndFreesItsFile() throws IOException {
    Path path = folder.resolve("log");
    PageStore first = PageStore.open(path);
    first.close();
    assertThrows(IOException.class, () -> first.read(ByteBuffer.allocate(1), 0));
    assertThrows(IOException.class, () -> first.write(ByteBuffer.allocate(1), 0));
    try (PageStore second = PageStore.open(path)) {
      first.close();
      assertRefused(IOException.class, () -> PageStore.open(path), path);
      assertEquals(0, second.size());
    }
  }
}
