package io.bufferpool.testing;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Holds threads at one point until a test lets them go. Closing it opens it. */
public final class Gate implements AutoCloseable {
  private final CompletableFuture<Void> opened = new CompletableFuture<>();
  private final AtomicInteger arrivals = new AtomicInteger();

  /** Waits until the gate is open, through interrupts, and keeps the interrupt flag. */
  public void pass() {
    arrivals.incrementAndGet();
    opened.copy().orTimeout(Await.LIMIT.toSeconds(), TimeUnit.SECONDS).join();
  }

  /** Waits until so many threads have reached the gate. */
  public void awaitArrivals(int count) {
    Await.until(count + " threads reach the gate", () -> arrivals.get() >= count);
  }

  /** Makes a thread that passes this gate before it runs its task. */
  public Thread newThread(Runnable task) {
    return new Thread(() -> {
      pass();
      task.run();
    });
  }

  public void open() {
    opened.complete(null);
  }

  @Override
  public void close() {
    open();
  }
}
