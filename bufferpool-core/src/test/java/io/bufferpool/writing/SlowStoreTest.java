package io.bufferpool.writing;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Simulation.now;
import static io.bufferpool.testing.Simulation.sleep;
import static io.bufferpool.testing.Simulation.slow;
import static io.bufferpool.testing.Streams.assertStored;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.PolledStore;
import io.bufferpool.testing.Simulation;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writing to stores that are slow and healthy. All times are simulated. */
class SlowStoreTest {
  private static final Duration WRITE = Duration.ofMillis(20);

  private final MemoryStore store = slow(zeroed(1 << 16), Op.WRITE, WRITE);

  @ParameterizedTest
  @CsvSource({
    "ADAPTIVE,false",
    "ADAPTIVE,true",
    "HOT_COOL,false",
    "HOT_COOL,true",
    "CLOCK_SWEEP,false",
    "CLOCK_SWEEP,true"
  })
  void dirtyVictimsUseTheStoresDepth(Eviction eviction, boolean inGroup) throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool =
          simulation.small(inGroup ? 4096 : 1024).eviction(eviction).build()) {
        FileOptions options = inGroup
            ? FileOptions.defaults().withGroup(pool.group("full", 0, 1024 * PAGE))
            : FileOptions.defaults();
        PagedFile file = pool.open(store, options);
        long[] pages = scattered(3072);
        change(file, pages);
        // The last 2,048 changes each need a write, and 800 a second is half of what the store can
        // take.
        assertTrue(now().toMillis() < 2560, now().toString());
        file.flush();
        assertStored(store, pages);
      }
    });
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void underASteadyLoadFewerThanOneMissInTwentyWritesItsVictim(Eviction eviction) throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(1024).eviction(eviction).build()) {
        PagedFile file = pool.open(zeroed(8192));
        SplittableRandom random = new SplittableRandom(5);
        for (int burst = 0; burst < 600; burst++) {
          for (int access = 0; access < 16; access++) {
            put(file, (long) (8192 * Math.pow(random.nextDouble(), 3)), burst);
          }
          sleep(Duration.ofMillis(1));
        }
        long own = pool.stats().writes(WriteCause.EVICTION);
        long evictions = pool.stats().evictions();
        assertTrue(evictions > 4000 && own * 20 < evictions, own + " of " + evictions);
      }
    });
  }

  @Test
  void sixteenWritersPassTheDirtyLimitByNoMoreThanThePagesThatTheyHold() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(4096).dirtyLimit(0.1).build()) {
        PagedFile file = pool.open(store);
        long[] most = {0};
        simulation.runAll(16, writer -> {
          for (int index = 0; index < 100; index++) {
            change(file, 2 * (16 * index + writer));
            most[0] = Math.max(most[0], file.stats().dirtyPages());
          }
        });
        assertTrue(most[0] > 410 && most[0] <= 410 + 16, most[0] + " dirty pages");
      }
    });
  }

  @Test
  void aStoreThatNeedsPollingKeepsTheDirtyLimitThoughNobodyWaitsForIt() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(400).dirtyLimit(0.1).build()) {
        PolledStore polled = new PolledStore(zeroed(400));
        PagedFile file = pool.open(polled);
        change(file, scattered(41));
        sleep(Duration.ofSeconds(1));
        assertTrue(file.stats().writes() > 0 && file.stats().dirtyPages() <= 40);
        assertEquals(0, polled.pending());
      }
    });
  }

  @Test
  void aGroupBelowItsMinimumGrowsThoughTheOtherPagesAreDirty() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(256).build()) {
        change(pool.open(store), scattered(256));
        FileGroup group = pool.group("promised", 64 * PAGE, 256 * PAGE);
        PagedFile file = pool.open(zeroed(64), FileOptions.defaults().withGroup(group));
        for (int page = 0; page < 64; page++) {
          get(file, page);
        }
        assertEquals(64, group.residentPages());
      }
    });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300})
  void aTryKeepsToItsTimeBehindAnotherStoresWrite(int millis) throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(16).build();
          PageCursor cursor = pool.open(zeroed(1)).cursor()) {
        change(pool.open(slow(zeroed(32), Op.WRITE, Duration.ofSeconds(1))), scattered(16));
        assertFalse(millis == 0 ? cursor.tryRead(0) : cursor.tryRead(0, Duration.ofMillis(millis)));
        assertTrue(now().toMillis() <= Math.max(100, millis) + 5, now().toString());
      }
    });
  }

  @Test
  void aTimeoutBehindASlowLoadNamesTheStoreAndBlamesNoHold() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(16).timeout(Duration.ofSeconds(1)).build()) {
        MemoryStore slow = slow(zeroed(1), Op.READ, Duration.ofSeconds(2));
        PagedFile file = pool.open(slow);
        var loaded = simulation.start(1, thread -> get(file, 0));
        sleep(WRITE);
        String message =
            assertThrows(PoolTimeoutException.class, () -> get(file, 0)).getMessage();
        assertTrue(message.contains("the store " + slow) && !message.contains("release"), message);
        Simulation.until("the load ends", loaded);
      }
    });
  }

  @Test
  void aWriterOverTheLimitWaitsForItsOwnStoreAndItsTimeoutNamesThat() throws Exception {
    Simulation.run(simulation -> {
      MemoryStore stuck = slow(zeroed(400), Op.WRITE, Duration.ofSeconds(3));
      try (BufferPool pool =
          simulation.small(400).dirtyLimit(0.1).timeout(Duration.ofSeconds(1)).build()) {
        PagedFile file = pool.open(stuck, FileOptions.defaults().withIoDepth(1));
        file.prewarm(Placement.LOCAL_FIRST);
        String message = assertThrows(
                PoolTimeoutException.class, () -> change(file, scattered(100)))
            .getMessage();
        assertTrue(message.contains(stuck.toString()), message);
        assertEquals(1, now().toSeconds());
        assertEquals(41, file.stats().dirtyPages());
        stuck.heal();
        sleep(Duration.ofSeconds(3));
        change(file, scattered(100));
      }
      assertStored(stuck, scattered(100));
    });
  }

  @Test
  void aStoreThatFailsIsNotTriedInABusyLoop() throws Exception {
    Simulation.run(simulation -> {
      MemoryStore full = zeroed(400).failing(Op.WRITE, "disk full");
      try (BufferPool pool =
          simulation.small(400).dirtyLimit(0.1).errorListener(error -> {}).build()) {
        PagedFile file = pool.open(full, FileOptions.defaults().withIoDepth(1));
        change(file, scattered(41));
        sleep(Duration.ofSeconds(10));
        assertTrue(
            full.count(Op.WRITE) > 1 && full.count(Op.WRITE) <= 12,
            full.count(Op.WRITE) + " writes");
        // A writer has to wait for a try of the store, which rests for 10 ms between two.
        Duration began = now();
        change(file, LongStream.range(100, 120).toArray());
        assertTrue(now().minus(began).toMillis() >= 180, now().minus(began).toString());
        file.abandon();
      }
    });
  }

  @Test
  void whileOnlyHeldPagesExceedTheDirtyLimitNoWriterWaitsAndTheyAreCleanedLater() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(16).dirtyLimit(1.0 / 16).build()) {
        PagedFile file = pool.open(zeroed(16));
        try (Holds holds = new Holds()) {
          change(file, 0);
          holds.add(file.write(0));
          change(file, 2);
          holds.add(file.write(2));
          sleep(Duration.ofMinutes(1));
          assertEquals(2, pool.stats().dirtyPages());
          change(file, 4);
          assertEquals(60, now().toSeconds());
        }
        sleep(Duration.ofSeconds(2));
        assertTrue(pool.stats().dirtyPages() <= 1);
      }
    });
  }
}
