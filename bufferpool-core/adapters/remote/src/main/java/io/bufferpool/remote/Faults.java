package io.bufferpool.remote;

import java.util.concurrent.atomic.AtomicLong;

/** Counts one kind of trouble, and warns of the 1st, 2nd, 4th and so on, so that a dead disk cannot fill a log. */
final class Faults {
  private static final System.Logger LOG = System.getLogger("io.bufferpool.remote");

  private final String message;
  private final AtomicLong count = new AtomicLong();

  Faults(String message) {
    this.message = message;
  }

  void note(Object detail) {
    long seen = count.incrementAndGet();
    if (Long.bitCount(seen) == 1) {
      LOG.log(System.Logger.Level.WARNING, message + " (" + seen + " so far): " + detail);
    }
  }

  long count() {
    return count.get();
  }
}
