package io.bufferpool.internal.cache;

import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One partition's background thread, on its node. It does three things so that misses need not.
 *
 * <ul>
 *   <li><b>While misses are frequent it evicts ahead.</b> It chooses a batch of victims, writes the dirty ones together, and
 *       frees them all into the partition's ready frames. {@link MissPressure} says when that is worth doing.
 *   <li><b>Otherwise it cleans ahead of the hand.</b> It sleeps until the victim hand has used up a quarter of the stretch that
 *       it last cleaned, and then writes the dirty pages that the hand would evict in the next. The stretch grows with the
 *       hand's speed. It also writes the victims that misses of other files have passed over.
 *   <li><b>Over the dirty limit it writes any page,</b> as {@link DirtyLimit} says.
 * </ul>
 */
final class Reclaimer {
  /** It cleans as far ahead as the hand goes in this time, within bounds. */
  private static final double LEAD_NANOS = 100e6;

  private static final int MAX_LEAD = 1 << 16;
  private static final int MAX_PASSED_OVER = 256;

  /** After a batch it polls for this long, since waking it would cost a miss more than it saves. */
  private static final long POLL_NANOS = 2_000_000;

  /** It rests for this long after a fault of its own, and before it asks for a thread again. */
  private static final long REST_NANOS = 1_000_000_000;

  /** Nobody tells it when a stuck store recovers, so it looks this often. */
  private static final long WATCH_NANOS = 100_000_000;

  private static final long AWAKE = Long.MAX_VALUE;

  private final Partition partition;
  private final ReadyFrames ready;
  private final Residents residents;
  private final DirtyLimit limit;
  private final MissPressure pressure;
  private final Function<Runnable, Thread> newThread;
  private final Consumer<IOException> report;

  /** The hand's step at which it wants waking, or AWAKE. */
  private final AtomicLong wakeAtStep = new AtomicLong();

  private final AtomicBoolean evicting = new AtomicBoolean();
  private final BlockingQueue<Long> passedOver = new ArrayBlockingQueue<>(MAX_PASSED_OVER);
  private volatile @Nullable Thread thread;
  private volatile boolean closed;
  private volatile @Nullable Deadline noThreadUntil;

  // Its own thread's.
  private final FrameProbe probe;
  private final PartitionSweep sweep;
  private final WriteBehind writes;
  private final long[] victims;
  private long lastStep;
  private long lastRoundAt = Host.nanoTime();
  private double stepsPerNano;

  Reclaimer(
      Partition partition,
      Residents residents,
      PageWriter writer,
      DirtyLimit limit,
      Function<Runnable, Thread> newThread,
      Consumer<IOException> report) {
    this.partition = partition;
    this.ready = partition.ready();
    this.residents = residents;
    this.writes = new WriteBehind(writer, report, this::dirtied);
    this.limit = limit;
    this.pressure = new MissPressure(
        Runtime.getRuntime().availableProcessors()
            / residents.partitions().all().size(),
        () -> partition.counters().get(Counter.HITS),
        limit::dirtyPages);
    this.newThread = newThread;
    this.report = report;
    this.probe = residents.probe();
    this.sweep = new PartitionSweep(probe, partition);
    this.victims = new long[ready.mostCapacity()];
  }

  private int maxLead() {
    return Math.min(MAX_LEAD, partition.frames());
  }

  private int minLead() {
    return Math.max(1, maxLead() / 4);
  }

  /** Is told that a miss has taken a frame that was not free. Like the next two, it is quick and never throws. */
  void frameTaken() {
    if (ready.capacity() > 0) {
      pressure.noteMiss(Host.threadId());
    }
    if (pressure.isWorthEvictingAhead() && ready.capacity() > 0) {
      if (!evicting.get() && isShortOfFrames() && evicting.compareAndSet(false, true)) {
        wake();
      }
      return;
    }
    long wanted = wakeAtStep.get();
    long step = partition.hand().steps();
    if (step >= wanted) {
      boolean anyDirty = limit.dirtyPages() > 0;
      if (wakeAtStep.compareAndSet(wanted, anyDirty ? AWAKE : step + minLead() / 4) && anyDirty) {
        wake();
      }
    }
  }

  /** Is told of a dirty victim that a miss has left to it. */
  void passedOver(FrameProbe victim) {
    if (!WriteBehind.isStuck(victim.file()) && passedOver.offer(victim.address())) {
      wake();
    }
  }

  /** Is told that a clean page has become dirty. */
  void dirtied() {
    if (limit.noteDirtied()) {
      wake();
    }
  }

  /** Is told that a writer pauses, perhaps for pages that have lost their excuse while this slept. */
  void writerPauses() {
    if (!limit.isOver()) {
      dirtied();
    }
  }

  private boolean isShortOfFrames() {
    return ready.size() <= ready.capacity() / 2;
  }

  private void wake() {
    Thread running = thread;
    if (running != null) {
      Host.unpark(running);
    } else {
      start();
    }
  }

  /** If it gets no thread, misses write their own victims, and it tries again later. */
  private void start() {
    Throwable refusal = null;
    boolean first;
    synchronized (this) {
      first = noThreadUntil == null;
      try {
        if (thread == null
            && !closed
            && (first || Objects.requireNonNull(noThreadUntil).hasPassed())) {
          Thread made = newThread.apply(this::run);
          made.start();
          thread = made;
        }
      } catch (RuntimeException | Error e) {
        refusal = e;
        noThreadUntil = new Deadline(REST_NANOS);
      }
      if (thread == null) {
        limit.leave();
        evicting.set(false);
        passedOver.clear();
        wakeAtStep.set(partition.hand().steps() + minLead() / 4);
      }
      Host.unpark(thread);
    }
    if (refusal != null && first) {
      report.accept(new IOException(
          "No background writer could start for partition " + partition.index(), refusal));
    }
  }

  synchronized void close() {
    closed = true;
    Host.unpark(thread);
  }

  private void run() {
    while (!closed) {
      try {
        work();
      } catch (RuntimeException | Error e) {
        if (!closed) {
          report.accept(new IOException(
              "The background writer of partition " + partition.index() + " failed", e));
        }
        Backoff.sleep(REST_NANOS, () -> closed);
      }
    }
  }

  /** Gives each duty a turn, so that none starves another. */
  private void work() {
    boolean watching = limit.reviewExcuses();
    if (!hasWorkForMisses() && !limit.isOver()) {
      Thread.interrupted(); // An interrupt would turn the sleep into a spin.
      if (watching) {
        Host.park(this, WATCH_NANOS);
      } else {
        Host.park(
            this, Host.FOREVER); // Pairs with wake, which follows each change of these conditions.
      }
      return;
    }
    if (evicting.get()
        && !(evictAhead()
            && Backoff.until(() -> isShortOfFrames() || closed, new Deadline(POLL_NANOS))
            && pressure.isWorthEvictingAhead())) {
      evicting.set(false);
    }
    for (int left = passedOver.size(); left > 0; left--) {
      Long address = passedOver.poll();
      if (address != null && probe.find(address) && PageState.isWritable(probe.state())) {
        writes.add(probe.file(), probe.page());
      }
    }
    writes.begin();
    if (wakeAtStep.get() == AWAKE) {
      cleanAheadOfHand();
    }
    if (limit.isOver()) {
      limit.clean(writes, () -> closed || hasWorkForMisses());
    }
  }

  private boolean hasWorkForMisses() {
    return evicting.get() || wakeAtStep.get() == AWAKE || !passedOver.isEmpty();
  }

  /** Chooses victims, writes the dirty ones, and frees them all. Tells whether that made any frame ready. */
  private boolean evictAhead() {
    int freed = 0;
    int dirty = 0;
    for (int wanted = ready.capacity() - ready.size(); wanted > 0 && !closed; wanted--) {
      FrameSearch.startSweep(sweep, partition);
      int frame = partition.evictor().victim(sweep);
      sweep.countClaims(partition.node());
      if (frame == Evictor.NONE) {
        continue;
      }
      partition.counters().record(Distribution.INSPECTED, sweep.inspected());
      if (!probe.isDirty()) {
        freed += free();
      } else if (writes.add(probe.file(), probe.page())) {
        victims[dirty++] = probe.address();
      }
    }
    if (dirty > 0) {
      writes.begin();
      writes.await();
    }
    for (int index = 0; index < dirty; index++) {
      if (probe.find(victims[index])
          && !probe.isDirty()
          && !probe.isAwaited()
          && partition.evictor().isEvictable(probe.usage())) {
        freed += free();
      }
    }
    return freed > 0;
  }

  /** Evicts the clean page that the probe is on, and returns 1 if it could. */
  private int free() {
    if (!residents.tryEvict(probe, null)) {
      return 0;
    }
    ready.add(probe.address());
    return 1;
  }

  private void cleanAheadOfHand() {
    long step = partition.hand().steps();
    long now = Host.nanoTime();
    stepsPerNano = Math.max((step - lastStep) / (now - lastRoundAt + 1.0), stepsPerNano / 2);
    lastStep = step;
    lastRoundAt = now;
    int lead = (int) Math.max(minLead(), Math.min(maxLead(), stepsPerNano * LEAD_NANOS));
    wakeAtStep.set(step + Math.max(1, lead / 4));
    for (long next = step; next < step + lead && !closed && !evicting.get(); next++) {
      if (probe.find(partition.address((int) (next % partition.frames())))
          && PageState.isWritable(probe.state())
          && partition.evictor().isEvictable(probe.usage())
          && writes.add(probe.file(), probe.page())
          && writes.isFull()) {
        writes.begin();
        next = Math.max(next, partition.hand().steps() - 1); // What the hand has passed can wait.
      }
    }
    writes.begin();
  }
}
