package io.bufferpool.eviction;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scanAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.ChangeSet;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.PoolExhaustedException;
import java.io.IOException;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups' minimums, kept pages and change sets share one budget, and always leave frames for a miss. */
class ReservedFramesTest {
  private static void add(ChangeSet set, PagedFile file, int pages) throws IOException {
    for (int page = 0; page < pages; page++) {
      try (PageCursor cursor = file.write(page)) {
        set.add(cursor);
      }
    }
  }

  private static PagedFile reserve(BufferPool pool, String way, int pages) throws IOException {
    if (way.equals("minimum")) {
      return pool.open(
          stamped(pages),
          FileOptions.defaults()
              .withGroup(pool.group("tenant", (long) pages * PAGE, Long.MAX_VALUE)));
    }
    PagedFile file = pool.open(stamped(pages));
    file.keep(0, pages);
    return file;
  }

  @ParameterizedTest
  @ValueSource(strings = {"minimum", "kept"})
  void aChangeSetIsRefusedBeforeItTakesTheLastFrames(String way) throws IOException {
    try (BufferPool pool = small(1024).build();
        ChangeSet set = pool.changeSet()) {
      reserve(pool, way, 896).prewarm(Placement.LOCAL_FIRST);
      PagedFile file = pool.open(stamped(1000));
      add(set, file, 64);
      assertThrows(PoolExhaustedException.class, () -> add(set, file, 65));
      assertEquals(stamp(500), get(file, 500));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"minimum", "kept"})
  void aPromiseIsRefusedWhileAChangeSetHasItsFrames(String way) throws IOException {
    try (BufferPool pool = small(1024).build()) {
      try (ChangeSet set = pool.changeSet()) {
        add(set, pool.open(stamped(128)), 128);
        assertThrows(IllegalArgumentException.class, () -> reserve(pool, way, 896));
      }
      assertEquals(896, reserve(pool, way, 896).prewarm(Placement.LOCAL_FIRST));
    }
  }

  @Test
  void everyWayToLoadWorksInAGroupFullOfKeptPages() throws Exception {
    try (BufferPool pool = small(1024).build()) {
      PagedFile file =
          pool.open(stamped(100), FileOptions.defaults().withGroup(pool.group("g", 0, 16 * PAGE)));
      file.keep(0, 16);
      file.prewarm(Placement.LOCAL_FIRST);
      finish(file.load(new long[] {50, 60, 61}));
      scanAll(file, 70, 71, 80);
      assertEquals(stamp(90), get(file, 90));
      assertEquals(17, file.residentPages());
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aMissBesideKeptPagesLooksAtFewFrames(Eviction eviction) throws IOException {
    try (BufferPool pool = small(20_000).eviction(eviction).build()) {
      PagedFile kept = reserve(pool, "kept", 17_000);
      kept.prewarm(Placement.LOCAL_FIRST);
      PagedFile file = pool.open(stamped(30_000));
      SplittableRandom random = new SplittableRandom(1);
      for (int access = 0; access < 50_000; access++) {
        get(file, random.nextInt(30_000));
      }
      var looks = pool.stats().inspectedPerVictim();
      assertTrue(
          looks.getMean() < 6 && looks.getMaxValue() <= 4096,
          looks.getMean() + ", " + looks.getMaxValue());
      assertEquals(17_000, kept.residentPages());
    }
  }
}
