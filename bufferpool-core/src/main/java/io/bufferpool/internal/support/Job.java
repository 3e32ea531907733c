package io.bufferpool.internal.support;

/**
 * Background work in steps. {@link Workers} runs one step of a job at a time, on any of its threads, and each step sees
 * what the last one did. A job has no thread between its steps, so it costs nothing while it waits.
 */
public abstract class Job {
  /** Where a job stands. A job that is woken during a step runs AGAIN after it. */
  enum State {
    IDLE,
    TIMED,
    DUE,
    RUNNING,
    AGAIN
  }

  private final Workers workers;

  // Changed under the lock of the workers.
  volatile State state = State.IDLE;
  long dueAt;
  long serial;

  protected Job(Workers workers) {
    this.workers = workers;
  }

  /**
   * Does a bounded amount of work, which may block in its own file's store.
   *
   * @return in how many nanoseconds it wants its next step, or {@link Host#FOREVER} to wait for {@link #wake}
   */
  protected abstract long step();

  /** Returns the node that its next step had best run on, or -1. */
  protected int node() {
    return -1;
  }

  /** Sees that a step begins after this call. Returns false if the pool has no thread and could start none. */
  public final boolean wake() {
    return state == State.AGAIN || workers.wake(this);
  }
}
