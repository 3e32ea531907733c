package io.bufferpool.internal.io;

import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Job;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Carries a local file's transfers out by address: through a {@link SharedRing}, or with one system call on the
 * caller's thread. It takes only transfers of whole pages, and reports no errors. The queue repeats whatever comes back
 * short or failed through the store.
 *
 * <p>The descriptor is opened when first needed, and a pool has only so many. A file that gets none goes through its
 * store. The store owns the descriptor, since closing that drops the process's lock.
 *
 * <p>The end of a transfer runs the file's hooks, which may block. So the ring's results wait here, and only a thread
 * that polls this file ends them. If none does, a job of this file's does.
 */
final class RingChannel {
  /** A file with fewer blocking transfers than this is not worth a second descriptor. */
  private static final int CALLS_BEFORE_OPENING = 64;

  private final IoSystem system;
  private final FileStore store;
  private final Ended ended;
  private final Runnable wakeWaiters;
  private final Job ender;
  private final SharedRing.Share share;

  /** How many transfers went to the ring and have yet to be taken for their end. */
  private final AtomicInteger inFlight = new AtomicInteger();

  // The transfers whose results have come. Guarded by this.
  private final Queue<Transfer> whole;
  private final Queue<Transfer> broken;

  /** Whether a thread has taken a result since the driver last watched. Guarded by this. */
  private boolean attended;

  // Written under this lock.
  private final ReentrantLock openLock = new ReentrantLock();
  private volatile NativeIo.@Nullable File file;
  private volatile @Nullable SharedRing ring;
  private volatile boolean noFile;
  private volatile boolean noRing;

  /** Counts calls until the descriptor is opened. Races may lose some. */
  private int calls;

  /** Whether results have come that the waiters have not been told of. Only the ring's driver uses it. */
  private boolean hasNews;

  /** Is told of the end of a transfer that {@link #tryBegin} took. */
  interface Ended {
    void accept(Transfer transfer, boolean whole);
  }

  /**
   * Opens nothing yet.
   *
   * @param wakeWaiters is told that {@link #poll} has transfers to end, and must not block
   */
  RingChannel(IoSystem system, FileStore store, int depth, Ended ended, Runnable wakeWaiters) {
    this.system = system;
    this.store = store;
    this.ended = ended;
    this.wakeWaiters = wakeWaiters;
    this.share = new SharedRing.Share(this, depth);
    // With room for the backlog too, these never grow, so a full heap cannot lose a result.
    this.whole = new ArrayDeque<>(2 * depth);
    this.broken = new ArrayDeque<>(2 * depth);
    this.ender = new Job(system.workers()) {
      @Override
      protected long step() {
        poll();
        return Host.FOREVER;
      }
    };
  }

  /** Makes a transfer on this thread, and tells whether that moved all of it. */
  boolean run(Transfer transfer) {
    if (file == null && !noFile && ++calls > CALLS_BEFORE_OPENING && openLock.tryLock()) {
      try {
        openFile();
      } finally {
        openLock.unlock();
      }
    }
    NativeIo.File open = file;
    return open != null
        && isWhole(transfer)
        && pieces(transfer) == 1
        && open.transfer(
                transfer.isWrite(), address(transfer, 0), transfer.bytes, transfer.position)
            == transfer.bytes;
  }

  /**
   * Queues a transfer for the next {@link #submit}, or returns false if it must go another way. A read from the OS
   * cache is only a copy, so it is made and ended here, and the copies of several threads run side by side.
   */
  boolean tryBegin(Transfer transfer) {
    SharedRing shared =
        isWhole(transfer) && pieces(transfer) <= system.maxReadPages() ? openRing() : null;
    if (shared == null) {
      return false;
    } else if (!transfer.isWrite() && !store.isDirect() && tryReadCached(transfer)) {
      ended.accept(transfer, true);
      return true;
    }
    inFlight.incrementAndGet();
    boolean queued = shared.tryQueue(share, transfer);
    if (!queued) {
      inFlight.decrementAndGet();
    }
    return queued;
  }

  private boolean tryReadCached(Transfer read) {
    long[] vector = new long[2 * read.pages];
    return Objects.requireNonNull(file).readCached(vector, describe(read, vector), read.position)
        == read.bytes;
  }

  /** Sees that the queued transfers are on their way. */
  void submit() {
    SharedRing shared = ring;
    if (shared != null && isBusy()) {
      shared.submit();
    }
  }

  /** Tells whether a result is still to come from the ring, or to be taken. */
  boolean isBusy() {
    return inFlight.get() > 0;
  }

  /** Ends the transfers whose results have come. It holds no lock meanwhile, since an end runs the file's hooks. */
  void poll() {
    while (isBusy()) {
      Transfer transfer;
      boolean moved;
      synchronized (this) {
        moved = broken.isEmpty();
        transfer = moved ? whole.poll() : broken.poll();
        attended |= transfer != null;
      }
      if (transfer == null) {
        return;
      }
      inFlight.decrementAndGet();
      ended.accept(transfer, moved);
    }
  }

  /** Puts a queued transfer in the kernel's ring, for the driver. */
  void prepare(NativeIo.Ring into, int slot, Transfer transfer, long[] vector) {
    into.prepare(
        slot,
        Objects.requireNonNull(file),
        transfer.isWrite(),
        vector,
        describe(transfer, vector),
        transfer.position);
  }

  /** Takes a result from the driver. */
  synchronized void deliver(Transfer transfer, int count) {
    (count == transfer.bytes ? whole : broken).add(transfer);
    hasNews = true;
  }

  /** Wakes the waiters once for all that the driver has delivered. */
  void announce() {
    if (hasNews) {
      hasNews = false;
      wakeWaiters.run();
    }
  }

  /**
   * Has a thread of the pool's end the waiting transfers, if nobody has taken a result since the last call. Returns
   * whether the driver must call again.
   */
  boolean watch() {
    synchronized (this) {
      boolean wasAttended = attended;
      attended = false;
      if (whole.isEmpty() && broken.isEmpty()) {
        return false;
      } else if (wasAttended) {
        return true;
      }
    }
    return !ender.wake();
  }

  private boolean isWhole(Transfer transfer) {
    return transfer.bytes == transfer.pages * system.frames().pageSize();
  }

  private static int pieces(Transfer transfer) {
    return transfer.isWrite() ? 1 : transfer.pages;
  }

  private long address(Transfer transfer, int piece) {
    return transfer.isWrite()
        ? Objects.requireNonNull(transfer.buffer).address()
        : system.realAddress(transfer.frames[piece]);
  }

  /** Fills in the address and length of each piece of a transfer's memory, and returns how many those are. */
  private int describe(Transfer transfer, long[] vector) {
    int pieces = pieces(transfer);
    for (int piece = 0; piece < pieces; piece++) {
      vector[2 * piece] = address(transfer, piece);
      vector[2 * piece + 1] = transfer.bytes / pieces;
    }
    return pieces;
  }

  private void openFile() {
    if (file == null && !noFile) {
      file = store.nativeFile(system);
      noFile = file == null;
    }
  }

  private @Nullable SharedRing openRing() {
    if (ring == null && !noRing) {
      openLock.lock();
      try {
        openFile();
        NativeIo.File open = file;
        ring = open == null || noRing ? null : system.ringFor(store, open);
        noRing = ring == null;
      } finally {
        openLock.unlock();
      }
    }
    return ring;
  }

  /** Stops using the descriptor. No transfer may be in flight. */
  void close() {
    openLock.lock();
    try {
      assert !isBusy() : "invariant 8: no frame is given up while the kernel may write to it";
      noFile = true;
      ring = null;
      file = null;
    } finally {
      openLock.unlock();
    }
  }
}
