package io.bufferpool.access;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may be on a page together: the try and timed forms, upgrade, downgrade and deadlines. */
class HoldTest {
  private BufferPool pool;
  private PagedFile file;
  private PageCursor first;
  private PageCursor second;

  @BeforeEach
  void open() throws IOException {
    pool = small(8).build();
    file = pool.open(stamped(100));
    first = file.cursor();
    second = file.cursor();
  }

  @AfterEach
  void close() throws IOException {
    first.close();
    second.close();
    pool.close();
  }

  /** A page that is read often may keep its readers elsewhere, so tests try both kinds. */
  private void readOften(long page, int times) throws IOException {
    for (int i = 0; i < times; i++) {
      first.read(page);
    }
    first.release();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5000})
  void readersShareAPageAndKeepWritersOutUntilTheLastLeaves(int earlierReads) throws IOException {
    readOften(1, earlierReads);
    try (Holds readers = new Holds()) {
      for (int i = 0; i < 1000; i++) {
        assertEquals(stamp(1), readers.add(file.read(1)).getLong(0));
      }
      assertTrue(first.tryRead(1));
      assertFalse(second.tryWrite(1));
    }
    assertFalse(second.tryWrite(1));
    assertFalse(second.tryWrite(1, BRIEF));
    assertTrue(second.tryRead(1), "a writer that gave up must not keep readers out");
    first.release();
    assertTrue(second.tryWrite(1));
  }

  @Test
  void aWriterKeepsEveryoneOutOfItsPageOnly() throws IOException {
    first.write(1);
    assertFalse(second.tryRead(1));
    assertFalse(second.tryWrite(1));
    assertFalse(second.tryRead(1, Duration.ZERO));
    assertFalse(second.tryRead(1, BRIEF));
    assertFalse(second.tryWrite(1, BRIEF));
    assertTrue(second.tryWrite(2));
  }

  @Test
  void movingReleasesTheLastPageEvenIfTheMoveFails() throws IOException {
    first.write(1);
    second.write(2);
    assertFalse(second.tryRead(1));
    assertThrows(IllegalStateException.class, second::pageNumber);
    first.write(2);
    assertTrue(second.tryWrite(1));
    assertThrows(IndexOutOfBoundsException.class, () -> first.read(100));
    assertThrows(IllegalStateException.class, first::pageNumber);
    assertTrue(second.tryWrite(2));
  }

  @ParameterizedTest
  @EnumSource
  void aWaiterSeesWhatTheWriterLeft(Mode mode) throws Exception {
    first.write(1);
    Task<Long> waiter = Task.call(() -> mode.firstLong(second, 1)).awaitParked();
    first.putLong(0, 7);
    first.release();
    assertEquals(7, waiter.join());
  }

  @Test
  void timedFormsSucceedWhenThePageIsReleasedHoweverLongTheirWait() throws Exception {
    Duration forever = Duration.ofSeconds(Long.MAX_VALUE);
    first.write(1);
    Task<Boolean> reader = Task.call(() -> second.tryRead(1, forever)).awaitParked();
    first.release();
    assertTrue(reader.join());
    Task<Boolean> writer = Task.call(() -> first.tryWrite(1, forever)).awaitParked();
    second.release();
    assertTrue(writer.join());
  }

  @ParameterizedTest
  @EnumSource
  void aWaitEndsAtTheTimeoutAndNamesThePageAndItsState(Mode mode) throws IOException {
    try (BufferPool impatient = small(2).timeout(BRIEF).build()) {
      PagedFile held = impatient.open(stamped(5000));
      try (PageCursor writer = held.write(4321);
          PageCursor waiter = held.cursor()) {
        assertRefused(PoolTimeoutException.class, () -> mode.move(waiter, 4321), 4321, "exclusive");
        writer.putLong(0, 7);
        writer.release();
        assertEquals(7, mode.firstLong(waiter, 4321));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5000})
  void onlyTheOnlyReaderUpgrades(int earlierReads) throws IOException {
    readOften(1, earlierReads);
    first.read(1);
    second.read(1);
    assertFalse(first.tryUpgrade());
    assertFalse(second.tryUpgrade());
    assertEquals(stamp(1), first.getLong(0));
    assertThrows(IllegalStateException.class, () -> first.putLong(0, 7));
    assertFalse(second.tryWrite(1), "a failed upgrade keeps the shared hold");
    assertTrue(first.tryUpgrade());
    first.putLong(0, 7);
    assertFalse(second.tryRead(1));
    first.release();
    assertEquals(7, get(file, 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5000})
  void aPeekUpgradesOnlyWhileThePageIsUnheld(int earlierReads) throws IOException {
    readOften(1, earlierReads);
    first.peek(1);
    second.read(1);
    assertFalse(first.tryUpgrade());
    assertTrue(first.validate(), "a failed upgrade changes nothing");
    second.release();
    assertTrue(first.tryUpgrade());
    first.putLong(0, 7);
    assertFalse(second.tryRead(1));
    first.release();
    evictAll(pool);
    assertEquals(7, get(file, 1));
  }

  @Test
  void aStalePeekDoesNotUpgrade() throws IOException {
    first.peek(1);
    put(file, 1, 7);
    assertFalse(first.tryUpgrade());
    assertTrue(second.tryWrite(1));
  }

  @Test
  void aDowngradeLetsReadersInButNoWriterAndKeepsTheChange() throws Exception {
    first.write(1);
    first.putLong(0, 7);
    first.downgrade();
    assertTrue(second.tryRead(1));
    assertEquals(7, second.getLong(0));
    assertFalse(second.tryWrite(1));
    first.release();
    evictAll(pool);
    assertEquals(7, get(file, 1));
  }

  @Test
  void aWaitingWriterDoesNotSlipInAtADowngrade() throws Exception {
    first.write(1);
    Task<Void> writer = Task.run(() -> put(file, 1, 8)).awaitParked();
    first.putLong(0, 7);
    first.downgrade();
    writer.awaitParked();
    assertEquals(7, first.getLong(0));
    first.release();
    writer.join();
    assertEquals(8, get(file, 1));
  }

  @Test
  void aDowngradeNeedsAnExclusiveHold() throws IOException {
    assertThrows(IllegalStateException.class, first::downgrade);
    first.peek(1);
    assertRefused(IllegalStateException.class, first::downgrade, "exclusive");
    first.read(1);
    assertRefused(IllegalStateException.class, first::downgrade, "exclusive");
    assertFalse(second.tryWrite(1));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5000})
  void aHoldCanBeReleasedByAnotherThreadAndTwiceIsHarmless(int earlierReads) throws Exception {
    readOften(1, earlierReads);
    first.read(1);
    try (PageCursor other = file.read(1)) {
      Task.run(first::release).join();
      first.release();
      first.close();
      assertFalse(second.tryWrite(other.pageNumber()));
    }
    assertTrue(second.tryWrite(1));
  }
}
