package io.bufferpool.bench.lucene;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.cli.ByteSize;
import io.bufferpool.bench.cli.TempFiles;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.ReportOptions;
import io.bufferpool.bench.report.Table;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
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
@SuppressWarnings({"NullAway.Init", "try"
}) // picocli sets the fields, and some resources only clean up.
public final class LuceneCommand implements Callable<Integer> {
  private static final long DISK_BYTES_PER_DOCUMENT = 3000;
  private static final int BYTES_PER_DIMENSION = 2 * Float.BYTES;

  /** The directories under comparison. */
  enum Kind {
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
          "Search the indexes in this folder. Those that are missing are first made, and kept.")
  private @Nullable Path kept;

  @Option(
      names = "--sides",
      paramLabel = "SIDE",
      split = ",",
      defaultValue = "pool,mmap",
      description =
          "Any of ${COMPLETION-CANDIDATES}. Name one to run it alone under a memory limit.")
  private List<Kind> kinds;

  @Option(
      names = "--works",
      paramLabel = "WORK",
      split = ",",
      description = "Any of ${COMPLETION-CANDIDATES} (default: all, or with --index the searches).")
  private @Nullable List<Work> works;

  @Option(
      names = "--vectors",
      paramLabel = "N",
      description = "Vectors to search, of which a tenth is merged (default: documents / 10).")
  private @Nullable Integer vectors;

  @Option(
      names = "--dimensions",
      paramLabel = "N",
      defaultValue = "192",
      description = "Floats in a vector (default: ${DEFAULT-VALUE}).")
  private int dimensions;

  @Option(
      names = "--vector-format",
      paramLabel = "NAME",
      description = "Lucene's name for a format of vectors (default: that of its default codec).")
  private @Nullable String vectorFormat;

  @Option(
      names = "--mapped",
      paramLabel = "EXTENSION",
      split = ",",
      description = "Kinds of file that the pool's side leaves to mmap, such as vec,vex,dvd.")
  private List<String> mapped = new ArrayList<>();

  @Option(
      names = "--lucene",
      paramLabel = "JAR",
      description = "Another lucene-core to run on (default: the one in the tool).")
  private @Nullable Path luceneJar;

  @Mixin
  private ReportOptions report;

  @Spec
  private CommandSpec spec;

  /** For picocli. */
  public LuceneCommand() {}

  @Override
  public Integer call() throws IOException {
    UserError.checkRange("--documents", documents, 1000, 50_000_000);
    UserError.checkRange("--rounds", rounds, 1, 10_000);
    UserError.checkRange("--pool", poolBytes, 1 << 20, 1L << 40);
    UserError.checkRange("--vectors", vectors(), 100, 50_000_000);
    UserError.checkRange("--dimensions", dimensions, 2, 1024);
    kinds = kinds.stream().distinct().toList();
    if (!Files.isDirectory(folder)) {
      throw new UserError("--dir is " + folder + "; give a folder that exists");
    }
    TempFiles.checkSpace(
        folder,
        documents * DISK_BYTES_PER_DOCUMENT + (long) vectors() * dimensions * BYTES_PER_DIMENSION,
        "--documents");
    URL lucene = luceneJar == null
        ? IOUtils.class.getProtectionDomain().getCodeSource().getLocation()
        : luceneJar.toUri().toURL();
    Path scratch = Files.createTempDirectory(folder, "bufferpool-lucene");
    List<SideLoader> loaders = new ArrayList<>();
    try (Closeable cleanUp = () -> cleanUp(loaders, scratch);
        BufferPool pool = kinds.contains(Kind.POOL)
            ? BufferPool.builder().capacityBytes(poolBytes).build()
            : null) {
      List<Side> sides = new ArrayList<>();
      for (Kind kind : kinds) {
        SideLoader loader = new SideLoader(lucene);
        loaders.add(loader);
        sides.add(load(loader, setup(kind, pool, scratch)));
      }
      report.print(compare(sides), spec.commandLine().getOut());
    }
    return 0;
  }

  private static void cleanUp(List<SideLoader> loaders, Path scratch) throws IOException {
    try {
      IOUtils.close(loaders);
    } finally {
      IOUtils.rm(scratch);
    }
  }

  private int vectors() {
    return vectors == null ? documents / 10 : vectors;
  }

  private Side.Setup setup(Kind kind, @Nullable BufferPool pool, Path scratch) {
    Path own = scratch.resolve(kind.name());
    return new Side.Setup(
        kind == Kind.POOL ? pool : null,
        poolBytes,
        direct,
        Set.copyOf(mapped),
        own,
        kept == null ? own.resolve("text") : kept,
        (kept == null ? scratch : kept).resolve("vectors"),
        scratch.resolve("to-merge"),
        documents,
        vectors(),
        dimensions,
        vectorFormat);
  }

  private Side load(SideLoader loader, Side.Setup setup) {
    try {
      return loader.newSide(setup);
    } catch (ReflectiveOperationException | LinkageError e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      if (cause instanceof UserError error) {
        throw error;
      }
      if (luceneJar == null) {
        throw new IllegalStateException("Cannot load the tool's own Lucene", cause);
      }
      throw new UserError("--lucene is " + luceneJar
          + "; give the jar of lucene-core 9.12, or of 10 on JDK 21 or later: " + cause);
    }
  }

  private Table compare(List<Side> sides) throws IOException {
    Table table = new Table(
        "Lucene " + sides.get(0).version() + ": medians of slices, with equal results."
            + " A speed is the pool's over mmap's, with its quartiles",
        Column.text("work"),
        Column.decimal("pool_us", 1),
        Column.decimal("mmap_us", 1),
        Column.decimal("speed", 2),
        Column.decimal("speed_low", 2),
        Column.decimal("speed_high", 2));
    for (Work work : Work.values()) {
      if (works == null ? (kept == null || !work.writes()) : works.contains(work)) {
        spec.commandLine().getErr().println("Running " + nameOf(work));
        spec.commandLine().getErr().flush();
        List<Side.Run> runs = new ArrayList<>();
        try (Closeable ending = () -> IOUtils.close(runs)) {
          for (Side side : sides) {
            runs.add(side.start(work));
          }
          measure(work, runs, table);
        }
      }
    }
    return table;
  }

  private static String nameOf(Work work) {
    return work.name().toLowerCase(Locale.ROOT);
  }

  /** Runs the sides in turns, with another going first in each round. */
  private void measure(Work work, List<Side.Run> runs, Table table) throws IOException {
    int timed = work.timedSlices(rounds);
    double[] pool = new double[timed];
    double[] mmap = new double[timed];
    for (int round = -work.warmUpSlices(rounds); round < timed; round++) {
      Set<Long> digests = new HashSet<>();
      for (int turn = 0; turn < runs.size(); turn++) {
        int side = Math.floorMod(round + turn, runs.size());
        long start = System.nanoTime();
        digests.add(runs.get(side).slice(round));
        (kinds.get(side) == Kind.POOL ? pool : mmap)[Math.max(0, round)] =
            (System.nanoTime() - start) / 1e3 / work.operations(documents);
      }
      if (digests.size() > 1) {
        throw new IllegalStateException(
            "The two directories gave different results for " + nameOf(work));
      }
    }
    double[] speeds = IntStream.range(0, timed)
        .mapToDouble(round -> mmap[round] / pool[round])
        .toArray();
    table.add(
        nameOf(work),
        quartile(pool, 2),
        quartile(mmap, 2),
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
