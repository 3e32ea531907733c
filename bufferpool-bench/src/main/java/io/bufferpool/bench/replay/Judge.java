package io.bufferpool.bench.replay;

import io.bufferpool.Eviction;
import io.bufferpool.bench.cli.ProgressBar;
import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.Table;
import io.bufferpool.bench.trace.Trace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** Replays synthetic loads through some rules, and measures each against the best of three references. */
final class Judge {
  private static final List<Policy> REFERENCES = List.of(
      ReferencePolicy.CAFFEINE, ReferencePolicy.LRU, new PoolPolicy(Eviction.CLOCK_SWEEP, 1));

  private Judge() {}

  /** Returns the regret of each rule, in the order given. */
  static Map<Policy, Regret> regrets(List<SyntheticLoad> loads, List<Policy> policies)
      throws IOException {
    // A rule that is also a reference runs once, because two runs of Caffeine can differ.
    Set<Policy> replayed = new LinkedHashSet<>(REFERENCES);
    replayed.addAll(policies);
    long accesses = loads.stream()
        .mapToLong(load -> (long) load.accesses() * load.sizes().length)
        .sum();
    Map<Policy, List<List<Regret.Case>>> results = new LinkedHashMap<>();
    try (ProgressBar bar = ProgressBar.start("replay", accesses * replayed.size())) {
      for (SyntheticLoad load : loads) {
        Trace trace = load.trace();
        int[] sizes = load.sizes();
        double[] best = new double[sizes.length];
        Map<Policy, double[]> hits = new HashMap<>();
        for (Policy policy : replayed) {
          double[] percents = hitPercents(policy, trace, sizes, bar);
          hits.put(policy, percents);
          if (REFERENCES.contains(policy)) {
            Arrays.setAll(best, size -> Math.max(best[size], percents[size]));
          }
        }
        for (Policy policy : policies) {
          double[] percents = Objects.requireNonNull(hits.get(policy));
          List<Regret.Case> cases = IntStream.range(0, sizes.length)
              .mapToObj(size ->
                  new Regret.Case(load.name() + "@" + sizes[size], percents[size], best[size]))
              .toList();
          results.computeIfAbsent(policy, unused -> new ArrayList<>()).add(cases);
        }
      }
    }
    Map<Policy, Regret> regrets = new LinkedHashMap<>();
    results.forEach((policy, its) -> regrets.put(policy, Regret.of(its)));
    return regrets;
  }

  /** Returns a table of those regrets, with a row for each rule. */
  static Table report(List<SyntheticLoad> loads, List<Policy> policies) throws IOException {
    Table table = new Table(
        String.format(
            Locale.ROOT,
            "%,d synthetic cases, in points below the best of caffeine, lru and clock_sweep",
            loads.stream().mapToInt(load -> load.sizes().length).sum()),
        Column.text("evictor"),
        Column.decimal("mean_hit_percent", 2),
        Column.decimal("mean_regret", 2),
        Column.decimal("worst_regret", 2),
        Column.text("worst_case"),
        Column.decimal("doubling_loss", 2),
        Column.text("doubling_case"));
    regrets(loads, policies)
        .forEach((policy, regret) -> table.add(
            policy.label(),
            regret.meanHits(),
            regret.mean(),
            regret.worst(),
            regret.worstCase(),
            regret.doublingLoss(),
            regret.doublingCase()));
    return table;
  }

  private static double[] hitPercents(Policy policy, Trace trace, int[] sizes, ProgressBar bar)
      throws IOException {
    double[] percents = new double[sizes.length];
    for (int size = 0; size < sizes.length; size++) {
      percents[size] = 100.0 * policy.hits(trace, sizes[size], bar::advance) / trace.length();
    }
    return percents;
  }
}
