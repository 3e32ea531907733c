package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.IoMethod;
import io.bufferpool.bench.cli.ProgressBar;
import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs simulated crashes and real kills, and stops at the first loss. */
@Command(
    name = "torture",
    description = "Crashes a logged engine on the pool, and checks that recovery loses nothing.",
    sortOptions = false)
public final class TortureCommand implements Callable<Integer> {
  /** More than the cores, since a seed spends much of its time passing turns between threads. */
  private static final int SEEDS_AT_ONCE =
      Math.min(64, 4 * Runtime.getRuntime().availableProcessors());

  @Spec
  private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "Seeds to run on a simulated disk. Default: ${DEFAULT-VALUE}.")
  private int seeds = 1000;

  @Option(
      names = "--first-seed",
      paramLabel = "SEED",
      description = "The first of them. Default: ${DEFAULT-VALUE}.")
  private long firstSeed = 1;

  @Option(
      names = "--kills",
      paramLabel = "N",
      description = "Child JVMs to start on real files and kill. Default: ${DEFAULT-VALUE}.")
  private int kills;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description = "Where their files go. Default: the temporary folder.")
  private Path dir = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = "--io",
      paramLabel = "METHOD",
      description = "Their method of I/O: ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
  private IoMethod ioMethod = IoMethod.THREADS;

  @Option(
      names = "--direct",
      description =
          "Open their files for direct I/O. Without it, flushes and checkpoints write one run at a time.")
  private boolean direct;

  @Option(
      names = "--protection",
      paramLabel = "MODE",
      description =
          "Their guard against torn pages: ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}."
              + " Seeds take turns at all three.")
  private Protection protection = Protection.IMAGES;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  TortureCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    UserError.checkRange("--seeds", seeds, kills > 0 ? 0 : 1, Integer.MAX_VALUE);
    UserError.checkRange("--kills", kills, 0, Integer.MAX_VALUE);
    if (kills > 0 && !(Files.isDirectory(dir) && Files.isWritable(dir))) {
      throw new UserError("--dir is " + dir + "; give a folder that exists and is writable");
    }
    PrintWriter out = spec.commandLine().getOut();
    if (seeds > 0) {
      out.println(simulate());
      out.flush();
    }
    if (kills > 0) {
      out.println(kill());
      out.flush();
    }
    return 0;
  }

  private String simulate() throws InterruptedException {
    long crashes = 0;
    long inRecovery = 0;
    long beside = 0;
    long evictions = 0;
    long backgroundWrites = 0;
    long overtakes = 0;
    long lostNames = 0;
    long zeroedPages = 0;
    long fingerprint = 0;
    ExecutorService workers = Executors.newFixedThreadPool(SEEDS_AT_ONCE);
    Queue<Future<Simulation.Result>> running = new ArrayDeque<>();
    try (ProgressBar bar = ProgressBar.start("seeds", seeds)) {
      for (int index = 0, started = 0; index < seeds; index++) {
        while (started < seeds && running.size() < 8 * SEEDS_AT_ONCE) {
          long seed = firstSeed + started++;
          running.add(workers.submit(() -> Simulation.run(seed)));
        }
        Simulation.Result result = resultOf(firstSeed + index, running.remove());
        crashes += result.crashes();
        inRecovery += result.crashesInRecovery();
        beside += result.besideCheckpoints();
        evictions += result.evictions();
        backgroundWrites += result.backgroundWrites();
        overtakes += result.overtakes();
        lostNames += result.lostNames();
        zeroedPages += result.zeroedPages();
        fingerprint = fingerprint * 31 + result.fingerprint();
        bar.advance(1);
      }
    } finally {
      workers.shutdownNow();
    }
    return String.format(
        Locale.ROOT,
        "simulated: %d seeds from %d, %d crashes (%d in recovery), %d changes beside checkpoints,"
            + " %d transfers out of order, %d evictions, %d background writes,"
            + " %d changes of names undone, %d pages zeroed, fingerprint %016x, nothing lost",
        seeds,
        firstSeed,
        crashes,
        inRecovery,
        beside,
        overtakes,
        evictions,
        backgroundWrites,
        lostNames,
        zeroedPages,
        fingerprint);
  }

  private static Simulation.Result resultOf(long seed, Future<Simulation.Result> run)
      throws InterruptedException {
    try {
      return run.get();
    } catch (ExecutionException e) {
      Throwable cause =
          e.getCause() instanceof ExecutionException inner ? inner.getCause() : e.getCause();
      throw new UserError(
          "seed " + seed + " failed: " + cause + "; repeat it with --first-seed " + seed
              + " --seeds 1",
          e);
    }
  }

  private String kill() throws IOException, InterruptedException {
    IoMethod method = obtainedMethod();
    Path folder = Files.createTempDirectory(dir, "bufferpool-torture");
    KillRounds rounds = new KillRounds(folder, firstSeed, method, direct, protection);
    try (ProgressBar bar = ProgressBar.start("kills", kills)) {
      for (int round = 0; round < kills; round++) {
        try {
          rounds.runOne();
        } catch (IOException | RuntimeException e) {
          throw new UserError(
              "kill " + (round + 1) + " failed: " + e + "; its files are kept in " + folder, e);
        }
        bar.advance(1);
      }
    }
    rounds.close();
    return "real: " + kills + " kills, " + rounds.commits() + " commits acknowledged, " + method
        + (direct ? ", direct" : ", buffered")
        + (method == IoMethod.IO_URING ? ", " + rounds.killsWithRing() + " with a ring open" : "")
        + ", nothing lost";
  }

  /** Settles what AUTO means, so that every child can demand the same method. */
  private IoMethod obtainedMethod() throws IOException {
    try (BufferPool pool = BufferPool.builder().frames(1).ioMethod(ioMethod).build()) {
      return pool.ioMethod();
    } catch (IllegalStateException e) {
      throw new UserError("--io is " + ioMethod + ": " + e.getMessage(), e);
    }
  }
}
