package io.bufferpool.writing;

import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Simulation;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DirtyLimitTest {
  private static final int FRAMES = 400;
  private static final int LIMIT = 40;

  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** A file that is past the limit, and whose store takes no writes until this is closed. */
  private static final class StuckFile implements AutoCloseable {
    static final int PAGES = 150;

    final MemoryStore store = zeroed(PAGES);
    final Gate gate = new Gate();
    final PagedFile file;

    StuckFile(BufferPool pool, String fault) throws IOException {
      if (fault.equals("stalls")) {
        store.before(Op.WRITE, position -> gate.pass());
      } else {
        store.failing(Op.WRITE, "disk full");
      }
      file = pool.open(store, FileOptions.defaults().withIoDepth(1));
      file.prewarm(Placement.LOCAL_FIRST);
      changeWhileAllowed(file, scattered(LIMIT + 10));
      Await.until("a write is tried", () -> store.count(Op.WRITE) > 0);
      changeWhileAllowed(
          file, 2 * LIMIT + 20, 2 * LIMIT + 22); // A page in flight does not count as dirty.
    }

    void recover() {
      store.heal();
      gate.open();
    }

    @Override
    public void close() throws IOException {
      recover();
      file.abandon();
    }
  }

  private static void changeWhileAllowed(PagedFile file, long... pages) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      for (int index = 0; index < pages.length && cursor.writeIfResident(pages[index]); index++) {
        cursor.putLong(0, 1);
        cursor.release();
      }
    }
  }

  private static BufferPool limitedPool() {
    return small(FRAMES).dirtyLimit(0.1).errorListener(error -> {}).build();
  }

  /** Takes a page exclusively by one of the ways, and returns the cursor that has it. */
  private static PageCursor take(String way, PagedFile file, PageCursor cursor, long page)
      throws IOException {
    if (way.equals("newCursor")) {
      PageCursor fresh = file.read(page);
      assertTrue(fresh.tryUpgrade());
      return fresh;
    }
    if (way.equals("write")) {
      cursor.write(page);
      return cursor;
    }
    while (!switch (way) {
      case "tryWrite" -> cursor.tryWrite(page);
      case "timed" -> cursor.tryWrite(page, Duration.ofSeconds(1));
      case "ifResident" -> cursor.writeIfResident(page);
      default -> cursor.tryPeek(page) && cursor.tryUpgrade();
    }) {
      LockSupport.parkNanos(100_000);
    }
    return cursor;
  }

  @ParameterizedTest
  @ValueSource(strings = {"upgrade", "newCursor", "tryWrite", "timed", "ifResident"})
  void itBindsOnEveryWayToAChange(String way) throws Exception {
    MemoryStore store =
        zeroed(FRAMES).before(Op.WRITE, position -> LockSupport.parkNanos(1_000_000));
    try (BufferPool pool = limitedPool();
        PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(1));
        PageCursor cursor = file.cursor()) {
      for (long page = 0; page < FRAMES; page++) {
        cursor.peek(page);
      }
      long most = 0;
      for (long page = 0; page < FRAMES; page += 2) {
        PageCursor changed = take(way, file, cursor, page);
        changed.putLong(0, 1);
        changed.release();
        most = Math.max(most, page % 20 == 18 ? file.stats().dirtyPages() : 0);
      }
      assertTrue(most <= 2 * LIMIT, most + " dirty pages");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"write", "upgrade", "newCursor", "tryWrite", "timed", "ifResident"})
  void itBindsOnAFileWhoseStoreTakesNoWrites(String way) throws Exception {
    try (BufferPool pool = limitedPool();
        StuckFile stuck = new StuckFile(pool, "stalls")) {
      Task<Void> writer = Task.run(() -> {
            try (PageCursor cursor = stuck.file.cursor()) {
              for (long page = 110; page < 150; page += 2) {
                PageCursor changed = take(way, stuck.file, cursor, page);
                changed.putLong(0, 1);
                changed.release();
              }
            }
          })
          .awaitParked();
      // An upgrade cannot wait while it holds its page, so its cursor waits at the next move.
      assertEquals(
          LIMIT + (way.equals("upgrade") || way.equals("newCursor") ? 2 : 1),
          stuck.file.stats().dirtyPages());
      stuck.recover();
      writer.join();
    }
  }

  @Test
  void aTryIsRefusedOverTheLimitOnlyForACleanPageAndOnlyUntilTheStoreCatchesUp() throws Exception {
    try (BufferPool pool = limitedPool();
        StuckFile stuck = new StuckFile(pool, "stalls");
        PageCursor cursor = stuck.file.cursor()) {
      assertFalse(cursor.writeIfResident(1));
      assertTrue(cursor.writeIfResident(2 * LIMIT));
      cursor.release();
      stuck.recover();
      stuck.file.flush();
      assertTrue(cursor.writeIfResident(1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stalls", "fails"})
  void aStoreThatTakesNoWritesSlowsNoOtherFile(String fault) throws Exception {
    try (BufferPool pool = limitedPool();
        StuckFile stuck = new StuckFile(pool, fault);
        PagedFile healthy = pool.open(zeroed(LIMIT / 2))) {
      healthy.prewarm(Placement.LOCAL_FIRST);
      Await.until("no try is refused", PATIENCE, () -> changesWithNoPause(healthy));
      assertTrue(stuck.file.stats().dirtyPages() > LIMIT);
    }
  }

  @Test
  void pagesThatChangeAgainDuringAStalledWriteSlowNoOtherFile() throws Exception {
    long[] pages = LongStream.range(0, LIMIT).toArray();
    List<PagedFile> stalled = new ArrayList<>();
    List<Task<Void>> flushes = new ArrayList<>();
    try (BufferPool pool = limitedPool();
        PagedFile healthy = pool.open(zeroed(LIMIT / 3)); // That is its equal share.
        Gate gate = new Gate()) {
      healthy.prewarm(Placement.LOCAL_FIRST);
      for (int count = 1; count <= 2; count++) {
        PagedFile file = pool.open(zeroed(2 * LIMIT).before(Op.WRITE, position -> gate.pass()));
        change(file, pages);
        flushes.add(Task.run(file::flush));
        gate.awaitArrivals(count);
        stalled.add(file);
      }
      for (PagedFile file : stalled) {
        changeWhileAllowed(file, pages);
      }
      long dirty = stalled.stream().mapToLong(file -> file.stats().dirtyPages()).sum();
      assertTrue(dirty > LIMIT);
      Await.until("no try is refused", PATIENCE, () -> changesWithNoPause(healthy));
      // Reads that end are no sign that the writes have recovered.
      BooleanSupplier afterReads = () -> {
        stalled.forEach(file -> readAgain(file, LIMIT, LIMIT + 2));
        return changesWithNoPause(healthy);
      };
      Await.until(
          "no try is refused in ten rounds of reads",
          PATIENCE,
          () -> LongStream.range(0, 10).allMatch(round -> afterReads.getAsBoolean()));
      assertEquals(
          dirty, stalled.stream().mapToLong(file -> file.stats().dirtyPages()).sum());
      gate.open();
      Task.joinAll(flushes);
    }
  }

  @Test
  void aStalledFileWhoseReadsKeepItsOtherSlotBusySlowsNoOtherFile() throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    try (BufferPool pool = limitedPool();
        PagedFile healthy = pool.open(zeroed(LIMIT / 2));
        Gate gate = new Gate()) {
      MemoryStore store = zeroed(FRAMES / 2).before(Op.WRITE, position -> gate.pass());
      PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(2));
      healthy.prewarm(Placement.LOCAL_FIRST);
      file.prewarm(Placement.LOCAL_FIRST);
      change(file, 0);
      Task<Void> flush = Task.run(file::flush);
      gate.awaitArrivals(1);
      store.before(Op.READ, position -> LockSupport.parkNanos(2_000_000));
      List<Task<Void>> readers = Task.start(4, reader -> {
        while (!done.get()) {
          file.discard(2 * reader + 1);
          get(file, 2 * reader + 1);
        }
      });
      try {
        long before = store.count(Op.READ);
        Await.until("the readers are under way", () -> store.count(Op.READ) > before + 20);
        change(file, scattered(LIMIT + 1));
        Await.until(
            "no try is refused in a hundred rounds",
            PATIENCE,
            () -> LongStream.range(0, 100).allMatch(round -> changesWithNoPause(healthy)));
        assertTrue(file.stats().dirtyPages() > LIMIT);
      } finally {
        done.set(true);
      }
      gate.open();
      flush.join();
      Task.joinAll(readers);
    }
  }

  @Test
  void aStalledFileThatIsBeingClosedSlowsNoOtherFile() throws Exception {
    try (BufferPool pool = limitedPool();
        StuckFile stuck = new StuckFile(pool, "stalls");
        PagedFile healthy = pool.open(zeroed(LIMIT / 2))) {
      healthy.prewarm(Placement.LOCAL_FIRST);
      Task<Void> closing = Task.run(stuck.file::close).awaitParked();
      Await.until("no try is refused", PATIENCE, () -> changesWithNoPause(healthy));
      assertFalse(closing.isDone());
      stuck.recover();
      closing.join();
    }
  }

  @Test
  void discardedPagesOfAStalledFileLeaveNoRoomAboveTheLimit() throws Exception {
    try (BufferPool pool = limitedPool();
        StuckFile stuck = new StuckFile(pool, "stalls");
        PagedFile healthy = pool.open(zeroed(FRAMES / 2))) {
      for (long page = 2; page < StuckFile.PAGES; page += 2) {
        stuck.file.discard(page);
      }
      change(healthy, scattered(LIMIT + 10));
      Await.until("it is within the limit", PATIENCE, () -> healthy.stats().dirtyPages() <= LIMIT);
    }
  }

  private static void readAgain(PagedFile file, long... pages) {
    assertDoesNotThrow(() -> {
      for (long page : pages) {
        file.discard(page);
      }
      finish(file.load(pages));
    });
  }

  /** Cleans a file, and tells whether tries then get every one of its pages. */
  private static boolean changesWithNoPause(PagedFile file) {
    try (PageCursor cursor = file.cursor()) {
      file.flush();
      for (long page = 0; page < file.pageCount(); page++) {
        if (!cursor.writeIfResident(page)) {
          return false;
        }
        cursor.putLong(0, 1);
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @ParameterizedTest
  @CsvSource({"stalls,0", "stalls,1", "fails,0", "fails,1"})
  void aStoreThatRecoversIsCleanedWithNoFurtherChangeThoughAnotherStaysStuck(
      String fault, int which) throws Exception {
    try (BufferPool pool = limitedPool();
        StuckFile first = new StuckFile(pool, fault);
        StuckFile second = new StuckFile(pool, fault)) {
      StuckFile recovered = which == 0 ? first : second;
      long stillStuck = (which == 0 ? second : first).file.stats().dirtyPages();
      assertTrue(pool.stats().dirtyPages() > Math.max(LIMIT, stillStuck + 1));
      recovered.recover();
      Await.until(
          "it is within the limit",
          PATIENCE,
          () -> pool.stats().dirtyPages() <= Math.max(LIMIT, stillStuck + 1));
    }
  }

  /** The file's writer finds nothing dirty while a flush has the pages, and goes to sleep. */
  @Test
  void pagesThatAFailedFlushGivesBackAreCleanedWithNoFurtherChange() throws Exception {
    Simulation.run(simulation -> {
      MemoryStore store = zeroed(64);
      try (BufferPool pool = simulation.small(64).dirtyLimit(0.25).build();
          PagedFile file = pool.open(store);
          PagedFile other = pool.open(zeroed(64))) {
        change(file, LongStream.range(0, 16).toArray());
        store.before(Op.WRITE, position -> {
          Simulation.sleep(Duration.ofSeconds(1));
          store.heal();
          throw new IOException("unplugged");
        });
        BooleanSupplier flushed =
            simulation.start(1, thread -> assertThrows(IOException.class, file::flush));
        Simulation.sleep(Duration.ofMillis(100));
        change(other, LongStream.range(0, 32).toArray());
        Simulation.until("the flush fails", flushed);
        Simulation.sleep(Duration.ofSeconds(5));
        assertTrue(pool.stats().dirtyPages() <= 16, "dirty=" + pool.stats().dirtyPages());
      }
    });
  }
}
