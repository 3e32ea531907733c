package io.bufferpool.bench.compare;

import io.bufferpool.FileOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The contests on a store that blocks for 2 ms in each transfer, as a remote one does. Each has one transfer at a time
 * as its base.
 */
final class SlowStoreContests {
  private static final long LATENCY_NANOS = 2_000_000;
  private static final int DEPTH = 64;
  private static final int FILE_PAGES = 1 << 20;
  private static final int FRAMES = 8192;

  private SlowStoreContests() {}

  static List<Arm> reads(Stage stage) throws IOException {
    return List.of(
        Arm.reading(
            "one_at_a_time",
            round -> Positions.uniform(round, count(stage, 1), 0, FILE_PAGES),
            open(stage, 1)::readShared),
        Arm.reading(
            "listed_scan",
            round -> Positions.uniform(round, count(stage, DEPTH), 0, FILE_PAGES),
            open(stage, DEPTH)::readListed));
  }

  /** Checkpoints of pages that are not adjacent, so that each needs a write of its own. */
  static List<Arm> checkpoints(Stage stage) throws IOException {
    List<Arm> arms = new ArrayList<>();
    for (int depth : new int[] {1, DEPTH}) {
      PoolCache pool = open(stage, depth);
      long[] positions = LongStream.range(0, count(stage, depth))
          .map(index -> 3 * index * DataFile.PAGE_SIZE)
          .toArray();
      Arm.timeReads("loading", positions, pool::readListed);
      String name = depth == 1 ? "one_at_a_time" : "depth_" + depth;
      arms.add(new Arm(name, round -> {
        pool.write(positions, 0);
        return Arm.timeCheckpoint(name, pool.pool(), positions.length);
      }));
    }
    return arms;
  }

  /** Returns the transfers in a slice, so that each arm's slices take about as long. */
  private static int count(Stage stage, int depth) {
    return depth * Math.max(1, Math.min(FRAMES / DEPTH / 2, stage.accesses / 10_000));
  }

  private static PoolCache open(Stage stage, int depth) throws IOException {
    return stage.generated(
        FRAMES, FILE_PAGES, LATENCY_NANOS, FileOptions.defaults().withIoDepth(depth));
  }
}
