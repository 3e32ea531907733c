package io.bufferpool.bench.crash;

import io.bufferpool.internal.spi.Simulator;
import io.bufferpool.internal.spi.Simulator.Actor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/** Simulated threads that one other starts and then waits for. They run in turns, so what they share needs no lock. */
final class Crew {
  private static final long PATIENCE_NANOS = 120_000_000_000L;
  private static final long LONGEST_LINGER_NANOS = 20_000_000;

  private final Simulator simulator;
  private final Actor leader = self();
  private int running;

  Crew(Simulator simulator) {
    this.simulator = simulator;
  }

  /** Returns the calling thread, which must be simulated. */
  static Actor self() {
    return (Actor) Thread.currentThread();
  }

  /** Lets other threads in: mostly for a turn, and now and then for as long as a transfer takes. */
  static void dawdle(SplittableRandom random) {
    if (random.nextInt(8) == 0) {
      self().pause(random.nextLong(1L << random.nextInt(10, 22)));
    } else if (random.nextBoolean()) {
      Simulator.pass();
    }
  }

  /** Dawdles, but one time in so many waits for as long as a whole checkpoint takes. */
  static void linger(SplittableRandom random, int oneIn) {
    if (random.nextInt(oneIn) == 0) {
      self().pause(random.nextLong(LONGEST_LINGER_NANOS));
    } else {
      dawdle(random);
    }
  }

  /** Waits until a future is done. Its own methods would block in the JDK. */
  @SuppressWarnings("FutureReturnValueIgnored")
  static void await(CompletableFuture<?> future) {
    Actor waiter = self();
    future.whenComplete((result, failure) -> waiter.unpark());
    long end = waiter.nanoTime() + PATIENCE_NANOS;
    while (!future.isDone()) {
      if (waiter.nanoTime() >= end) {
        throw new Audit.Violation("a future of the pool's never completed");
      }
      waiter.park(end - waiter.nanoTime());
    }
  }

  /** Starts a thread. An injected failure of the disk ends the thread, and any other ends the simulation. */
  void start(Ledger.Step work) {
    running++;
    simulator
        .newThread(() -> {
          try {
            work.run();
          } catch (IOException e) {
            if (!Simulation.isInjected(e)) {
              throw new UncheckedIOException(e);
            }
          }
          running--;
          leader.unpark();
        })
        .start();
  }

  /** Runs a check inside a call from the pool, which would take a violation for a failure of its store. */
  void check(Runnable rule) {
    try {
      rule.run();
    } catch (RuntimeException e) {
      start(() -> {
        throw e;
      });
    }
  }

  void awaitAll() {
    while (running > 0) {
      leader.park(Long.MAX_VALUE);
    }
  }
}
