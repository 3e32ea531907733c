package io.bufferpool.internal.stats;

import io.bufferpool.Operation;

/** The things whose values are recorded in histograms. Those that are named after an operation are in nanoseconds. */
public enum Distribution {
  /** Frames inspected for one victim. */
  INSPECTED,
  READ_BYTES,
  WRITE_BYTES,
  READ,
  WRITE,
  FORCE,
  LATCH_WAIT,
  CHECKPOINT;

  private static final long DAY_NANOS = 86_400_000_000_000L;

  static Distribution of(Operation operation) {
    return valueOf(operation.name());
  }

  long lowest() {
    return compareTo(READ) < 0 ? 1 : 16;
  }

  long highest() {
    return compareTo(READ) < 0 ? Integer.MAX_VALUE : DAY_NANOS;
  }

  long clamp(long value) {
    return Math.max(0, Math.min(value, highest()));
  }
}
