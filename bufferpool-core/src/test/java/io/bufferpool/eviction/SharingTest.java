package io.bufferpool.eviction;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.Ring;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Simulation;
import io.bufferpool.testing.Streams;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Groups and kept pages, in a warm and full pool. */
class SharingTest {
  private static PagedFile member(BufferPool pool, FileGroup group, int pages) throws IOException {
    return pool.open(stamped(pages), FileOptions.defaults().withGroup(group));
  }

  private static void load(PagedFile file, int accesses) throws IOException {
    Random random = new Random(1);
    try (PageCursor cursor = file.cursor()) {
      for (int access = 0; access < accesses; access++) {
        cursor.peek((long) (file.pageCount() * Math.pow(random.nextDouble(), 2)));
      }
    }
  }

  /** A miss may pass the maximum. If a read ahead could take over that frame, the next miss would pass it further. */
  @Test
  void readingAheadTakesNoFrameBeyondTheMaximum() throws Exception {
    Simulation.run(simulation -> {
      MemoryStore store = stamped(2000);
      try (BufferPool pool = simulation.small(1000).build();
          PagedFile file = pool.open(
              store, FileOptions.defaults().withGroup(pool.group("tenant", 0, 101L * PAGE)))) {
        file.keep(0, 100);
        file.prefetch(0, 100);
        Simulation.until("the kept pages are in", () -> file.residentPages() == 100);
        store.before(Op.READ, position -> {
          Simulation.sleep(Duration.ofMillis(position >= 1000L * PAGE ? 1000 : 1));
        });
        int most = 0;
        for (int round = 0; round < 20; round++) {
          get(file, 200 + round);
          most = Math.max(most, pool.frames() - pool.stats().freeFrames());
          file.prefetch(1000 + 10 * round, 1001 + 10 * round);
          Simulation.sleep(Duration.ofMillis(1));
        }
        assertEquals(102, most);
      }
    });
  }

  @ParameterizedTest
  @CsvSource({"ADAPTIVE, 1", "HOT_COOL, 1", "CLOCK_SWEEP, 1", "ADAPTIVE, 4"})
  void aBusyNeighbourTakesNothingOfAMinimumButUsesWhatIsIdle(Eviction eviction, int partitions)
      throws Exception {
    try (BufferPool pool = small(4000).eviction(eviction).partitions(partitions).build();
        PagedFile busy = pool.open(stamped(20_000))) {
      FileGroup group = pool.group("tenant", 1500L * PAGE, Long.MAX_VALUE);
      PagedFile tenant = member(pool, group, 1500);
      load(busy, 30_000);
      assertTrue(busy.residentPages() > 3900);
      for (int page = 0; page < 1500; page++) {
        get(tenant, page);
      }
      Task.runAll(2, thread -> load(busy, 50_000));
      pool.resize(2000 * PAGE);
      load(busy, 10_000);
      for (int page = 0; page < 1500; page++) {
        assertEquals(stamp(page), get(tenant, page));
      }
      assertEquals(1500, group.stats().misses());
      tenant.close();
      assertEquals(1500, group.stats().hits());
      assertEquals(0, group.residentPages());
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void noWayOfLoadingPassesAMaximum(Eviction eviction, @TempDir Path folder) throws Exception {
    MemoryStore store = stamped(3000);
    try (BufferPool pool = small(2000).eviction(eviction).build();
        PagedFile other = pool.open(stamped(1000))) {
      FileGroup group = pool.group("small", 0, 2000 * PAGE);
      PagedFile file = pool.open(store, FileOptions.defaults().withGroup(group));
      file.prewarm(Placement.LOCAL_FIRST);
      pool.saveResidentPages(folder.resolve("list"));
      group.setLimits(0, 100 * PAGE);
      assertEquals(100, file.residentPages());
      other.prewarm(Placement.LOCAL_FIRST);
      AtomicLong most = new AtomicLong();
      store.before(Op.READ, position -> most.accumulateAndGet(group.residentPages(), Math::max));
      load(file, 5000);
      Streams.change(file, Streams.scattered(500));
      Streams.scanAll(file, LongStream.range(1000, 1400).toArray());
      Streams.finish(file.load(Streams.scattered(1000)));
      file.prewarm(Placement.LOCAL_FIRST);
      pool.warmUp(folder.resolve("list")).get();
      try (PageScan scan = file.scanForWrite(1000, 3000, Ring.NEVER)) {
        while (scan.next()) {
          scan.putLong(8, 1);
        }
      }
      for (int added = 0; added < 300; added++) {
        file.allocate().close();
      }
      assertTrue(most.get() <= 105 && file.residentPages() <= 100, most + " pages");
      assertEquals(1000, other.residentPages());
      file.flush();
      Streams.assertStored(store, Streams.scattered(500));
      long before = file.stats().misses();
      for (int access = 0; access < 4000; access++) {
        get(file, access % 2 == 0 ? access / 2 % 20 : 1000 + access / 2);
      }
      assertTrue(file.stats().misses() - before < 2300, "its hot pages stay");
    }
  }

  @Test
  void limitsThatCannotAllBeMetAreRefusedWithTheFigures() throws Exception {
    try (BufferPool pool = small(80).jmxName("shared").build();
        BufferPool other = small(8).build()) {
      FileGroup group = pool.group("a,b=*", 40 * PAGE, 50 * PAGE);
      PagedFile file = member(pool, group, 100);
      assertRefused(
          IllegalArgumentException.class,
          () -> pool.group("b", 31 * PAGE, Long.MAX_VALUE),
          "wanted=" + 71 * PAGE,
          "allowed=" + 70 * PAGE);
      assertRefused(IllegalArgumentException.class, () -> group.setLimits(9000, 8000), 9000, 8000);
      assertRefused(IllegalArgumentException.class, () -> file.keep(0, 51), "kept=51");
      assertRefused(IllegalArgumentException.class, () -> member(other, group, 1), "a,b=*");
      file.keep(0, 40);
      pool.group("b", 30 * PAGE, Long.MAX_VALUE);
      assertSame(group, pool.group("a,b=*", 0, 60 * PAGE));
      assertEquals(2, pool.groups().size());
      get(file, 0);
      assertEquals(
          1L,
          ManagementFactory.getPlatformMBeanServer()
              .getAttribute(
                  new ObjectName(
                      "io.bufferpool:type=FileGroup,pool=shared,name=" + ObjectName.quote("a,b=*")),
                  "Misses"));
    }
    assertEquals(
        Set.of(),
        ManagementFactory.getPlatformMBeanServer()
            .queryNames(new ObjectName("io.bufferpool:type=FileGroup,*"), null));
  }

  @Test
  void exactlyTheKeptPagesSurviveEverythingElse() throws IOException {
    Random random = new Random(1);
    BitSet kept = new BitSet();
    try (BufferPool pool = small(200).chaos(0.1, 1).build();
        PagedFile file = pool.open(stamped(100));
        PagedFile busy = pool.open(stamped(2000))) {
      for (int round = 0; round < 60; round++) {
        int from = random.nextInt(100);
        int to = Math.min(100, from + random.nextInt(30));
        kept.set(from, to, round % 3 != 0);
        if (round % 3 != 0) {
          file.keep(from, to);
        } else {
          file.unkeep(from, to);
        }
        Streams.scanAll(file, LongStream.range(0, 100).toArray());
        load(busy, 500);
        LongStream.range(0, 100).forEach(file::dontNeed);
        assertEquals(
            kept.stream().boxed().toList(),
            IntStream.range(0, 100)
                .filter(page -> file.nodeOf(page) == 0)
                .boxed()
                .toList());
      }
      assertThrows(IllegalArgumentException.class, () -> busy.keep(0, 175));
      file.truncate(0);
      busy.keep(0, 175);
    }
  }
}
