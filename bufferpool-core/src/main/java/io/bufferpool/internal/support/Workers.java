package io.bufferpool.internal.support;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.spi.Simulator;
import io.bufferpool.internal.support.Job.State;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All of a pool's threads, and their one bound. They start when they are needed, and end when they have been idle for a
 * while. They do two kinds of work.
 *
 * <ul>
 *   <li>The steps of a {@link Job} wait in line for a thread.
 *   <li>A single transfer gets a thread at once, or its caller makes it. Transfers never get the last quarter of the
 *       threads, so that the jobs of other files go on while some stores are stuck.
 * </ul>
 */
public final class Workers {
  private static final int THREADS = 64;
  private static final int KEPT_FOR_JOBS = THREADS / 4;
  private static final long IDLE_NANOS = 10_000_000_000L;

  /** A job rests for this long after a fault, and a refused thread counts as a shortage for this long. */
  private static final long REST_NANOS = 1_000_000_000;

  /** The task of a worker that is only to look for a job. */
  private static final Runnable LOOK = () -> {};

  private final Threads threads;

  // Guarded by this. The first idle worker keeps the time for the timed jobs, and the last gets the
  // next task, while its caches are warm.
  private final Deque<Worker> idle = new ArrayDeque<>();
  private final Deque<Job> due = new ArrayDeque<>();
  private final TreeSet<Job> timed = new TreeSet<>((a, b) ->
      a.dueAt != b.dueAt ? Long.compare(a.dueAt, b.dueAt) : Long.compare(a.serial, b.serial));
  private long serials;
  private int looking;

  /** How many of the living threads are known to have started. */
  private int started;

  // Changed under the lock.
  private volatile boolean closed;
  private volatile int limit = THREADS;
  private volatile int alive;
  private volatile int busy;
  private volatile @Nullable Throwable refusal;
  private volatile long refusedAt;

  public Workers(Threads threads) {
    this.threads = threads;
  }

  /** Raises or lowers the bound, for a file whose user has asked for a great depth. */
  public synchronized void allow(int more) {
    limit = limit + more;
  }

  /** Tells whether a job that is woken now would find no thread. */
  public boolean isExhausted() {
    return busy >= limit
        || (refusal != null && busy >= alive && Host.nanoTime() - refusedAt < REST_NANOS);
  }

  /** Returns why the last thread could not start, if it could not. */
  public @Nullable Throwable refusal() {
    return refusal;
  }

  /** Starts a task at once, or returns false. It never blocks. */
  public boolean offer(Runnable task) {
    Worker worker;
    synchronized (this) {
      worker = closed || busy >= limit - KEPT_FOR_JOBS ? null : engage(task);
    }
    return worker != null && rouse(worker);
  }

  /** Runs a task when a thread is free. Returns false if the pool has no thread, and the task may then still run. */
  public boolean queue(Runnable task) {
    return new Job(this) {
      @Override
      protected long step() {
        task.run();
        return Host.FOREVER;
      }
    }.wake();
  }

  boolean wake(Job job) {
    Worker worker;
    synchronized (this) {
      if (job.state == State.RUNNING || job.state == State.AGAIN) {
        job.state = State.AGAIN;
        return true;
      } else if (closed) {
        return false;
      } else if (job.state != State.DUE) {
        if (job.state == State.TIMED) {
          timed.remove(job);
        }
        makeDue(job);
      } else if (looking > 0 && started > 0) {
        return true;
      }
      worker = engage(LOOK);
    }
    return worker == null || rouse(worker) || hasThread();
  }

  private synchronized boolean hasThread() {
    return started > 0;
  }

  private void makeDue(Job job) {
    job.state = State.DUE;
    due.add(job);
  }

  /** Gives a task to an idle worker or to a new one, which the caller must then rouse. Returns null at the bound. */
  private synchronized @Nullable Worker engage(Runnable task) {
    Worker worker = idle.pollLast();
    if (worker == null) {
      if (alive >= limit) {
        return null;
      }
      worker = new Worker();
      alive = alive + 1;
    }
    worker.task = task;
    looking += task.equals(LOOK) ? 1 : 0;
    busy = busy + 1;
    return worker;
  }

  private boolean rouse(Worker worker) {
    if (worker.thread != null) {
      Host.unpark(worker.thread);
      return true;
    }
    try {
      threads.start(worker);
      refusal = null;
      return true;
    } catch (RuntimeException | Error e) {
      synchronized (this) {
        refusedAt = Host.nanoTime();
        refusal = e;
        alive = alive - 1;
        busy = busy - 1;
        looking -= LOOK.equals(worker.task) ? 1 : 0;
      }
      return false;
    }
  }

  private final class Worker implements Runnable {
    // Guarded by the lock of the workers.
    @Nullable
    Runnable task;

    @Nullable
    Thread thread;

    long wakeAt;
    private long idleSince;
    private int node = -1;

    @Override
    public void run() {
      synchronized (Workers.this) {
        thread = Thread.currentThread();
        started++;
      }
      for (Runnable next = awaitTask(); next != null; next = awaitTask()) {
        boolean sentToLook = next.equals(LOOK);
        try {
          if (!sentToLook) {
            coverJobs();
            next.run();
          }
        } catch (RuntimeException | Error e) {
          logFault(e);
        }
        next = null; // An idle thread must not keep a closed file alive.
        for (Simulator.pass(); runDueJob(sentToLook); Simulator.pass()) {
          sentToLook = false;
        }
      }
    }

    /** Returns its next task, or null if the thread should end. */
    private @Nullable Runnable awaitTask() {
      while (true) {
        long wait;
        Runnable next;
        synchronized (Workers.this) {
          next = task;
          task = null;
          wait = next != null ? 0 : timeLeft();
          if (next == null && wait <= 0) {
            idle.remove(this);
            if (timed.isEmpty()) {
              started--;
              alive = alive - 1;
              return null;
            }
            busy = busy + 1;
            looking++;
            next = LOOK;
          }
          wakeAt = Host.nanoTime() + wait;
        }
        if (next != null) {
          return next;
        }
        Thread.interrupted(); // An interrupt would turn the sleep into a spin.
        Host.park(Workers.this, wait);
      }
    }

    private long timeLeft() {
      if (timed.isEmpty()) {
        return closed ? 0 : idleSince + IDLE_NANOS - Host.nanoTime();
      }
      return closed
          ? 0
          : equals(idle.peekFirst()) ? timed.first().dueAt - Host.nanoTime() : IDLE_NANOS;
    }

    /** Runs a step of the next job that is due. If there is none, the worker becomes idle. */
    private boolean runDueJob(boolean sentToLook) {
      Job job;
      synchronized (Workers.this) {
        looking -= sentToLook ? 1 : 0;
        long now = Host.nanoTime();
        while (!timed.isEmpty() && (closed || timed.first().dueAt - now <= 0)) {
          makeDue(Objects.requireNonNull(timed.pollFirst()));
        }
        job = due.poll();
        if (job == null) {
          busy = busy - 1;
          idleSince = now;
          wakeAt = now;
          idle.add(this);
          remindTimekeeper();
          return false;
        }
        job.state = State.RUNNING;
      }
      coverJobs();
      long delay = closed ? Host.FOREVER : REST_NANOS;
      try {
        int wanted = job.node();
        if (wanted >= 0 && wanted != node) {
          threads.moveTo(wanted);
          node = wanted;
        }
        delay = job.step();
      } catch (RuntimeException | Error e) {
        logFault(e);
      }
      finish(job, delay);
      return true;
    }
  }

  /** A worker that is about to be busy, perhaps for ever, first sees that another looks after the waiting jobs. */
  private void coverJobs() {
    Worker other = null;
    synchronized (this) {
      if (looking == 0 && (!due.isEmpty() || (!timed.isEmpty() && idle.isEmpty()))) {
        other = engage(LOOK);
      } else {
        remindTimekeeper();
      }
    }
    if (other != null) {
      rouse(other);
    }
  }

  private void remindTimekeeper() {
    Worker keeper = idle.peekFirst();
    if (keeper != null && !timed.isEmpty() && timed.first().dueAt - keeper.wakeAt < 0) {
      keeper.wakeAt = timed.first().dueAt;
      Host.unpark(keeper.thread);
    }
  }

  private synchronized void finish(Job job, long delay) {
    if (job.state == State.AGAIN || delay <= 0 || (closed && delay != Host.FOREVER)) {
      makeDue(job);
    } else if (delay == Host.FOREVER) {
      job.state = State.IDLE;
    } else {
      job.state = State.TIMED;
      job.dueAt = Host.nanoTime() + delay;
      job.serial = ++serials;
      timed.add(job);
    }
  }

  private static void logFault(Throwable fault) {
    System.getLogger("io.bufferpool")
        .log(System.Logger.Level.WARNING, "Background work failed", fault);
  }

  /** Runs the waiting jobs at once, which find their files closed and end, and waits for the threads to end. */
  public void close(Deadline deadline) throws PoolTimeoutException {
    List<Worker> sleeping;
    synchronized (this) {
      closed = true;
      sleeping = List.copyOf(idle);
    }
    sleeping.forEach(worker -> Host.unpark(worker.thread));
    // A callback of a future may close the pool, and its thread cannot wait for itself.
    int own = threads.hasCurrent() ? 1 : 0;
    Backoff.until(() -> alive <= own, deadline);
    threads.join(deadline);
  }
}
