package io.bufferpool.internal.io;

import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.support.Host;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Carries a local file's transfers out by address: through its own io_uring, or with one system call on the caller's
 * thread. It takes only transfers of whole pages, and reports no errors. The queue repeats whatever comes back short or
 * failed through the store. That also covers a request which the kernel cancelled because its submitter ended.
 *
 * <p>The descriptor and the ring are made when first needed, and a pool has only so many. A file that gets none goes
 * through its store. The descriptor is closed only with the file, since closing it drops the process's lock.
 *
 * <p>Threads that wait for the file collect the results. So that a page is not left loading when its submitter has gone
 * off to do something else, a watcher also collects them every millisecond while any transfer is in flight.
 */
final class RingChannel {
  /** A file with fewer blocking transfers than this is not worth a second descriptor. */
  private static final int CALLS_BEFORE_OPENING = 64;

  private static final long WATCH_NANOS = 1_000_000;
  private static final int IDLE_WATCHES = 50;

  private final IoSystem system;
  private final FileStore store;
  private final boolean readOnly;
  private final Ended ended;
  private final AtomicInteger inFlight = new AtomicInteger();

  /** The transfer in each slot. Filled under the submit lock, and emptied by whoever has the slot's result. */
  private final AtomicReferenceArray<@Nullable Transfer> slots;

  private final ReentrantLock submitLock = new ReentrantLock();
  private final ReentrantLock pollLock = new ReentrantLock();

  // Written under the submit lock. Closing takes the poll lock too.
  private volatile NativeIo.@Nullable File file;
  private volatile NativeIo.@Nullable Ring ring;
  private volatile int queued;
  private volatile boolean noFile;
  private volatile boolean closed;
  private boolean noRing;
  private boolean watched;
  private int nextSlot;
  private final int[] queuedSlots;
  private final long[] addresses;

  /** Counts calls until the descriptor is opened. Races may lose some. */
  private int calls;

  /** Is told of the end of a transfer that went through the ring. */
  interface Ended {
    void accept(Transfer transfer, boolean whole);
  }

  RingChannel(IoSystem system, FileStore store, boolean readOnly, int depth, Ended ended) {
    this.system = system;
    this.store = store;
    this.readOnly = readOnly;
    this.ended = ended;
    this.slots = new AtomicReferenceArray<>(depth);
    this.queuedSlots = new int[depth];
    this.addresses = new long[system.maxReadPages()];
  }

  /** Makes a transfer on this thread, and tells whether that moved all of it. */
  boolean run(Transfer transfer) {
    if (file == null && !noFile && ++calls > CALLS_BEFORE_OPENING && submitLock.tryLock()) {
      try {
        openFile();
      } finally {
        submitLock.unlock();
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
   * Tells whether a read had better be made on the caller's thread. The kernel copies cached pages within the call
   * that submits them, one thread at a time for each ring, and those copies could run side by side.
   */
  boolean isBusyCopying() {
    return !store.isDirect() && submitLock.isLocked() && ring != null;
  }

  /** Queues a transfer for the next {@link #submit}, or returns false if it must go another way. */
  boolean tryPrepare(Transfer transfer) {
    if (!isWhole(transfer) || noFile) {
      return false;
    }
    submitLock.lock();
    try {
      NativeIo.Ring open = openRing();
      if (open == null || !ensureWatcher()) {
        return false;
      }
      inFlight.incrementAndGet();
      while (slots.get(nextSlot) != null) { // The queue's depth leaves one free.
        nextSlot = (nextSlot + 1) % slots.length();
      }
      int pieces = pieces(transfer);
      for (int piece = 0; piece < pieces; piece++) {
        addresses[piece] = address(transfer, piece);
      }
      slots.set(nextSlot, transfer);
      open.prepare(
          nextSlot,
          transfer.isWrite(),
          transfer.position,
          addresses,
          pieces,
          transfer.bytes / pieces);
      int place = queued;
      queuedSlots[place] = nextSlot;
      queued = place + 1;
      return true;
    } finally {
      submitLock.unlock();
    }
  }

  /** Hands the queued transfers to the kernel. */
  void submit() {
    if (queued == 0) {
      return;
    }
    int[] refused;
    submitLock.lock();
    try {
      NativeIo.Ring open = ring;
      int count = queued;
      queued = 0;
      int left = open == null || count == 0 ? 0 : open.submit();
      if (left == 0) {
        return;
      }
      refused = Arrays.copyOfRange(queuedSlots, count - left, count);
    } finally {
      submitLock.unlock();
    }
    for (int slot : refused) {
      end(slot, -1);
    }
  }

  /** Ends the transfers whose results have come. It holds no lock meanwhile, since an end runs the file's hooks. */
  void poll() {
    while (inFlight.get() > 0) {
      long result;
      pollLock.lock();
      try {
        NativeIo.Ring open = ring;
        result = open == null ? NativeIo.NONE : open.poll();
      } finally {
        pollLock.unlock();
      }
      if (result == NativeIo.NONE) {
        return;
      }
      end((int) (result >>> Integer.SIZE), (int) result);
    }
  }

  private void end(int slot, int count) {
    Transfer transfer = Objects.requireNonNull(slots.getAndSet(slot, null));
    inFlight.decrementAndGet();
    ended.accept(transfer, count == transfer.bytes);
  }

  /** Waits briefly for a result, or returns false at once if none is to come. */
  boolean awaitResult() {
    NativeIo.Ring open = ring;
    if (open == null || inFlight.get() == 0) {
      return false;
    }
    open.await();
    return true;
  }

  private boolean ensureWatcher() {
    watched = watched || system.workers().offer(this::watch);
    return watched;
  }

  private void watch() {
    int idle = 0;
    while ((idle < IDLE_WATCHES && !closed) || !tryStopWatching()) {
      Thread.interrupted(); // An interrupt would turn the sleep into a spin.
      Host.park(this, WATCH_NANOS);
      try {
        submit();
        poll();
      } catch (RuntimeException | Error e) { // The other transfers still need their watcher.
        System.getLogger("io.bufferpool")
            .log(System.Logger.Level.WARNING, "The end of a transfer threw", e);
      }
      idle = inFlight.get() == 0 ? idle + 1 : 0;
    }
  }

  /** Decides under the submit lock, so that no transfer begins in the belief that this watcher will stay. */
  private boolean tryStopWatching() {
    submitLock.lock();
    try {
      watched = inFlight.get() > 0;
      return !watched;
    } finally {
      submitLock.unlock();
    }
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

  private NativeIo.@Nullable File openFile() {
    if (file == null && !noFile) {
      file = system.open(store, readOnly);
      noFile = file == null;
    }
    return file;
  }

  private NativeIo.@Nullable Ring openRing() {
    NativeIo.File open = openFile();
    if (ring == null && open != null && !noRing) {
      try {
        ring = open.newRing(slots.length(), addresses.length);
      } catch (IOException
          | RuntimeException
          | Error e) { // The transfer must still go its other way.
        noRing = true;
        Events.fallback(store + " uses threads in place of io_uring: " + e.getMessage());
      }
    }
    return ring;
  }

  /** Closes the ring and the descriptor. No transfer may be in flight, and the store must be closed next. */
  void close() {
    submitLock.lock();
    pollLock.lock();
    try {
      assert inFlight.get() == 0
          : "invariant 8: no frame is given up while the kernel may write to it";
      NativeIo.Ring lastRing = ring;
      NativeIo.File lastFile = file;
      closed = true;
      noFile = true;
      ring = null;
      file = null;
      if (lastRing != null) {
        lastRing.close();
      }
      if (lastFile != null) {
        store.atLastClose(() -> system.close(lastFile));
      }
    } finally {
      pollLock.unlock();
      submitLock.unlock();
    }
  }
}
