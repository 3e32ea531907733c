package io.bufferpool.internal.io;

import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.support.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The io_uring that a pool's files on one file system share, and the one thread that drives it.
 *
 * <p>The kernel posts a result only through the thread that submitted the request, and not while that thread is blocked
 * in another call. So callers only queue their transfers. The <em>driver</em> submits them and hands each result to its
 * file's {@link RingChannel}. It runs no hook and calls no store. It keeps its thread until the ring is empty, which is
 * why it is one task and not the steps of a job: between steps the thread would do work that blocks.
 *
 * <p>The driver can still block while it submits, if the file system must first read its metadata or wait for room in
 * the device's queue. That is why file systems do not share a ring.
 *
 * <p>The kernel gets no more of a file's transfers than the file's depth. Any others wait in the file's backlog, from
 * which the driver replaces each one that ends. The device then does not idle while the file's own threads wake up.
 */
final class SharedRing {
  private static final int SLOTS = 1024;

  /** The device begins on so many transfers while the rest are submitted. */
  private static final int FIRST_BATCH = 8;

  private static final long WATCH_NANOS = 1_000_000;

  private final NativeIo.Ring ring;
  private final IoSystem system;
  private final Slot[] slots = new Slot[SLOTS];
  private final Runnable drive = this::drive;

  // Guarded by this.
  private final Deque<Slot> free = new ArrayDeque<>(SLOTS);
  private final Queue<Slot> queued = new ArrayDeque<>(SLOTS);
  private boolean driven;
  private boolean closed;

  /** The driver, from when it decides to sleep until somebody decides to wake it. */
  private @Nullable Thread sleeper;

  /** Whether that sleep is a wait for the kernel's results. */
  private boolean awaitsResults;

  // Only the driver uses these.
  private final Slot[] batch = new Slot[NativeIo.Ring.MAX_BATCH];
  private final long[] vector;

  /** The files that may have results which nobody has taken. */
  private final Queue<RingChannel> watched = new ArrayDeque<>(IoSystem.MAX_NATIVE_FILES);

  private long watchedSince;

  /** One file's part of the ring. Guarded by the ring. */
  static final class Share {
    private final RingChannel channel;
    private final int depth;
    private final Queue<Slot> backlog;

    /** How many slots it has, with those of the backlog. */
    private int held;

    Share(RingChannel channel, int depth) {
      this.channel = channel;
      this.depth = depth;
      this.backlog = new ArrayDeque<>(depth);
    }
  }

  private static final class Slot {
    final int number;

    @Nullable
    Share owner;

    @Nullable
    Transfer transfer;

    Slot(int number) {
      this.number = number;
    }
  }

  SharedRing(NativeIo nativeIo, IoSystem system) throws IOException {
    this.system = system;
    this.vector = new long[2 * system.maxReadPages()];
    Arrays.setAll(slots, Slot::new);
    free.addAll(Arrays.asList(slots));
    this.ring = nativeIo.newRing(SLOTS, system.maxReadPages());
  }

  /**
   * Queues a transfer for the next {@link #submit}, or returns false if it gets no slot or no driver. A file takes no
   * more slots than it leaves free, so one that is stuck keeps at most half.
   */
  synchronized boolean tryQueue(Share owner, Transfer transfer) {
    driven = driven || system.workers().offer(drive);
    if (!driven || owner.held >= free.size() || !system.tryBeginRequest()) {
      return false;
    }
    Slot slot = free.pop();
    slot.owner = owner;
    slot.transfer = transfer;
    (owner.held++ < owner.depth ? queued : owner.backlog).add(slot);
    return true;
  }

  /** Sees that the driver submits the queued transfers now. */
  void submit() {
    Thread driver;
    boolean inKernel;
    synchronized (this) {
      if (sleeper == null || queued.isEmpty()) {
        return;
      }
      driver = sleeper;
      inKernel = awaitsResults;
      sleeper = null;
    }
    if (inKernel) {
      ring.wake();
    } else {
      Host.unpark(driver);
    }
  }

  private void drive() {
    boolean needed = true;
    while (needed) {
      try {
        collect();
        submitBatch(FIRST_BATCH);
        submitBatch(batch.length);
        // This follows the submissions, since a thread that it wakes may take this processor.
        announce();
        needed = awaitWork();
      } catch (RuntimeException | Error e) { // The other transfers still need their driver.
        pauseAfter(e);
      }
    }
  }

  private void pauseAfter(Throwable fault) {
    Host.park(this, WATCH_NANOS);
    try {
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.WARNING, "The driver of io_uring met a fault", fault);
    } catch (RuntimeException | Error ignored) {
      // Logging fails too when the heap is full, and the driver must not end.
    }
  }

  private synchronized void collect() {
    sleeper = null;
    for (long result = ring.poll(); result != NativeIo.NONE; result = ring.poll()) {
      deliver(slots[(int) (result >>> Integer.SIZE)], (int) result);
    }
  }

  private void submitBatch(int most) {
    int count = 0;
    synchronized (this) {
      while (count < most && !queued.isEmpty()) {
        batch[count++] = queued.remove();
      }
    }
    for (int index = 0; index < count; index++) {
      Slot slot = batch[index];
      Objects.requireNonNull(slot.owner)
          .channel
          .prepare(ring, slot.number, Objects.requireNonNull(slot.transfer), vector);
    }
    for (int index = count - ring.submit(); index < count; index++) {
      deliver(batch[index], -1);
    }
  }

  /** The slot is free before the transfer ends, so that a hook that blocks keeps none. */
  private synchronized void deliver(Slot slot, int count) {
    Share owner = Objects.requireNonNull(slot.owner);
    Transfer transfer = Objects.requireNonNull(slot.transfer);
    slot.owner = null;
    slot.transfer = null;
    free.push(slot);
    system.requestEnded();
    if (--owner.held >= owner.depth) {
      queued.add(owner.backlog.remove());
    }
    owner.channel.deliver(transfer, count);
    if (!watched.contains(owner.channel)) {
      watchedSince = watched.isEmpty() ? Host.nanoTime() : watchedSince;
      watched.add(owner.channel);
    }
  }

  /** Wakes those who wait for the new results. Every millisecond, it looks for results that nobody takes. */
  private void announce() {
    long now = Host.nanoTime();
    boolean due = now - watchedSince >= WATCH_NANOS;
    watchedSince = due ? now : watchedSince;
    for (int left = watched.size(); left > 0; left--) {
      RingChannel channel = watched.element();
      channel.announce();
      boolean stays = !due || channel.watch();
      watched.remove();
      if (stays) {
        watched.add(channel);
      }
    }
  }

  /** Sleeps unless transfers are queued. Returns false if the driver has nothing left to do, and has resigned. */
  private boolean awaitWork() {
    boolean inKernel;
    synchronized (this) {
      if (!queued.isEmpty()) {
        return true;
      }
      inKernel = free.size() < SLOTS;
      if (!inKernel && watched.isEmpty()) {
        driven = false;
        closeIfUnused();
        return false;
      }
      awaitsResults = inKernel;
      sleeper = Thread.currentThread();
    }
    if (inKernel) {
      ring.await(WATCH_NANOS);
    } else {
      Thread.interrupted(); // An interrupt would turn the sleep into a spin.
      Host.park(this, WATCH_NANOS);
    }
    return true;
  }

  /** Closes the ring, or leaves that to the driver if it has yet to resign. No transfer may be queued afterwards. */
  synchronized void close() {
    closed = true;
    closeIfUnused();
  }

  private void closeIfUnused() {
    if (closed && !driven) {
      ring.close();
    }
  }
}
