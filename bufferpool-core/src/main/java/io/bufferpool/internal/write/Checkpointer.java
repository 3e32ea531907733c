package io.bufferpool.internal.write;

import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.support.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checkpoints, one at a time, beside running writers.
 *
 * <ol>
 *   <li>Take the log's end as the redo point, flush the log to it, and wait for truncations and deletions.
 *   <li>In each file, write every page that is dirty, and wait for any that is being written or, in a logged file, held
 *       exclusively.
 *   <li>Force every file that was written since its last force, by anyone.
 *   <li>Fail if any file of this pool has lost writes: the log must not be trimmed past them.
 * </ol>
 *
 * <p>A step towards an LSN does the same for only the logged pages and writes whose redo would start before it. Its
 * redo point is the oldest that any other page or unforced write needs.
 */
public final class Checkpointer {
  private static final int FILES_AT_ONCE = 16;

  /** A step takes its pages in groups of this many, and each group file by file. */
  private static final int PAGES_AT_ONCE = 256;

  private final Flusher flusher;
  private final LogGate gate;
  private final Ledger ledger;
  private final int pageSize;
  private final long timeoutNanos;
  private final ReentrantLock lock = new ReentrantLock(true);

  /** By the identity of the file, so that they outlast its closing. */
  private final Map<Object, Loss> losses = new ConcurrentHashMap<>();

  /** How many checkpoints with no rate are waiting for the lock. */
  private final AtomicInteger urgent = new AtomicInteger();

  /** Stands for the truncations and deletions that are under way. */
  private final Set<Object> shrinking = ConcurrentHashMap.newKeySet();

  private volatile @Nullable Thread running;

  private record OldPage(CachedFile file, long page, long redoFrom) {}

  /** Writes and forces, given the log's end, and returns the redo point. */
  private interface Work {
    long run(long end) throws IOException;
  }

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
    return run(bytesPerSecond == Long.MAX_VALUE, Long.MAX_VALUE, end -> {
      List<CachedFile> files = openFiles.get();
      Pace pace = new Pace(bytesPerSecond, pageSize, () -> urgent.get() > 0);
      writeAll(files.stream()
          .<Writes>map(file -> new Writes(file, batch -> flusher.beginAll(batch, pace)))
          .toList());
      forEachCovered(files, file -> file.durability().force(new Deadline(timeoutNanos), true));
      gate.endRecovery();
      return end;
    });
  }

  /** Makes a step, and returns the redo point. */
  public long checkpointTo(Supplier<List<CachedFile>> openFiles, long lsn) throws IOException {
    long wanted = Math.min(lsn, gate.currentLsn());
    if (wanted <= gate.redoPoint()) {
      checkNoLoss();
      return gate.redoPoint();
    }
    return run(true, wanted, end -> {
      long most = gate.recoveredUpTo(wanted);
      long point =
          step(openFiles.get().stream().filter(CachedFile::isLogged).toList(), wanted, end);
      return Math.max(gate.redoPoint(), Math.min(point, most));
    });
  }

  private long step(List<CachedFile> files, long wanted, long end) throws IOException {
    List<OldPage> old = new ArrayList<>();
    long[] point = {end};
    for (CachedFile file : files) {
      file.dirty().forEach((page, redoFrom) -> {
        if (redoFrom < wanted) {
          old.add(new OldPage(file, page, redoFrom));
        } else {
          point[0] = Math.min(point[0], redoFrom);
        }
      });
    }
    old.sort(Comparator.comparingLong(OldPage::redoFrom).thenComparingLong(OldPage::page));
    List<Writes> groups = new ArrayList<>();
    for (int first = 0; first < old.size(); first += PAGES_AT_ONCE) {
      old.subList(first, Math.min(old.size(), first + PAGES_AT_ONCE)).stream()
          .collect(Collectors.groupingBy(OldPage::file, LinkedHashMap::new, Collectors.toList()))
          .forEach((file, pages) -> groups.add(new Writes(
              file,
              batch -> flusher.beginListed(
                  batch, pages.stream().mapToLong(OldPage::page).toArray()))));
    }
    writeAll(groups);
    // After the pages, because one that is written leaves its set only once its file knows of that
    // write.
    forEachCovered(
        files,
        file -> point[0] = Math.min(
            point[0], file.durability().forceBefore(wanted, new Deadline(timeoutNanos), true)));
    return point[0];
  }

  /** Returns a point from which redo would restore every dirty page. */
  public long oldestDirtyLsn(List<CachedFile> files) {
    long[] oldest = {gate.currentLsn()};
    files.forEach(file ->
        file.dirty().forEach((page, redoFrom) -> oldest[0] = Math.min(oldest[0], redoFrom)));
    return Math.max(oldest[0], gate.redoPoint());
  }

  public long redoLsn() {
    return gate.redoPoint();
  }

  /** Runs a checkpoint in its turn, unless the one before has reached the wanted LSN. */
  private long run(boolean isUrgent, long wanted, Work work) throws IOException {
    takeTurn(isUrgent);
    Events.Checkpoint event = Events.beginCheckpoint();
    long start = Host.nanoTime();
    long writtenBefore = ledger.total(Counter.CHECKPOINT_WRITES);
    long redoPoint = LogGate.UNKNOWN;
    boolean succeeded = false;
    try {
      checkNoLoss();
      redoPoint = gate.redoPoint();
      if (redoPoint < wanted) {
        redoPoint = gate.raiseImagePoint();
        gate.pass(redoPoint);
        awaitShrinking();
        redoPoint = work.run(redoPoint);
        checkNoLoss();
        gate.setRedoPoint(redoPoint);
      }
      succeeded = true;
      ledger.here().record(Distribution.CHECKPOINT, Host.nanoTime() - start);
      return redoPoint;
    } finally {
      long written = ledger.total(Counter.CHECKPOINT_WRITES) - writtenBefore;
      running = null;
      lock.unlock();
      if (event != null) {
        event.finish(redoPoint, written, succeeded);
      }
    }
  }

  /**
   * Logs a truncation or deletion and makes it, so that no checkpoint passes the record before the change.
   *
   * @param logger appends the record, or is null if the engine has seen to that
   */
  public void shrink(CachedFile file, PagedFile.@Nullable Logger logger, Failures.Step change)
      throws IOException {
    Object token = new Object();
    boolean logged = false;
    shrinking.add(token);
    try {
      if (logger != null) {
        logger.log();
        logged = true;
      }
      if (file.isLogged() || logged) {
        gate.passAll();
      }
      change.run();
    } catch (Throwable e) {
      if (logged) { // Redo would make the change that has not been made here.
        file.durability().fail(e);
      }
      throw e;
    } finally {
      shrinking.remove(token);
    }
  }

  /** Waits for those that may have logged their records before the redo point was taken. */
  private void awaitShrinking() throws PoolTimeoutException {
    List<Object> earlier = List.copyOf(shrinking);
    Deadline deadline = new Deadline(timeoutNanos);
    if (!Backoff.until(() -> Collections.disjoint(shrinking, earlier), deadline)) {
      throw deadline.timeout("a truncation or deletion to end", "Find the call that is stuck");
    }
  }

  /** An urgent checkpoint hurries those before it, and waits for as long as they keep writing. */
  private void takeTurn(boolean isUrgent) throws PoolTimeoutException {
    urgent.addAndGet(isUrgent ? 1 : 0);
    try {
      while (true) {
        long written = ledger.total(Counter.CHECKPOINT_WRITES);
        Deadline deadline = new Deadline(timeoutNanos);
        if (isUrgent) {
          Host.unpark(running);
        }
        if (deadline.tryLock(lock)) {
          running = Thread.currentThread();
          return;
        }
        if (!isUrgent || written == ledger.total(Counter.CHECKPOINT_WRITES)) {
          throw deadline.timeout("another checkpoint", "Find the call that is stuck");
        }
      }
    } finally {
      urgent.addAndGet(isUrgent ? -1 : 0);
    }
  }

  /** Some writes of one file, which have yet to begin. */
  private record Writes(CachedFile file, Start start) {
    interface Start {
      void begin(WriteBatch batch) throws IOException;
    }
  }

  /**
   * The writes of one file run on while those of the next begin, but only for a few files, to bound the buffers.
   * Protected files come first, and share their batches in the double-write file.
   */
  private void writeAll(List<Writes> all) throws IOException {
    StagedWrites stage = new StagedWrites();
    Queue<WriteBatch> begun = new ArrayDeque<>();
    Failures failures = new Failures();
    failures.run(() -> {
      for (Writes next : all.stream()
          .sorted(Comparator.comparing(writes -> !writes.file().isRepairable()))
          .toList()) {
        WriteBatch batch = new WriteBatch(next.file(), WriteCause.CHECKPOINT, stage);
        if (!next.file().isRepairable()) {
          flusher.writer().send(stage);
        }
        forEachCovered(List.of(next.file()), file -> next.start().begin(batch));
        if (batch.inFlight() > 0 || batch.hasFailed()) {
          begun.add(batch);
        }
        while (stage.pages == 0
            && (begun.size() > FILES_AT_ONCE || begun.stream().anyMatch(WriteBatch::hasFailed))) {
          finish(begun.remove());
        }
      }
    });
    flusher.writer().send(stage);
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

  /**
   * Fails every later checkpoint, unless the file is exempt from the log. Call it before the evidence, such as dirty
   * pages, is gone.
   */
  public void noteLoss(Object identity, CachedFile file, Throwable cause) {
    if (!file.options().unlogged()) {
      losses.putIfAbsent(identity, new Loss(file.toString(), cause));
    }
    if (file.isDeleted()) { // After the note, since a deletion may have come just now.
      forget(identity);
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
