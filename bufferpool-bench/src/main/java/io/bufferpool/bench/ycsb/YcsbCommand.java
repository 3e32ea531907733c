package io.bufferpool.bench.ycsb;

import io.bufferpool.bench.btree.BTree;
import io.bufferpool.bench.btree.Session;
import io.bufferpool.bench.cli.ByteSize;
import io.bufferpool.bench.cli.TempFiles;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.ReportOptions;
import io.bufferpool.bench.report.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Times the example B+tree, with a pool that holds it and with one a quarter of its size. */
@Command(
    name = "ycsb",
    description = "Runs YCSB mixes on the example B+tree, in memory and at 4 times the pool.",
    mixinStandardHelpOptions = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class YcsbCommand implements Callable<Integer> {
  /** Generous for a record's share of a page, and of the log that loading it writes. */
  private static final long DISK_BYTES_PER_RECORD = 1000;

  /** How the tree guards against torn pages. */
  enum Protection {
    IMAGES,
    LSN,
    DOUBLE_WRITE
  }

  private static final int RECORDS_PER_FRAME_IN_LOAD = 32;
  private static final int RECORDS_PER_COMMIT_IN_LOAD = 10_000;

  @Parameters(paramLabel = "MIX", description = "Any of ${COMPLETION-CANDIDATES}. By default all.")
  private List<Mix> mixes = List.of();

  @Option(
      names = "--records",
      paramLabel = "N",
      defaultValue = "500000",
      description = "Records loaded (default: ${DEFAULT-VALUE}).")
  private int records;

  @Option(
      names = "--threads",
      paramLabel = "N",
      defaultValue = "2",
      description = "Clients (default: ${DEFAULT-VALUE}).")
  private int threads;

  @Option(
      names = "--millis",
      paramLabel = "N",
      defaultValue = "2000",
      description =
          "Measured time of each run, after half as much to warm up (default: ${DEFAULT-VALUE}).")
  private int millis;

  @Option(
      names = "--commit-every",
      paramLabel = "N",
      defaultValue = "1000",
      description = "Writes of a client between its commits (default: ${DEFAULT-VALUE}).")
  private int commitEvery;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      defaultValue = "${sys:java.io.tmpdir}",
      description = "Where the files are made (default: ${DEFAULT-VALUE}).")
  private Path folder;

  @Option(
      names = "--protection",
      paramLabel = "MODE",
      split = ",",
      defaultValue = "images",
      description =
          "Guards against torn pages to compare: any of ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
  private List<Protection> protections;

  @Option(
      names = "--times-pool",
      paramLabel = "N",
      defaultValue = "4",
      description = "The tree's size over that of the small pool (default: ${DEFAULT-VALUE}).")
  private int timesPool;

  @Option(
      names = "--redo-bound",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      defaultValue = "0",
      description =
          "Makes checkpoints in steps, to keep the log to redo near this size (default: none).")
  private long redoBytes;

  @Mixin
  private ReportOptions report;

  @Spec
  private CommandSpec spec;

  /** For picocli. */
  public YcsbCommand() {}

  @Override
  public Integer call() throws IOException {
    UserError.checkRange("--records", records, 10_000, 20_000_000);
    UserError.checkRange("--threads", threads, 1, Math.min(256, records / 1000));
    UserError.checkRange("--millis", millis, 1, 60_000);
    UserError.checkRange("--commit-every", commitEvery, 1, 10_000);
    UserError.checkRange("--times-pool", timesPool, 1, Math.min(100, records / 1000));
    Plan plan = new Plan(records, threads, millis, commitEvery, redoBytes);
    Table table = new Table(
        "YCSB on the B+tree: " + records + " records, " + threads + " threads, results checked",
        Column.text("mix"),
        Column.text("data"),
        Column.count("tree_pages"),
        Column.count("pool_frames"),
        Column.count("ops_per_s"),
        Column.decimal("p50_us", 1),
        Column.decimal("p99_us", 1),
        Column.decimal("misses_per_op", 3),
        Column.count("log_bytes_per_op"),
        Column.text("protection"),
        Column.decimal("most_redo_mib", 1));

    for (Protection protection : protections) {
      try (TreeFiles loaded = new TreeFiles(folder)) {
        TempFiles.checkSpace(folder, records * DISK_BYTES_PER_RECORD, "--records");
        note("Loading " + records + " records");
        int pages;
        try (BTree tree = loaded.open(records / RECORDS_PER_FRAME_IN_LOAD, protection)) {
          pages = load(tree);
        }
        for (Mix mix : mixes.isEmpty() ? List.of(Mix.values()) : mixes) {
          note("Running " + mix);
          for (int frames : new int[] {2 * pages, pages / timesPool}) {
            addRow(
                table,
                mix,
                frames > pages ? "in memory" : timesPool + "x pool",
                pages,
                frames,
                protection,
                run(loaded, frames, protection, mix, plan));
          }
        }
      }
    }
    report.print(table, spec.commandLine().getOut());
    return 0;
  }

  /** Inserts in random order, which fills leaves as use would, and returns the pages taken. */
  private int load(BTree tree) throws IOException {
    List<Integer> order = new ArrayList<>(IntStream.range(0, records).boxed().toList());
    Collections.shuffle(order, new Random(1));
    try (Session session = tree.session()) {
      for (int i = 0; i < records; i++) {
        long key = Records.key(order.get(i));
        session.put(key, Records.value(key, Records.LOADED));
        if (i % RECORDS_PER_COMMIT_IN_LOAD == 0) {
          tree.commit();
        }
      }
    }
    return Math.toIntExact(tree.pageCount());
  }

  /** Each run restores a backup of the loaded tree. */
  private Run.Result run(TreeFiles loaded, int frames, Protection protection, Mix mix, Plan plan)
      throws IOException {
    try (TreeFiles copy = new TreeFiles(folder)) {
      try (BTree source = loaded.open(frames, protection)) {
        copy.receive(source);
      }
      try (BTree tree = copy.open(frames, protection)) {
        return new Run(tree, mix, plan).measure();
      }
    }
  }

  private static void addRow(
      Table table,
      Mix mix,
      String data,
      int pages,
      int frames,
      Protection protection,
      Run.Result result) {
    double operations = (double) result.latencyNanos().getTotalCount();
    table.add(
        mix,
        data,
        pages,
        frames,
        operations * 1e9 / result.nanos(),
        result.latencyNanos().getValueAtPercentile(50) / 1e3,
        result.latencyNanos().getValueAtPercentile(99) / 1e3,
        result.pool().misses() / operations,
        result.logBytes() / operations,
        protection.name().toLowerCase(Locale.ROOT),
        ByteSize.mebibytes(result.mostRedoBytes()));
  }

  private void note(String text) {
    spec.commandLine().getErr().println(text);
    spec.commandLine().getErr().flush();
  }
}
