package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.IoMethod;
import io.bufferpool.PageStore;
import io.bufferpool.Topology;
import io.bufferpool.bench.log.RedoLog;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * The process that {@link KillRounds} kills. It recovers, then runs writers, checkpoints and the
 * background writer on real files, and prints "writer number" for each change that it commits.
 */
final class KillChild {
  static final String RECOVERING = "recovering with ";
  static final int WRITERS = 3;

  private static final int CHECKPOINT_PAUSE_MILLIS = 15;

  private static final long REDO_BYTES = 64 << 10;

  /** A change set has the pages to itself, as an engine's own locks would see to. */
  private static final ReadWriteLock ISOLATION = new ReentrantReadWriteLock();

  private KillChild() {}

  static Script script(long seed) {
    return new Script(seed, WRITERS, 2, 64, 8192);
  }

  static Ledger open(Path folder, Script script, IoMethod method, Protection protection)
      throws IOException {
    RedoLog log = RedoLog.open(PageStore.open(folder.resolve(Ledger.LOG)));
    BufferPool.Builder builder = BufferPool.builder()
        .pageSize(script.pageSize())
        .frames(32)
        .topology(Topology.simulated(2, () -> Thread.currentThread().getName().hashCode() & 1))
        .partitions(2)
        .ioMethod(method)
        .writeAheadLog(log);
    if (protection == Protection.DOUBLE_WRITE) {
      builder.doubleWrite(folder.resolve(Ledger.DOUBLE_WRITE));
    }
    return new Ledger(log, builder.build(), protection);
  }

  /**
   * Takes the folder, the seed, the method of I/O, whether that is direct, and the protection. Ends by itself only on
   * an error, or if its parent has gone.
   */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    Script script = script(Long.parseLong(args[1]));
    Ledger ledger = open(folder, script, IoMethod.valueOf(args[2]), Protection.valueOf(args[4]));
    System.out.println(RECOVERING + ledger.pool.ioMethod());
    ledger.recover(script, folder, Boolean.parseBoolean(args[3]));
    long[] made = Audit.check(ledger, script, new long[WRITERS]);
    for (int index = 0; index < WRITERS; index++) {
      int writer = index;
      repeat("writer-" + writer, () -> {
        long lsn = apply(ledger, script.change(writer, ++made[writer]), made[writer]);
        if (made[writer] % 4 == 0) {
          ledger.log.flushTo(lsn);
          System.out.println(writer + " " + made[writer]);
        }
      });
    }
    repeat("checkpointer", () -> {
      Thread.sleep(CHECKPOINT_PAUSE_MILLIS);
      if (ThreadLocalRandom.current().nextInt(4) == 0) {
        ledger.checkpoint();
      } else {
        ledger.checkpointWithin(REDO_BYTES);
      }
    });
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(1);
  }

  /** Every eighth change is first made in a set and aborted, and then made in another and committed. */
  private static long apply(Ledger ledger, Script.Change change, long number) throws IOException {
    boolean inSet = number % 8 == 0 && change.stamp() == 0;
    Lock lock = inSet ? ISOLATION.writeLock() : ISOLATION.readLock();
    lock.lock();
    try {
      if (!inSet) {
        return ledger.apply(change, () -> {});
      }
      ledger.applyInSet(change, /* commit= */ false, ledger.files.get(Ledger.CELLS)::flush);
      return ledger.applyInSet(change, /* commit= */ true, () -> {});
    } finally {
      lock.unlock();
    }
  }

  private interface Step {
    void run() throws IOException, InterruptedException;
  }

  private static void repeat(String name, Step step) {
    Runnable loop = () -> {
      try {
        while (true) {
          step.run();
        }
      } catch (IOException | InterruptedException | RuntimeException | Error e) {
        System.out.println(name + " failed: " + e);
        Runtime.getRuntime().halt(1);
      }
    };
    new Thread(loop, name).start();
  }
}
