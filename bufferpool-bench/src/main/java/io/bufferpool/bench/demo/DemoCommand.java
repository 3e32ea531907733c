package io.bufferpool.bench.demo;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.Eviction;
import io.bufferpool.MemoryReport;
import io.bufferpool.Operation;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.bench.cli.ByteSize;
import io.bufferpool.bench.cli.TempFiles;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Builds a file larger than the pool, works on it from many threads, reopens it and checks it. */
@Command(
    name = "demo",
    description =
        "Runs readers and writers on a file larger than the pool, checks every page, and shows"
            + " where the pool's memory lies.",
    sortOptions = false)
public final class DemoCommand implements Callable<Integer> {
  private static final int FILE_TO_POOL_RATIO = 4;
  private static final int MAX_THREADS = 1024;

  @Spec
  private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--pool-size",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      description = "Size of the pool, such as 512M or 2G. Default: 128M.")
  private long poolBytes = 128L << 20;

  @Option(
      names = "--file-size",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      description = "Size of the file. Default: 4 times the pool.")
  private @Nullable Long fileBytes;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description =
          "Where to make the file, which is deleted afterwards. Default: ${DEFAULT-VALUE}.")
  private Path folder = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = "--readers",
      paramLabel = "N",
      description = "Reading threads. Default: ${DEFAULT-VALUE}.")
  private int readers = 2;

  @Option(
      names = "--writers",
      paramLabel = "N",
      description = "Writing threads. Default: ${DEFAULT-VALUE}.")
  private int writers = 2;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long the threads run. Default: ${DEFAULT-VALUE}.")
  private int seconds = 5;

  @Option(
      names = "--evictor",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}. Default: the pool's.")
  private @Nullable Eviction eviction;

  @Option(
      names = "--placement",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}. Default: the pool's.")
  private @Nullable Placement placement;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "Partitions of the pool. Default: the pool's, by the machine's nodes.")
  private @Nullable Integer partitions;

  @Option(
      names = "--huge-pages",
      paramLabel = "DEMAND",
      description = "Huge pages: off, preferred or required. Default: preferred.")
  private Demand hugePages = Demand.PREFERRED;

  @Option(
      names = "--binding",
      paramLabel = "DEMAND",
      description = "Binding of memory to nodes: off, preferred or required. Default: preferred.")
  private Demand binding = Demand.PREFERRED;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  DemoCommand() {}

  @Override
  public Integer call() throws IOException {
    UserError.checkRange("--readers", readers, 0, MAX_THREADS);
    UserError.checkRange("--writers", writers, 0, MAX_THREADS);
    UserError.checkRange("--readers plus --writers", readers + writers, 1, MAX_THREADS);
    UserError.checkRange("--seconds", seconds, 1, Integer.MAX_VALUE);
    Path path = TempFiles.create(folder, "bufferpool-demo");
    try {
      StampedPages pages = exercise(path);
      try (BufferPool pool = newPool();
          PagedFile file = pool.open(path)) {
        pages.checkAll(file);
        Histogram reads = file.stats().transferBytes(Operation.READ);
        out()
            .println(String.format(
                Locale.ROOT,
                "Streamed %,d pages through %,d frames in %,d reads of %,.0f KiB on average, by %s.",
                file.stats().pagesReadAhead(),
                pool.frames(),
                reads.getTotalCount(),
                (double) file.size() / 1024 / reads.getTotalCount(),
                pool.ioMethod()));
      }
      out()
          .println(String.format(
              Locale.ROOT,
              "Reopened the file in a new pool: all %,d pages are correct.",
              pages.count()));
    } finally {
      Files.deleteIfExists(path);
    }
    return CommandLine.ExitCode.OK;
  }

  private StampedPages exercise(Path path) throws IOException {
    try (BufferPool pool = newPool();
        PagedFile file = pool.open(path)) {
      StampedPages pages = new StampedPages(filePages(pool.pageSize()), pool.pageSize());
      print(DemoTables.topology(pool.topology()));
      MemoryReport memory = pool.memory();
      DemoTables.memory(memory).printText(out());
      memory.fallbacks().forEach(reason -> out().println("  fallback: " + reason));
      out().println();

      out()
          .println(String.format(
              Locale.ROOT,
              "Writing %,d pages of %,d bytes through %,d frames, evicting by %s, placing by %s.",
              pages.count(),
              pool.pageSize(),
              pool.frames(),
              pool.eviction(),
              pool.placement()));
      pages.create(file);
      out()
          .println(
              "Running for " + seconds + " s; readers: " + readers + ", writers: " + writers + ".");
      out().println();
      print(DemoTables.accesses(
          new Workload(file, pages).run(readers, writers, Duration.ofSeconds(seconds))));
      print(DemoTables.partitions(pool.stats()));
      return pages;
    }
  }

  private int filePages(int pageSize) throws IOException {
    long bytes = fileBytes == null ? FILE_TO_POOL_RATIO * poolBytes : fileBytes;
    UserError.checkRange("--file-size", bytes, pageSize, (long) pageSize << 30);
    TempFiles.checkSpace(folder, bytes, "--file-size");
    return (int) (bytes / pageSize);
  }

  private BufferPool newPool() {
    try {
      BufferPool.Builder builder =
          BufferPool.builder().capacityBytes(poolBytes).hugePages(hugePages).binding(binding);
      Optional.ofNullable(eviction).ifPresent(builder::eviction);
      Optional.ofNullable(placement).ifPresent(builder::placement);
      Optional.ofNullable(partitions).ifPresent(builder::partitions);
      return builder.build();
    } catch (IllegalArgumentException e) {
      throw new UserError(
          "cannot build a pool of this --pool-size and --partitions: " + e.getMessage(), e);
    }
  }

  private void print(Table table) {
    table.printText(out());
    out().println();
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }
}
