package io.bufferpool.bench.crash;

import io.bufferpool.WriteCause;
import io.bufferpool.bench.crash.Site.Layout;
import io.bufferpool.bench.log.RedoLog;
import io.bufferpool.internal.spi.Simulator;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One seed of the crash simulation: a {@link Ledger} on the real pool and a {@link SimulatedDisk} lives several times.
 * Each {@link Life} recovers, is audited, and runs a {@link Workload} until the disk fails or the work is done. All
 * threads, the pool's own included, are a {@link Simulator}'s, so the seed decides everything.
 */
final class Simulation {
  /** What a seed went through. The fingerprint is that of every call of a store, with its simulated time. */
  record Result(
      int crashes,
      int crashesInRecovery,
      int besideCheckpoints,
      int overtakes,
      long evictions,
      long backgroundWrites,
      int lostNames,
      int zeroedPages,
      long fingerprint) {}

  /** Copies of the files on a disk of their own, and where their redo starts. */
  private record Backup(SimulatedDisk disk, long redoPoint) {}

  /** The multiples of this have large pools. It shares no factor with the number of protections. */
  static final int LARGE_EVERY = 50;

  private static final int LIVES = 4;
  private static final int SECTOR_BYTES = 128;
  private static final List<Layout> LAYOUTS =
      List.of(Layout.STORES, Layout.MIXED, Layout.PATHS, Layout.PATHS);

  private final Simulator simulator;
  private final SplittableRandom random;
  private final SimulatedDisk disk;
  private final Site site;
  private final Script script;
  private final Protection protection;
  private final boolean large;
  private long[] acknowledged;
  private @Nullable Backup backup;
  private int crashesInRecovery;
  private int besideCheckpoints;
  private int overtakes;
  private long evictions;
  private long backgroundWrites;
  private long fingerprint;

  private Simulation(long seed) {
    List<Protection> modes = List.of(Protection.values());
    protection = modes.get(Math.floorMod(seed, modes.size()));
    large = seed % LARGE_EVERY == 0;
    random = new SplittableRandom(seed);
    simulator = new Simulator(random.nextLong());
    disk = new SimulatedDisk(random.nextLong(), SECTOR_BYTES);
    site = new Site(disk, LAYOUTS.get(random.nextInt(LAYOUTS.size())));
    int pages = large ? Setup.LARGE_FRAMES + random.nextInt(2000) : random.nextInt(4, 48);
    script = new Script(seed, random.nextInt(1, 4), random.nextInt(1, 3), pages, Setup.PAGE_SIZE);
    acknowledged = new long[script.writers()];
  }

  /**
   * Runs a seed.
   *
   * @throws ExecutionException if anything is lost, a rule is broken, or the pool fails without a cause
   */
  static Result run(long seed) throws ExecutionException, InterruptedException {
    Simulation simulation = new Simulation(seed);
    simulation.simulator.run(() -> {
      simulation.liveAll();
      return null;
    });
    return simulation.result();
  }

  private Result result() {
    return new Result(
        LIVES,
        crashesInRecovery,
        besideCheckpoints,
        overtakes,
        evictions,
        backgroundWrites,
        disk.lostNames(),
        disk.zeroedPages(),
        fingerprint * 31 + disk.fingerprint());
  }

  static boolean isInjected(@Nullable Throwable error) {
    return error != null && (error instanceof SimulatedDisk.Fault || isInjected(error.getCause()));
  }

  private void liveAll() throws IOException {
    for (int life = 0; life < LIVES; life++) {
      live();
      site.crash(random, /* zeroes= */ protection == Protection.DOUBLE_WRITE);
    }
    site.lastLife = true;
    try (Life life = begin(site)) {
      acknowledged = life.recover(acknowledged);
      if (backup != null) {
        restoreAndAudit(backup, life.ledger.log);
      }
    }
  }

  private Life begin(Site on) throws IOException {
    return new Life(simulator, on, script, protection, new Setup(random, script, large), random);
  }

  private void live() throws IOException {
    if (random.nextInt(4) == 0) {
      disk.failAt(random.nextInt(1, 240), random.nextBoolean());
    }
    Life life = null;
    Workload workload = null;
    try {
      life = begin(site);
      // What a reader has seen after recovery must last too.
      acknowledged = life.recover(acknowledged);
      Life running = life;
      workload = new Workload(simulator, life, disk, random, () -> backUp(running));
      workload.run(script, acknowledged);
    } catch (IOException e) {
      if (!isInjected(e)) {
        throw e;
      }
    }
    crashesInRecovery += workload == null ? 1 : 0;
    besideCheckpoints += workload == null ? 0 : workload.besideCheckpoints();
    if (life != null) {
      life.close();
      overtakes += life.overtakes();
      evictions += life.stats().evictions();
      backgroundWrites += life.stats().writes(WriteCause.BACKGROUND);
    }
  }

  /** Writers go on beside the copy, so its pages are of different moments. A copy waits for the log only at its end. */
  private void backUp(Life life) throws IOException {
    SimulatedDisk target = new SimulatedDisk(random.nextLong(), SECTOR_BYTES);
    try {
      long redoPoint = life.ledger.backUp(
          name -> life.timed(target.open(name), Setup.NO_DEPTH, /* logFirst= */ false));
      backup = new Backup(target, redoPoint);
    } finally {
      fingerprint = fingerprint * 31 + target.fingerprint();
    }
  }

  /** The backup and the log that has been written since must give all that the files have now. */
  private void restoreAndAudit(Backup saved, RedoLog log) throws IOException {
    saved.disk().cutPower();
    log.copyTo(saved.disk().open(Ledger.LOG), saved.redoPoint());
    try (Life restored = begin(new Site(saved.disk(), Layout.STORES))) {
      restored.recover(acknowledged);
    }
    fingerprint = fingerprint * 31 + saved.disk().fingerprint();
  }
}
