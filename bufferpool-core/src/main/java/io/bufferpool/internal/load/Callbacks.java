package io.bufferpool.internal.load;

import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Job;
import io.bufferpool.internal.support.Workers;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Completes users' futures on the pool's threads. Their callbacks may block, even on each other. So one thread runs
 * them in turn, and another is added only when none has begun for a while. It may pass the pool's bound only while a
 * callback is waiting, and not merely slow.
 */
final class Callbacks extends Job {
  private static final long PATIENCE_NANOS = 10_000_000;

  private final Workers workers;
  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
  private final Set<Thread> running = ConcurrentHashMap.newKeySet();
  private final Job inTurn;
  private volatile long lastBegan;

  Callbacks(Workers workers) {
    super(workers);
    this.workers = workers;
    this.inTurn = new Job(workers) {
      @Override
      protected long step() {
        drain();
        return Host.FOREVER;
      }
    };
  }

  /** Runs a completion soon. If the pool has no thread, this thread does. */
  void run(Runnable completion) {
    waiting.add(completion);
    // Pairs with drain: either this sees a callback running, or its thread sees this one waiting.
    if (!inTurn.wake() || (!running.isEmpty() && !wake())) {
      drain();
    }
  }

  private void drain() {
    for (Runnable next = waiting.poll(); next != null; next = waiting.poll()) {
      lastBegan = Host.nanoTime();
      running.add(Thread.currentThread());
      if (!waiting.isEmpty()) {
        wake();
      }
      next.run();
      running.remove(Thread.currentThread());
    }
  }

  /** Watches the callbacks that wait behind a running one, and gives them another thread if that takes long. */
  @Override
  protected long step() {
    long left = lastBegan + PATIENCE_NANOS - Host.nanoTime();
    if (waiting.isEmpty() || running.isEmpty()) {
      return Host.FOREVER;
    } else if (left <= 0) {
      int beyond = running.stream().anyMatch(Callbacks::isWaiting) ? 1 : 0;
      workers.allow(beyond);
      workers.queue(() -> {
        drain();
        workers.allow(-beyond);
      });
      lastBegan = Host.nanoTime();
      return PATIENCE_NANOS;
    }
    return left;
  }

  private static boolean isWaiting(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }
}
