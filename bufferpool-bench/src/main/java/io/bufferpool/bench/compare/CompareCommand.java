package io.bufferpool.bench.compare;

import io.bufferpool.bench.cli.ByteSize;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.HtmlOption;
import io.bufferpool.bench.report.ReportOptions;
import io.bufferpool.bench.report.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Times the pool beside its peers. */
@Command(
    name = "compare",
    description = "Times the pool beside its peers, interleaved in one JVM.",
    mixinStandardHelpOptions = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class CompareCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "WORK",
      description =
          "Any of ${COMPLETION-CANDIDATES}. By default all but the last three, which need 12 times --size of memory."
              + " The baseline works are among them only with --baseline.")
  private List<Work> works = List.of();

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      defaultValue = "1G",
      description = "The large file of each arm (default: ${DEFAULT-VALUE}).")
  private long size;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "25",
      description = "Timed slices of each arm (default: ${DEFAULT-VALUE}).")
  private int rounds;

  @Option(
      names = "--accesses",
      paramLabel = "N",
      defaultValue = "400000",
      description = "Hits in a slice (default: ${DEFAULT-VALUE}).")
  private int accesses;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      defaultValue = "${sys:java.io.tmpdir}",
      description = "Where the files are made (default: ${DEFAULT-VALUE}).")
  private Path folder;

  @Option(
      names = "--jvms",
      paramLabel = "N",
      description = "Run each work in N new JVMs, and report their median, lowest and highest.")
  private @Nullable Integer jvms;

  @Option(
      names = "--baseline",
      paramLabel = "PATH",
      description =
          "Another build for the baseline works: a folder with its jars, or its tool's jar.")
  private @Nullable Path baseline;

  @Mixin
  private ReportOptions report;

  @Mixin
  private HtmlOption html;

  @Spec
  private CommandSpec spec;

  /** For picocli. */
  public CompareCommand() {}

  @Override
  public Integer call() throws IOException {
    UserError.checkRange("--size", size, 4L << 20, 8L << 30);
    UserError.checkRange("--rounds", rounds, 1, 10_000);
    UserError.checkRange("--accesses", accesses, 1000, 50_000_000);
    if (!Files.isDirectory(folder)) {
      throw new UserError("--dir is " + folder + "; give a folder that exists");
    }
    if (jvms != null) {
      UserError.checkRange("--jvms", jvms, 1, 100);
    }
    html.check();
    List<Peer> builds = List.of(
        BuildLoader.own(Stage.POOL),
        baseline == null ? BuildLoader.own("same_build") : BuildLoader.other("baseline", baseline));
    Table table = jvms == null ? runHere(builds) : runInJvms(jvms);
    report.print(table, spec.commandLine().getOut());
    html.write(spec.name(), table, CompareCharts.of(table));
    return 0;
  }

  private List<Work> chosen() {
    return works.isEmpty()
        ? Stream.of(Work.values())
            .filter(work -> !work.isLarge() && (baseline != null || !work.hasBaseline()))
            .toList()
        : works.stream().distinct().toList();
  }

  private Table runHere(List<Peer> builds) throws IOException {
    List<Peer> peers =
        ServiceLoader.load(Peer.class).stream().map(ServiceLoader.Provider::get).toList();
    if (peers.isEmpty()) {
      note("Neo4j's page cache is not in this jar; build with -Pmuninn for one that has it.");
    }
    Results results = new Results(rounds);
    for (Work work : chosen()) {
      note("Running " + work.label());
      try (Stage stage =
          new Stage(folder, peers, builds, (int) (size / DataFile.PAGE_SIZE), accesses)) {
        work.run(stage, results);
      } catch (Work.Unavailable e) {
        note("Skipping " + work.label() + ": " + e.getMessage());
      } catch (OutOfMemoryError e) {
        throw new UserError(
            work.label() + " ran out of memory (" + e.getMessage()
                + "); give a smaller --size, or raise -XX:MaxDirectMemorySize",
            e);
      }
      System.gc(); // Frees the peers' direct buffers and mappings before the next is timed.
    }
    return results.table();
  }

  /** The works take turns, so that a slow spell of the machine does not fall on all the JVMs of one. */
  private Table runInJvms(int count) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(
        spec.name(),
        "--size=" + size,
        "--rounds=" + rounds,
        "--accesses=" + accesses,
        "--dir=" + folder));
    if (baseline != null) {
      arguments.add("--baseline=" + baseline);
    }
    Forks forks = new Forks(spec.root().userObject().getClass(), arguments, this::note);
    List<String> rows = new ArrayList<>();
    for (int pass = 1; pass <= count; pass++) {
      note("Pass " + pass + " of " + count);
      for (Work work : chosen()) {
        rows.addAll(forks.run(work));
      }
    }
    return JvmMedians.of(rows);
  }

  private void note(String text) {
    spec.commandLine().getErr().println(text);
    spec.commandLine().getErr().flush();
  }
}
