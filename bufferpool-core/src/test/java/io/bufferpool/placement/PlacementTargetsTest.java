package io.bufferpool.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.Placement;
import io.bufferpool.testing.Machine;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.DoublePredicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What placement must achieve on six simulated nodes, by counts. Every figure is printed for every
 * evictor; those of HOT_COOL are reported and not promised.
 */
@Tag("slow")
class PlacementTargetsTest {
  private static final int FRAMES = 12_000;
  private static final int TENTH = FRAMES / 10;

  private static Machine fresh(Eviction eviction, int partitions) throws IOException {
    return new Machine(
        6, BufferPool.builder().frames(FRAMES).partitions(partitions).eviction(eviction));
  }

  private static Machine warm(Eviction eviction) throws IOException {
    Machine machine = fresh(eviction, 6);
    machine.skewedLoad(20, 1);
    return machine;
  }

  private static void check(Eviction eviction, String what, double figure, DoublePredicate target) {
    String line = String.format(Locale.ROOT, "%s: %s = %.4f", eviction, what, figure);
    System.out.println(">> " + line);
    assertTrue(eviction == Eviction.HOT_COOL || target.test(figure), line);
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void oneThreadFillsItsOwnNodeFirstAndThenTheWholePool(Eviction eviction) throws IOException {
    for (int pages : new int[] {TENTH, 2 * TENTH, 8 * TENTH}) {
      try (Machine machine = fresh(eviction, 6)) {
        machine.node = 3;
        for (int pass = 0; pass < 200; pass++) {
          machine.pass(pages);
        }
        assertEquals(pages, machine.misses());
        assertEquals(
            Math.min(pages, FRAMES / 6), machine.file.residentPagesByNode().get(3));
        assertTrue(
            machine.pool.stats().migrations() < 200 * pages / 10_000,
            "equally hot pages are not traded");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aSmallTableBecomesResidentAndLocalInAWarmPool(Eviction eviction) throws IOException {
    try (Machine machine = warm(eviction)) {
      int passes = machine.passesUntilResident(TENTH, 400);
      check(eviction, "warm, 10%: passes to 99% hits", passes, n -> n <= 10);
      for (; passes < 500; passes++) {
        machine.pass(TENTH);
      }
      check(eviction, "warm, 10%: local share", machine.tableShareHere(TENTH), s -> s >= 0.95);
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aLargeTableBecomesResidentInAWarmPool(Eviction eviction) throws IOException {
    try (Machine machine = warm(eviction)) {
      check(
          eviction,
          "warm, 80%: passes to 99% hits",
          machine.passesUntilResident(8 * TENTH, 200),
          n -> n <= 25);
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void equallyBusyNodesKeepTheirPagesAtHome(Eviction eviction) throws IOException {
    checkSkewedLoad(eviction, 1, 0.99, 0.5);
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aBusyNodeBorrowsAndStaysMostlyLocal(Eviction eviction) throws IOException {
    checkSkewedLoad(eviction, 8, 0.78, 1.5);
  }

  private static void checkSkewedLoad(Eviction eviction, int weight, double local, double points)
      throws IOException {
    try (Machine one = fresh(eviction, 1);
        Machine six = fresh(eviction, 6)) {
      one.skewedLoad(40, weight);
      six.skewedLoad(40, weight);
      double hits = 0;
      double share = 0;
      for (int part = 0; part < 4; part++) {
        share += six.skewedLocalShare(weight) / 4;
        hits += six.skewedLoad(20, weight) / 4;
      }
      double gain = 100 * (hits - one.skewedLoad(80, weight));
      check(eviction, "skewed x" + weight + ": local share", share, s -> s >= local);
      check(eviction, "skewed x" + weight + ": points over one partition", gain, g -> g >= -points);
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aTableFollowsItsThreadToAnotherNode(Eviction eviction) throws IOException {
    for (boolean warm : new boolean[] {false, true}) {
      try (Machine machine = warm ? warm(eviction) : fresh(eviction, 6)) {
        for (int pass = 0; pass < 1200; pass++) {
          machine.node = pass < 200 ? 0 : 4;
          machine.pass(TENTH);
        }
        check(
            eviction,
            "moved, warm=" + warm + ": local share",
            machine.tableShareHere(TENTH),
            s -> s >= 0.9);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aTableThatAllNodesReadStaysWhereItIs(Eviction eviction) throws IOException {
    try (Machine machine = fresh(eviction, 6)) {
      for (int pass = 0; pass < 1200; pass++) {
        machine.node = pass % 6;
        machine.pass(TENTH);
      }
      double rate = 10_000.0 * machine.pool.stats().migrations() / (1200 * TENTH);
      check(eviction, "shared table: migrations in 10,000 accesses", rate, r -> r < 1);
    }
  }

  @Test
  void balancingGivesOneBusyNodeOfFourTheWeightsOfThePostgresProposal() throws IOException {
    try (Machine machine =
        new Machine(4, BufferPool.builder().frames(FRAMES).placement(Placement.BALANCED))) {
      long page = 0;
      while (machine.pool.stats().partitions().get(0).weights().get(0) == 1 && page < FRAMES) {
        machine.access(page++);
      }
      assertEquals(
          List.of(0.625, 0.125, 0.125, 0.125),
          machine.pool.stats().partitions().get(0).weights());
      assertEquals(
          List.of(0.0, 1.0, 0.0, 0.0), machine.pool.stats().partitions().get(1).weights());
      machine.pass(800);
      assertEquals(100, machine.pool.stats().partitions().get(2).allocations(), 3);
    }
  }

  @Test
  void attemptsThatFailAreNotSampledOverAndOver() throws IOException {
    try (Machine machine = fresh(Eviction.CLOCK_SWEEP, 6);
        PageCursor held = machine.file.write(0);
        PageCursor other = machine.file.cursor()) {
      for (int attempt = 0; attempt < 200; attempt++) {
        other.read(1);
        for (int again = 0; again < 50; again++) {
          assertFalse(other.tryRead(held.pageNumber()));
        }
      }
      assertTrue(machine.pool.stats().localSamples() < 30, machine.pool.stats().toString());
    }
  }
}
