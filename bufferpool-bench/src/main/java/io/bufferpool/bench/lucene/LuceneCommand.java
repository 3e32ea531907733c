package io.bufferpool.bench.lucene;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.bench.cli.ByteSize;
import io.bufferpool.bench.cli.TempFiles;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.ReportOptions;
import io.bufferpool.bench.report.Table;
import io.bufferpool.lucene.PooledDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Indexes and searches the same documents on the pool and on mapped files, in turns. */
@Command(
    name = "lucene",
    description = "Indexes and searches with Lucene on the pool, beside MMapDirectory.",
    mixinStandardHelpOptions = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class LuceneCommand implements Callable<Integer> {
  private static final long DISK_BYTES_PER_DOCUMENT = 3000;
  private static final int INDEXING_SLICES = 20;
  private static final int REFRESHES_A_SLICE = 50;

  /** The directories under comparison. */
  enum Side {
    POOL,
    MMAP
  }

  @Option(
      names = "--documents",
      paramLabel = "N",
      defaultValue = "200000",
      description = "Documents to index (default: ${DEFAULT-VALUE}).")
  private int documents;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "21",
      description =
          "Timed slices of each search, after as many to warm up (default: ${DEFAULT-VALUE}).")
  private int rounds;

  @Option(
      names = "--pool",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      defaultValue = "256M",
      description = "The pool's size (default: ${DEFAULT-VALUE}).")
  private long poolBytes;

  @Option(names = "--direct", description = "Give the pool direct I/O.")
  private boolean direct;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      defaultValue = "${sys:java.io.tmpdir}",
      description = "Where the indexes are made (default: ${DEFAULT-VALUE}).")
  private Path folder;

  @Option(
      names = "--index",
      paramLabel = "FOLDER",
      description =
          "Only search the index in this folder, which is first made if the folder is missing.")
  private @Nullable Path kept;

  @Option(
      names = "--sides",
      paramLabel = "SIDE",
      split = ",",
      defaultValue = "pool,mmap",
      description =
          "Any of ${COMPLETION-CANDIDATES}. Name one to run it alone under a memory limit.")
  private List<Side> sides;

  @Mixin
  private ReportOptions report;

  @Spec
  private CommandSpec spec;

  private final Table table = new Table(
      "Lucene: medians of slices, with equal results. A speed is the pool's over mmap's, with its quartiles",
      Column.text("work"),
      Column.decimal("pool_us", 1),
      Column.decimal("mmap_us", 1),
      Column.decimal("speed", 2),
      Column.decimal("speed_low", 2),
      Column.decimal("speed_high", 2));

  /** One slice of work, which returns a digest of its results. */
  private interface Slice {
    long run(Side side, int round) throws IOException;
  }

  /** For picocli. */
  public LuceneCommand() {}

  @Override
  public Integer call() throws IOException {
    UserError.checkRange("--documents", documents, 1000, 50_000_000);
    UserError.checkRange("--rounds", rounds, 1, 10_000);
    UserError.checkRange("--pool", poolBytes, 1 << 20, 1L << 40);
    sides = sides.stream().distinct().toList();
    if (!Files.isDirectory(folder)) {
      throw new UserError("--dir is " + folder + "; give a folder that exists");
    }
    TempFiles.checkSpace(folder, documents * DISK_BYTES_PER_DOCUMENT, "--documents");
    Path work = Files.createTempDirectory(folder, "bufferpool-lucene");
    Map<Side, Directory> directories = new EnumMap<>(Side.class);
    try (BufferPool pool = BufferPool.builder()
        .capacityBytes(sides.contains(Side.POOL) ? poolBytes : 1 << 20)
        .build()) {
      try {
        if (kept != null && Files.notExists(kept)) {
          make(kept);
        }
        for (Side side : sides) {
          Path path = kept != null ? kept : work.resolve(side.name());
          directories.put(
              side,
              side == Side.MMAP
                  ? new MMapDirectory(path)
                  : new PooledDirectory(pool, path, FileOptions.defaults().withDirectIo(direct)));
        }
        if (kept == null) {
          index(directories);
        } else {
          search(directories);
        }
      } finally {
        IOUtils.close(directories.values());
      }
    } finally {
      IOUtils.rm(work);
    }
    report.print(table, spec.commandLine().getOut());
    return 0;
  }

  private void make(Path path) throws IOException {
    try (Directory directory = new MMapDirectory(path);
        Index index = new Index(directory)) {
      index.addAndCommit(documents);
    }
  }

  private void index(Map<Side, Directory> directories) throws IOException {
    Map<Side, Index> indexes = new EnumMap<>(Side.class);
    int step = documents / INDEXING_SLICES;
    try {
      for (Side side : sides) {
        indexes.put(side, new Index(Objects.requireNonNull(directories.get(side))));
      }
      measure(
          "indexing",
          2,
          INDEXING_SLICES - 2,
          step,
          (side, round) -> Objects.requireNonNull(indexes.get(side)).addAndCommit(step));
      search(directories);
      measure(
          "refresh",
          2 * rounds,
          rounds,
          REFRESHES_A_SLICE,
          (side, round) -> Objects.requireNonNull(indexes.get(side)).refresh(REFRESHES_A_SLICE));
    } finally {
      IOUtils.close(indexes.values());
    }
  }

  private void search(Map<Side, Directory> directories) throws IOException {
    Map<Side, IndexSearcher> searchers = new EnumMap<>(Side.class);
    try {
      for (Side side : sides) {
        IndexSearcher searcher = new IndexSearcher(DirectoryReader.open(directories.get(side)));
        searcher.setQueryCache(null);
        searchers.put(side, searcher);
      }
      for (Search search : Search.values()) {
        measure(
            search.name().toLowerCase(Locale.ROOT),
            rounds,
            rounds,
            search.count,
            (side, round) -> search.run(Objects.requireNonNull(searchers.get(side)), round));
      }
    } finally {
      IOUtils.close(
          searchers.values().stream().map(IndexSearcher::getIndexReader).toList());
    }
  }

  /** Runs the sides in turns, with another going first in each round. */
  private void measure(String work, int warmUp, int timed, int operations, Slice slice)
      throws IOException {
    spec.commandLine().getErr().println("Running " + work);
    spec.commandLine().getErr().flush();
    double[] pool = new double[timed];
    double[] mapped = new double[timed];
    for (int round = -warmUp; round < timed; round++) {
      Set<Long> digests = new HashSet<>();
      for (int turn = 0; turn < sides.size(); turn++) {
        Side side = sides.get(Math.floorMod(round + turn, sides.size()));
        long start = System.nanoTime();
        digests.add(slice.run(side, round));
        (side == Side.POOL ? pool : mapped)[Math.max(0, round)] =
            (System.nanoTime() - start) / 1e3 / operations;
      }
      if (digests.size() > 1) {
        throw new IllegalStateException("The two directories gave different results for " + work);
      }
    }
    double[] speeds = IntStream.range(0, timed)
        .mapToDouble(round -> mapped[round] / pool[round])
        .toArray();
    table.add(
        work,
        quartile(pool, 2),
        quartile(mapped, 2),
        quartile(speeds, 2),
        quartile(speeds, 1),
        quartile(speeds, 3));
  }

  /** Gives a blank for a side that did not run. */
  private static Object quartile(double[] values, int which) {
    double value = Arrays.stream(values).sorted().toArray()[(values.length - 1) * which / 4];
    return value > 0 && Double.isFinite(value) ? value : Table.BLANK;
  }
}
