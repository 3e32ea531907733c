package io.bufferpool.stores;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.failureOf;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Simulation;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a miss or a load does when other files have the frames that it needs. All times are simulated. */
class NeighbourFileTest {
  @Test
  void aMissBehindAFailingStoreThrowsItsFailureSoonAndSucceedsOnceThatHeals() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(64).errorListener(error -> {}).build()) {
        MemoryStore full = zeroed(128).failing(Op.WRITE, "disk full");
        PagedFile failing = pool.open(full);
        change(failing, scattered(64));
        PagedFile healthy = pool.open(stamped(1));
        assertCausedBy("disk full", () -> get(healthy, 0));
        full.heal();
        assertEquals(stamp(0), get(healthy, 0));
        assertTrue(Simulation.now().toMillis() < 200, Simulation.now().toString());
        failing.abandon();
      }
    });
  }

  @Test
  void withNoThreadsAMissWritesAnotherFilesVictimHoweverLongAgoOneWasRefused() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool =
          small(1024).threadFactory(task -> null).errorListener(error -> {}).build()) {
        PagedFile other = pool.open(zeroed(8000));
        PagedFile file = pool.open(stamped(4));
        for (int round = 0; round < 4; round++) {
          file.discard(Math.max(0, round - 1));
          change(other, LongStream.range(2000 * round, 2000 * round + 2000).toArray());
          Simulation.sleep(Duration.ofSeconds(2));
          assertEquals(stamp(round), get(file, round));
        }
      }
    });
  }

  @Test
  void aGroupAtItsMinimumKeepsItAndWaitsBehindNoMissThatCanGetNothing() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(64).build()) {
        FileGroup group = pool.group("promised", 32 * PAGE, 64 * PAGE);
        PagedFile file = pool.open(stamped(100), FileOptions.defaults().withGroup(group));
        PagedFile other = pool.open(stamped(100));
        BooleanSupplier ended;
        try (Holds holds = new Holds()) {
          holds.read(other, 0, 32);
          for (int page = 0; page < 32; page++) {
            get(file, page);
          }
          ended = simulation.start(2, thread -> get(other, 50 + thread));
          for (int page = 32; page < 100; page++) {
            Simulation.sleep(Duration.ofMillis(5));
            get(file, page);
            assertEquals(32, group.residentPages());
          }
          assertFalse(ended.getAsBoolean());
          assertTrue(Simulation.now().toMillis() < 400, Simulation.now().toString());
        }
        Simulation.until("the other misses end", ended);
      }
    });
  }

  @Test
  void aFailedFileThatFillsItsGroupFailsNoOtherFile() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(256).build()) {
        FileOptions grouped = FileOptions.defaults().withGroup(pool.group("both", 0, 16 * PAGE));
        PagedFile failed = pool.open(
            zeroed(32).before(Op.FORCE, position -> {
              Simulation.sleep(Duration.ofSeconds(2));
              throw new IOException("lost");
            }),
            grouped);
        BooleanSupplier flushed =
            simulation.start(1, thread -> assertCausedBy("lost", failed::flush));
        Simulation.sleep(Duration.ofSeconds(1));
        change(failed, scattered(16));
        Simulation.until("the force fails", flushed);
        assertEquals(stamp(0), get(pool.open(stamped(1), grouped), 0));
        failed.abandon();
      }
    });
  }

  @Test
  void aLoadThatFindsEveryFrameHeldWaitsForOneTimeout() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(64).timeout(Duration.ofSeconds(1)).build();
          Holds holds = new Holds()) {
        PagedFile file = pool.open(stamped(1000));
        holds.read(file, 0, 64);
        CompletableFuture<Void> load = file.load(LongStream.range(100, 400).toArray());
        Simulation.until("the load ends", load::isDone);
        assertInstanceOf(PoolExhaustedException.class, failureOf(load));
        assertEquals(1, Simulation.now().toSeconds());
      }
    });
  }

  @Test
  void moreCallbacksThanThreadsMayEachWaitForAnotherLoad() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(1024).build()) {
        PagedFile file = pool.open(Simulation.slow(stamped(400), Op.READ, Duration.ofMillis(1)));
        List<CompletableFuture<Void>> all = LongStream.range(0, 100)
            .mapToObj(page -> file.load(new long[] {page}).thenRun(() -> {
              Simulation.sleep(Duration.ofSeconds(2));
              Simulation.until("the second load ends", file.load(new long[] {200 + page})::isDone);
            }))
            .toList();
        Simulation.until("all end", () -> all.stream().allMatch(CompletableFuture::isDone));
        all.forEach(CompletableFuture::join);
        assertEquals(200, file.residentPages());
      }
    });
  }
}
