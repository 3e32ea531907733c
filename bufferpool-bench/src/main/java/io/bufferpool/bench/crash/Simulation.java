package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FrameInfo;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.WriteAheadLog;
import io.bufferpool.bench.log.RedoLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * One seed of the crash simulation: a {@link Ledger} on the real pool and a {@link SimulatedDisk}
 * lives several times. Each life recovers, is audited, and works until the disk fails or its time
 * is up. The threads take turns, and transfers end only in a {@link DelayedStore}, so the seed decides nearly everything.
 * Timing has a say in two places: a checkpoint that waited for a page resumes while the writer is still releasing others, and a
 * backup's audit reads ahead on real threads.
 */
final class Simulation {
  /** What a seed went through. The fingerprint is that of the disk's operations. */
  record Result(
      int crashes, int crashesInRecovery, int checkpointWaits, int overtakes, long fingerprint) {}

  /** Copies of the files on a disk of their own, and where their redo starts. */
  private record Backup(SimulatedDisk disk, long redoPoint) {}

  private static final int LIVES = 4;
  private static final int WRITERS = 2;
  private static final int PAGE_SIZE = 512;
  private static final int SECTOR_BYTES = 128;
  private static final int MAX_STEPS = 32;
  private static final long MOST_FRAMES = 48;

  private final SplittableRandom random;
  private final SimulatedDisk disk;
  private final Script script;
  private final Protection protection;
  private final List<DelayedStore> stores = new ArrayList<>();
  private long[] made = new long[WRITERS];
  private long[] acknowledged = new long[WRITERS];
  private @Nullable SteppedCheckpoint checkpoint;
  private @Nullable Backup backup;
  private int node;
  private int crashesInRecovery;
  private int checkpointWaits;

  private Simulation(long seed) {
    List<Protection> modes = List.of(Protection.values());
    protection = modes.get(Math.floorMod(seed, modes.size()));
    random = new SplittableRandom(seed);
    disk = new SimulatedDisk(random.nextLong(), SECTOR_BYTES);
    script = new Script(seed, WRITERS, 2, random.nextInt(4, 20), PAGE_SIZE);
    // A pause in the log or the double-write file would keep its lock. The latter's holder may
    // force any file, or mend a failed write.
    disk.beforeChange((name, force) -> {
      if (!name.equals(Ledger.LOG)
          && !name.equals(Ledger.DOUBLE_WRITE)
          && !(protection == Protection.DOUBLE_WRITE && (force || disk.hasFailed()))) {
        mayPauseCheckpoint();
      }
    });
  }

  /** Runs a seed, and throws if anything is lost or the pool fails without a cause. */
  static Result run(long seed) throws IOException {
    return new Simulation(seed).run();
  }

  private Result run() throws IOException {
    for (int life = 0; life < LIVES; life++) {
      live();
      if (random.nextInt(4) == 0) {
        disk.heal();
      } else {
        disk.cutPower();
      }
    }
    try (Ledger ledger = open()) {
      recoverAndAudit(ledger);
      if (backup != null) {
        restoreAndAudit(backup, ledger.log);
      }
    }
    int overtakes = stores.stream().mapToInt(DelayedStore::overtakes).sum();
    return new Result(LIVES, crashesInRecovery, checkpointWaits, overtakes, disk.fingerprint());
  }

  /** The backup and the log that has been written since must give exactly what the files have now. */
  private void restoreAndAudit(Backup saved, RedoLog log) throws IOException {
    saved.disk().cutPower();
    log.copyTo(saved.disk().open(Ledger.LOG), saved.redoPoint());
    RedoLog copy = RedoLog.open(saved.disk().open(Ledger.LOG));
    BufferPool pool = BufferPool.builder()
        .pageSize(PAGE_SIZE)
        .frames(16)
        .topology(Topology.simulated(1, () -> 0))
        .backgroundWriter(false)
        .writeAheadLog(copy)
        .build();
    try (Ledger restored = new Ledger(copy, pool, protection)) {
      restored.recover(script, saved.disk()::open);
      Audit.check(restored, script, made);
    }
  }

  private void live() throws IOException {
    boolean recovered = false;
    if (random.nextInt(4) == 0) {
      disk.failAt(random.nextInt(1, 120), random.nextBoolean());
    }
    try (Ledger ledger = open()) {
      recoverAndAudit(ledger);
      recovered = true;
      disk.failAt(random.nextInt(1, 150), random.nextBoolean());
      work(ledger);
    } catch (IOException e) {
      if (!isInjected(e)) {
        throw e;
      }
      crashesInRecovery += recovered ? 0 : 1;
    }
  }

  static boolean isInjected(@Nullable Throwable error) {
    return error != null && (error instanceof SimulatedDisk.Fault || isInjected(error.getCause()));
  }

  private Ledger open() throws IOException {
    RedoLog log = RedoLog.open(disk.open(Ledger.LOG));
    int nodes = random.nextInt(1, 3);
    BufferPool.Builder builder = BufferPool.builder()
        .pageSize(PAGE_SIZE)
        .frames(random.nextInt(Script.MAX_HELD + 2, random.nextInt(4) == 0 ? 48 : 14))
        .maxCapacityBytes(MOST_FRAMES * PAGE_SIZE)
        .topology(Topology.simulated(nodes, () -> node % nodes))
        .partitions(nodes)
        .eviction(pick(Eviction.values()))
        .placement(pick(Placement.values()))
        .sampling(false) // It goes by thread id, which no seed decides.
        .backgroundWriter(false)
        .writeAheadLog(new PausingLog(log));
    if (protection == Protection.DOUBLE_WRITE) {
      builder.doubleWrite(disk.open(Ledger.DOUBLE_WRITE));
    }
    try {
      return new Ledger(log, builder.build(), protection);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private <T> T pick(T[] values) {
    return values[random.nextInt(values.length)];
  }

  private void recoverAndAudit(Ledger ledger) throws IOException {
    ledger.recover(script, name -> {
      DelayedStore store = new DelayedStore(disk.open(name), random.nextLong());
      stores.add(store);
      return store;
    });
    try {
      made = Audit.check(ledger, script, acknowledged);
    } finally {
      stores.forEach(DelayedStore::drain);
    }
    acknowledged = made.clone(); // What a reader has seen after recovery must last too.
  }

  private void work(Ledger ledger) throws IOException {
    try {
      for (int steps = random.nextInt(MAX_STEPS); steps > 0; steps--) {
        step(ledger);
      }
    } finally {
      if (checkpoint != null) {
        if (!disk.hasFailed()) {
          disk.failAt(1, true); // The crash comes in the middle of it.
        }
        finishCheckpoint(checkpoint);
      }
    }
  }

  private void step(Ledger ledger) throws IOException {
    SteppedCheckpoint running = checkpoint;
    int choice = random.nextInt(20);
    if (running != null && running.isDone()) {
      finishCheckpoint(running);
    } else if (running != null && (choice < 6 || !hasFramesForChange(ledger.pool))) {
      running.step();
    } else if (running == null && choice == 0) {
      anyCheckpoint(ledger).run();
    } else if (running == null && choice == 6 && random.nextInt(3) == 0) {
      backUp(ledger);
    } else if (running == null && choice == 7) {
      changeInSet(ledger);
    } else if (running == null && choice == 8 && random.nextBoolean()) {
      ledger.pool.resize(random.nextLong(Script.MAX_HELD + 2, MOST_FRAMES) * PAGE_SIZE);
    } else if (running == null && choice == 9) {
      ledger.pool.group(
          Ledger.GROUP,
          random.nextInt(2) * (long) PAGE_SIZE,
          random.nextLong(2, MOST_FRAMES) * PAGE_SIZE);
    } else if (running == null && choice == 1) {
      ledger.files.get(random.nextInt(ledger.files.size())).flush();
    } else if (choice >= 16) {
      ledger.log.flushTo(ledger.log.currentLsn());
      acknowledged = made.clone();
    } else {
      if (running == null && choice == 2) {
        ledger.pool.group(
            Ledger.GROUP,
            0,
            Long.MAX_VALUE); // At its maximum, a miss would wait for the paused writes.

        checkpoint = new SteppedCheckpoint(anyCheckpoint(ledger));
      }
      change(ledger);
    }
  }

  /** Returns a whole checkpoint, or a step to some way behind the log's end. */
  private Ledger.Step anyCheckpoint(Ledger ledger) {
    long behind = random.nextInt(8 * PAGE_SIZE);
    return random.nextBoolean() ? ledger::checkpoint : () -> ledger.checkpointWithin(behind);
  }

  /** Changes come between the writes of the copy, so that its files are of different moments. */
  private void backUp(Ledger ledger) throws IOException {
    SimulatedDisk target = new SimulatedDisk(random.nextLong(), SECTOR_BYTES);
    try {
      backup = new Backup(target, ledger.backUp(name -> {
        change(ledger);
        return target.open(name);
      }));
    } finally {
      stores.forEach(DelayedStore::drain);
    }
  }

  /** Commits or aborts a change through a set, with checkpoints, flushes and backups while it is half made. */
  private void changeInSet(Ledger ledger) throws IOException {
    int writer = random.nextInt(WRITERS);
    boolean commit = random.nextBoolean();
    Script.Change change = script.change(writer, made[writer] + 1);
    if (change.stamp() == 0) {
      ledger.applyInSet(change, commit, () -> {
        switch (random.nextInt(6)) {
          case 0 -> anyCheckpoint(ledger).run();
          case 1 -> ledger.files.get(Ledger.CELLS).flush();
          case 2 -> {
            SimulatedDisk target = new SimulatedDisk(random.nextLong(), SECTOR_BYTES);
            try {
              backup = new Backup(target, ledger.backUp(target::open));
            } finally {
              stores.forEach(DelayedStore::drain);
            }
          }
          default -> {}
        }
      });
      made[writer] += commit ? 1 : 0;
    }
  }

  /** A paused checkpoint keeps the frames that it is writing, and a change must not wait for them. */
  private boolean hasFramesForChange(BufferPool pool) {
    long[] dirty = pool.inspect()
        .filter(FrameInfo::dirty)
        .mapToLong(FrameInfo::page)
        .distinct()
        .sorted()
        .toArray();
    // Besides those that wait, it has one run of adjacent pages in hand, or a whole batch for the
    // double-write file.
    int longestRun = 0;
    for (int index = 0, run = 0; index < dirty.length; index++) {
      run = index > 0 && dirty[index] == dirty[index - 1] + 1 ? run + 1 : 1;
      longestRun = Math.max(longestRun, run);
    }
    int waiting = stores.stream().mapToInt(DelayedStore::waitingBytes).sum() / PAGE_SIZE;
    long inHand = protection == Protection.DOUBLE_WRITE
        ? pool.inspect().filter(FrameInfo::dirty).count()
        : longestRun;
    return pool.frames() - waiting - inHand >= Script.MAX_HELD;
  }

  private void change(Ledger ledger) throws IOException {
    int writer = random.nextInt(WRITERS);
    node = writer;
    SteppedCheckpoint running = checkpoint;
    try {
      ledger.apply(script.change(writer, made[writer] + 1), () -> {
        if (running != null && random.nextInt(3) == 0) {
          running.stepBesideHolds();
        }
      });
      made[writer]++;
    } finally {
      if (running != null && running.released()) {
        checkpointWaits++;
      }
    }
  }

  private void finishCheckpoint(SteppedCheckpoint running) throws IOException {
    try {
      running.finish();
    } finally {
      checkpoint = null;
    }
  }

  private void mayPauseCheckpoint() {
    SteppedCheckpoint running = checkpoint;
    if (running != null && running.isCurrentThread() && random.nextInt(5) == 0) {
      running.pause();
    }
  }

  /** Lets writers in around the choice of a redo point, and between a page's copy and its write. */
  private final class PausingLog implements WriteAheadLog {
    private final WriteAheadLog log;

    PausingLog(WriteAheadLog log) {
      this.log = log;
    }

    @Override
    public long currentLsn() {
      long lsn = log.currentLsn();
      mayPauseCheckpoint();
      return lsn;
    }

    @Override
    public long durableLsn() {
      return log.durableLsn();
    }

    @Override
    public void flushTo(long lsn) throws IOException {
      mayPauseCheckpoint();
      log.flushTo(lsn);
    }
  }
}
