package io.bufferpool.internal.io;

import io.bufferpool.internal.memory.DirectBuffers;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Spares;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Aligned buffers for pages on their way to or from a store: small ones for a page, and large ones for a run.
 *
 * <p>One of each is allocated at once, so that writing never depends on memory that may be gone. Others are made as
 * they are needed. The large ones have a bound, past which pages go singly. Each small one belongs to a transfer, so
 * the bounds on those hold for them too, and no file waits for a buffer that another's store is sitting on.
 */
public final class Staging {
  static final int MAX_RUN_BYTES = 256 << 10;
  private static final int KEPT_PAGE_BYTES = 16 << 20;
  private static final int MAX_RUNS = 128;

  /** A refusal costs a full collection and half a second, so it asks again less and less often. */
  private static final long FIRST_REST_NANOS = 1_000_000_000;

  private static final long LONGEST_REST_NANOS = 64 * FIRST_REST_NANOS;

  private final int pageSize;
  private final int runPages;
  private final @Nullable NativeIo nativeIo;
  private final Spares<Buffer> pages;
  private final Spares<Buffer> runs = new Spares<>(MAX_RUNS);
  private final AtomicInteger spareRuns = new AtomicInteger(MAX_RUNS);
  /** Until this time it makes do with the buffers that there are, because the JVM has refused one. */
  private volatile long restEndNanos = Host.nanoTime();

  private volatile long restNanos = FIRST_REST_NANOS;

  /**
   * One buffer.
   *
   * @param address where the kernel has it, if the pool has native I/O
   */
  public record Buffer(ByteBuffer bytes, long address) {}

  Staging(int pageSize, int frames, @Nullable NativeIo nativeIo) {
    this.pageSize = pageSize;
    this.runPages = Math.max(1, Math.min(MAX_RUN_BYTES / pageSize, frames));
    this.nativeIo = nativeIo;
    this.pages = new Spares<>(Math.max(MAX_RUNS, KEPT_PAGE_BYTES / pageSize));
    pages.offer(allocate(1));
    if (runPages > 1) {
      runs.offer(allocate(runPages));
    }
  }

  void allow(int more) {
    spareRuns.addAndGet(more);
  }

  /** Returns a buffer for so many pages, or for as many as it can, or null if none can be had now. */
  public @Nullable Buffer tryTakeUpTo(long wanted) {
    Buffer run = wanted > 1 && runPages > 1 ? tryTake(runPages) : null;
    return run != null ? run : tryTake(1);
  }

  /** As {@link #tryTakeUpTo}, but it waits for a buffer, and meanwhile hurries a queue whose transfers may have one. */
  public Buffer takeUpTo(long wanted, IoQueue queue) {
    AtomicReference<@Nullable Buffer> taken = new AtomicReference<>();
    queue.await(
        () -> {
          taken.set(tryTakeUpTo(wanted));
          return taken.get() != null;
        },
        Deadline.never());
    return Objects.requireNonNull(taken.get());
  }

  /** Returns a cleared buffer with room for so many pages, which must be given back, or null if none can be had now. */
  @Nullable
  Buffer tryTake(int wanted) {
    if (wanted > runPages) {
      // Such reads are slow and few, and the limit on loads ahead bounds their sum.
      return new Buffer(ByteBuffer.allocate(wanted * pageSize), 0);
    }
    Buffer buffer =
        wanted == 1 || spareRuns.decrementAndGet() >= 0 ? reuseOrAllocate(wanted) : null;
    if (buffer == null && wanted > 1) {
      spareRuns.incrementAndGet();
    }
    return buffer;
  }

  private @Nullable Buffer reuseOrAllocate(int wanted) {
    Buffer buffer = (wanted == 1 ? pages : runs).poll();
    if (buffer != null) {
      buffer.bytes().clear();
    } else if (Host.nanoTime() - restEndNanos >= 0) {
      try {
        buffer = allocate(wanted == 1 ? 1 : runPages);
        restNanos = FIRST_REST_NANOS;
      } catch (OutOfMemoryError e) {
        long rest = restNanos;
        restEndNanos = Host.nanoTime() + rest;
        restNanos = Math.min(LONGEST_REST_NANOS, 2 * rest);
      }
    }
    return buffer;
  }

  public void giveBack(Buffer buffer) {
    if (buffer.bytes().capacity() == pageSize) {
      pages.offer(buffer);
    } else if (buffer.bytes().isDirect()) {
      runs.offer(buffer);
      spareRuns.incrementAndGet();
    }
  }

  private Buffer allocate(int count) {
    ByteBuffer bytes = DirectBuffers.aligned(count * pageSize, FileStore.MAX_ALIGNMENT);
    return new Buffer(bytes, nativeIo == null ? 0 : nativeIo.addressOf(bytes));
  }

  /** Lets the collector have the buffers. None may be in use. */
  void close() {
    pages.clear();
    runs.clear();
  }
}
