package io.bufferpool.internal.cache;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.write.LogGate;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One partition's background writer. It sleeps until the victim hand has used up a quarter of the
 * stretch that it last cleaned, and then writes the dirty pages that the hand would evict in the
 * next stretch. The stretch grows with the hand's speed. Over the dirty limit it writes any page.
 */
final class Cleaner implements Partition.Watcher {
  /** It keeps as far ahead as the hand goes in this time, within bounds. */
  private static final double LEAD_NANOS = 100e6;

  private static final int MAX_LEAD = 1 << 16;
  private static final int BATCH = 64;
  private static final long BACK_OFF_NANOS = 1_000_000_000;
  private static final long HELD_PAUSE_NANOS = 5_000_000;
  private static final long AWAKE = Long.MAX_VALUE;

  private final Partition partition;
  private final PageWriter writer;
  private final Function<Runnable, Thread> newThread;
  private final Consumer<? super IOException> errorListener;
  private final long dirtyLimit;
  private final int minLead;
  private final int maxLead;
  private final AtomicInteger partitionsOverLimit;
  private final AtomicBoolean overLimit = new AtomicBoolean();

  /** The hand's step at which it wants waking, or AWAKE. */
  private final AtomicLong wakeAtStep = new AtomicLong();

  private volatile @Nullable Thread thread;
  private volatile boolean closed;

  /** Dirty pages of failed files at the last lap. They can never be written, so the limit excuses them. */
  private volatile Stuck stuck = Stuck.NONE;

  // Its own thread's.
  private final FrameProbe probe;
  private final List<Candidate> batch = new ArrayList<>();
  private long lastStep;
  private long lastRoundAt = System.nanoTime();
  private double stepsPerNano;
  private long limitHand;
  private boolean failed;
  private Stuck seen = Stuck.NONE;

  private record Stuck(@Nullable CachedFile someFile, int pages) {
    static final Stuck NONE = new Stuck(null, 0);
  }

  private record Candidate(CachedFile file, long page, long lsn) {}

  Cleaner(
      Partition partition,
      FrameProbe probe,
      PageWriter writer,
      Function<Runnable, Thread> newThread,
      Consumer<? super IOException> errorListener,
      double dirtyShare,
      AtomicInteger partitionsOverLimit) {
    this.partition = partition;
    this.writer = writer;
    this.newThread = newThread;
    this.errorListener = errorListener;
    this.partitionsOverLimit = partitionsOverLimit;
    this.probe = probe;
    int frames = partition.frames();
    dirtyLimit = dirtyShare < 1 ? (long) Math.ceil(dirtyShare * frames) : Long.MAX_VALUE;
    maxLead = Math.min(MAX_LEAD, frames);
    minLead = Math.max(1, maxLead / 4);
  }

  @Override
  public void evicted() {
    long wanted = wakeAtStep.get();
    long step = partition.hand().steps();
    if (step >= wanted) {
      boolean anyDirty = dirtyPages() > 0;
      if (wakeAtStep.compareAndSet(wanted, anyDirty ? AWAKE : step + minLead / 4) && anyDirty) {
        wake();
      }
    }
  }

  @Override
  public void dirtied() {
    if (dirtyLimit != Long.MAX_VALUE
        && !overLimit.get()
        && dirtyPages() > dirtyLimit
        && overLimit.compareAndSet(false, true)) {
      partitionsOverLimit.incrementAndGet();
      wake();
    }
  }

  private long dirtyPages() {
    Stuck known = stuck;
    boolean stillOpen = known.someFile() != null && !known.someFile().isClosing();
    return partition.counters().get(Counter.DIRTY) - (stillOpen ? known.pages() : 0);
  }

  /** Never throws: its callers are in the middle of a miss or a release. */
  private void wake() {
    Thread running = thread;
    if (running != null) {
      LockSupport.unpark(running);
      return;
    }
    try {
      start();
    } catch (RuntimeException | Error e) {
      closed = true; // Misses write their own victims from now on.
      leaveLimit();
      report(new IOException(
          "No background writer could start for partition " + partition.index(), e));
    }
  }

  private synchronized void start() {
    if (closed) {
      leaveLimit();
    } else if (thread == null) {
      Thread made = newThread.apply(this::run);
      thread = made;
      try {
        made.start();
      } catch (RuntimeException | Error e) {
        thread = null;
        throw e;
      }
    } else {
      LockSupport.unpark(thread);
    }
  }

  synchronized void close() {
    closed = true;
    LockSupport.unpark(thread);
  }

  private void run() {

    while (!closed) {
      try {
        work();
      } catch (RuntimeException | Error e) {
        failed = true;
        batch.clear();
        if (!closed) {
          report(new IOException(
              "The background writer of partition " + partition.index() + " failed", e));
        }
      }
      if (failed) {
        failed = false;
        pause(BACK_OFF_NANOS);
      }
    }
  }

  private void work() {
    if (wakeAtStep.get() == AWAKE) {
      cleanAheadOfHand();
    } else if (overLimit.get()) {
      cleanToLimit();
    } else {
      Thread.interrupted(); // An interrupt would turn the sleep into a spin.
      LockSupport.park(this); // Pairs with wake, which follows each change of the two conditions.
    }
  }

  private void cleanAheadOfHand() {
    long step = partition.hand().steps();
    long now = System.nanoTime();
    stepsPerNano = Math.max((step - lastStep) / (now - lastRoundAt + 1.0), stepsPerNano / 2);
    lastStep = step;
    lastRoundAt = now;
    int lead = (int) Math.max(minLead, Math.min(maxLead, stepsPerNano * LEAD_NANOS));
    wakeAtStep.set(step + Math.max(1, lead / 4));
    for (long next = step; next < step + lead && !closed && !failed; next++) {
      if (consider(next, true)) {
        next = Math.max(next, partition.hand().steps() - 1); // What the hand has passed can wait.
      }
    }
    writeBatch();
  }

  /** Goes a tenth below the limit, so that writers are not slowed again at once. */
  private void cleanToLimit() {
    long goal = dirtyLimit - dirtyLimit / 10;
    seen = Stuck.NONE;
    int looked = 0;
    for (; looked < partition.frames() && !closed && !failed; looked++) {
      if (dirtyPages() - batch.size() <= goal) {
        break;
      }
      consider(limitHand++, false);
    }
    if (looked == partition.frames()) {
      stuck = seen;
    }
    writeBatch();
    if (dirtyPages() <= dirtyLimit) {
      leaveLimit();
    } else {
      pause(HELD_PAUSE_NANOS); // What is left is held.
    }
  }

  private void leaveLimit() {
    if (overLimit.compareAndSet(true, false)) {
      partitionsOverLimit.decrementAndGet();
    }
  }

  /** Adds a frame's page to the batch if it should be written; tells whether that wrote the batch. */
  private boolean consider(long step, boolean victimsOnly) {
    long address = partition.address((int) (step % partition.frames()));
    if (!probe.find(address)
        || !PageState.isWritable(probe.state())
        || (victimsOnly && !partition.evictor().isNearEviction(probe.usage()))) {
      return false;
    }
    if (probe.file().durability().hasFailed()) {
      seen = new Stuck(probe.file(), seen.pages() + 1);
      return false;
    }
    batch.add(new Candidate(probe.file(), probe.page(), writer.lsnOf(probe.file(), address)));
    if (batch.size() < BATCH) {
      return false;
    }
    writeBatch();
    return true;
  }

  private void writeBatch() {
    batch.sort(Comparator.comparingInt((Candidate each) -> each.file().id())
        .thenComparingLong(Candidate::page));
    for (int first = 0, end = 0; first < batch.size(); first = end) {
      CachedFile file = batch.get(first).file();
      while (end < batch.size() && batch.get(end).file().equals(file)) {
        end++;
      }
      try {
        writePages(file, batch.subList(first, end));
      } catch (IOException | RuntimeException | Error e) {
        IOException error = new IOException(
            "A background write of " + file + " failed, and its pages stayed dirty: " + e, e);
        failed = true;
        file.durability().noteBackgroundError(error);
        report(error);
      }
    }
    batch.clear();
  }

  private void writePages(CachedFile file, List<Candidate> sorted) throws IOException {
    writer.gate().pass(sorted.stream().mapToLong(Candidate::lsn).max().orElse(LogGate.UNKNOWN));
    for (int first = 0; first < sorted.size(); ) {
      long page = sorted.get(first).page();
      int adjacent = 1;
      while (first + adjacent < sorted.size()
          && sorted.get(first + adjacent).page() == page + adjacent) {
        adjacent++;
      }
      Deadline deadline = file.deadline();
      first += Math.max(1, writer.tryWrite(file, page, adjacent, WriteCause.BACKGROUND, deadline));
    }
  }

  private void pause(long nanos) {
    Backoff.sleep(nanos, () -> closed);
  }

  private void report(IOException error) {
    try {
      errorListener.accept(error);
    } catch (RuntimeException | Error e) {
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.WARNING, "The error listener threw", e);
    }
  }
}
