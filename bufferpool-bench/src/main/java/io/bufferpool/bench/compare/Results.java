package io.bufferpool.bench.compare;

import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.Table;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Runs contests and keeps their figures. Runs that follow one another drift on a shared machine, so
 * each round gives every arm one slice, starting with a different arm each time, and a ratio is
 * only ever taken within a round.
 */
final class Results {
  private static final int MAX_WARM_UP_ROUNDS = 10;

  private final int rounds;
  private final Table table = new Table(
      "Medians of rounds. A ratio is the arm's time over the first arm's, with its quartiles",
      Column.text("work"),
      Column.text("arm"),
      Column.decimal("value", 1),
      Column.text("unit"),
      Column.decimal("ratio", 2),
      Column.decimal("ratio_low", 2),
      Column.decimal("ratio_high", 2));

  Results(int rounds) {
    this.rounds = rounds;
  }

  int rounds() {
    return rounds;
  }

  Table table() {
    return table;
  }

  void race(Work work, List<Arm> arms) throws IOException {
    int warmUp = Math.min(MAX_WARM_UP_ROUNDS, (rounds + 1) / 2);
    double[][] nanos = new double[arms.size()][rounds];
    for (int round = 0; round < warmUp + rounds; round++) {
      for (int turn = 0; turn < arms.size(); turn++) {
        int arm = (round + turn) % arms.size();
        nanos[arm][Math.max(0, round - warmUp)] = arms.get(arm).slice().run(round);
      }
    }
    for (int arm = 0; arm < arms.size(); arm++) {
      double[] own = nanos[arm];
      double[] ratios = IntStream.range(0, rounds)
          .mapToDouble(round -> own[round] / nanos[0][round])
          .toArray();
      table.add(
          work.label(),
          arms.get(arm).name(),
          quantile(own, 0.5),
          "ns",
          quantile(ratios, 0.5),
          quantile(ratios, 0.25),
          quantile(ratios, 0.75));
    }
  }

  /** Adds a figure that is not a paired time. */
  void add(Work work, String name, double value, String unit) {
    table.add(work.label(), name, value, unit, Table.BLANK, Table.BLANK, Table.BLANK);
  }

  static double quantile(double[] values, double share) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    double place = share * (sorted.length - 1);
    int below = (int) place;
    return sorted[below]
        + (place - below) * (sorted[Math.min(below + 1, sorted.length - 1)] - sorted[below]);
  }
}
