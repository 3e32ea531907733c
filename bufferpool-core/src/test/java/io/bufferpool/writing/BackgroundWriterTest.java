package io.bufferpool.writing;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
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

  /** Returns the background writers, without the threads that carry their writes out. */
  private List<Thread> writers() {
    return made.stream().filter(thread -> thread.getName().contains("-writer-")).toList();
  }

  /** Waits until the writer is parked with no time limit, in which state it uses no CPU. */
  private void awaitIdle() {
    Await.until(
        "the writer idles",
        Duration.ofSeconds(5),
        () -> writers().stream().allMatch(thread -> thread.getState() == Thread.State.WAITING));
  }

  private static void dirty(PagedFile file, int from, int to) throws IOException {
    for (int page = from; page < to; page++) {
      put(file, page, page + 1);
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void underASteadyLoadFewerThanOneMissInTwentyWritesItsVictim(Eviction eviction)
      throws IOException {
    try (BufferPool pool = watched(1024).eviction(eviction).build()) {
      PagedFile file = pool.open(store);
      SplittableRandom random = new SplittableRandom(5);
      for (int burst = 0; burst < 600; burst++) {
        for (int access = 0; access < 16; access++) {
          put(file, (long) (8192 * Math.pow(random.nextDouble(), 3)), burst);
        }
        writers().forEach(BackgroundWriterTest::awaitTurn);
        Await.until("its writes have ended", () -> file.stats().transfersInFlight() == 0);
      }
      long own = pool.stats().writes(WriteCause.EVICTION);
      long evictions = pool.stats().evictions();
      assertTrue(evictions > 4000 && own * 20 < evictions, own + " of " + evictions);
    }
  }

  /** A woken thread shows as waiting until it runs, so this waits for it to park once more. */
  private static void awaitTurn(Thread writer) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long parks = threads.getThreadInfo(writer.getId()).getWaitedCount();
    LockSupport.unpark(writer);
    Await.until("the writer has had a turn", () -> {
      ThreadInfo info = threads.getThreadInfo(writer.getId());
      return info.getWaitedCount() > parks && info.getThreadState() == Thread.State.WAITING;
    });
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
      assertEquals(1, writers().size());
      assertTrue(made.get(0).getName().matches("bufferpool-\\d+-writer-0"));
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
  void overTheDirtyLimitWritersPauseButAreNeverStopped(Dirtying way) throws Exception {
    try (BufferPool pool = watched(128).dirtyLimit(1.0 / 128).build();
        Gate gate = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      dirty(file, 0, 2);
      gate.awaitArrivals(1);
      AtomicBoolean seen = new AtomicBoolean();
      Task<Void> writer = Task.run(() -> {
        try (PageCursor cursor = file.cursor()) {
          for (int page = 2; page < 128 && !seen.get(); page++) {
            switch (way) {
              case WRITE -> put(file, page, 1);
              case ALLOCATE -> file.allocate().close();
              case EXTEND -> cursor.writeOrExtend(file.pageCount());
            }
          }
        }
      });
      writer.awaitParked();
      seen.set(true);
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
