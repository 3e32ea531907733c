package io.bufferpool.internal.support;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.spi.Simulator;
import java.security.PrivilegedAction;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes and names one pool's threads, and waits for them at its close. */
public final class Threads {
  private static final AtomicInteger POOLS = new AtomicInteger();

  private final ThreadFactory factory;
  private final IntConsumer moveToNode;
  private final String poolName = "bufferpool-" + POOLS.incrementAndGet();
  private final Set<Thread> made = ConcurrentHashMap.newKeySet();

  /**
   * Makes none yet.
   *
   * @param moveToNode confines the calling thread to a node
   */
  public Threads(ThreadFactory factory, IntConsumer moveToNode) {
    this.moveToNode = moveToNode;
    this.factory = factory;
  }

  /** The default factory. A pool that is never closed must not keep the JVM alive. */
  public static Thread daemon(Runnable task) {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    ThreadGroup root = group;
    Thread thread = detached(() -> new Thread(root, task, "bufferpool", 0, false));

    thread.setDaemon(true);
    return thread;
  }

  /**
   * Runs work that may make a thread. A new thread keeps its maker's context class loader and, up to JDK 23, the class
   * loaders of all code on its stack. Any caller may happen to start one of ours, and must not be kept from unloading
   * by that.
   */
  @SuppressWarnings("removal")
  public static <T> T detached(Supplier<T> work) {
    Thread caller = Thread.currentThread();
    ClassLoader loader = caller.getContextClassLoader();
    boolean swapped = trySetLoader(caller, Threads.class.getClassLoader());
    try {
      return java.security.AccessController.doPrivileged((PrivilegedAction<T>) work::get);
    } finally {
      if (swapped) {
        caller.setContextClassLoader(loader);
      }
    }
  }

  private static boolean trySetLoader(Thread thread, @Nullable ClassLoader loader) {
    try {
      thread.setContextClassLoader(loader);
      return true;
    } catch (SecurityException | UnsupportedOperationException e) {
      return false; // Some of the JDK's own threads refuse, and those have no application's loader.
    }
  }

  void start(Runnable task) {
    Thread thread =
        Objects.requireNonNull(factory.newThread(task), "The thread factory gave no thread");
    thread.setName(poolName + "-worker");
    made.removeIf(old -> old.getState() == Thread.State.TERMINATED);
    made.add(thread);
    thread.start();
  }

  /** Confines the calling thread, which is one of these, to a node, if that can be arranged. */
  void moveTo(int node) {
    // Pinning a virtual thread would pin its carrier, which is the user's.
    if (!Thread.currentThread().getClass().getName().contains("VirtualThread")) {
      moveToNode.accept(node);
    }
  }

  /** Tells whether the caller is one of these threads. */
  boolean hasCurrent() {
    return made.contains(Thread.currentThread());
  }

  /** Waits for threads that have been told to end. */
  void join(Deadline deadline) throws PoolTimeoutException {
    for (Thread thread : made) {
      if (!thread.equals(Thread.currentThread()) && !deadline.await(nanos -> ends(thread, nanos))) {
        throw deadline.timeout(
            "thread " + thread.getName() + " to end", "Find out what it is doing");
      }
    }
  }

  private static boolean ends(Thread thread, long nanos) throws InterruptedException {
    if (thread instanceof Simulator.Actor actor) {
      return actor.hasEnded();
    }
    TimeUnit.NANOSECONDS.timedJoin(thread, nanos);
    return !thread.isAlive();
  }
}
