package io.bufferpool.internal.cache;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Threads;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The few threads that load pages in the background. They start on demand, and end when idle. */
public final class Workers {
  private static final int THREADS = 4;
  private static final int MAX_QUEUED = 1024;
  private static final long IDLE_SECONDS = 10;

  private final Threads threads;
  private final ThreadPoolExecutor executor;

  public Workers(Threads threads) {
    this.threads = threads;
    executor = new ThreadPoolExecutor(
        THREADS,
        THREADS,
        IDLE_SECONDS,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(MAX_QUEUED),
        task -> threads.newThread("loader", task));
    executor.allowCoreThreadTimeOut(true);
  }

  /** Queues a task, unless the queue is full or closed or no thread can be had. Never blocks. */
  boolean offer(Runnable task) {
    try {
      executor.execute(task);
      return true;
    } catch (RuntimeException | OutOfMemoryError e) {
      executor.remove(task);
      return false;
    }
  }

  /** Lets the threads end. What is queued still runs, and finds its file closed. */
  public void close(Deadline deadline) throws PoolTimeoutException {
    executor.shutdown();
    // A callback of warmUp may close the pool, and its thread cannot wait for itself.
    if (!threads.hasCurrent()
        && !deadline.await(nanos -> executor.awaitTermination(nanos, TimeUnit.NANOSECONDS))) {
      throw deadline.timeout("the loader threads to end", "Find out what they are doing");
    }
  }
}
