package io.bufferpool.internal.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.MissCause;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageTableTest {
  private static final long ANY_ADDRESS = -7;

  private static PageTable table(long budget) {
    return new PageTable(new FlatBudget(budget, budget), ANY_ADDRESS);
  }

  /** Leaves the page held exclusively, at an address that is its number, and returns its version. */
  private static long load(PageTable table, long page) {
    assertTrue(table.claim(page, 0));
    table.install(page, page, 0, false);
    return table.state(page) & StateWord.VERSION;
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 100, 1 << 14})
  void agreesWithASortedSetAtEveryMagnitude(long budget) {
    FlatBudget left = new FlatBudget(budget, budget);
    PageTable table = new PageTable(left, ANY_ADDRESS);
    TreeSet<Long> model = new TreeSet<>();
    SplittableRandom random = new SplittableRandom(budget);
    for (int step = 0; step < 20_000; step++) {
      long page = random.nextLong() >>> random.nextInt(10, 64);
      Long next = model.ceiling(page);
      assertEquals(next == null ? PageTable.NONE : next, table.nextPage(page));
      if (next != null && random.nextInt(5) < 2) {
        assertEquals(next, table.address(next));
        table.remove(next, MissCause.FIRST_TOUCH);
        model.remove(next);
      } else if (model.add(page)) {
        load(table, page);
      } else {
        assertFalse(table.claim(page, 0));
      }
    }
    model.forEach(page -> table.remove(page, MissCause.FIRST_TOUCH));
    model.stream()
        .filter(page -> !Entries.covers(table.entries().flat(), page))
        .forEach(page -> assertNull(table.entries().find(page), "an empty chunk is freed"));
    table.close();
    assertTrue(left.tryTake(budget, 0) && !left.tryTake(1, 0));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 20})
  void aVersionNeverRepeatsAcrossEvictionGrowthOrAFreedChunk(long budget) {
    PageTable table = table(budget);
    Set<Long> seen = new HashSet<>();
    for (int round = 0; round < 20; round++) {
      if (round == 10) {
        load(table, 6); // From here on the chunk survives.
      }
      assertTrue(seen.add(load(table, 5)));
      table.remove(5, MissCause.FIRST_TOUCH);
      load(table, 64L << (round / 2) | round);
    }
  }

  @Test
  void versionsWrapAroundAndStayResident() {
    long last = StateWord.VERSION;
    long wrapped = StateWord.released(last | StateWord.EXCLUSIVE);
    assertTrue(PageState.isResident(wrapped));
    assertFalse(PageState.isUnchanged(last, wrapped));
    assertEquals(wrapped, StateWord.laterVersion(last, wrapped));
    assertEquals(wrapped, StateWord.laterVersion(wrapped, last));
    assertTrue(Long.bitCount(StateWord.VERSION) >= 40);
  }

  @Test
  void neighbouringPagesAreACacheLineApart() {
    for (long page = 0; page < 1000; page++) {
      assertTrue(
          Math.abs(Entries.flatIndex(page) - Entries.flatIndex(page + 1)) * Long.BYTES >= 64 + 16);
    }
  }

  @Test
  void hugeFilesLeaveEntriesForAModestOne() {
    FlatBudget budget = new FlatBudget(65_536, 1024);
    for (int length = 65_536; length > 1024; length /= 2) {
      for (int file = 0; file < 4; file++) {
        assertTrue(new PageTable(budget, ANY_ADDRESS).claim(length - 1, length));
      }
    }
    PageTable modest = new PageTable(budget, ANY_ADDRESS);
    assertTrue(modest.claim(1023, 1024));
    assertTrue(Entries.covers(modest.entries().flat(), 1023));
    assertFalse(Entries.covers(modest.entries().flat(), 1024));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 20})
  void aPageThatWasNeverLoadedStillHasTheAddressOfAFrame(long budget) {
    PageTable table = table(budget);
    load(table, 3);
    load(table, 700);
    for (long page : new long[] {-1, 0, 4, 699, 701, 1L << 40}) {
      assertEquals(ANY_ADDRESS, table.address(page));
    }
  }

  @Test
  void aReleaseByPlainStoreSurvivesAnyNumberOfGrowths() {
    PageTable table = table(1 << 20);
    Latches latches = new Latches(table, new ReaderSlots(1, 1));
    load(table, 5);
    latches.releaseExclusive(5, true, false);
    long stamp = latches.tryAcquire(5, Access.EXCLUSIVE);
    HitPath stale = latches.newHitPath();
    stale.setOpen(true, true);

    load(table, 1000);
    load(table, 10_000);
    assertEquals(PageState.BUSY, latches.tryAcquire(5, Access.SHARED));
    assertTrue(stale.releaseDirty(stale.entryOf(5)));

    assertEquals(StateWord.released(stamp), table.state(5));
    assertEquals(5, table.address(5));
    assertSame(table.entries().flat(), table.entries().find(5), "the entry has moved");
    assertFalse(
        stale.validate(stale.entryOf(5), table.state(5)), "the old array is of no more use");
  }
}
