package io.bufferpool.monitoring;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.testing.Holds;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LeakDetectionTest {
  private static final String PLACE = "LeakDetectionTest.leak(LeakDetectionTest.java:";

  private static BufferPool watched(int frames) {
    return small(frames)
        .timeout(BRIEF)
        .backgroundWriter(false)
        .leakDetection(true)
        .build();
  }

  private static PageCursor leak(PagedFile file, long page) throws IOException {
    return file.read(page);
  }

  @Test
  void closingNamesWhereAHotPageWasTaken() throws IOException {
    try (BufferPool pool = watched(4);
        Holds holds = new Holds()) {
      PagedFile file = pool.open(stamped(4));
      for (int i = 0; i < 200; i++) {
        get(file, 2);
      }
      holds.add(leak(file, 2));
      PoolTimeoutException timeout = assertRefused(
          PoolTimeoutException.class,
          file::close,
          PLACE,
          "page 2",
          Thread.currentThread().getName());
      assertEquals(1, timeout.getSuppressed().length, "released holds are forgotten");
      assertRefused(PoolTimeoutException.class, pool::close, PLACE);
    }
  }

  @Test
  void aTimeoutNamesOnlyTheHoldersOfItsPage() throws IOException {
    try (BufferPool pool = watched(4);
        Holds holds = new Holds()) {
      PagedFile file = pool.open(stamped(4));
      holds.add(leak(file, 1));
      holds.add(file.read(0));
      holds.add(pool.open(stamped(4)).read(1));
      assertEquals(
          1,
          assertRefused(PoolTimeoutException.class, () -> file.write(1), PLACE)
              .getSuppressed()
              .length);
    }
  }

  @Test
  void exhaustionNamesReadsAllocationsAndUpgrades() throws IOException {
    try (BufferPool pool = watched(3);
        Holds holds = new Holds()) {
      PagedFile file = pool.open(stamped(4));
      holds.add(leak(file, 0));
      holds.add(file.allocate());
      PageCursor upgraded = holds.add(file.cursor());
      upgraded.peek(1);
      assertTrue(upgraded.tryUpgrade());
      assertRefused(
          PoolExhaustedException.class,
          () -> file.read(2),
          PLACE,
          "page 0 of",
          "page 1 of",
          "page 4 of");
    }
  }

  @Test
  void withoutItATimeoutPointsToTheSetting() throws IOException {
    try (BufferPool pool = small(2).timeout(BRIEF).build();
        Holds holds = new Holds()) {
      PagedFile file = pool.open(stamped(1));
      holds.add(leak(file, 0));
      assertEquals(
          0,
          assertRefused(PoolTimeoutException.class, () -> file.write(0), "leakDetection(true)")
              .getSuppressed()
              .length);
    }
  }
}
