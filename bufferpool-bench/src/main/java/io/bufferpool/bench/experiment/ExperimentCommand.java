package io.bufferpool.bench.experiment;

import io.bufferpool.Topology;
import io.bufferpool.bench.cli.TempFiles;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.HtmlOption;
import io.bufferpool.bench.report.ReportOptions;
import io.bufferpool.bench.report.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Compares arms under scans and lookups: timed on NUMA hardware, and else counted. */
@Command(
    name = "experiment",
    description =
        "Compares placements, evictors, the batched hand and node copies under several loads.",
    sortOptions = false)
public final class ExperimentCommand implements Callable<Integer> {
  private static final int DEFAULT_NODES = 6;
  private static final int DEFAULT_FRAMES = 12_000;
  private static final int MIN_FRAMES_PER_NODE = 1024;
  private static final int MAX_CLIENTS = 1024;

  @Spec
  private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--arms",
      paramLabel = "NAME",
      split = ",",
      completionCandidates = ArmNames.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Ratios are to the first. Default: all.")
  private List<String> armNames = new ArrayList<>();

  @Option(
      names = "--loads",
      paramLabel = "NAME",
      split = ",",
      defaultValue = "scan,lookup",
      description = "Any of scan, lookup, parallel_scan and one_file. Default: scan,lookup.")
  private List<Load> loads = new ArrayList<>();

  @Option(
      names = "--clients",
      paramLabel = "N",
      split = ",",
      defaultValue = "1,8,64",
      description = "Numbers of clients. Default: 1,8,64.")
  private List<Integer> clients = new ArrayList<>();

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description =
          "Runs of each arm for each load and number of clients. Default: ${DEFAULT-VALUE}.")
  private int rounds = 3;

  @Option(
      names = "--frames",
      paramLabel = "N",
      description = "Size of the pool. Default: 12000, or 1024 for each node if that is more.")
  private @Nullable Integer chosenFrames;

  @Option(
      names = "--simulate",
      paramLabel = "NODES",
      description = "Count on this many simulated nodes. Default: 6, on a machine with one node.")
  private @Nullable Integer simulatedNodes;

  @Option(
      names = "--time",
      description = "Time even on a machine with one node, without the placement arms.")
  private boolean time;

  @Option(
      names = "--millis",
      paramLabel = "N",
      description = "Length of a timed run. Default: ${DEFAULT-VALUE}.")
  private int millis = 100;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description =
          "Where timed runs keep their file, which is deleted afterwards. Default: ${DEFAULT-VALUE}.")
  private Path folder = Path.of(System.getProperty("java.io.tmpdir"));

  @Mixin
  private ReportOptions report = new ReportOptions();

  @Mixin
  private HtmlOption html = new HtmlOption();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  ExperimentCommand() {}

  @Override
  public Integer call() throws IOException {
    clients.forEach(count -> UserError.checkRange("--clients", count, 1, MAX_CLIENTS));
    UserError.checkRange("the count of --clients", clients.size(), 1, MAX_CLIENTS);
    UserError.checkRange("the count of --loads", loads.size(), 1, Integer.MAX_VALUE);
    UserError.checkRange("--rounds", rounds, 1, 10_000);
    UserError.checkRange("--millis", millis, 1, Integer.MAX_VALUE);
    Mode mode = mode();
    List<Integer> nodes = mode.timed() ? machineNodes() : simulatedNodeIds();
    int minFrames = MIN_FRAMES_PER_NODE * nodes.size();
    int frames = Objects.requireNonNullElse(chosenFrames, Math.max(DEFAULT_FRAMES, minFrames));
    UserError.checkRange("--frames", frames, minFrames, Integer.MAX_VALUE);
    List<Arm> arms = arms(mode);
    html.check();
    Experiment experiment = new Experiment(
        loads.stream().distinct().toList(), clients.stream().distinct().toList(), arms, rounds);
    Map<Trial, List<Outcome>> outcomes = mode.timed()
        ? runTimed(experiment, frames)
        : experiment.run(new SimulatedRunner(nodes.size(), frames));
    String title = String.format(
        Locale.ROOT,
        "%s. %,d frames, %,d pages of data; medians of %d; ratios to %s",
        mode.label(nodes.size()),
        frames,
        Load.dataPages(frames),
        rounds,
        arms.get(0).name());
    Table table = ExperimentTable.of(title, mode, nodes, arms.get(0), outcomes);
    report.print(table, spec.commandLine().getOut());
    html.write(spec.name(), table, ExperimentCharts.of(table, mode, nodes));
    return CommandLine.ExitCode.OK;
  }

  private Mode mode() {
    if (simulatedNodes != null) {
      if (time) {
        throw new UserError("simulated nodes are never timed; give --simulate or --time, not both");
      }
      return Mode.SIMULATED;
    }
    if (machineNodes().size() > 1) {
      return Mode.NUMA;
    }
    return time ? Mode.NOT_NUMA : Mode.SIMULATED;
  }

  private static List<Integer> machineNodes() {
    return Topology.system().nodes().stream()
        .filter(node -> node.cpus() > 0)
        .map(Topology.Node::id)
        .toList();
  }

  private List<Integer> simulatedNodeIds() {
    int count = Objects.requireNonNullElse(simulatedNodes, DEFAULT_NODES);
    UserError.checkRange("--simulate", count, 2, 64);
    return IntStream.range(0, count).boxed().toList();
  }

  private List<Arm> arms(Mode mode) {
    if (armNames.isEmpty()) {
      return Arm.all().stream()
          .filter(arm -> mode != Mode.NOT_NUMA || !arm.needsNodes())
          .toList();
    }
    List<Arm> arms = armNames.stream().map(this::armNamed).distinct().toList();
    for (Arm arm : arms) {
      if (mode == Mode.NOT_NUMA && arm.needsNodes()) {
        throw new UserError("arm " + arm.name() + " needs several nodes, and this machine has one;"
            + " leave it out of --arms, or drop --time to simulate them");
      }
    }
    return arms;
  }

  private Arm armNamed(String name) {
    return Arm.all().stream()
        .filter(arm -> arm.name().equalsIgnoreCase(name.strip().replace('-', '_')))
        .findFirst()
        .orElseThrow(() -> new ParameterException(
            spec.commandLine(),
            "'" + name + "' is not an arm; choose from " + String.join(", ", new ArmNames())));
  }

  private Map<Trial, List<Outcome>> runTimed(Experiment experiment, int frames) throws IOException {
    Path data = TempFiles.create(folder, "bufferpool-experiment");
    try {
      long bytes = Load.dataPages(frames) * TimedRunner.PAGE_SIZE;
      TempFiles.checkSpace(folder, bytes, "--frames");
      Runner runner = new TimedRunner(data, frames, Duration.ofMillis(millis));
      experiment.warmUp(runner);
      return experiment.run(runner);
    } finally {
      Files.deleteIfExists(data);
    }
  }

  static final class ArmNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Arm.all().stream().map(Arm::name).iterator();
    }
  }
}
