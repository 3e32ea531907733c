package io.bufferpool.durability;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.Topology;
import io.bufferpool.WriteAheadLog;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Cached;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Log before data, on every path that writes a page. */
class LogOrderTest {
  private static final int FRAMES = 256;

  private final Gate poolThreads = new Gate();
  private final RecordingLog log = new RecordingLog();
  private final MemoryStore store = zeroed(1000);
  private final List<Long> writtenEarly = new CopyOnWriteArrayList<>();
  private final List<IOException> errors = new CopyOnWriteArrayList<>();

  enum Route {
    EVICTION,
    BACKGROUND,
    FLUSH,
    CLOSE,
    CHECKPOINT
  }

  private BufferPool.Builder logged() {
    return small(FRAMES)
        .writeAheadLog(log)
        .backgroundWriter(false)
        .eviction(Eviction.CLOCK_SWEEP)
        .errorListener(errors::add);
  }

  private BufferPool.Builder inBackground() {
    return logged().backgroundWriter(true).threadFactory(poolThreads::newThread);
  }

  /** Opens the store with a hook that notes each page whose record is not durable as it leaves. */
  private PagedFile watched(BufferPool pool) throws IOException {
    return pool.open(store, FileOptions.defaults().withHook(new PageHook() {
      @Override
      public boolean afterRead(long page, ByteBuffer bytes) {
        return true;
      }

      @Override
      public void beforeWrite(long page, ByteBuffer copy) {
        if (copy.getLong(0) > log.durableLsn()) {
          writtenEarly.add(page);
        }
      }
    }));
  }

  /** Leaves the first frame clean and the others dirty, with no two pages adjacent. */
  private PagedFile filled(BufferPool pool) throws IOException {
    PagedFile file = watched(pool);
    get(file, 0);
    for (int index = 1; index < FRAMES; index++) {
      log.change(file, 2 * index);
    }
    return file;
  }

  private void write(Route route, BufferPool pool, PagedFile file) throws IOException {
    switch (route) {
      case EVICTION -> {
        try (Holds holds = new Holds()) {
          holds.read(file, 900, 902);
        }
      }
      case BACKGROUND -> {
        // The second miss finds no clean page, and hands as many to the writer as their file has
        // credit for.
        try (PageCursor first = file.read(900);
            PageCursor second = pool.open(zeroed(1)).cursor()) {
          assertFalse(second.tryRead(0));
        }
        poolThreads.open();
        Await.until("a batch ends", () -> pool.stats().writes() >= 8 || !errors.isEmpty());
        if (!errors.isEmpty()) {
          throw errors.get(0);
        }
      }
      case FLUSH -> file.flush();
      case CLOSE -> file.close();
      case CHECKPOINT -> pool.checkpoint();
    }
  }

  private void breakLog() {
    log.beforeFlush = () -> {
      throw new IOException("log full");
    };
  }

  private void assertAllStoredAfterTheirRecords() {
    assertEquals(List.of(), writtenEarly);
    for (int page = 0; page < 1000; page++) {
      assertEquals(log.lastLsnOf(page), store.longAt(page * PAGE));
    }
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void theLogIsFlushedFirstAndOnceForABatch(Route route) throws IOException {
    try (BufferPool pool = (route == Route.BACKGROUND ? inBackground() : logged()).build()) {
      write(route, pool, filled(pool));
      WriteCause cause = route == Route.CLOSE ? WriteCause.FLUSH : WriteCause.valueOf(route.name());
      assertTrue(pool.stats().writes(cause) >= (route == Route.EVICTION ? 1 : 8));
      assertEquals(1, log.flushes.get());
    }
    assertAllStoredAfterTheirRecords();
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void ifTheLogThrowsNothingIsWrittenAndPagesStayDirty(Route route) throws IOException {
    BufferPool.Builder builder =
        route == Route.BACKGROUND ? inBackground() : logged().timeout(BRIEF);
    try (BufferPool pool = builder.build()) {
      PagedFile file = filled(pool);
      breakLog();
      assertCausedBy("log full", () -> write(route, pool, file));
      assertEquals(0, store.count(Op.WRITE));
      assertEquals(FRAMES - 1, pool.stats().dirtyPages());
      log.beforeFlush = () -> {};
    }
    assertAllStoredAfterTheirRecords();
  }

  private void changeAll(PageScan scan) throws IOException {
    while (scan.next()) {
      log.change(scan);
    }
  }

  @Test
  void aRingFlushesTheLogOnceForEachRunAndWritesNothingIfItThrows() throws IOException {
    try (BufferPool pool = logged().frames(64).build();
        PageScan scan = watched(pool).scanForWrite(0, 1000, Ring.ALWAYS)) {
      breakLog();
      assertCausedBy("log full", () -> changeAll(scan));
      assertEquals(0, store.count(Op.WRITE));
      assertEquals(log.currentLsn(), pool.stats().dirtyPages());
      log.beforeFlush = () -> {};
      changeAll(scan);
      assertTrue(pool.stats().writes(WriteCause.RING) > 900);
      assertTrue(log.flushes.get() <= pool.stats().writes() / 2);
      assertEquals(1000, log.currentLsn());
    }
    assertAllStoredAfterTheirRecords();
  }

  @Test
  void aSlowLogHoldsUpNobodyAndTheVersionWrittenIsTheOneThatItCovers() throws Exception {
    try (BufferPool pool = logged().build();
        Gate gate = new Gate()) {
      PagedFile file = watched(pool);
      log.change(file, 3);
      log.beforeFlush = gate::pass;
      Task<Void> eviction = Task.run(() -> {
        for (int page = 10; page < 10 + 2 * FRAMES; page++) {
          get(file, page);
        }
      });
      gate.awaitArrivals(1);
      get(file, 900);
      try (PagedFile other = pool.open(zeroed(1), FileOptions.defaults().withUnlogged(true))) {
        put(other, 0, 1);
      }
      log.change(file, 3);
      gate.open();
      eviction.join();
    }
    assertAllStoredAfterTheirRecords();
  }

  @Test
  void aPageKeepsItsGreatestLsn() throws IOException {
    try (BufferPool pool = logged().build()) {
      PagedFile file = watched(pool);
      long older = log.append(9);
      long newer = log.change(file, 3);
      try (PageCursor page = file.write(3)) {
        page.setLsn(older);
      }
      file.flush();
      assertEquals(newer, log.durableLsn());
    }
  }

  @Test
  void migrationCarriesTheDirtyMarkAndTheLsn() throws IOException {
    AtomicInteger node = new AtomicInteger();
    try (BufferPool pool =
        logged().partitions(2).topology(Topology.simulated(2, node::get)).build()) {
      PagedFile file = watched(pool);
      long lsn = log.change(file, 3);
      node.set(1);
      try (PageCursor cursor = file.cursor()) {
        for (int hit = 0; hit < 20_000; hit++) {
          cursor.peek(3);
        }
      }
      assertEquals(Map.of(3L, 1), Cached.nodes(file, pool));
      assertEquals(1, pool.stats().partitions().get(1).dirtyPages());
      assertEquals(0, log.durableLsn());
      file.flush();
      assertEquals(lsn, log.durableLsn());
      assertAllStoredAfterTheirRecords();
    }
  }

  @Test
  void aChangeReleasedWithoutAnLsnFailsItsFileAndIsNeverWritten() throws IOException {
    try (BufferPool pool = logged().build()) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      assertRefused(IOException.class, () -> file.read(3), "page 3", "setLsn");
      assertRefused(IOException.class, pool::checkpoint, "setLsn");
      assertRefused(IOException.class, file::close, "setLsn");
      assertEquals(0, store.count(Op.WRITE));
    }
  }

  @Test
  void unloggedChangesAndFilesNeedNoLsnAndNoLogFlush() throws IOException {
    MemoryStore exempt = zeroed(1);
    log.append(0);
    try (BufferPool pool = logged().build()) {
      try (PageCursor page = pool.open(store).write(3)) {
        page.putLong(0, 7);
        page.markUnlogged();
      }
      put(pool.open(exempt, FileOptions.defaults().withUnlogged(true)), 0, 8);
    }
    assertEquals(List.of(7L, 8L), List.of(store.longAt(3 * PAGE), exempt.longAt(0)));
    assertEquals(0, log.flushes.get());
  }

  @Test
  void aPageWhoseLsnIsPastTheLogsEndIsNotWritten() throws IOException {
    WriteAheadLog forgiving = new WriteAheadLog() {
      @Override
      public long currentLsn() {
        return 100;
      }

      @Override
      public long durableLsn() {
        return 100;
      }

      @Override
      public void flushTo(long lsn) {}
    };
    BufferPool pool = small(FRAMES).writeAheadLog(forgiving).build();
    PagedFile file = pool.open(store);
    try (PageCursor page = file.write(0)) {
      page.setLsn(101);
    }
    assertRefused(IOException.class, file::flush, "lsn=101", "currentLsn=100");
    assertEquals(0, store.count(Op.WRITE));
    pool.abandon();
  }

  @Test
  void aPlainOpenDoesNotInheritAnExemptionFromTheLog() throws IOException {
    try (BufferPool pool = logged().build()) {
      pool.open(store, FileOptions.defaults().withUnlogged(true));
      assertRefused(IllegalArgumentException.class, () -> pool.open(store), "same options");
    }
  }

  @Test
  void anUncheckedFailureOfTheLogFailsNoReadOfAnotherFile() throws IOException {
    try (BufferPool pool =
        small(FRAMES).writeAheadLog(log).backgroundWriter(false).build()) {
      PagedFile other = pool.open(zeroed(500));
      PagedFile file = pool.open(store);
      log.beforeFlush = () -> {
        throw new IllegalStateException("the log is closed");
      };
      for (int page = 0; page < 500; page++) {
        if (page >= FRAMES && page < FRAMES + 8) {
          log.change(file, page);
        }
        assertEquals(0, get(other, page));
      }
      assertEquals(8, file.stats().dirtyPages());
      log.beforeFlush = () -> {};
    }
  }
}
