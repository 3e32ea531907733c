package io.bufferpool;

import java.util.Map;

/**
 * A group's figures in JMX, under {@code io.bufferpool:type=FileGroup,pool=POOL,name=NAME} if its pool has a JMX name.
 * No getter blocks or throws. Only the library implements this interface, and later releases may add methods.
 */
public interface FileGroupMXBean {
  /** Returns its minimum. */
  long getMinBytes();

  /** Returns its maximum. */
  long getMaxBytes();

  /** Returns how many of its pages are cached. */
  long getResidentPages();

  /** Returns how many of its pages are dirty. */
  long getDirtyPages();

  /** Returns the hits so far. */
  long getHits();

  /** Returns the misses so far. */
  long getMisses();

  /** Returns the misses so far, by the name of each {@link MissCause}. */
  Map<String, Long> getMissesByCause();

  /** Returns the evictions so far. */
  long getEvictions();

  /** Returns the pages written so far. */
  long getWrites();

  /** Returns the median latency so far in nanoseconds, by the name of each {@link Operation}. */
  Map<String, Long> getMedianLatencyNanos();

  /** Returns the 99th percentile so far in nanoseconds, by the name of each {@link Operation}. */
  Map<String, Long> getP99LatencyNanos();

  /**
   * Calls {@link FileGroup#setLimits}.
   *
   * @throws IllegalArgumentException as that does
   */
  void setLimits(long minBytes, long maxBytes);
}
