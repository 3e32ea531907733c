package io.bufferpool.remote;

/**
 * The totals of one kind of work, such as the requests to an object store.
 *
 * @param count how many have ended, with those that failed
 * @param failures how many have failed
 * @param bytes the bytes that the others delivered
 * @param nanos the sum of the times that they all took
 */
public record ReadStats(long count, long failures, long bytes, long nanos) {
  /** The totals before any work. */
  public static final ReadStats NONE = new ReadStats(0, 0, 0, 0);

  /** Returns the totals of both. */
  public ReadStats plus(ReadStats other) {
    return new ReadStats(
        count + other.count, failures + other.failures, bytes + other.bytes, nanos + other.nanos);
  }

  /** Returns what has happened since an earlier snapshot. */
  public ReadStats minus(ReadStats earlier) {
    return new ReadStats(
        count - earlier.count,
        failures - earlier.failures,
        bytes - earlier.bytes,
        nanos - earlier.nanos);
  }
}
