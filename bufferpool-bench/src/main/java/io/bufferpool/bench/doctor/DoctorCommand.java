package io.bufferpool.bench.doctor;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.IoMethod;
import io.bufferpool.bench.cli.ByteSize;
import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import javax.management.remote.JMXConnector;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Reports what this machine lacks, or what slows a running pool, and how to mend it. */
@Command(
    name = "doctor",
    description = "Checks nodes, limits, huge pages, io_uring and NUMA calls, or watches a running"
        + " pool, and prints the remedy for what it finds.",
    mixinStandardHelpOptions = true)
public final class DoctorCommand implements Runnable {
  @Spec
  private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--pool-size",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      description = "The size of the pool to check for (default: 256M).")
  private long poolBytes = 256 << 20;

  @Option(
      names = "--pid",
      paramLabel = "PID",
      description = "In place of the machine: watch the pools that have a jmxName in this process.")
  private @Nullable Long pid;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long to watch the process (default: ${DEFAULT-VALUE}).")
  private int seconds = 5;

  /** For picocli. */
  public DoctorCommand() {}

  @Override
  public void run() {
    if (pid == null) {
      refuse("--seconds", "is for a running pool; give --pid too");
      checkMachine();
    } else {
      refuse("--pool-size", "is for the machine's check; leave it out with --pid");
      watch(pid);
    }
  }

  private void refuse(String option, String reason) {
    if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
      throw new ParameterException(spec.commandLine(), option + " " + reason);
    }
  }

  private void watch(long process) {
    UserError.checkRange("--pid", process, 1, Integer.MAX_VALUE);
    UserError.checkRange("--seconds", seconds, 1, 3600);
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new UserError("--pid needs the module jdk.attach; run the tool on a full JDK");
    }
    try (JMXConnector connector = LocalJvm.connect(process)) {
      new Watch(connector.getMBeanServerConnection(), process)
          .report(Duration.ofSeconds(seconds), spec.commandLine().getOut());
    } catch (IOException e) {
      throw new UserError("process " + process + " ended, or does not answer over JMX: " + e, e);
    }
  }

  private void checkMachine() {
    UserError.checkRange("--pool-size", poolBytes, 1 << 20, 1L << 50);
    Machine machine = new Machine(Path.of("/"));
    Findings findings = examine(machine, poolBytes);
    probe(machine, findings);
    findings.print(spec.commandLine().getOut());
  }

  /** Makes the checks that only read files. */
  static Findings examine(Machine machine, long poolBytes) {
    long bytes = poolBytes + poolBytes / 128; // A descriptor of 64 bytes for each frame of 8 KiB.
    Findings findings = new Findings();
    findings.section("For a pool of " + Machine.mib(poolBytes) + " MiB");
    ResourceChecks resources = new ResourceChecks(machine, findings);
    resources.nodes();
    boolean reserved = new HugePageChecks(machine, findings).check(bytes);
    resources.limits(reserved ? 0 : bytes);
    return findings;
  }

  private static void probe(Machine machine, Findings findings) {
    findings.section("Native calls");
    try (BufferPool pool = smallestPool().build()) {
      new NativeChecks(findings).io(pool.ioMethod(), uringRefusal());
      new NativeChecks(findings).frameAccess(pool.memory().frameAccess());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!Kernel.supported()) {
      findings.fact(
          "not tried",
          "NUMA needs 64-bit Linux, so a pool runs as one node on " + System.getProperty("os.name")
              + " " + System.getProperty("os.arch"));
      return;
    }
    NativeChecks checks = new NativeChecks(findings);
    Kernel kernel;
    try {
      kernel = new Kernel();
    } catch (RuntimeException | Error e) { // JNA reports a clash of versions with a plain Error.
      checks.jnaFailed(e);
      return;
    }
    findings.fact("JNA", "works");
    try (Kernel.Region region = kernel.map(1 << 16)) {
      int mbind = region.prefer(Math.max(0, machine.allowedNodes().nextSetBit(0)));
      region.buffer().put(0, (byte) 1);
      checks.calls(mbind, region.locate(new int[1]));
    }
    new LatencyProbe(machine, kernel, findings).measure();
  }

  private static BufferPool.Builder smallestPool() {
    return BufferPool.builder().frames(1).hugePages(Demand.OFF).binding(Demand.OFF);
  }

  /** Demands io_uring, since a pool that has no native code at all does not list it among its fallbacks. */
  private static @Nullable String uringRefusal() throws IOException {
    try {
      smallestPool().ioMethod(IoMethod.IO_URING).build().close();
      return null;
    } catch (IllegalStateException e) {
      return Objects.requireNonNullElse(e.getCause(), e).getMessage();
    }
  }
}
