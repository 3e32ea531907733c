package io.bufferpool;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A pool's figures in JMX, under {@code io.bufferpool:type=BufferPool,name=NAME} once {@link
 * BufferPool.Builder#jmxName} is set. Each attribute is read afresh, and means what it does in
 * {@link PoolStats}. No getter blocks or throws. Only the library implements this interface, and
 * later releases may add methods.
 */
public interface PoolMXBean {
  /** Returns the size of a page in bytes. */
  int getPageSize();

  /** Returns the number of frames. */
  int getFrames();

  /** Returns how many frames hold no page. */
  int getFreeFrames();

  /** Returns how many pages are dirty. */
  long getDirtyPages();

  /** Returns how many pages are held, by looking at every frame. */
  long getHeldPages();

  /** Returns the hits so far. */
  long getHits();

  /** Returns the misses so far. */
  long getMisses();

  /** Returns the misses so far, by the name of each {@link MissCause}. */
  Map<String, Long> getMissesByCause();

  /** Returns the evictions so far. */
  long getEvictions();

  /** Returns the pages written, by the name of each {@link WriteCause}. */
  Map<String, Long> getWrites();

  /** Returns how many times a cursor waited for a page. */
  long getLatchWaits();

  /** Returns how many times a miss waited for a frame. */
  long getFrameWaits();

  /** Returns the share of sampled hits that were local. */
  double getLocalShare();

  /** Returns how many pages were placed outside their thread's partition. */
  long getBorrowed();

  /** Returns the migrations so far. */
  long getMigrations();

  /** Returns the median latency so far in nanoseconds, by the name of each {@link Operation}. */
  Map<String, Long> getMedianLatencyNanos();

  /** Returns the 99th percentile so far in nanoseconds, by the name of each {@link Operation}. */
  Map<String, Long> getP99LatencyNanos();

  /** Returns the name of the {@link IoMethod} that the pool obtained. */
  String getIoMethod();

  /** Returns how many reads and writes are in flight. */
  long getTransfersInFlight();

  /** Returns how many pages were read ahead. */
  long getPagesReadAhead();

  /** Returns how many pages were read ahead and never used. */
  long getPagesReadAheadUnused();

  /** Returns what was refused when the pool was built. */
  List<String> getFallbacks();

  /** Returns the estimated hit ratios by size in bytes, if the pool gives advice. */
  Map<Long, Double> getAdvice();

  /**
   * Calls {@link BufferPool#resize}, and so blocks.
   *
   * @throws IOException as that does
   */
  void resize(long bytes) throws IOException;
}
