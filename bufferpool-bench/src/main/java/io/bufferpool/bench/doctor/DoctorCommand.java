package io.bufferpool.bench.doctor;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.bench.cli.ByteSize;
import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Reports what this machine offers a pool, and how to mend what it lacks. Changes nothing. */
@Command(
    name = "doctor",
    description =
        "Checks nodes, limits, huge pages and NUMA calls, and prints the remedy for each shortfall. Changes nothing.",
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

  /** For picocli. */
  public DoctorCommand() {}

  @Override
  public void run() {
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
    try (BufferPool pool =
        BufferPool.builder().frames(1).hugePages(Demand.OFF).binding(Demand.OFF).build()) {
      new NativeChecks(findings).pool(pool.memory(), pool.ioMethod());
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
}
