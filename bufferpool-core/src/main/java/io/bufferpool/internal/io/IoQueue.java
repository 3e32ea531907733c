package io.bufferpool.internal.io;

import io.bufferpool.FileOptions;
import io.bufferpool.IoMethod;
import io.bufferpool.PageStore;
import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Job;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One file's transfers. It bounds how many are in flight, and picks the way for each.
 *
 * <p>A wait for a slot or for a transfer is a wait for the store, so it has no deadline of its own, just as a blocking
 * read has none. Nobody who has a slot waits for anything but the store.
 */
public final class IoQueue {
  private static final int DEFAULT_DEPTH = 32;
  private static final int GAP_DIVISOR = 16;
  private static final long POLL_NANOS = 1_000_000;
  private static final long LONGEST_POLL_NANOS = 32 * POLL_NANOS;

  private final IoSystem system;
  private final PageStore store;
  private final TransferMeter meter;
  private final StoredLength length;
  private final int depth;
  private final int maxReadPages;
  private final int maxWritePages;
  private final int maxGap;

  /** Whether a transfer on its caller's thread needs a slot too, as it does if the user has set the depth. */
  private final boolean strict;

  private final boolean asynchronous;
  private final StoreChannel channel;
  private final @Nullable RingChannel ring;
  private final Semaphore slots;
  private final @Nullable Poller poller;

  /** How many slots there are. It exceeds the depth once the file has a backlog in a ring. */
  private final AtomicInteger slotCount;

  private final AtomicLong writesBegun = new AtomicLong();
  private final AtomicLong writesEnded = new AtomicLong();
  private final Queue<Job> sleepers = new ConcurrentLinkedQueue<>();
  private final Queue<Thread> waiters = new ConcurrentLinkedQueue<>();

  /** Rises whenever a write, or a read with a slot, has ended. */
  private final AtomicLong progress = new AtomicLong();

  public IoQueue(
      IoSystem system, PageStore store, long size, FileOptions options, Counters counters) {
    this.length = new StoredLength(store, size);
    this.system = system;
    this.store = store;
    this.meter = new TransferMeter(store, counters, system);
    this.depth = options.ioDepth().orElse(DEFAULT_DEPTH);
    OptionalInt largest = options.largestTransfer();
    // A larger read may go through the heap, which direct I/O cannot.
    int most = options.directIo() ? Staging.MAX_RUN_BYTES : Integer.MAX_VALUE;
    this.maxReadPages = largest.isPresent()
        ? system.readPagesIn(Math.min(most, largest.getAsInt()))
        : system.maxReadPages();
    this.maxWritePages =
        Math.max(1, largest.orElse(Integer.MAX_VALUE) / system.frames().pageSize());
    this.maxGap = largest.isPresent() ? maxReadPages / GAP_DIVISOR : 0;
    this.strict = options.ioDepth().isPresent();
    this.asynchronous = store.isAsynchronous();
    this.poller = asynchronous ? new Poller() : null;
    this.slots = new Semaphore(depth, true);
    this.slotCount = new AtomicInteger(depth);
    this.channel = new StoreChannel(store, length, system.frames(), system.staging());
    this.ring = system.method() == IoMethod.IO_URING && store instanceof FileStore local
        ? new RingChannel(system, local, depth, this::ringEnded, this::wakeWaiters)
        : null;
  }

  /** Raises the pool's bounds while a file with a great depth is open, or with -1 lowers them again. */
  public void countDepth(int sign) {
    system.allow(depth > DEFAULT_DEPTH ? sign * depth : 0);
  }

  public int maxReadPages() {
    return maxReadPages;
  }

  public int maxWritePages() {
    return maxWritePages;
  }

  /** Returns how many unwanted pages a read may take between two that are wanted. */
  public int maxGap() {
    return maxGap;
  }

  public StoredLength length() {
    return length;
  }

  /** Returns how many more transfers could begin now. Threads that already wait for a slot come first. */
  public int room() {
    return slots.hasQueuedThreads() ? 0 : slots.availablePermits();
  }

  /** Tells whether its store keeps transfers in flight by itself, and may need {@link #poll} to end them. */
  public boolean isAsynchronous() {
    return asynchronous;
  }

  /** Tells whether no transfer has a slot. */
  public boolean isIdle() {
    return slots.availablePermits() == slotCount.get();
  }

  /** Tells whether a write is in flight, with a slot or without. */
  public boolean isWriting() {
    return writesEnded.get() != writesBegun.get();
  }

  /** Returns how many writes have ended, well or not. */
  public long writesEnded() {
    return writesEnded.get();
  }

  /** Tells whether several writes at once would be no faster. The OS takes buffered ones into its cache at once. */
  public boolean prefersSerialWrites() {
    return depth == 1 || (store instanceof FileStore local && !local.isDirect());
  }

  /** Makes a transfer on this thread, and ends it. */
  public void run(Transfer transfer) {
    if (strict) {
      takeSlot();
    }
    started(transfer);
    carryOut(transfer, strict, true);
  }

  /**
   * Begins a transfer, after waiting for a slot if need be. If the pool has no thread or request to spare, this thread
   * makes it. Call {@link #submit} after the last of a batch.
   */
  public void begin(Transfer transfer) {
    takeSlot();
    started(transfer);
    if (ring == null || !ring.tryBegin(transfer)) {
      beginInStore(transfer);
    } else if (!strict && !prefersSerialWrites() && slotCount.get() == depth) {
      addBacklog();
    }
  }

  /** Sees that the transfers which have begun are on their way, and ends any that are over already. */
  public void submit() {
    if (ring != null) {
      ring.submit();
      ring.poll();
    }
  }

  /** Does what a thread that waits for this file can do to hurry it. */
  public void poll() {
    submit();
    if (asynchronous && !isIdle()) {
      try {
        store.poll();
      } catch (Throwable e) { // The caller may have claims, and a transfer that has yet to begin.

        System.getLogger("io.bufferpool")
            .log(System.Logger.Level.WARNING, "PageStore.poll threw", e);
      }
    }
  }

  /** Waits for a condition that the end of a transfer may make true, and returns false at the deadline. */
  public boolean await(BooleanSupplier condition, Deadline deadline) {
    if (condition.getAsBoolean()) {
      return true;
    }
    waiters.add(
        Thread.currentThread()); // Pairs with end: either it wakes this, or this sees what it did.
    try (Backoff backoff = new Backoff(deadline)) {
      while (true) {
        long seen = progress.get();
        poll();
        if (condition.getAsBoolean()) {
          return true;
        } else if (deadline.hasPassed()) {
          return false;
        } else if (seen == progress.get() && ring != null && ring.isBusy()) {
          backoff.nap(); // The ring's driver wakes this thread at the next result.
        } else if (seen == progress.get()) {
          backoff.pause();
        }
      }
    } finally {
      waiters.remove(Thread.currentThread());
    }
  }

  /** Returns a number that changes whenever a transfer that {@link #begin} began has ended. */
  public long progress() {
    return progress.get();
  }

  /**
   * Ends a job's step that has to wait for a transfer. It waits here for a moment, and after that has the job woken.
   *
   * @param seen what {@link #progress} gave before the job found that it must wait
   * @return whether a transfer has ended already
   */
  public boolean awaitProgress(Job job, long seen) {
    if (!await(() -> progress.get() != seen, new Deadline(POLL_NANOS)) && !sleepers.contains(job)) {
      sleepers.add(job); // Pairs with end: either it wakes the job, or this sees what it did.
    }
    return progress.get() != seen;
  }

  /** Lets a direct file have as many transfers waiting in its ring as it may have in the kernel. */
  private void addBacklog() {
    if (slotCount.compareAndSet(depth, 2 * depth)) {
      slots.release(depth);
    }
  }

  private void takeSlot() {

    while (room() == 0 || !slots.tryAcquire()) {
      long seen = progress.get();
      poll();
      if (ring != null && ring.isBusy() && !slots.hasQueuedThreads()) {
        // A result from the ring frees its slot only once somebody has ended the transfer.
        await(() -> seen != progress.get() || room() > 0, new Deadline(POLL_NANOS));
      }
      boolean helped = seen != progress.get();
      // Transfers on threads end by themselves, so their waiters sleep and keep their places in the
      // line.
      long patience = helped ? 0 : ring != null || asynchronous ? POLL_NANOS : Long.MAX_VALUE;
      if (new Deadline(patience).await(nanos -> slots.tryAcquire(nanos, TimeUnit.NANOSECONDS))) {
        return;
      }
    }
  }

  private void beginInStore(Transfer transfer) {
    if (poller != null && system.tryBeginRequest()) {
      channel.begin(transfer, failure -> {
        system.requestEnded();
        end(transfer, true, failure);
      });
      poller.start();
    } else if (poller != null || !system.workers().offer(() -> carryOut(transfer, true, false))) {
      carryOut(transfer, true, false);
    }
  }

  /** Polls an asynchronous store whose transfers are still in flight after a pause, since nobody may be waiting. */
  private final class Poller extends Job {
    private final AtomicBoolean started = new AtomicBoolean();
    private long pauseNanos;

    Poller() {
      super(system.workers());
    }

    void start() {
      if (!isIdle() && started.compareAndSet(false, true) && !wake()) {
        started.set(false);
      }
    }

    @Override
    protected long step() {
      long seen = progress.get();
      if (pauseNanos > 0) {
        poll();
      }
      if (isIdle()) {
        pauseNanos = 0;
        started.set(false);
        start(); // A transfer may have begun just now, and have found this job started.
        return Host.FOREVER;
      }
      boolean helped = pauseNanos > 0 && seen != progress.get();
      pauseNanos = helped
          ? POLL_NANOS / 2
          : Math.min(LONGEST_POLL_NANOS, Math.max(POLL_NANOS, 2 * pauseNanos));
      return helped ? 0 : pauseNanos;
    }
  }

  private void ringEnded(Transfer transfer, boolean whole) {
    if (whole) {
      end(transfer, true, null);
    } else {
      beginInStore(transfer);
    }
  }

  private void carryOut(Transfer transfer, boolean hasSlot, boolean mayGoNative) {
    Throwable failure = null;
    try {
      if (!mayGoNative || ring == null || !ring.run(transfer)) {
        channel.run(transfer);
      }
    } catch (Throwable e) { // A store in another JVM language can throw any kind.
      failure = e;
    }
    end(transfer, hasSlot, failure);
  }

  private void started(Transfer transfer) {
    transfer.storedBefore = length.get();
    meter.began(transfer);
    if (transfer.isWrite()) {
      writesBegun.incrementAndGet();
    }
  }

  private void end(Transfer transfer, boolean hasSlot, @Nullable Throwable failure) {
    boolean write = transfer.isWrite();
    try {
      if (failure == null && write && transfer.bytes > 0) {
        length.wrote(transfer.position + transfer.bytes);
      }
      if (hasSlot) {
        slots.release();
      }
      meter.ended(transfer);
    } finally {
      transfer.end(failure);
      if (write) {
        writesEnded.incrementAndGet();
      }
      if (hasSlot || write) {
        progress.incrementAndGet();
        wakeWaiters();
      }
    }
  }

  private void wakeWaiters() {
    if (!waiters.isEmpty()) {
      waiters.forEach(waiter -> Host.unpark(waiter.equals(Thread.currentThread()) ? null : waiter));
    }
    for (Job job = sleepers.poll(); job != null; job = sleepers.poll()) {
      job.wake();
    }
  }

  /** Closes the store. No transfer may be in flight. */
  public void close() throws IOException {
    if (ring != null) {
      ring.close();
    }
    store.close();
  }
}
