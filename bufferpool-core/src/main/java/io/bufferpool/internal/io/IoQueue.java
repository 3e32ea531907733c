package io.bufferpool.internal.io;

import io.bufferpool.FileOptions;
import io.bufferpool.IoMethod;
import io.bufferpool.PageStore;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Host;
import java.io.IOException;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One file's transfers. It bounds how many are in flight, picks the way for each, and counts and times them.
 *
 * <p>A wait for a slot or for a transfer is a wait for the store, so it has no deadline of its own, just as a blocking
 * read has none. Nobody who has a slot waits for anything but the store.
 */
public final class IoQueue {
  private static final int DEFAULT_DEPTH = 32;
  private static final long POLL_NANOS = 1_000_000;

  private final IoSystem system;
  private final PageStore store;
  private final Counters counters;
  private final StoredLength length;
  private final int depth;

  /** Whether a transfer on its caller's thread needs a slot too, as it does if the user has set the depth. */
  private final boolean strict;

  private final boolean asynchronous;
  private final StoreChannel channel;
  private final @Nullable RingChannel ring;
  private final Semaphore slots;
  private final WriteWatch writes = new WriteWatch();
  private final Queue<Thread> waiters = new ConcurrentLinkedQueue<>();

  /** Rises whenever a transfer with a slot has ended. */
  private final AtomicLong progress = new AtomicLong();

  /** When such a transfer last ended, or one began while none was in flight. */
  private volatile long progressNanos;

  public IoQueue(
      IoSystem system, PageStore store, long size, FileOptions options, Counters counters) {
    this.length = new StoredLength(store, size);
    this.system = system;
    this.store = store;
    this.counters = counters;
    this.depth = options.ioDepth().orElse(DEFAULT_DEPTH);
    this.strict = options.ioDepth().isPresent();
    this.asynchronous = store.isAsynchronous();
    this.slots = new Semaphore(depth, true);
    this.channel = new StoreChannel(store, length, system.frames(), system.staging());
    this.ring = system.method() == IoMethod.IO_URING && store instanceof FileStore local
        ? new RingChannel(system, local, options.readOnly(), depth, this::ringEnded)
        : null;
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

  public boolean isIdle() {
    return slots.availablePermits() == depth;
  }

  /** Tells whether transfers with slots are in flight, and none has ended for a time. */
  public boolean slotsHaveStalledFor(long nanos) {
    return !isIdle() && Host.nanoTime() - progressNanos > nanos;
  }

  /** Tells whether writes are in flight, with slots or without, and none has ended for a time. */
  public boolean writesHaveStalledFor(long nanos) {
    return writes.hasStalledFor(nanos);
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

  /** Begins a transfer, after waiting for a slot if need be. Call {@link #submit} after the last of a batch. */
  public void begin(Transfer transfer) {
    takeSlot();
    beginInSlot(transfer);
  }

  /** As {@link #begin}, but returns false, having done nothing, if no slot is free. */
  public boolean tryBegin(Transfer transfer) {
    noteStart();
    boolean hasSlot = slots.tryAcquire();
    if (hasSlot) {
      beginInSlot(transfer);
    }
    return hasSlot;
  }

  private void beginInSlot(Transfer transfer) {
    started(transfer);
    if (ring != null && !transfer.isWrite() && ring.isBusyCopying()) {
      carryOut(transfer, true, true);
    } else if (ring == null || !ring.tryPrepare(transfer)) {
      beginInStore(transfer);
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
        } else if (seen == progress.get() && (ring == null || !ring.awaitResult())) {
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

  private void noteStart() {
    if (isIdle()) {
      progressNanos = Host.nanoTime();
    }
  }

  private void takeSlot() {
    noteStart();
    while (room() == 0 || !slots.tryAcquire()) {
      long seen = progress.get();
      poll();
      boolean helped = seen != progress.get()
          || (ring != null && !slots.hasQueuedThreads() && ring.awaitResult());
      // Transfers on threads end by themselves, so their waiters sleep and keep their places in the
      // line.
      long patience = helped ? 0 : ring != null || asynchronous ? POLL_NANOS : Long.MAX_VALUE;
      if (new Deadline(patience).await(nanos -> slots.tryAcquire(nanos, TimeUnit.NANOSECONDS))) {
        return;
      }
    }
  }

  private void beginInStore(Transfer transfer) {
    if (asynchronous) {
      channel.begin(transfer, failure -> end(transfer, true, failure));
    } else if (!system.workers().offer(() -> carryOut(transfer, true, false))) {
      carryOut(transfer, true, false);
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
    transfer.partition = system.ledger().here();
    transfer.partition.add(Counter.IN_FLIGHT, 1);
    counters.add(Counter.IN_FLIGHT, 1);
    transfer.storedBefore = length.get();
    transfer.event = Events.beginIo();
    transfer.startNanos = Host.nanoTime();
    if (transfer.isWrite()) {
      writes.began(transfer.startNanos);
    }
  }

  private void end(Transfer transfer, boolean hasSlot, @Nullable Throwable failure) {
    try {
      if (failure == null && transfer.isWrite() && transfer.bytes > 0) {
        length.wrote(transfer.position + transfer.bytes);
      }
      long now = Host.nanoTime();
      if (transfer.isWrite()) {
        writes.ended(now);
      }
      if (hasSlot) {
        progressNanos = now;
        slots.release();
      }
      record(counters, transfer, now);
      record(Objects.requireNonNull(transfer.partition), transfer, now);
      if (transfer.event != null) {
        transfer.event.finish(
            timeOf(transfer),
            store,
            transfer.position / system.frames().pageSize(),
            transfer.bytes);
      }
    } finally {
      transfer.end(failure);
      if (hasSlot) {
        progress.incrementAndGet();
        wakeWaiters();
      }
    }
  }

  private static void record(Counters into, Transfer transfer, long now) {
    into.add(Counter.IN_FLIGHT, -1);
    if (transfer.bytes > 0) {
      into.record(timeOf(transfer), now - transfer.startNanos);
      into.record(
          transfer.isWrite() ? Distribution.WRITE_BYTES : Distribution.READ_BYTES, transfer.bytes);
    }
  }

  private static Distribution timeOf(Transfer transfer) {
    return transfer.isWrite() ? Distribution.WRITE : Distribution.READ;
  }

  /** Makes the threads in {@link #await} look at their conditions again. */
  public void wakeWaiters() {
    if (!waiters.isEmpty()) {
      waiters.forEach(waiter -> Host.unpark(waiter.equals(Thread.currentThread()) ? null : waiter));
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
