package io.bufferpool.internal.io;

import io.bufferpool.internal.memory.DirectBuffers;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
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

  private final int pageSize;
  private final int runPages;
  private final @Nullable NativeIo nativeIo;
  private final Spares<Buffer> pages = new Spares<>(KEPT_PAGES);
  private final Spares<Buffer> runs = new Spares<>(KEPT_RUNS);
  private volatile boolean refused;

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

  /** Returns a cleared buffer with room for so many pages, which must be given back. */
  public Buffer take(int wanted) {
    Spares<Buffer> spares = wanted == 1 ? pages : runs;
    Buffer buffer = spares.poll();
    if (buffer == null && !refused) {
      try {
        return allocate(wanted == 1 ? 1 : runPages);
      } catch (OutOfMemoryError e) {
        refused = true; // Make do with those that there are.
      }
    }
    if (buffer == null) {
      try (Backoff backoff = new Backoff(Deadline.never())) {
        for (buffer = spares.poll(); buffer == null; buffer = spares.poll()) {
          backoff.pause();
        }
      }
    }
    buffer.bytes().clear();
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
