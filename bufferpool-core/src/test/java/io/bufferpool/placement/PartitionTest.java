package io.bufferpool.placement;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PartitionStats;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.Topology;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Where a miss finds its frame, on three simulated nodes of four frames each. */
@ParameterizedClass
@EnumSource(Eviction.class)
@Tag("frames")
class PartitionTest {
  private final AtomicInteger node = new AtomicInteger();
  private final BufferPool.Builder settings;

  PartitionTest(Eviction eviction) {
    settings =
        small(12).topology(Topology.simulated(3, node::get)).partitions(3).eviction(eviction);
  }

  @Test
  void aMissTakesALocalFreeFrameThenAnyFreeFrameThenALocalVictim() throws IOException {
    try (BufferPool pool = settings.build()) {
      PagedFile file = pool.open(stamped(100));
      node.set(1);
      readAll(file, 0, 4);
      assertEquals(List.of(4, 0, 4), each(pool, PartitionStats::freeFrames));
      readAll(file, 4, 12);
      assertEquals(Map.of(0, 4L, 1, 4L, 2, 4L), file.residentPagesByNode());
      assertEquals(0, pool.stats().evictions());
      readAll(file, 12, 22);
      assertEquals(List.of(0L, 10L, 0L), each(pool, PartitionStats::evictions));
      assertEquals(List.of(0L, 22L, 0L), each(pool, PartitionStats::misses));
    }
  }

  @Test
  void aFrameFreedOnAnotherNodeGoesBeforeALocalVictim() throws IOException {
    try (BufferPool pool = settings.build()) {
      PagedFile file = pool.open(stamped(100));
      try (PagedFile brief = pool.open(stamped(1))) {
        node.set(2);
        readAll(brief, 0, 1);
        node.set(0);
        readAll(file, 0, 11);
      }
      readAll(file, 11, 12);
      assertEquals(12, residentPages(file));
      assertEquals(0, pool.stats().evictions());
    }
  }

  @Test
  void theOnlyUnheldFrameIsFoundOnAnotherNode() throws IOException {
    try (BufferPool pool = settings.build();
        Holds holds = new Holds()) {
      PagedFile file = pool.open(stamped(100));
      holds.read(file, 0, 4);
      node.set(1);
      holds.read(file, 4, 8);
      node.set(2);
      holds.read(file, 8, 11);
      for (int i = 0; i < 10; i++) {
        put(file, 11, 7);
      }
      node.set(0);
      readAll(file, 20, 25);
      assertEquals(List.of(0L, 0L, 5L), each(pool, PartitionStats::evictions));
      assertEquals(7, get(file, 11));
    }
  }

  @Test
  void withEveryFrameHeldAMissFailsAndLosesNothing() throws IOException {
    try (BufferPool pool = settings.timeout(BRIEF).build()) {
      PagedFile file = pool.open(stamped(100));
      try (Holds holds = new Holds();
          PageCursor cursor = file.cursor()) {
        holds.read(file, 0, 11);
        holds.add(file.write(11)).putLong(0, 7);
        for (Mode mode : Mode.values()) {
          assertRefused(PoolExhaustedException.class, () -> mode.move(cursor, 77), 12, "held");
        }
        assertFalse(cursor.tryRead(77));
        assertFalse(cursor.tryWrite(77));
        assertFalse(cursor.tryRead(77, Duration.ofMillis(1)));
        assertThrows(PoolExhaustedException.class, file::allocate);
        assertEquals(100, file.pageCount());
        assertEquals(stamp(3), get(file, 3));
      }
      assertEquals(stamp(77), get(file, 77));
      assertEquals(7, get(file, 11));
    }
  }

  @Test
  void withEveryFrameHeldAMissParksUntilOneIsReleased() throws Exception {
    try (BufferPool pool = settings.build();
        Holds holds = new Holds()) {
      PagedFile file = pool.open(stamped(100));
      holds.read(file, 0, 11);
      PageCursor last = holds.add(file.read(11));
      Task<Long> miss = Task.call(() -> get(file, 77)).awaitParked();
      last.release();
      assertEquals(stamp(77), miss.join());
    }
  }

  @Test
  void pagesThatAreReadOftenStayInTheirFramesWhileHeld() throws IOException {
    try (BufferPool pool = settings.build();
        PageCursor often = pool.open(stamped(1)).cursor()) {
      for (int i = 0; i < 5000; i++) {
        often.read(0);
      }
      readAll(pool.open(stamped(200)), 1, 200);
      assertEquals(stamp(0), often.getLong(0));
    }
  }

  @Test
  void partitionsAreDealtRoundTheNodesAndShareAllFrames() throws IOException {
    try (BufferPool pool = settings.frames(23).partitions(5).build()) {
      assertEquals(List.of(0, 1, 2, 3, 4), each(pool, PartitionStats::index));
      assertEquals(List.of(0, 1, 2, 0, 1), each(pool, PartitionStats::node));
      assertEquals(23, freeFrames(pool));
      assertEquals(5, pool.memory().segments().size());
      evictAll(pool);
    }
  }

  private static void readAll(PagedFile file, long from, long to) throws IOException {
    for (long page = from; page < to; page++) {
      assertEquals(stamp(page), get(file, page));
    }
  }

  private static <T> List<T> each(BufferPool pool, Function<PartitionStats, T> figure) {
    return pool.stats().partitions().stream().map(figure).toList();
  }
}
