package io.bufferpool.internal.io;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.memory.DirectBuffers;
import io.bufferpool.internal.support.Deadline;
import java.nio.ByteBuffer;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Aligned buffers of one size, for pages on their way to or from a store. The first is allocated at
 * once, so that writing never depends on memory that may be gone; the rest as they are needed.
 *
 * <p>A thread that has one never waits for a latch or a frame.
 */
public final class Staging {
  private final int bytes;
  private final BlockingQueue<ByteBuffer> idle;
  private final AtomicInteger unallocated;

  public Staging(int bytes, int maxBuffers) {
    this.bytes = bytes;
    idle = new ArrayBlockingQueue<>(maxBuffers);
    unallocated = new AtomicInteger(maxBuffers - 1);
    idle.add(DirectBuffers.aligned(bytes, FileStore.MAX_ALIGNMENT));
  }

  /** Makes enough buffers for every CPU to have a run of pages in flight, and another waiting. */
  public static Staging forRuns(int bytes) {
    return new Staging(bytes, Math.max(8, 2 * Runtime.getRuntime().availableProcessors()));
  }

  /** Returns a cleared buffer, which must be given back. */
  public ByteBuffer take(Deadline deadline) throws PoolTimeoutException {
    ByteBuffer buffer = idle.poll();
    if (buffer == null && unallocated.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      buffer = allocate();
    }
    if (buffer == null) {
      ByteBuffer[] taken = new ByteBuffer[1];
      if (!deadline.await(nanos -> (taken[0] = idle.poll(nanos, TimeUnit.NANOSECONDS)) != null)) {
        throw deadline.timeout("other reads or writes to end", "Find out why the store is slow");
      }
      buffer = taken[0];
    }
    return buffer.clear();
  }

  public void giveBack(ByteBuffer buffer) {
    idle.add(buffer);
  }

  private @Nullable ByteBuffer allocate() {
    try {
      return DirectBuffers.aligned(bytes, FileStore.MAX_ALIGNMENT);
    } catch (OutOfMemoryError e) {
      unallocated.set(0); // Make do with those that there are.
      return null;
    }
  }

  /** Lets the collector have the buffers. None may be in use. */
  public void close() {
    unallocated.set(0);
    idle.clear();
  }
}
