package io.bufferpool.pool;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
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
import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing a file, or its whole pool, while it is in use. */
@ParameterizedClass(name = "whole pool: {0}")
@ValueSource(booleans = {false, true})
@Tag("frames")
class CloseTest {
  private final MemoryStore store = stamped(64);
  private final boolean wholePool;

  CloseTest(boolean wholePool) {
    this.wholePool = wholePool;
  }

  private void close(BufferPool pool, PagedFile file) throws IOException {
    (wholePool ? pool : file).close();
  }

  @Test
  void aCloseRefusesNewHoldsAndWaitsForPresentOnes() throws Exception {
    try (BufferPool pool = small(4).build()) {
      PagedFile file = pool.open(store);
      assertEquals(stamp(2), get(file, 2));
      Task<Void> closing;
      try (PageCursor held = file.write(1)) {
        closing = Task.run(() -> close(pool, file)).awaitParked();
        assertThrows(IllegalStateException.class, () -> file.read(2));
        assertThrows(IllegalStateException.class, () -> file.write(3));
        assertThrows(IllegalStateException.class, file::allocate);
        held.putLong(0, 7);
      }
      closing.join();
      assertEquals(7, store.longAt(PAGE));
      assertEquals(0, store.unforcedWrites());
    }
  }

  @ParameterizedTest
  @CsvSource({"WRITE,1", "READ,1", "READ,5000"})
  void aCloseThatTimesOutLosesNothingAndCanBeRepeated(Mode mode, int moves) throws IOException {
    try (BufferPool pool = small(4).timeout(BRIEF).build()) {
      PagedFile file = pool.open(store);
      put(file, 0, 7);
      try (PageCursor held = file.cursor()) {
        for (int i = 0; i < moves; i++) {
          mode.move(held, 43);
        }
        assertRefused(PoolTimeoutException.class, () -> close(pool, file), 43);
        assertEquals(stamp(43), held.getLong(0));
        assertFalse(store.isClosed());
        assertEquals(7, get(file, 0));
        put(file, 1, 8);
      }
      close(pool, file);
      assertEquals(List.of(7L, 8L), List.of(store.longAt(0), store.longAt(PAGE)));
    }
  }

  @Test
  void aCloseInvalidatesPeeks() throws IOException {
    try (BufferPool pool = small(4).build()) {
      PagedFile file = pool.open(store);
      PageCursor abandoned = file.cursor();
      abandoned.peek(1);
      close(pool, file);
      System.gc();
      abandoned.getLong(0);
      assertFalse(abandoned.tryUpgrade());
      assertFalse(abandoned.validate());
    }
  }

  @Test
  void aCloseWaitsForALoadAndEndsTheWaitsForIt() throws Exception {
    try (BufferPool pool = small(4).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store);
      List<Task<Void>> tasks = new ArrayList<>();
      for (Mode mode : Mode.values()) {
        tasks.add(
            Task.run(() -> readUntilClosed(file, mode, 1, new AtomicLong())).awaitParked());
      }
      tasks.add(Task.run(() -> close(pool, file)).awaitParked());
      assertFalse(store.isClosed());
      gate.open();
      Task.joinAll(tasks);
      assertTrue(store.isClosed());
    }
  }

  @Test
  void aCloseWaitsForAnEvictionsWrite() throws Exception {
    try (BufferPool pool = small(1).build();
        Gate gate = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      PagedFile other = pool.open(stamped(1));
      put(file, 1, 7);
      Task<Void> evictor = Task.run(() -> readUntilClosed(other, Mode.READ, 1, new AtomicLong()));
      gate.awaitArrivals(1);
      Task<Void> closing = Task.run(() -> close(pool, file)).awaitParked();
      assertFalse(store.isClosed());
      gate.open();
      closing.join();
      other.close();
      evictor.join();
      assertEquals(7, store.longAt(PAGE));
      assertEquals(0, store.unforcedWrites());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 64})
  void busyReadersEndWithAnExceptionAndSeeNoForeignBytes(int pages) throws Exception {
    for (int round = 0; round < 8; round++) {
      long warmUp = round == 0 ? 50_000 : 500;
      try (BufferPool pool = small(8).build()) {
        PagedFile file = pool.open(store.reopen());
        AtomicLong reads = new AtomicLong();
        List<Task<Void>> readers =
            Task.start(3, thread -> readUntilClosed(file, Mode.values()[thread], pages, reads));
        Await.until(
            "readers are busy",
            () -> reads.get() > warmUp || readers.stream().anyMatch(Task::isDone));
        close(pool, file);
        if (!wholePool) {
          evictAll(pool);
        }
        Task.joinAll(readers);
        assertTrue(store.isClosed());
      }
    }
  }

  @Test
  void everyChangeThatRacesWithACloseIsWrittenOrRefused() throws Exception {
    for (int round = 0; round < 20; round++) {
      MemoryStore counters = zeroed(16);
      AtomicLong added = new AtomicLong();
      try (BufferPool pool = small(8).build()) {
        PagedFile file = pool.open(counters);
        List<Task<Void>> writers = Task.start(
            3,
            thread -> assertRefused(
                IllegalStateException.class,
                () -> {
                  while (true) {
                    try (PageCursor page =
                        thread == 0 ? file.allocate() : file.write(added.get() % 16)) {
                      page.putLong(0, page.getLong(0) + 1);
                      added.incrementAndGet();
                    }
                  }
                },
                "closed"));
        Await.until("writers are busy", () -> added.get() > 100);
        close(pool, file);
        Task.joinAll(writers);
      }
      long stored = LongStream.range(0, counters.length() / PAGE)
          .map(page -> counters.longAt(page * PAGE))
          .sum();
      assertEquals(added.get(), stored);
    }
  }

  private static void readUntilClosed(PagedFile file, Mode mode, int pages, AtomicLong reads) {
    assertRefused(
        IllegalStateException.class,
        () -> {
          try (PageCursor cursor = file.cursor()) {
            while (true) {
              long page = ThreadLocalRandom.current().nextLong(pages);
              assertEquals(stamp(page), mode.firstLong(cursor, page));
              reads.incrementAndGet();
            }
          }
        },
        "closed");
  }
}
