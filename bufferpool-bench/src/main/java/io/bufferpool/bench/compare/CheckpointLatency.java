package io.bufferpool.bench.compare;

import io.bufferpool.PageCursor;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;

/**
 * Shared reads that arrive at a fixed rate, during checkpoints of a wholly dirty pool and then for
 * as long without one. Each is timed from when it was due, so a stall counts against every read
 * that queued behind it, and there is no coordinated omission.
 */
final class CheckpointLatency {
  private static final long INTERVAL_NANOS = 10_000;
  private static final List<String> PERCENTILES = List.of("50", "90", "99", "99.9", "99.99");

  /** It warms up for so many times as long, since the compiler would otherwise take a core from the reader. */
  private static final int WARM_UP_FACTOR = 2;

  private CheckpointLatency() {}

  static void measure(Stage stage, Results results) throws IOException {
    PoolCache pool = Stage.load(
        stage.pool(Stage.framesFor(stage.pages), stage.pages, builder -> builder), stage.pages);
    long[] firstLongs =
        LongStream.range(0, stage.pages).map(page -> page * DataFile.PAGE_SIZE).toArray();
    long[] positions = Positions.uniform(0, stage.accesses, 0, stage.pages);
    Histogram during = new Histogram(3);
    Histogram idle = new Histogram(3);
    int timed = Math.max(1, results.rounds() / 5);
    int warmUp = WARM_UP_FACTOR * timed;
    for (int round = 0; round < warmUp + timed; round++) {
      if (round == warmUp) {
        during.reset();
        idle.reset();
      }
      Arm.timeWrites(Stage.POOL, firstLongs, round, pool);
      FutureTask<Long> checkpoint = new FutureTask<>(pool.pool()::checkpoint);
      long start = System.nanoTime();
      new Thread(checkpoint, "checkpoint").start();
      readUntil(checkpoint::isDone, pool, positions, during);
      long end = 2 * System.nanoTime() - start;
      readUntil(() -> System.nanoTime() - end > 0, pool, positions, idle);
      try {
        checkpoint.get();
      } catch (ExecutionException | InterruptedException e) {
        throw new IOException("the checkpoint failed", e);
      }
    }
    report("checkpoint", during, results);
    report("idle", idle, results);
  }

  private static void readUntil(
      BooleanSupplier done, PoolCache pool, long[] positions, Histogram latencies)
      throws IOException {
    try (PageCursor cursor = pool.file().cursor()) {
      long due = System.nanoTime();
      // It stops only when it has caught up, so that a stall at the end is counted in full.
      for (int next = 0;
          !done.getAsBoolean() || System.nanoTime() - due > 0;
          next = (next + 1) % positions.length) {
        while (System.nanoTime() - due < 0) {
          Thread.onSpinWait();
        }
        long position = positions[next];
        cursor.read(position >>> DataFile.PAGE_SHIFT);
        Arm.check(
            Stage.POOL, position, DataFile.untagged(cursor.getLong(DataFile.offset(position))));
        cursor.release();
        latencies.recordValue(System.nanoTime() - due);
        due += INTERVAL_NANOS;
      }
    }
  }

  private static void report(String name, Histogram latencies, Results results) {
    for (String percentile : PERCENTILES) {
      results.add(
          Work.LATENCY,
          name + "_p" + percentile,
          latencies.getValueAtPercentile(Double.parseDouble(percentile)) / 1e3,
          "us");
    }
  }
}
