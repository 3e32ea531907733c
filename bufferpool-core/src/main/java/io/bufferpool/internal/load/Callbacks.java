package io.bufferpool.internal.load;

import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Job;
import io.bufferpool.internal.support.Workers;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Completes users' futures on the pool's threads. Their callbacks may block, even on each other. So one thread runs
 * them in turn, and another is added only when none has begun for a while. Those others are beyond the pool's bound.
 */
final class Callbacks extends Job {
  private static final long PATIENCE_NANOS = 10_000_000;

  private final Workers workers;
  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicInteger running = new AtomicInteger();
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
    if (!inTurn.wake() || (running.get() > 0 && !wake())) {
      drain();
    }
  }

  private void drain() {
    for (Runnable next = waiting.poll(); next != null; next = waiting.poll()) {
      lastBegan = Host.nanoTime();
      running.incrementAndGet();
      if (!waiting.isEmpty()) {
        wake();
      }
      next.run();
      running.decrementAndGet();
    }
  }

  /** Watches the callbacks that wait behind a running one, and gives them another thread if that takes long. */
  @Override
  protected long step() {
    long left = lastBegan + PATIENCE_NANOS - Host.nanoTime();
    if (waiting.isEmpty() || running.get() == 0) {
      return Host.FOREVER;
    } else if (left <= 0) {
      workers.allow(1);
      workers.queue(() -> {
        drain();
        workers.allow(-1);
      });
      lastBegan = Host.nanoTime();
      return PATIENCE_NANOS;
    }
    return left;
  }
}
