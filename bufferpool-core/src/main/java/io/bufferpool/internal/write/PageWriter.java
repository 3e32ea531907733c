package io.bufferpool.internal.write;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.Staging;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The one path by which pages reach a store. It writes a copy, so a page can be changed while its
 * write is in flight.
 *
 * <ol>
 *   <li>Trade DIRTY for WRITING. A change from now on sets DIRTY again.
 *   <li>Copy the frame, read its LSN, and validate both as a peek would, so that no cursor's try or
 *       upgrade fails for a writer's sake. A flush, which cannot skip a page, takes a shared hold.
 *   <li>Flush the log to the greatest LSN of the run.
 *   <li>Run the hooks on the copy, write it, and note that the file needs a force.
 *   <li>Clear WRITING. If anything failed, set DIRTY in the same step.
 * </ol>
 */
public final class PageWriter {
  private static final long NOT_COPIED = -1;
  private static final int MAX_RUN_BYTES = 256 << 10;
  private static final int MAX_PAGE_BUFFERS = 256;

  private final Frames frames;
  private final Descriptors descriptors;
  private final LogGate gate;
  private final int pageSize;
  private final int maxRunPages;
  private final Staging pageBuffers;
  private final Staging runBuffers;

  public PageWriter(
      Frames frames, Descriptors descriptors, LogGate gate, int pageSize, int frameCount) {
    this.frames = frames;
    this.descriptors = descriptors;
    this.gate = gate;
    this.pageSize = pageSize;
    this.maxRunPages = Math.max(1, Math.min(MAX_RUN_BYTES / pageSize, frameCount));
    this.pageBuffers = new Staging(pageSize, Math.min(MAX_PAGE_BUFFERS, frameCount));
    this.runBuffers = Staging.forRuns(maxRunPages * pageSize);
  }

  /**
   * Writes the adjacent dirty pages from {@code first} in one transfer, as far as they can be
   * copied at once. Waits for no latch.
   *
   * @return how many pages were written
   */
  public int tryWrite(
      CachedFile file, long first, long maxPages, WriteCause cause, Deadline deadline)
      throws IOException {
    return write(file, first, false, maxPages, cause, deadline);
  }

  /**
   * As {@link #tryWrite}.
   *
   * @param claimed whether the caller has already taken {@link Access#COPY} of the first page
   */
  int write(
      CachedFile file,
      long first,
      boolean claimed,
      long maxPages,
      WriteCause cause,
      Deadline deadline)
      throws IOException {
    Staging buffers = maxPages == 1 ? pageBuffers : runBuffers;
    ByteBuffer buffer;
    try {
      buffer = buffers.take(deadline);
    } catch (IOException | RuntimeException | Error e) {
      if (claimed) {
        file.countAt(file.table().address(first), Counter.DIRTY, -1);
        file.latches().releaseShared(first);
        endWrite(file, first, null);
      }
      throw e;
    }
    try {
      return writeRun(file, first, claimed, (int) Math.min(maxPages, maxRunPages), cause, buffer);
    } finally {
      buffers.giveBack(buffer);
    }
  }

  private int writeRun(
      CachedFile file,
      long first,
      boolean claimed,
      int maxPages,
      WriteCause cause,
      ByteBuffer buffer)
      throws IOException {
    int pages = 0;
    boolean written = false;
    try {
      long lsn = LogGate.UNKNOWN;
      while (pages < maxPages) {
        long page = first + pages;
        long copied = claimed && pages == 0
            ? copyHeld(file, page, buffer)
            : tryCopy(file, page, buffer, pages * pageSize);
        if (copied == NOT_COPIED) {
          break;
        }
        lsn = Math.max(lsn, copied);
        pages++;
      }
      if (pages > 0) {
        // After the copies: a half-made change fails its file before it lets go of its page.
        file.durability().check();
        gate.pass(lsn);
        file.write(first, buffer.limit(pages * pageSize));
      }
      written = true;
      return pages;
    } finally {
      for (int index = 0; index < pages; index++) {
        endWrite(file, first + index, written ? cause : null);
      }
    }
  }

  /** Tells whether an attempt at {@link Access#COPY} took a dirty page. */
  static boolean isClaim(long result) {
    return PageState.isBeingWritten(result);
  }

  /** Copies a page under {@link Access#COPY}, ends that hold, and returns the LSN of its version. */
  private long copyHeld(CachedFile file, long page, ByteBuffer buffer) {

    try {
      return copy(file, page, buffer, 0);
    } finally {
      file.latches().releaseShared(page);
    }
  }

  /** Copies a dirty page as a peek would, and returns the LSN of its version, or NOT_COPIED. */
  private long tryCopy(CachedFile file, long page, ByteBuffer buffer, int offset) {

    long stamp = file.latches().tryBeginWrite(page);
    if (stamp == PageState.BUSY) {
      return NOT_COPIED;
    }
    long lsn = copy(file, page, buffer, offset);
    VarHandle.acquireFence(); // Pairs with the fence after taking EXCLUSIVE: the copy comes first.
    if (PageState.isUnchanged(stamp, file.table().state(page))) {
      return lsn;
    }
    endWrite(file, page, null);
    return NOT_COPIED;
  }

  /** Cannot fail: a page that is being written keeps its frame, and the pool its memory. */
  private long copy(CachedFile file, long page, ByteBuffer buffer, int offset) {
    long address = file.table().address(page);
    file.countAt(address, Counter.DIRTY, -1);
    frames.copyOut(address, buffer, offset);
    return lsnOf(file, address);
  }

  /** Returns the LSN of a frame's page. Without a hold it may be that of another page or version. */
  public long lsnOf(CachedFile file, long address) {
    return file.isLogged() ? descriptors.lsn(address) : LogGate.UNKNOWN;
  }

  /** Ends a write, which failed if it has no cause. */
  private void endWrite(CachedFile file, long page, @Nullable WriteCause cause) {
    long address = file.table().address(page);
    long before = file.latches().endWrite(page, cause != null);
    if (cause != null) {
      file.countAt(address, Counter.writes(cause), 1);
    } else if (!PageState.isDirty(before)) {
      file.countAt(address, Counter.DIRTY, 1);
    }
  }

  /** Gives its buffers up. No write may be in flight. */
  public void close() {
    pageBuffers.close();
    runBuffers.close();
  }

  public LogGate gate() {
    return gate;
  }
}
