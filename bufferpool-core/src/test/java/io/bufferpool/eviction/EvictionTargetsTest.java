package io.bufferpool.eviction;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageScan;
import io.bufferpool.PartitionStats;
import io.bufferpool.PoolStats;
import io.bufferpool.testing.Machine;
import java.io.IOException;
import java.util.Locale;
import java.util.SplittableRandom;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the evictors must achieve on synthetic loads, by counts. Every figure is printed. */
@Tag("slow")
class EvictionTargetsTest {
  private static final int FRAMES = 10_000;
  private static final long FAR = 1L << 30;

  private final SplittableRandom random = new SplittableRandom(7);

  /** Returns a pool of one partition that is full of pages used once. */
  private static Machine filled(Eviction eviction) throws IOException {
    Machine machine = new Machine(1, BufferPool.builder().frames(FRAMES).eviction(eviction));
    for (int page = 0; page < FRAMES; page++) {
      machine.access(2 * FAR + page);
    }
    return machine;
  }

  /** Makes uniform lookups, and returns how many of them hit. */
  private long lookUp(Machine machine, long first, int pages, int lookups) throws IOException {
    long before = machine.misses();
    for (int done = 0; done < lookups; done++) {
      machine.access(first + random.nextInt(pages));
    }
    return lookups - (machine.misses() - before);
  }

  private static void atLeast(double target, double figure, String what) {
    System.out.printf(Locale.ROOT, ">> %s = %.2f%n", what, figure);
    assertTrue(figure >= target, what + " = " + figure);
  }

  @ParameterizedTest
  @CsvSource({
    "ADAPTIVE,10,1,97",
    "ADAPTIVE,10,2,97",
    "ADAPTIVE,100,1,97",
    "ADAPTIVE,100,2,97",
    "HOT_COOL,10,1,99",
    "HOT_COOL,10,2,99"
  })
  void aHotSetSurvivesAScanByOrdinaryCursors(
      Eviction eviction, int pools, int touches, double target) throws IOException {
    atLeast(
        target,
        hitsUnderScan(eviction, pools, touches),
        eviction + " scan of " + pools + " pools x" + touches);
  }

  @Test
  void oneBitIsNotEnoughForAScanOfAHundredPools() throws IOException {
    double hits = hitsUnderScan(Eviction.HOT_COOL, 100, 1);
    System.out.printf(Locale.ROOT, ">> HOT_COOL scan of 100 pools = %.2f%n", hits);
    assertTrue(hits < 97, "the manual names this limit; correct it if it has gone");
  }

  private double hitsUnderScan(Eviction eviction, int pools, int touches) throws IOException {
    try (Machine machine = filled(eviction)) {
      lookUp(machine, 0, FRAMES / 2, 20 * FRAMES);
      long hits = 0;
      for (int page = 0; page < pools * FRAMES; page++) {
        for (int touch = 0; touch < touches; touch++) {
          machine.access(FAR + page);
        }
        hits += page % 10 == 9 ? lookUp(machine, 0, FRAMES / 2, 1) : 0;
      }
      return 100.0 * hits / (pools * FRAMES / 10);
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aHotSetSurvivesAScanCursor(Eviction eviction) throws IOException {
    try (Machine machine = filled(eviction);
        PageScan scan = machine.file.scan(FAR, FAR + 100 * FRAMES)) {
      lookUp(machine, 0, FRAMES / 2, 20 * FRAMES);
      long hits = 0;
      while (scan.next()) {
        hits += (scan.pageNumber() - FAR) % 10 == 9 ? lookUp(machine, 0, FRAMES / 2, 1) : 0;
      }
      atLeast(99.5, 100.0 * hits / (10 * FRAMES), eviction + " scan cursor");
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aNewWorkingSetReplacesTheOld(Eviction eviction) throws IOException {
    try (Machine machine = filled(eviction)) {
      lookUp(machine, 0, FRAMES * 8 / 10, 20 * FRAMES);
      int accesses = 1000;
      while (accesses < 20 * FRAMES && lookUp(machine, FAR, FRAMES * 8 / 10, 1000) < 950) {
        accesses += 1000;
      }
      System.out.println(">> " + eviction + " new working set, accesses to 95% = " + accesses);
      assertTrue(accesses <= 4 * FRAMES, "accesses=" + accesses);
    }
  }

  @ParameterizedTest
  @CsvSource({"ADAPTIVE,20", "HOT_COOL,80"})
  void aWarmPoolAdoptsALoop(Eviction eviction, int limit) throws IOException {
    try (Machine machine = filled(eviction)) {
      machine.skewedLoad(20, 1);
      int passes = machine.passesUntilResident(FRAMES * 8 / 10, 200);
      System.out.println(">> " + eviction + " loop over 80%, passes to 99% = " + passes);
      assertTrue(passes <= limit, "passes=" + passes);
    }
  }

  @Test
  void mostOfALoopLargerThanThePoolStaysCached() throws IOException {
    System.out.printf(
        Locale.ROOT, ">> HOT_COOL loop over 125%% = %.2f%n", hitsInLongLoop(Eviction.HOT_COOL));
    atLeast(70, hitsInLongLoop(Eviction.ADAPTIVE), "ADAPTIVE loop over 125%");
  }

  private static double hitsInLongLoop(Eviction eviction) throws IOException {
    try (Machine machine = filled(eviction)) {
      double percent = 0;
      for (int pass = 0; pass < 40; pass++) {
        double hits = machine.pass(FRAMES * 5 / 4);
        percent += pass < 20 ? 0 : hits * 5;
      }
      return percent;
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void noMissLooksAtMoreThan4096OfAMillionHotFrames(Eviction eviction) throws IOException {
    int frames = 1_000_000;
    try (Machine machine = new Machine(1, BufferPool.builder().frames(frames).eviction(eviction))) {
      for (int pass = 0; pass < 6; pass++) {
        machine.pass(frames);
      }
      long most = 0;
      for (int miss = 0; miss < 300; miss++) {
        long before = victimHandSteps(machine);
        PoolStats earlier = machine.pool.stats();
        machine.access(FAR + miss);
        // One miss may evict a batch. The histogram rounds each value up a little.
        Histogram own = machine.pool.stats().minus(earlier).inspectedPerVictim();
        assertTrue(own.getMean() * own.getTotalCount() <= 4096);
        most = Math.max(most, victimHandSteps(machine) - before);
      }
      Histogram inspected = machine.pool.stats().inspectedPerVictim();
      assertTrue(inspected.getTotalCount() >= machine.pool.stats().evictions());
      assertTrue(machine.pool.stats().evictions() >= 300);
      // ADAPTIVE's hand passes the HOT frames in bulk, 512 to a look.
      most /= eviction == Eviction.ADAPTIVE ? 512 : 1;
      assertTrue(most <= 4096, "the victim hand moved " + most + " frames");
      assertTrue(
          inspected.getMaxValue() >= Math.max(1000, most) && inspected.getMaxValue() <= 4096);
    }
  }

  private static long victimHandSteps(Machine machine) {
    PartitionStats partition = machine.pool.stats().partitions().get(0);
    return partition.laps() * partition.frames() + partition.hand();
  }
}
