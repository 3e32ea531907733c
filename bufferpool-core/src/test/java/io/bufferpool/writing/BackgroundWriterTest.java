package io.bufferpool.writing;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteCause;
import io.bufferpool.internal.support.Workers;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BackgroundWriterTest {
  private final MemoryStore store = zeroed(1 << 14);
  private final List<Thread> made = new CopyOnWriteArrayList<>();
  private final List<IOException> errors = new CopyOnWriteArrayList<>();

  private BufferPool.Builder watched(int frames) {
    return small(frames).errorListener(errors::add).threadFactory(task -> {
      Thread thread = new Thread(task);
      thread.setDaemon(true);
      made.add(thread);
      return thread;
    });
  }

  /** Waits until the pool's threads are parked with no work. */
  private void awaitIdle() {
    Await.until(
        "the writer idles",
        Duration.ofSeconds(5),
        () -> made.stream().allMatch(thread -> LockSupport.getBlocker(thread) instanceof Workers));
  }

  private static void dirty(PagedFile file, int from, int to) throws IOException {
    for (int page = from; page < to; page++) {
      put(file, page, page + 1);
    }
  }

  @Test
  void startsOnDemandFromTheFactoryIsNamedIdlesAndEndsAtClose() throws IOException {
    try (BufferPool pool = watched(16).dirtyLimit(0.5).build()) {
      PagedFile file = pool.open(store);
      dirty(file, 0, 8);
      assertEquals(List.of(), made);
      dirty(file, 8, 9);
      Await.until("it is within the limit", () -> pool.stats().writes(WriteCause.BACKGROUND) > 0);
      awaitIdle();
      assertEquals(8, pool.stats().dirtyPages());

      assertTrue(made.get(0).getName().matches("bufferpool-\\d+-worker"));
    }
    assertEquals(List.of(), made.stream().filter(Thread::isAlive).toList());
  }

  enum Dirtying {
    WRITE,
    ALLOCATE,
    EXTEND
  }

  @ParameterizedTest
  @EnumSource(Dirtying.class)
  void overTheDirtyLimitWritersWaitForTheStore(Dirtying way) throws Exception {
    try (BufferPool pool = watched(128).dirtyLimit(1.0 / 128).build();
        Gate gate = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(1));
      dirty(file, 0, 2);
      gate.awaitArrivals(1);
      Task<Void> writer = Task.run(() -> {
        try (PageCursor cursor = file.cursor()) {
          for (int page = 2; page < 128; page++) {
            switch (way) {
              case WRITE -> put(file, page, 1);
              case ALLOCATE -> file.allocate().close();
              case EXTEND -> cursor.writeOrExtend(file.pageCount());
            }
          }
        }
      });
      writer.awaitParked();
      assertTrue(pool.stats().dirtyPages() <= 2);
      gate.open();
      writer.join();
    }
  }

  @Test
  void anErrorReachesTheListenerAndTheNextFlushAndTheWriterBacksOff() throws IOException {
    try (BufferPool pool = watched(16).dirtyLimit(0.5).build()) {
      PagedFile file = pool.open(store.failing(Op.WRITE, "disk full"));
      dirty(file, 0, 9);
      Await.until(
          "it backs off",
          () -> !errors.isEmpty() && made.get(0).getState() == Thread.State.TIMED_WAITING);
      assertEquals("disk full", errors.get(0).getCause().getMessage());
      store.heal();
      assertCausedBy("disk full", file::flush);
      file.flush();
      for (int page = 0; page < 9; page++) {
        assertEquals(page + 1, store.longAt(page * PAGE));
      }
    }
  }

  @Test
  void pagesOfAFileThatFailedForGoodDoNotKeepTheWriterPolling() throws IOException {
    try (BufferPool pool =
        watched(16).dirtyLimit(0.5).writeAheadLog(new RecordingLog()).build()) {
      PagedFile file = pool.open(store);
      try (Holds interruptedChange = new Holds()) {
        for (int page = 0; page < 9; page++) {
          interruptedChange.add(file.write(page)).putLong(0, 1);
        }
      }
      try {
        awaitIdle();
        assertEquals(0, store.count(Op.WRITE));
      } finally {
        file.abandon();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFactoryThatThrowsIsReportedAndNeverBreaksARelease(boolean error) throws IOException {
    ThreadFactory broken = task -> {
      if (error) {
        throw new NoClassDefFoundError("no threads");
      }
      throw new IllegalStateException("no threads");
    };
    try (BufferPool pool = watched(16).dirtyLimit(0.5).threadFactory(broken).build()) {
      dirty(pool.open(store), 0, 40);
      assertEquals(
          List.of("no threads"),
          errors.stream().map(each -> each.getCause().getMessage()).toList());
    }
    assertEquals(9, store.longAt(8 * PAGE));
  }
}
