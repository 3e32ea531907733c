package io.bufferpool.bench.replay;

import java.util.List;

/**
 * How one rule did on a family of loads. A case is one load at one pool size, and a rule's regret in a case is how far
 * its hit ratio is below the best reference's, or 0 if it is not below. All figures are in percentage points.
 *
 * @param worstCase the case with the worst regret, or an empty string if there is no regret
 * @param doublingLoss the most that the hit ratio fell from one size of a load to the next
 * @param doublingCase the case to which it fell, or an empty string if it never did
 */
record Regret(
    double worst,
    String worstCase,
    double mean,
    double doublingLoss,
    String doublingCase,
    double meanHits) {
  /** The hit percentages of a rule and of the best reference in one case. */
  record Case(String name, double hits, double best) {}

  /** Sums up loads, each of which is a list of its cases at sizes that double. */
  static Regret of(List<List<Case>> loads) {
    double worst = 0;
    String worstCase = "";
    double doublingLoss = 0;
    String doublingCase = "";
    double regrets = 0;
    double hits = 0;
    int cases = 0;
    for (List<Case> load : loads) {
      double hitsAtHalf = 0;
      for (Case each : load) {
        double regret = Math.max(0, each.best() - each.hits());
        if (regret > worst) {
          worst = regret;
          worstCase = each.name();
        }
        if (hitsAtHalf - each.hits() > doublingLoss) {
          doublingLoss = hitsAtHalf - each.hits();
          doublingCase = each.name();
        }
        hitsAtHalf = each.hits();
        regrets += regret;
        hits += each.hits();
        cases++;
      }
    }
    return new Regret(worst, worstCase, regrets / cases, doublingLoss, doublingCase, hits / cases);
  }
}
