package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.IoMethod;
import io.bufferpool.PageStore;
import io.bufferpool.Topology;
import io.bufferpool.bench.log.RedoLog;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * The process that {@link KillRounds} kills. It recovers, then runs writers, checkpoints and the
 * background writer on real files, and prints "writer number" for each change that it commits.
 */
final class KillChild {
  static final String RECOVERING = "recovering with ";
  static final int WRITERS = 3;

  private static final int CHECKPOINT_PAUSE_MILLIS = 15;

  private KillChild() {}

  static Script script(long seed) {
    return new Script(seed, WRITERS, 2, 64, 8192);
  }

  static Ledger open(Path folder, Script script, IoMethod method) throws IOException {
    RedoLog log = RedoLog.open(PageStore.open(folder.resolve(Ledger.LOG)));
    BufferPool pool = BufferPool.builder()
        .pageSize(script.pageSize())
        .frames(32)
        .topology(Topology.simulated(2, () -> Thread.currentThread().getName().hashCode() & 1))
        .partitions(2)
        .ioMethod(method)
        .writeAheadLog(log)
        .build();
    return new Ledger(log, pool);
  }

  /** Takes the folder, the seed, the method of I/O and whether that is direct. Ends by itself only on an error, or if its parent has gone. */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    Script script = script(Long.parseLong(args[1]));
    Ledger ledger = open(folder, script, IoMethod.valueOf(args[2]));
    System.out.println(RECOVERING + ledger.pool.ioMethod());
    ledger.recover(script, folder, Boolean.parseBoolean(args[3]));
    long[] made = Audit.check(ledger, script, new long[WRITERS]);
    for (int index = 0; index < WRITERS; index++) {
      int writer = index;
      repeat("writer-" + writer, () -> {
        long lsn = ledger.apply(script.change(writer, ++made[writer]), () -> {});
        if (made[writer] % 4 == 0) {
          ledger.log.flushTo(lsn);
          System.out.println(writer + " " + made[writer]);
        }
      });
    }
    repeat("checkpointer", () -> {
      Thread.sleep(CHECKPOINT_PAUSE_MILLIS);
      ledger.checkpoint();
    });
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(1);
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
