package io.bufferpool.bench.crash;

/**
 * A limit on a count. When the limit is lowered, the count may come down to it at its own pace, but must not rise
 * again.
 */
final class Ceiling {
  private long level;

  /** Tells whether a count is within the slack above the limit, or above its lowest since the limit was lowered. */
  boolean allows(long count, long limit, long slack) {
    level = Math.max(limit, Math.min(level, count));
    return count - slack <= level;
  }
}
