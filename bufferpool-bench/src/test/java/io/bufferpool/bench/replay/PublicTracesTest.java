package io.bufferpool.bench.replay;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.Eviction;
import io.bufferpool.Topology;
import io.bufferpool.bench.trace.PublicTraces;
import io.bufferpool.bench.trace.PublicTraces.Case;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class PublicTracesTest {
  private static final int SMALL_TRACE_ACCESSES = 500_000;

  /** One partition's hit ratios, so that no test replays what another has. */
  private static final Map<Eviction, Map<Case, Double>> ONE_PARTITION =
      new EnumMap<>(Eviction.class);

  private static List<Case> loaded;

  @Test
  void clockSweepMatchesItsReferenceInEveryCase() throws Exception {
    assertMatches("clock_sweep", onePartition(Eviction.CLOCK_SWEEP), 0.2);
  }

  @ParameterizedTest
  @CsvSource({"OPTIMUM, opt", "LRU, lru"})
  void anExactRuleMatchesItsReferenceOnTheSmallerTraces(ReferencePolicy policy, String column)
      throws Exception {
    var cases = allCases().stream()
        .filter(each -> each.trace().length() <= SMALL_TRACE_ACCESSES)
        .toList();
    assertEquals(21, cases.size());
    assertMatches(column, replay(policy, cases), 0.01);
  }

  @ParameterizedTest
  @CsvSource({"ADAPTIVE, 59.2", "HOT_COOL, 52.7"})
  void anEvictorReachesItsMean(Eviction eviction, double least) throws Exception {
    double mean = mean(onePartition(eviction), allCases());
    System.out.printf("%s: mean %.2f%%%n", eviction, mean);
    assertTrue(mean >= least, "mean hit ratio " + mean);
  }

  @ParameterizedTest
  @CsvSource({"ADAPTIVE, 1", "HOT_COOL, 2"})
  void noCaseIsFarBelowClockSweep(Eviction eviction, double points) throws Exception {
    var clock = onePartition(Eviction.CLOCK_SWEEP);
    var own = onePartition(eviction);
    Case worst = Collections.min(
        allCases(), Comparator.comparingDouble(each -> own.get(each) - clock.get(each)));
    double gap = own.get(worst) - clock.get(worst);
    System.out.printf("%s against CLOCK_SWEEP: at worst %+.2f, on %s%n", eviction, gap, worst);
    assertTrue(gap >= -points, gap + " points on " + worst);
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void oneNodeOfSixHitsNearlyAsOftenAsOnePartition(Eviction eviction) throws Exception {
    var cases = allCases().stream().filter(each -> each.frames() >= 1000).toList();
    assertEquals(31, cases.size());
    var sixNodes = new PoolPolicy(eviction, 6, Topology.simulated(6, () -> 0));
    double one = mean(onePartition(eviction), cases);
    double six = mean(replay(sixNodes, cases), cases);
    System.out.printf(
        "%s from one of 6 simulated nodes: mean %.2f%%, one partition %.2f%%%n",
        eviction, six, one);
    assertTrue(six >= one - 1.5, "mean hit ratio " + six + " against " + one);
  }

  @AfterAll
  static void freeTheTraces() {
    loaded = null;
    ONE_PARTITION.clear();
  }

  private static void assertMatches(String column, Map<Case, Double> measured, double points) {
    System.out.printf(
        "%s: mean %.2f%% over %d cases%n",
        column, mean(measured, List.copyOf(measured.keySet())), measured.size());
    assertAll(measured.keySet().stream()
        .map(each -> () ->
            assertEquals(each.reference(column), measured.get(each), points, each::toString)));
  }

  private static double mean(Map<Case, Double> hitPercents, List<Case> cases) {
    return cases.stream().mapToDouble(hitPercents::get).average().orElseThrow();
  }

  private static List<Case> allCases() throws IOException {
    if (loaded == null) {
      loaded = PublicTraces.cases();
    }
    assertEquals(45, loaded.size());
    return loaded;
  }

  private static Map<Case, Double> onePartition(Eviction eviction) throws Exception {
    if (!ONE_PARTITION.containsKey(eviction)) {
      ONE_PARTITION.put(eviction, replay(new PoolPolicy(eviction, 1), allCases()));
    }
    return ONE_PARTITION.get(eviction);
  }

  /** Returns each case's hit ratio in percent, replaying two at a time. */
  private static Map<Case, Double> replay(Policy policy, List<Case> cases) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      List<Future<Long>> hits = cases.stream()
          .map(each -> threads.submit(() -> policy.hits(each.trace(), each.frames(), done -> {})))
          .toList();
      Map<Case, Double> percents = new LinkedHashMap<>();
      for (int i = 0; i < cases.size(); i++) {
        percents.put(
            cases.get(i), 100.0 * hits.get(i).get() / cases.get(i).trace().length());
      }
      return percents;
    } finally {
      threads.shutdownNow();
    }
  }
}
