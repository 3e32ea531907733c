package io.bufferpool.bench.doctor;

import java.time.Duration;

/** Two readings of the bean of a pool or a group, and the time between them. */
record Interval(String name, Reading before, Reading after, Duration length) {
  long rise(String counter) {
    return after.count(counter) - before.count(counter);
  }

  long accesses() {
    return rise("Hits") + rise("Misses");
  }

  /** Tells whether the bean went away, or a new one took its name and began to count again. */
  boolean wasClosed() {
    return !before.has("Misses") || !after.has("Misses") || rise("Misses") < 0;
  }
}
