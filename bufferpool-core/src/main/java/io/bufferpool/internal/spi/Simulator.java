package io.bufferpool.internal.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;

/**
 * Runs threads one at a time, in an order that a seed picks and on a clock of its own. A pool that has it as its thread
 * factory, and that only its threads call, does exactly the same for the same seed.
 *
 * <p>A thread runs until it parks or passes its turn. The clock jumps ahead when all are parked, so a long wait takes
 * no real time. Its threads must therefore wait for each other only through {@link Actor#park}, as the pool does.
 */
public final class Simulator implements ThreadFactory {
  private static final long NEVER = Long.MAX_VALUE;

  /** Each turn takes this long, so that the clock also moves beside a thread that never parks. */
  private static final long TURN_NANOS = 1000;

  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  // Only the thread whose turn it is touches these.
  private final SplittableRandom random;
  private final List<Actor> actors = new ArrayList<>();
  private long now;
  private int made;

  public Simulator(long seed) {
    this.random = new SplittableRandom(seed);
  }

  /**
   * Runs a task as the first thread, and returns when it ends. Any other threads then stay parked.
   *
   * @throws ExecutionException if any thread threw, or all came to wait for ever
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void run(Callable<?> first) throws ExecutionException, InterruptedException {
    Actor actor = newThread(() -> {
      try {
        first.call();
        ended.complete(null);
      } catch (Exception e) {
        ended.completeExceptionally(e);
      }
    });
    actor.start();
    actor.turn.release();
    ended.get();
  }

  @Override
  public Actor newThread(Runnable task) {
    return new Actor(task);
  }

  /** Lets the seed pick which thread goes on, if the caller is simulated. */
  public static void pass() {
    if (Thread.currentThread() instanceof Actor actor) {
      actor.waitFor(0);
    }
  }

  private void startNextTurn() {
    long earliest = NEVER;
    for (Actor actor : actors) {
      earliest = Math.min(earliest, actor.wakeAt);
    }
    if (earliest == NEVER) {
      ended.completeExceptionally(new IllegalStateException("Every thread waits for ever"));
    }
    if (!ended.isDone()) {
      now = Math.max(now + TURN_NANOS, earliest);
      List<Actor> due = new ArrayList<>(actors);
      due.removeIf(actor -> actor.wakeAt > now);
      due.get(random.nextInt(due.size())).turn.release();
    }
  }

  /** A simulated thread. Its methods are for the thread whose turn it is, and only it may make itself wait. */
  public final class Actor extends Thread {
    private final Runnable task;
    private final int number = ++made;
    private final Semaphore turn = new Semaphore(0);
    private long wakeAt;
    private boolean permit;

    private Actor(Runnable task) {
      this.task = task;
      setDaemon(true);
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized")
    public void start() {
      super.start();
      actors.add(this);
    }

    @Override
    public void run() {
      turn.acquireUninterruptibly();
      try {
        task.run();
      } catch (Throwable e) {
        ended.completeExceptionally(e);
      }
      actors.remove(this);
      startNextTurn();
    }

    /** Returns what stands for its id, which is the same in every run. */
    public long number() {
      return number;
    }

    /** Unlike {@link #isAlive}, this changes within the thread's last turn. */
    public boolean hasEnded() {
      return !actors.contains(this);
    }

    public long nanoTime() {
      return now;
    }

    public long random() {
      return random.nextLong();
    }

    /** Parks until it is unparked or a time has passed. {@link Long#MAX_VALUE} stands for no limit. */
    public void park(long nanos) {
      waitFor(permit ? 0 : nanos);
      permit = false;
    }

    /** Waits for a time, however often it is unparked. */
    public void pause(long nanos) {
      for (long end = now + nanos; now < end; ) {
        waitFor(end - now);
      }
    }

    public void unpark() {
      permit = true;
      wakeAt = 0;
    }

    private void waitFor(long nanos) {
      wakeAt = nanos >= NEVER - now ? NEVER : now + nanos;
      startNextTurn();
      turn.acquireUninterruptibly();
    }
  }
}
