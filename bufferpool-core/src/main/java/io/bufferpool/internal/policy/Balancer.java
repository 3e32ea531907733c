package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The weights of {@link io.bufferpool.Placement#BALANCED}, after the proposal for PostgreSQL. In
 * each round a partition with more requests than the mean keeps the mean's worth, and sends the
 * rest to the others by their shortfall.
 */
public final class Balancer {
  private static final int MIN_MEAN = 100;
  private static final double MIN_EXCESS = 0.1;

  /** Multiples of this, modulo 1, cover the interval evenly, so any run of requests is dealt fairly. */
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  private final PaddedCount[] requests;
  private final long[] requestsAtLastRound;

  /** A round ends whenever one partition has had this many more requests. */
  private final int period;

  /** Null rows keep all their requests. Rows are replaced whole. */
  private volatile double[] @Nullable [] weights;

  public Balancer(int partitions) {
    requests = new PaddedCount[partitions];
    Arrays.setAll(requests, index -> new PaddedCount());
    requestsAtLastRound = new long[requests.length];
    period = Math.max(1024, 2 * MIN_MEAN * requests.length);
    weights = new double[requests.length][];
  }

  /** Counts a request, and returns the partition that should serve it. */
  public int deal(int home) {
    long request = requests[home].add(1);
    if (request % period == 0) {
      endRound();
    }
    double[] row = weights[home];
    double point = request * GOLDEN_RATIO % 1;
    for (int index = 0; row != null && index < row.length; index++) {
      point -= row[index];
      if (point < 0) {
        return index;
      }
    }
    return home;
  }

  /** Returns the share of a partition's requests that goes to each partition. */
  public List<Double> weightsOf(int partition) {
    return Arrays.stream(row(partition)).boxed().toList();
  }

  private double[] row(int from) {
    double[] row = weights[from];
    return row != null
        ? row
        : IntStream.range(0, requests.length)
            .mapToDouble(to -> to == from ? 1 : 0)
            .toArray();
  }

  private synchronized void endRound() {
    long[] counts = new long[requests.length];
    Arrays.setAll(counts, index -> requests[index].get() - requestsAtLastRound[index]);
    double mean = Arrays.stream(counts).average().orElse(0);
    if (mean < MIN_MEAN) {
      return;
    }
    Arrays.setAll(requestsAtLastRound, index -> requestsAtLastRound[index] + counts[index]);
    double excess =
        Arrays.stream(counts).mapToDouble(count -> Math.max(0, count - mean)).sum();
    if (excess < MIN_EXCESS * mean) {
      return;
    }
    double[][] next = new double[counts.length][counts.length];
    for (int from = 0; from < counts.length; from++) {
      double kept = counts[from] > mean ? mean / counts[from] : 1;
      double[] old = row(from);
      for (int to = 0; to < counts.length; to++) {
        double wanted = to == from ? kept : (1 - kept) * Math.max(0, mean - counts[to]) / excess;
        next[from][to] = (old[to] + wanted) / 2;
      }
    }
    weights = next;
  }
}
