package io.bufferpool.internal.support;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Objects that are kept for reuse, up to a limit. The one that was used last goes out first, while it is still cached.
 */
public final class Spares<T> {
  private final ArrayDeque<T> kept = new ArrayDeque<>();
  private final int limit;

  public Spares(int limit) {
    this.limit = limit;
  }

  public synchronized @Nullable T poll() {
    return kept.pollLast();
  }

  /** Keeps an object, unless there are enough. */
  public synchronized void offer(T spare) {
    if (kept.size() < limit) {
      kept.addLast(spare);
    }
  }

  public synchronized void clear() {
    kept.clear();
  }
}
