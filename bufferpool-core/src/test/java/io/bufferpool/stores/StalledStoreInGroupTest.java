package io.bufferpool.stores;

import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Streams.assertStored;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scanAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store whose writes all hang holds up no other file of its group, even when the group is full. */
class StalledStoreInGroupTest {
  private static final int MAXIMUM = 4;
  private static final int PAGES = 64;

  private final Gate gate = new Gate();
  private final MemoryStore hungStore = stamped(PAGES).before(Op.WRITE, position -> gate.pass());
  private final MemoryStore healthyStore = stamped(PAGES);
  private BufferPool pool;
  private FileGroup group;
  private PagedFile hung;
  private PagedFile healthy;
  private long[] changed;
  private Task<Void> flush;

  @BeforeEach
  void open() throws IOException {
    pool = small(256).timeout(Duration.ofDays(1)).build();
    group = pool.group("both", 0, MAXIMUM * PAGE);
    hung = pool.open(hungStore, FileOptions.defaults().withGroup(group));
    healthy = pool.open(healthyStore, FileOptions.defaults().withGroup(group));
  }

  @AfterEach
  void recoverAndLoseNothing() throws Exception {
    gate.open();
    flush.join();
    pool.close();
    assertStored(hungStore, changed);
  }

  /** Changes so many pages of the hung file, and leaves the write of the first one stuck. */
  private void stall(int pages) throws Exception {
    changed = LongStream.range(0, pages).toArray();
    change(hung, 0);
    flush = Task.run(hung::flush);
    gate.awaitArrivals(1);
    change(hung, Arrays.copyOfRange(changed, 1, pages));
  }

  private void miss() throws Exception {
    Task.run(() -> assertEquals(stamp(0), get(healthy, 0))).join();
    assertFalse(flush.isDone());
  }

  private void use(String way, long[] pages) throws Exception {
    switch (way) {
      case "load" -> finish(healthy.load(pages));
      case "scan" -> scanAll(healthy, pages);
      case "write" -> change(healthy, pages);
      default -> {
        try (PageCursor cursor = healthy.cursor()) {
          for (long page : pages) {
            assertTrue(way.equals("try") ? cursor.tryRead(page) : cursor.tryRead(page, BRIEF));
            assertEquals(stamp(page), cursor.getLong(0));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"try", "timed", "write", "scan", "load"})
  void aGroupFullOfItsPagesPassesTheMaximumByOneUntilItRecovers(String way) throws Exception {
    stall(MAXIMUM);
    Task.run(() -> use(way, LongStream.range(1, PAGES).toArray())).join();
    assertEquals(PAGES - 1, healthyStore.count(Op.READ));
    assertEquals(MAXIMUM + 1, group.residentPages());
    gate.open();
    flush.join();
    get(healthy, 0);
    assertEquals(MAXIMUM, group.residentPages());
  }

  @Test
  void manyLoadsOfOneFilePassTheMaximumWithOnePageAtATime() throws Exception {
    stall(MAXIMUM);
    List<Future<?>> loads = new ArrayList<>();
    try (Gate reads = new Gate()) {
      healthyStore.before(Op.READ, position -> reads.pass());
      for (long page = 0; page < PAGES; page += 2) {
        loads.add(healthy.load(new long[] {page}));
      }
      reads.awaitArrivals(1);
      Thread.sleep(BRIEF.toMillis()); // Long enough for the other loads to try.
      assertEquals(1, healthyStore.count(Op.READ));
    }
    for (Future<?> load : loads) {
      finish(load);
    }
  }

  @Test
  void aMissTakesAPageThatWasLoadedAheadAndKeepsTheMaximum() throws Exception {
    finish(healthy.load(new long[] {9}));
    stall(MAXIMUM - 1);
    miss();
    assertEquals(MAXIMUM, group.residentPages());
  }

  /** Each page that it took over would be one more that no other file can evict. */
  @Test
  void theStalledFileDoesNotTakeOverAFrameBeyondTheMaximum() throws Exception {
    changed = LongStream.range(0, MAXIMUM).toArray();
    change(hung, changed);
    flush = Task.run(hung::flush);
    gate.awaitArrivals(1);
    miss();
    Task<Void> read = Task.run(() -> assertEquals(stamp(9), get(hung, 9)));
    Await.until("the other file's page has gone", () -> healthy.residentPages() == 0);
    read.awaitParked();
    assertEquals(MAXIMUM, hung.residentPages());
    gate.open();
    read.join();
  }

  @Test
  void aMissUnderALoweredMaximumStopsAtItsPages() throws Exception {
    change(healthy, 9);
    stall(MAXIMUM - 1);
    group.setLimits(0, 2 * PAGE);
    miss();
    assertStored(healthyStore, 9);
  }

  @Test
  void aMissDoesNotWaitForItsWriteWhileTheOtherPagesAreHeld() throws Exception {
    stall(1);
    try (PageCursor first = healthy.read(1);
        PageCursor second = healthy.read(2);
        PageCursor third = healthy.read(3)) {
      miss();
      assertEquals(stamp(1), first.getLong(0));
      assertEquals(stamp(2), second.getLong(0));
      assertEquals(stamp(3), third.getLong(0));
    }
  }
}
