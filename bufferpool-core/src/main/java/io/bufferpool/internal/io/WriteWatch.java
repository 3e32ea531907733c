package io.bufferpool.internal.io;

import io.bufferpool.internal.support.Host;
import java.util.concurrent.atomic.AtomicInteger;

/** Tells when one store has stopped ending writes, whichever threads make them and however its reads fare. */
final class WriteWatch {
  private final AtomicInteger inFlight = new AtomicInteger();

  /** When a write last ended, or one began while none was in flight. It is set before the count changes. */
  private volatile long progressNanos;

  void began(long now) {
    if (inFlight.get() == 0) {
      progressNanos = now;
    }
    inFlight.incrementAndGet();
  }

  void ended(long now) {
    progressNanos = now;
    inFlight.decrementAndGet();
  }

  boolean hasStalledFor(long nanos) {
    return inFlight.get() > 0 && Host.nanoTime() - progressNanos > nanos;
  }
}
