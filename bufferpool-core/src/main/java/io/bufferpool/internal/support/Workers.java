package io.bufferpool.internal.support;

import io.bufferpool.PoolTimeoutException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The threads that do a pool's work in the background. Each task gets one at once, so none waits behind another that
 * is stuck on its store. They end when idle, and whoever starts tasks bounds their number.
 */
public final class Workers {
  private static final long IDLE_SECONDS = 10;

  private final Threads threads;
  private final ThreadPoolExecutor executor;

  public Workers(Threads threads) {
    this.threads = threads;
    executor = new ThreadPoolExecutor(
        0,
        Integer.MAX_VALUE,
        IDLE_SECONDS,
        TimeUnit.SECONDS,
        new SynchronousQueue<>(),
        task -> threads.newThread("loader", task));
  }

  /** Starts a task, unless the pool is closed or no thread can be had. Never blocks. */
  public boolean offer(Runnable task) {
    try {
      executor.execute(task);
      return true;
    } catch (RuntimeException | Error e) {

      return false;
    }
  }

  /** Lets the threads end. What still runs finds its file closed. */
  public void close(Deadline deadline) throws PoolTimeoutException {
    executor.shutdown();
    // A callback of a future may close the pool, and its thread cannot wait for itself.
    if (!threads.hasCurrent()
        && !deadline.await(nanos -> executor.awaitTermination(nanos, TimeUnit.NANOSECONDS))) {
      throw deadline.timeout("the loader threads to end", "Find out what they are doing");
    }
  }
}
