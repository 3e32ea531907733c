package io.bufferpool.internal.support;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Threads that wait in order of arrival, in one line for each key. Those that wait for a page and those
 * that wait for a frame both use it.
 *
 * <p>Only the first in a line polls. Newcomers may overtake the line, which avoids convoys, until the
 * first has {@linkplain Place#isStarving waited too long} and bars them.
 */
public final class WaitLines {
  private static final long PATIENCE_NANOS = 1_000_000;

  // Guarded by this.
  private final Map<Long, LinkedHashSet<Thread>> lines = new HashMap<>();

  /** Returns the calling thread's place for one wait. It joins the line when it first asks for its turn. */
  public Place place(long key, Deadline deadline) {
    return new Place(key, deadline);
  }

  /** One thread's wait. It must be closed. */
  public final class Place implements AutoCloseable {
    private final long key;
    private final Backoff backoff;
    private final long start = Host.nanoTime();
    private boolean first;

    private Place(long key, Deadline deadline) {
      this.key = key;
      this.backoff = new Backoff(deadline);
    }

    /** Joins the line unless the thread is in it, and tells whether nobody is ahead. */
    public boolean takeTurn() {
      first = first || join(key);
      return first;
    }

    /** Returns what {@link #takeTurn} last said, or false if the thread has left since. */
    public boolean isFirst() {
      return first;
    }

    /** Tells whether the thread has waited so long that newcomers should no longer overtake it. */
    public boolean isStarving() {
      return Host.nanoTime() - start >= PATIENCE_NANOS;
    }

    /** Sleeps briefly at the head of the line, and elsewhere until the threads ahead have gone. */
    public void pause() {
      if (first) {
        backoff.pause();
      } else {
        backoff.nap();
      }
    }

    /** Leaves the line, and wakes the thread that is first after that. */
    public void leave() {
      first = false;
      remove(key);
      wakeFirst(key);
    }

    @Override
    public void close() {
      backoff.close();
      leave();
    }
  }

  /** Wakes the first thread of a line, if there is one. */
  public void wakeFirst(long key) {
    Host.unpark(first(key));
  }

  /** Makes every waiter look again at whether it should go on waiting. */
  public synchronized void wakeAll() {
    lines.values().forEach(line -> line.forEach(Host::unpark));
  }

  private synchronized boolean join(long key) {
    lines.computeIfAbsent(key, absent -> new LinkedHashSet<>()).add(Thread.currentThread());
    return Thread.currentThread().equals(first(key));
  }

  private synchronized void remove(long key) {
    Set<Thread> line = lines.get(key);
    if (line != null && line.remove(Thread.currentThread()) && line.isEmpty()) {
      lines.remove(key);
    }
  }

  private synchronized @Nullable Thread first(long key) {
    Set<Thread> line = lines.get(key);
    return line == null || line.isEmpty() ? null : line.iterator().next();
  }
}
