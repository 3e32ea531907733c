package io.bufferpool.bench.replay;

import io.bufferpool.Eviction;
import io.bufferpool.bench.cli.ByteSize;
import io.bufferpool.bench.cli.ProgressBar;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.Chart;
import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.HtmlOption;
import io.bufferpool.bench.report.ReportOptions;
import io.bufferpool.bench.report.Table;
import io.bufferpool.bench.trace.Trace;
import io.bufferpool.bench.trace.TraceFormat;
import io.bufferpool.bench.trace.TraceOptions;
import io.bufferpool.bench.trace.TraceReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints a trace's hit ratio for each chosen pool size and evictor, or their regrets on synthetic loads. */
@Command(
    name = "replay",
    description =
        "Prints a page trace's hit ratios by size and evictor, beside LRU, Caffeine and the optimum.",
    sortOptions = false)
public final class ReplayCommand implements Callable<Integer> {
  private static final List<String> TRACE_OPTIONS =
      List.of("--frames", "--format", "--column", "--offset", "--page-size", "--html");

  @Spec
  private CommandSpec spec = CommandSpec.create();

  @Parameters(
      paramLabel = "TRACE",
      arity = "0..1",
      description = "Page numbers, a published trace or a table; plain, gzip, xz, zstd or bzip2.")
  private @Nullable Path file;

  @Option(
      names = "--family",
      paramLabel = "SEED",
      description =
          "In place of a trace: run this seed's synthetic loads, and print each evictor's regret.")
  private @Nullable Long familySeed;

  @Option(
      names = "--frames",
      paramLabel = "SIZE",
      split = ",",
      defaultValue = "2%,10%,30%",
      converter = PoolSize.Converter.class,
      description =
          "Pool sizes, in frames or as shares of the trace's distinct pages. Default: 2%%,10%%,30%%.")
  private List<PoolSize> sizes = new ArrayList<>();

  @Option(
      names = "--evictors",
      paramLabel = "NAME",
      split = ",",
      completionCandidates = PolicyNames.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  private List<String> evictors = new ArrayList<>();

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "Partitions, for the pool's own evictors. Default: ${DEFAULT-VALUE}.")
  private int partitions = 1;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      converter = FormatName.class,
      description =
          "The trace's format: auto, pages, lis, msr, systor, spc or oracleGeneral. Default: auto.")
  private TraceFormat format = TraceFormat.AUTO;

  @Option(
      names = "--column",
      paramLabel = "NAME",
      description = "For a table of page numbers: their column, by name or by number from 1.")
  private @Nullable String column;

  @Option(
      names = "--page-size",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      description = "The pages into which a trace of byte ranges is regrouped. Default: 8K.")
  private long pageSize = TraceOptions.DEFAULT_PAGE_SIZE;

  @ArgGroup(exclusive = false, heading = "For a block trace of any other form:%n")
  private @Nullable BlockOptions block;

  @Mixin
  private ReportOptions report = new ReportOptions();

  @Mixin
  private HtmlOption html = new HtmlOption();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  ReplayCommand() {}

  @Override
  public Integer call() throws IOException {
    UserError.checkRange("--partitions", partitions, 1, Integer.MAX_VALUE);
    List<Policy> policies = evictors.isEmpty()
        ? policies(partitions)
        : evictors.stream().map(this::policyNamed).distinct().toList();
    if (file != null && familySeed == null) {
      reportTrace(file, policies);
    } else if (file == null && familySeed != null) {
      reportFamily(familySeed, policies);
    } else {
      throw new ParameterException(spec.commandLine(), "give either a TRACE or --family SEED");
    }
    return CommandLine.ExitCode.OK;
  }

  private void reportFamily(long seed, List<Policy> policies) throws IOException {
    for (String option : TRACE_OPTIONS) {
      if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
        throw new ParameterException(
            spec.commandLine(), option + " is for a trace; leave it out with --family");
      }
    }
    report.print(
        Judge.report(SyntheticLoad.family(seed), policies), spec.commandLine().getOut());
  }

  private void reportTrace(Path file, List<Policy> policies) throws IOException {
    html.check(file);
    PrintWriter err = spec.commandLine().getErr();
    TraceOptions options =
        new TraceOptions(format, column, block == null ? null : block.columns(), pageSize);
    Trace trace = TraceReader.read(file, options, note -> err.println("note: " + note));
    Table table = replay(file, trace, policies);
    report.print(table, spec.commandLine().getOut());
    html.write(spec.name(), table, List.of(hitRatios(table)));
  }

  private Table replay(Path file, Trace trace, List<Policy> policies) throws IOException {
    int[] frameCounts =
        sizes.stream().mapToInt(size -> size.frames(trace)).distinct().toArray();
    long accesses = trace.length();
    List<Column> columns = new ArrayList<>(List.of(
        Column.count("frames"),
        Column.text("evictor"),
        Column.count("hits"),
        Column.count("misses"),
        Column.decimal("hit_percent", 2)));
    if (trace.writes() > 0) {
      columns.add(Column.count("page_writes"));
    }
    Table table = new Table(
        String.format(
            Locale.ROOT,
            "%s: %,d accesses to %,d distinct pages",
            file,
            accesses,
            trace.distinctPages()),
        columns.toArray(Column[]::new));
    try (ProgressBar bar =
        ProgressBar.start("replay", accesses * frameCounts.length * policies.size())) {
      for (int frames : frameCounts) {
        for (Policy policy : policies) {
          Policy.Counts counts = policy.replay(trace, frames, bar::advance);
          long hits = counts.hits();
          Object written =
              counts.pagesWritten().isPresent() ? counts.pagesWritten().getAsLong() : Table.BLANK;
          table.add(Arrays.copyOf(
              new Object[] {
                frames, policy.label(), hits, accesses - hits, 100.0 * hits / accesses, written
              },
              columns.size()));
        }
      }
    }
    return table;
  }

  private static Chart hitRatios(Table table) {
    return new Chart(
        Chart.Kind.CURVES,
        "Hit ratio against pool size",
        "frames",
        "hits, % of accesses",
        table.rows().stream()
            .map(row ->
                new Chart.Point(row.get("evictor"), row.get("frames"), row.get("hit_percent")))
            .toList());
  }

  private Policy policyNamed(String name) {
    for (Policy policy : policies(partitions)) {
      if (policy.label().equalsIgnoreCase(name.strip().replace('-', '_'))) {
        return policy;
      }
    }
    throw new ParameterException(
        spec.commandLine(),
        "'" + name + "' is not an evictor; choose from " + String.join(", ", new PolicyNames()));
  }

  /** Returns everything that {@code --evictors} can name, in the order of a report. */
  private static List<Policy> policies(int partitions) {
    return Stream.<Policy>concat(
            Arrays.stream(Eviction.values()).map(eviction -> new PoolPolicy(eviction, partitions)),
            Arrays.stream(ReferencePolicy.values()))
        .toList();
  }

  static final class PolicyNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return policies(1).stream().map(Policy::label).iterator();
    }
  }

  static final class FormatName implements ITypeConverter<TraceFormat> {
    @Override
    public TraceFormat convert(String name) {
      return TraceFormat.named(name);
    }
  }
}
