package io.bufferpool.internal.write;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Checkpoints, one at a time, beside running writers.
 *
 * <ol>
 *   <li>Take the log's end as the redo point, and flush the log to it.
 *   <li>In each file, write every page that is dirty, and wait for any that is being written or,
 *       in a logged file, held exclusively.
 *   <li>Force every file that was written since its last force, by anyone.
 *   <li>Fail if any file of this pool has lost writes: the log must not be trimmed past them.
 * </ol>
 */
public final class Checkpointer {
  private static final int FILES_AT_ONCE = 16;

  private final Flusher flusher;
  private final LogGate gate;
  private final Ledger ledger;
  private final int pageSize;
  private final long timeoutNanos;
  private final ReentrantLock lock = new ReentrantLock(true);

  /** By the identity of the file, so that they outlast its closing. */
  private final Map<Object, Loss> losses = new ConcurrentHashMap<>();

  private record Loss(String file, Throwable cause) {}

  public Checkpointer(
      Flusher flusher, LogGate gate, Ledger ledger, int pageSize, long timeoutNanos) {
    this.ledger = ledger;
    this.flusher = flusher;
    this.gate = gate;
    this.pageSize = pageSize;
    this.timeoutNanos = timeoutNanos;
  }

  /** Makes a checkpoint of the files that are open once its redo point is chosen, and returns that. */
  public long checkpoint(Supplier<List<CachedFile>> openFiles, long bytesPerSecond)
      throws IOException {
    new Deadline(timeoutNanos).lock(lock, "another checkpoint");
    Events.Checkpoint event = Events.beginCheckpoint();
    long start = System.nanoTime();
    long writtenBefore = ledger.total(Counter.CHECKPOINT_WRITES);
    long redoPoint = LogGate.UNKNOWN;
    boolean succeeded = false;
    try {
      checkNoLoss();
      redoPoint = gate.chooseRedoPoint();
      gate.pass(redoPoint);
      List<CachedFile> files = openFiles.get();
      Pace pace = new Pace(bytesPerSecond, pageSize);
      writeAll(files, pace);
      forEachCovered(files, file -> file.durability().force(new Deadline(timeoutNanos), true));
      checkNoLoss();
      succeeded = true;
      ledger.here().record(Distribution.CHECKPOINT, System.nanoTime() - start);
      return redoPoint;
    } finally {
      long written = ledger.total(Counter.CHECKPOINT_WRITES) - writtenBefore;
      lock.unlock();
      if (event != null) {
        event.finish(redoPoint, written, succeeded);
      }
    }
  }

  /** The writes of one file run on while those of the next begin, but only for a few files, to bound the buffers. */
  private void writeAll(List<CachedFile> files, Pace pace) throws IOException {
    Queue<WriteBatch> begun = new ArrayDeque<>();
    Failures failures = new Failures();
    failures.run(() -> {
      for (CachedFile next : files) {
        forEachCovered(
            List.of(next), file -> begun.add(flusher.beginAll(file, WriteCause.CHECKPOINT, pace)));
        while (begun.size() > FILES_AT_ONCE || begun.stream().anyMatch(WriteBatch::hasFailed)) {
          finish(begun.remove());
        }
      }
    });
    begun.forEach(batch -> failures.run(() -> finish(batch)));
    failures.rethrow();
  }

  private static void finish(WriteBatch batch) throws IOException {
    forEachCovered(List.of(batch.file()), file -> batch.finish());
  }

  private interface FileStep {
    void run(CachedFile file) throws IOException;
  }

  /** A checkpoint owes nothing to a file that is deleted, or to an unlogged one that has failed for good. */
  private static boolean isCovered(CachedFile file) {
    return !file.isDeleted() && !(file.options().unlogged() && file.durability().hasFailed());
  }

  private static void forEachCovered(List<CachedFile> files, FileStep step) throws IOException {
    for (CachedFile file : files) {
      try {
        if (isCovered(file)) {
          step.run(file);
        }
      } catch (IOException e) {
        if (isCovered(file)) {
          throw e;
        }
      }
    }
  }

  /** Fails every later checkpoint, unless the file is exempt from the log. Call it before the evidence, such as dirty pages, is gone. */
  public void noteLoss(Object identity, CachedFile file, Throwable cause) {
    if (!file.options().unlogged()) {
      losses.putIfAbsent(identity, new Loss(file.toString(), cause));
    }
  }

  /** Forgets the losses of a file that was deleted. */
  public void forget(Object identity) {
    losses.remove(identity);
  }

  private void checkNoLoss() throws IOException {
    Optional<Loss> any = losses.values().stream().findAny();
    if (any.isPresent()) {
      Loss loss = any.get();
      throw new IOException(
          "No checkpoint can succeed, because " + loss.file() + " may have lost writes ("
              + loss.cause()
              + "). Keep the log, and recover in a new pool; or open that file again and call its delete()",
          loss.cause());
    }
  }
}
