package io.bufferpool.internal.cursor;

import io.bufferpool.internal.cache.Reclaimers;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Host;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes the dirty limit bind on the calls that may not pause. A thread that takes a clean page through one of those, while the pool is over the
 * limit, owes the pause and makes it at its next move on the same handle. The handle's hit path stays shut meanwhile, so that move comes by here.
 */
final class DirtyDebts {
  private final CachedFile file;
  private final Reclaimers reclaimers;
  private final Runnable refresh;

  /** When each debtor's pause would have ended, by the id of its thread. */
  private final Map<Long, Long> dueAt = new ConcurrentHashMap<>();

  DirtyDebts(CachedFile file, Reclaimers reclaimers, Runnable refresh) {
    this.file = file;
    this.reclaimers = reclaimers;
    this.refresh = refresh;
  }

  boolean isEmpty() {
    return dueAt.isEmpty();
  }

  /** Is told of a page that was taken exclusively with no pause. */
  void took(long page) {
    if (reclaimers.limits(file, page)) {
      dueAt.put(Host.threadId(), Host.nanoTime() + Reclaimers.LONGEST_PAUSE_NANOS);
      refresh.run();
    }
  }

  /** Pauses for what the calling thread owes, for at most a time, and tells whether it then owes nothing. */
  boolean settle(long nanos) {
    if (isEmpty()) {
      return true;
    }
    Long due = dueAt.get(Host.threadId());
    if (due != null) {
      reclaimers.pause(file, Math.min(nanos, due - Host.nanoTime()));
    }
    long now = Host.nanoTime();
    dueAt.values().removeIf(each -> !reclaimers.slows(file) || now - each >= 0);
    return !dueAt.containsKey(Host.threadId());
  }
}
