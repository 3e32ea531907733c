package io.bufferpool.lucene;

import java.io.Closeable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells which threads are merging. A merge reuses the inputs that a near-real-time reader has open, and most versions
 * of Lucene say nothing to those inputs. But every version creates a merge's outputs in a merge's context, on the
 * thread that then reads the old segments. So a thread counts as merging while it has such an output open.
 */
final class Merges {
  /** The number of open outputs of each thread that has some. */
  private static final Map<Thread, Integer> OUTPUTS = new ConcurrentHashMap<>();

  private Merges() {}

  /** Counts the caller as merging until the result is closed, which any thread may do, once. */
  static Closeable enter() {
    Thread thread = Thread.currentThread();
    OUTPUTS.merge(thread, 1, Integer::sum);
    return () -> OUTPUTS.computeIfPresent(thread, (key, count) -> count == 1 ? null : count - 1);
  }

  static boolean includeCaller() {
    return !OUTPUTS.isEmpty() && OUTPUTS.containsKey(Thread.currentThread());
  }
}
