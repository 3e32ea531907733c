package io.bufferpool.internal.io;

import io.bufferpool.IoMethod;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Platforms;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.support.Workers;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the queues of one pool's files have in common. */
public final class IoSystem {
  private static final int MAX_READ_BYTES = 128 << 10;

  /** One read takes at most this part of the pool. */
  private static final int READ_DIVISOR = 16;

  /** So many files may have a second descriptor, which keeps a pool's use of descriptors near its files. */
  static final int MAX_NATIVE_FILES = 128;

  /** So many file systems may have a ring. */
  private static final int MAX_RINGS = 8;

  /** So many requests may be in flight in rings and asynchronous stores together. */
  private static final int MAX_REQUESTS = 1024;

  private final AtomicInteger spareRequests = new AtomicInteger(MAX_REQUESTS);
  private final Frames frames;
  private final Ledger ledger;
  private final Workers workers;
  private final @Nullable NativeIo nativeIo;
  private final LongUnaryOperator realAddresses;
  private final Staging staging;
  private final int frameCount;
  private final int maxReadPages;
  private final Semaphore nativeFiles = new Semaphore(MAX_NATIVE_FILES);

  /** The ring of each file system, made when a file first needs it. Guarded by this. */
  private final Map<Long, SharedRing> rings = new HashMap<>();

  public IoSystem(
      Frames frames, int frameCount, Ledger ledger, Workers workers, @Nullable NativeIo nativeIo) {
    this.frames = frames;
    this.ledger = ledger;
    this.workers = workers;
    this.nativeIo = nativeIo;
    this.realAddresses =
        nativeIo == null ? LongUnaryOperator.identity() : frames.realAddresses(nativeIo::addressOf);
    this.staging = new Staging(frames.pageSize(), frameCount, nativeIo);
    this.frameCount = frameCount;
    this.maxReadPages = readPagesIn(MAX_READ_BYTES);
  }

  /**
   * Gets native I/O if a pool's settings ask for it, or returns null for threads.
   *
   * @param refusal is told why, if the system refuses it to a pool that can do without
   */
  public static @Nullable NativeIo obtain(
      IoMethod wanted, Platform platform, Consumer<String> refusal) {
    if (wanted == IoMethod.THREADS || (wanted == IoMethod.AUTO && !Platforms.isNative(platform))) {
      return null;
    }
    try {
      return Platforms.system().nativeIo();
    } catch (IOException | LinkageError | OutOfMemoryError e) {
      String reason = e instanceof IOException ? e.getMessage() : e.toString();
      if (wanted == IoMethod.IO_URING) {
        throw new IllegalStateException(
            "No io_uring: " + reason + ". Mend that, or set ioMethod(IoMethod.AUTO)", e);
      }
      refusal.accept("No io_uring, so transfers use threads: " + reason);
      return null;
    }
  }

  public IoMethod method() {
    return nativeIo == null ? IoMethod.THREADS : IoMethod.IO_URING;
  }

  /** Returns the most pages of one read in a ring, which is also the default for any read. */
  int maxReadPages() {
    return maxReadPages;
  }

  /** Returns the most pages of a read that may have so many bytes. */
  int readPagesIn(int bytes) {
    return Math.max(1, Math.min(bytes / frames.pageSize(), frameCount / READ_DIVISOR));
  }

  public Staging staging() {
    return staging;
  }

  /** Raises or lowers the bounds on threads, requests and buffers. */
  void allow(int more) {
    workers.allow(more);
    spareRequests.addAndGet(more);
    staging.allow(more);
  }

  boolean tryBeginRequest() {
    return spareRequests.getAndUpdate(spare -> spare > 0 ? spare - 1 : spare) > 0;
  }

  void requestEnded() {
    spareRequests.incrementAndGet();
  }

  Frames frames() {
    return frames;
  }

  Ledger ledger() {
    return ledger;
  }

  Workers workers() {
    return workers;
  }

  long realAddress(long frame) {
    return realAddresses.applyAsLong(frame);
  }

  /** Opens a native descriptor of a file, or returns null if it must do without. */
  NativeIo.@Nullable File open(FileStore store, boolean readOnly) {
    if (nativeIo == null || !nativeFiles.tryAcquire()) {
      return null;
    }
    try {
      return nativeIo.open(store.realPath(), store.identity(), readOnly, store.isDirect());
    } catch (IOException
        | RuntimeException
        | Error e) { // The transfer must still go its other way.
      nativeFiles.release();
      reportFallback(store, e);
      return null;
    }
  }

  /** Returns the ring of a file's file system, or null if the file must do without. */
  synchronized @Nullable SharedRing ringFor(FileStore store, NativeIo.File file) {
    SharedRing ring = rings.get(file.fileSystem());
    if (ring == null && rings.size() < MAX_RINGS) {
      try {
        ring = new SharedRing(Objects.requireNonNull(nativeIo), this);
        rings.put(file.fileSystem(), ring);
      } catch (IOException | RuntimeException | Error e) {
        reportFallback(store, e);
      }
    }
    return ring;
  }

  private static void reportFallback(FileStore store, Throwable cause) {
    Events.fallback(store + " uses threads in place of io_uring: " + cause.getMessage());
  }

  /** Returns what closes a native descriptor. It may outlive this pool, so it keeps none of its memory. */
  Runnable closerOf(NativeIo.File file) {
    Semaphore permits = nativeFiles;
    return () -> {
      file.close();
      permits.release();
    };
  }

  /** Gives the rings and the buffers up. No transfer may be in flight. */
  public synchronized void close() {
    rings.values().forEach(SharedRing::close);
    rings.clear();
    staging.close();
  }
}
