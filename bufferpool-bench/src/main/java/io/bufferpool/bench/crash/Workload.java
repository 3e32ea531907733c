package io.bufferpool.bench.crash;

import io.bufferpool.internal.spi.Simulator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The threads of one {@link Life}: the ledger's writers and reader, the users of scratch files and of the shelf, and
 * keepers who look after the pool.
 */
final class Workload {
  private static final int REDO_PAGES = 8;
  private static final int SHELF_STEPS = 32;

  /** One step of a thread, with that thread's own random numbers. */
  private interface Task {
    void step(SplittableRandom random) throws IOException;
  }

  private final Life life;
  private final Ledger ledger;
  private final Zone ledgerZone;
  private final SimulatedDisk disk;
  private final SplittableRandom random;
  private final Crew crew;
  private final Ledger.Step backUp;

  /** The keepers go on for as long as any other thread does, and at that pace. */
  private int workers;

  private int stepsTaken;
  private int checkpoints;
  private int besideCheckpoints;

  Workload(
      Simulator simulator,
      Life life,
      SimulatedDisk disk,
      SplittableRandom random,
      Ledger.Step backUp) {
    this.life = life;
    this.ledger = life.ledger;
    this.ledgerZone = life.zones.get(0);
    this.disk = disk;
    this.random = random;
    this.crew = new Crew(simulator);
    this.backUp = backUp;
  }

  /** Returns how many changes of the ledger ended while a checkpoint was under way. */
  int besideCheckpoints() {
    return besideCheckpoints;
  }

  /**
   * Works until every thread has taken its steps or met a failure of the disk. If the disk has lasted, it then checks
   * every page.
   */
  void run(Script script, long[] acknowledged) throws IOException {
    List<List<ScratchFile>> scratch = new ArrayList<>();
    for (int zone = 0; zone < life.setup.scratchZones; zone++) {
      scratch.add(life.openScratch());
    }
    life.zones.forEach(zone -> zone.changeKept(random));
    readAll(scratch); // Fills the pool, so that even a large one evicts from the first step.
    if (!disk.hasFailed()) {
      disk.failAt(life.setup.nextFailure(), random.nextBoolean());
    }

    LedgerWork work = new LedgerWork(ledger, script, acknowledged);
    for (int index = 0; index < script.writers(); index++) {
      int writer = index;
      startWorker(ledgerZone, own -> {
        work.write(writer, own);
        besideCheckpoints += checkpoints > 0 ? 1 : 0;
        life.checkAfterChange();
      });
    }
    for (int reader = 0; reader < Setup.READERS; reader++) {
      startWorker(ledgerZone, work::read);
    }
    for (int index = 0; index < scratch.size() * Setup.SCRATCH_THREADS; index++) {
      List<ScratchFile> files = scratch.get(index % scratch.size());
      startWorker(
          life.zones.get(1 + index % scratch.size()),
          own -> files.get(own.nextInt(files.size())).step(own));
    }
    Shelf shelf = life.shelf;
    if (shelf != null) {
      startWorker(random.nextInt(SHELF_STEPS), own -> shelf.step());
    }
    for (int keeper = 0; keeper < Setup.KEEPERS; keeper++) {
      startKeeper(keeper == 0 ? this::reshape : this::save);
    }
    crew.awaitAll();

    if (!disk.hasFailed()) {
      ledgerZone.use(work::readAll);
      readAll(scratch);
      if (shelf != null) {
        shelf.audit();
      }
    }
  }

  private void readAll(List<List<ScratchFile>> scratch) throws IOException {
    for (int index = 0; index < scratch.size(); index++) {
      for (ScratchFile file : scratch.get(index)) {
        life.zones.get(1 + index).use(file::readAll);
        life.checkZones();
      }
    }
  }

  private void startWorker(Zone zone, Task task) {
    startWorker(life.setup.nextSteps(), own -> zone.use(() -> task.step(own)));
  }

  private void startWorker(int steps, Task task) {
    SplittableRandom own = random.split();
    workers++;
    crew.start(() -> {
      try {
        for (int step = 0; step < steps; step++) {
          task.step(own);
          life.checkZones();
          stepsTaken++;
          Crew.dawdle(own);
        }
      } finally {
        workers--;
      }
    });
  }

  private void startKeeper(Task task) {
    SplittableRandom own = random.split();
    crew.start(() -> {
      while (workers > 0) {
        int due = stepsTaken + own.nextInt(life.setup.large ? 600 : 24);
        for (long nanos = 10_000; workers > 0 && stepsTaken < due; nanos += nanos / 2) {
          Crew.self().pause(nanos);
        }
        if (workers > 0) {
          task.step(own);
          life.checkZones();
        }
      }
    });
  }

  private void reshape(SplittableRandom own) throws IOException {
    Zone zone = life.zones.get(own.nextInt(life.zones.size()));
    switch (own.nextInt(5)) {
      case 0 ->
        ledger.pool.resize(
            own.nextLong(life.setup.leastFrames, life.setup.mostFrames + 1) * Setup.PAGE_SIZE);
      case 1 -> zone.changeLimits(own);
      case 2 -> zone.changeKept(own);
      default -> save(own);
    }
  }

  private void save(SplittableRandom own) throws IOException {
    switch (own.nextInt(8)) {
      case 0 -> ledgerZone.use(backUp);
      case 1, 2 -> ledger.files.get(own.nextInt(ledger.files.size())).flush();
      case 3, 4 -> checkpoint(ledger::checkpoint);
      default ->
        checkpoint(() -> ledger.checkpointWithin(own.nextInt(REDO_PAGES * Setup.PAGE_SIZE)));
    }
  }

  private void checkpoint(Ledger.Step checkpoint) throws IOException {
    checkpoints++;
    try {
      checkpoint.run();
    } finally {
      checkpoints--;
    }
  }
}
