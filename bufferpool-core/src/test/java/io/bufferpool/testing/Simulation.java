package io.bufferpool.testing;

import io.bufferpool.BufferPool;
import io.bufferpool.internal.spi.Simulator;
import io.bufferpool.internal.support.Host;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;

/** Runs a test on simulated threads and a simulated clock, so that it can assert times and takes none. */
public final class Simulation {
  private final Simulator simulator = new Simulator(1);

  /** The body of a test. */
  public interface Body {
    void run(Simulation simulation) throws Exception;
  }

  private Simulation() {}

  public static void run(Body body) throws Exception {
    Simulation simulation = new Simulation();
    try {
      simulation.simulator.run(() -> {
        body.run(simulation);
        return null;
      });
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e;
    }
  }

  /** Returns the settings of a small pool whose threads are simulated. */
  public BufferPool.Builder small(int frames) {
    return Pools.small(frames).threadFactory(simulator);
  }

  /** Starts threads, and returns what tells whether all have ended. */
  public BooleanSupplier start(int threads, Task.Share work) {
    int[] ended = {0};
    for (int index = 0; index < threads; index++) {
      int own = index;
      simulator
          .newThread(() -> {
            try {
              work.run(own);
              ended[0]++;
            } catch (Exception e) {
              throw new AssertionError(e);
            }
          })
          .start();
    }
    return () -> ended[0] == threads;
  }

  public void runAll(int threads, Task.Share work) {
    until("the threads end", start(threads, work));
  }

  public static void sleep(Duration time) {
    ((Simulator.Actor) Thread.currentThread()).pause(time.toNanos());
  }

  /** Returns the simulated time since the test began. */
  public static Duration now() {
    return Duration.ofNanos(Host.nanoTime());
  }

  /** Sleeps until a condition is true, and fails after ten simulated minutes. */
  public static void until(String what, BooleanSupplier condition) {
    Duration end = now().plusMinutes(10);
    while (!condition.getAsBoolean()) {
      if (now().compareTo(end) > 0) {
        throw new AssertionError("Gave up waiting until " + what);
      }
      sleep(Duration.ofMillis(5));
    }
  }

  /** Makes each call of one kind take a time. */
  public static MemoryStore slow(MemoryStore store, MemoryStore.Op op, Duration time) {
    return store.before(op, position -> sleep(time));
  }
}
