package io.bufferpool.bench.remote;

import com.sun.management.ThreadMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageScan;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.remote.Bucket.Upload;
import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.Table;
import io.bufferpool.bench.runs.SortedRun;
import io.bufferpool.remote.DiskTier;
import io.bufferpool.s3.S3Store;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Measures what the tiers promise. Speeds are medians of rounds in which both sides take turns. */
final class Targets {
  private static final FileOptions READ_ONLY = FileOptions.defaults().withReadOnly(true);
  private static final int SCAN_BYTES = 30_000_000;
  private static final int PAGE = 8192;

  private final Dataset dataset;
  private final Path folder;
  private final int rounds;
  private final long[] keys;
  private final Table table = new Table(
      "The tiers' targets",
      Column.text("figure"),
      Column.decimal("measured", 2),
      Column.text("target"));

  /** One side's turn, which returns a digest of what it read. */
  private interface Turn {
    long run() throws IOException;
  }

  Targets(Dataset dataset, Path folder, int lookups, int rounds) {
    this.dataset = dataset;
    this.folder = folder;
    this.rounds = rounds;
    this.keys = dataset.randomKeys(lookups);
  }

  Table measure() throws IOException {
    lookups();
    byte[] noise = new byte[SCAN_BYTES];
    new Random(1).nextBytes(noise);
    Upload large = dataset.bucket().upload(noise);
    scanAndHits(large, Files.write(folder.resolve("bare"), noise));
    manyObjects(large);
    footprint(noise);
    return table;
  }

  private void lookups() throws IOException {
    try (Engine engine = new Engine(dataset, folder.resolve("lookups"))) {
      engine.openRuns();
      long before = engine.requests().count();
      engine.runs.get(0).get(0);
      table.add("requests for a cold lookup of one block", engine.requests().count() - before, "1");
      engine.lookUp(keys);
    }
    try (Engine engine = new Engine(dataset, folder.resolve("lookups"))) {
      engine.openRuns();
      engine.lookUp(keys);
      table.add("requests after a restart", engine.requests().count(), "0");
      SortedRun run = engine.runs.get(0);
      HeapRun heap = new HeapRun(run);
      long[] present = Arrays.stream(keys).map(key -> key - key % Dataset.RUNS).toArray();
      double ratio = timeRatio(
          () -> {
            long digest = 0;
            for (long key : present) {
              digest += Objects.requireNonNull(run.get(key)).length;
            }
            return digest;
          },
          () -> {
            long digest = 0;
            for (long key : present) {
              digest += Objects.requireNonNull(heap.get(key)).length;
            }
            return digest;
          });
      table.add("time of a cached lookup over one on the heap", ratio, "at most 2");
    }
  }

  private void scanAndHits(Upload large, Path copy) throws IOException {
    try (DiskTier tier = DiskTier.open(folder.resolve("scan"), 2L * SCAN_BYTES);
        BufferPool pool = BufferPool.builder().capacityBytes(2L * SCAN_BYTES).build();
        PageStore bare = PageStore.open(copy)) {
      S3Store object = dataset.bucket().store(large);
      PageStore cached = tier.cache(object.cacheKey(), object);
      try (PagedFile file = pool.open(cached, READ_ONLY.withLargestTransfer(4 << 20))) {
        try (PageScan scan = file.scan(0, file.pageCount())) {
          while (scan.next()) {
            scan.getLong(0);
          }
        }
        table.add("requests for a cold scan of 30 MB", object.stats().count(), "at most 10");
        ByteBuffer page = ByteBuffer.allocateDirect(PAGE);
        double ratio = timeRatio(() -> readPages(bare, page), () -> readPages(cached, page));
        table.add("speed of a hit on disk over a bare read", ratio, "at least 0.7");
      }
    }
  }

  private long readPages(PageStore store, ByteBuffer page) throws IOException {
    Random random = new Random(1);
    long digest = 0;
    for (int i = 0; i < keys.length; i++) {
      digest += store.read(page.clear(), (long) random.nextInt(SCAN_BYTES / PAGE) * PAGE)
          + page.getLong(0);
    }
    return digest;
  }

  /** The tier takes each key for another object, so one upload can stand for a thousand. */
  private void manyObjects(Upload upload) throws IOException {
    try (DiskTier tier = DiskTier.open(folder.resolve("many"), 64 << 20);
        BufferPool pool = BufferPool.builder().capacityBytes(32 << 20).build()) {
      List<PagedFile> files = new ArrayList<>();
      for (int count : new int[] {10, 1000}) {
        while (files.size() < count) {
          List<CompletableFuture<Void>> loads = new ArrayList<>();
          for (int i = 0; i < 10; i++) {
            PagedFile file = pool.open(
                tier.cache("object " + files.size(), dataset.bucket().store(upload)), READ_ONLY);
            files.add(file);
            loads.add(file.load(new long[] {0}));
          }
          loads.forEach(CompletableFuture::join);
        }
        String target = count == 10 ? "" : "as with 10";
        table.add(
            "threads with " + count + " objects open",
            ManagementFactory.getThreadMXBean().getThreadCount(),
            target);
        if (ManagementFactory.getOperatingSystemMXBean()
            instanceof UnixOperatingSystemMXBean system) {
          table.add(
              "descriptors with " + count + " objects open",
              system.getOpenFileDescriptorCount(),
              target);
        }
      }
      for (PagedFile file : files) {
        file.close();
      }
    }
  }

  /** The tier allocates its index when it opens, and never adds to it. */
  private void footprint(byte[] noise) throws IOException {
    int capacity = 256 << 20;
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    DiskTier.open(folder.resolve("empty"), capacity).close();
    long heap = threads.getCurrentThreadAllocatedBytes() - before;
    table.add("the tier's heap, in percent of its capacity", 100.0 * heap / capacity, "under 0.5");
    try (DiskTier tier = DiskTier.open(folder.resolve("full"), SCAN_BYTES / 2)) {
      tier.put("too large", ByteBuffer.wrap(noise));
    }
    try (Stream<Path> files = Files.list(folder.resolve("full"))) {
      long bytes = files.mapToLong(file -> file.toFile().length()).sum();
      table.add(
          "a full tier's folder, in percent of its capacity",
          200.0 * bytes / SCAN_BYTES,
          "at most 100");
    }
  }

  /** Returns the median of the first side's time over the second's, after as many rounds to warm up. */
  private double timeRatio(Turn first, Turn second) throws IOException {
    double[] ratios = new double[2 * rounds];
    for (int round = 0; round < ratios.length; round++) {
      long[] nanos = new long[2];
      long[] digests = new long[2];
      for (int turn = 0; turn < 2; turn++) {
        int side = (round + turn) % 2;
        long start = System.nanoTime();
        digests[side] = (side == 0 ? first : second).run();
        nanos[side] = Math.max(1, System.nanoTime() - start);
      }
      if (digests[0] != digests[1]) {
        throw new IllegalStateException("The two sides read different bytes");
      }
      ratios[round] = (double) nanos[0] / nanos[1];
    }
    Arrays.sort(ratios, rounds, ratios.length);
    return ratios[rounds + rounds / 2];
  }
}
