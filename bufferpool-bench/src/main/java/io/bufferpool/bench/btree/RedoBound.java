package io.bufferpool.bench.btree;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.log.RedoLog;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Bounds the log that a recovery would redo, by checkpoints in steps. The writers take the steps
 * themselves. The first to find the log past the bound takes one while the others go on. Once the
 * log is half as long again, they all wait for that step, so they cannot outrun it.
 */
final class RedoBound {
  private final BufferPool pool;
  private final RedoLog log;
  private final ReentrantLock stepping = new ReentrantLock();
  private volatile long bound = Long.MAX_VALUE;

  RedoBound(BufferPool pool, RedoLog log) {
    this.pool = pool;
    this.log = log;
  }

  void set(long bytes) throws IOException {
    if (bytes < 0) {
      throw new IllegalArgumentException("The bound is " + bytes + " bytes; give 0 or more");
    }
    bound = bytes;
    stepping.lock();
    stepAndUnlock();
  }

  long redoBytes() {
    while (true) {
      long redoPoint = log.redoPoint();
      long end = log.currentLsn();
      if (redoPoint == log.redoPoint()) { // Otherwise the two are of different moments.
        return end - redoPoint;
      }
    }
  }

  /** A writer calls this before each change, while it holds no page. */
  void keep() throws IOException {
    long allowed = bound;
    long excess = redoBytes() - allowed;
    if (excess > allowed / 2) {
      stepping.lock();
      stepAndUnlock();
    } else if (excess > 0 && stepping.tryLock()) {
      stepAndUnlock();
    }
  }

  private void stepAndUnlock() throws IOException {
    try {
      long allowed = bound;
      if (redoBytes() > allowed) {
        log.setRedoPoint(pool.checkpointTo(log.currentLsn() - allowed / 2));
      }
    } finally {
      stepping.unlock();
    }
  }
}
