package io.bufferpool.internal.io;

import io.bufferpool.internal.memory.DirectBuffers;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Spares;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Aligned buffers for pages on their way to or from a store: small ones for a page, and large ones for a run. One of
 * each is allocated at once, so that writing never depends on memory that may be gone. Others are made as they are
 * needed, so no file waits for a buffer that another's store is sitting on, unless the JVM refuses more.
 */
public final class Staging {
  private static final int MAX_RUN_BYTES = 256 << 10;
  private static final int KEPT_PAGES = 256;
  private static final int KEPT_RUNS = 64;

  /** A refusal costs a full collection and half a second, so it asks again less and less often. */
  private static final long FIRST_REST_NANOS = 1_000_000_000;

  private static final long LONGEST_REST_NANOS = 64 * FIRST_REST_NANOS;

  private final int pageSize;
  private final int runPages;
  private final @Nullable NativeIo nativeIo;
  private final Spares<Buffer> pages = new Spares<>(KEPT_PAGES);
  private final Spares<Buffer> runs = new Spares<>(KEPT_RUNS);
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
    giveBack(allocate(1));
    if (runPages > 1) {
      giveBack(allocate(runPages));
    }
  }

  /** Returns how many pages a large buffer has room for. */
  public int runPages() {
    return runPages;
  }

  /** Returns a cleared buffer with room for so many pages, which must be given back, or null if none can be had now. */
  public @Nullable Buffer tryTake(int wanted) {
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
    (buffer.bytes().capacity() == pageSize ? pages : runs).offer(buffer);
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
