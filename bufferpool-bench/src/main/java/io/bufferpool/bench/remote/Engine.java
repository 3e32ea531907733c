package io.bufferpool.bench.remote;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.runs.SortedRun;
import io.bufferpool.remote.DiskTier;
import io.bufferpool.remote.ReadStats;
import io.bufferpool.s3.S3Store;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One life of a process that reads a dataset through a pool and a disk tier. */
final class Engine implements Closeable {
  final BufferPool pool;
  final DiskTier tier;
  final List<SortedRun> runs = new ArrayList<>();
  private final List<S3Store> objects = new ArrayList<>();
  private final Dataset dataset;

  Engine(Dataset dataset, Path tierFolder) throws IOException {
    this.dataset = dataset;
    pool = BufferPool.builder().capacityBytes(dataset.roomyBytes()).build();
    try {
      tier = DiskTier.open(tierFolder, dataset.roomyBytes());
    } catch (IOException | RuntimeException e) {
      pool.close();
      throw e;
    }
  }

  /** Opens the runs, unless they are open. */
  void openRuns() throws IOException {
    while (runs.size() < dataset.runs().size()) {
      S3Store object = dataset.bucket().store(dataset.runs().get(runs.size()));
      objects.add(object);
      runs.add(SortedRun.open(pool, tier.cache(object.cacheKey(), object)));
    }
  }

  /** Looks keys up and checks their values. Returns the totals, whose time leaves the checks out. */
  ReadStats lookUp(long... keys) throws IOException {
    long nanos = 0;
    long bytes = 0;
    for (long key : keys) {
      long start = System.nanoTime();
      byte[] value = SortedRun.get(runs, key);
      nanos += System.nanoTime() - start;
      if (value == null || !Arrays.equals(value, Dataset.valueOf(key))) {
        throw new IllegalStateException("A lookup gave the wrong value: key=" + key);
      }
      bytes += value.length;
    }
    return new ReadStats(keys.length, 0, bytes, nanos);
  }

  ReadStats decodes() {
    return runs.stream().map(run -> run.blocks().stats()).reduce(ReadStats.NONE, ReadStats::plus);
  }

  ReadStats requests() {
    return objects.stream().map(S3Store::stats).reduce(ReadStats.NONE, ReadStats::plus);
  }

  @Override
  public void close() throws IOException {
    try (tier;
        pool) {
      for (SortedRun run : runs) {
        run.close();
      }
    }
  }
}
