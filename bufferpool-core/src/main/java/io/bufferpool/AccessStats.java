package io.bufferpool;

import org.HdrHistogram.Histogram;

/**
 * The counters that every snapshot has. No method blocks or throws. Only the library implements
 * this interface, and later releases may add methods.
 */
public interface AccessStats {
  /**
   * Returns how many accesses found their page cached. Cursors publish hits in batches and when they close, so each
   * open one may be up to 1,024 behind. Once more than a few dozen peeking cursors are unclosed, an estimate stands in
   * for what they have not published, so that abandoned ones count too.
   */
  long hits();

  /** Returns exactly how many accesses had to load their page. A scan's pages count, and new ones do not. */
  long misses();

  /**
   * Returns how many of the misses had one cause. It is an estimate for a file that is too large for a flat page table,
   * where the pool forgets how a page left and counts a first touch.
   */
  long misses(MissCause cause);

  /** Returns how many pages were given up to make room for others. */
  long evictions();

  /** Returns how many pages were written to their store. */
  long writes();

  /** Returns how many pages were written for one cause. */
  long writes(WriteCause cause);

  /** Returns how many pages have changes that no write has taken yet. */
  long dirtyPages();

  /**
   * Returns how many pages are held. Holds are counted nowhere, since that would slow every hit, so
   * unlike the rest this is found when it is first called, by looking at each cached page.
   */
  long heldPages();

  /**
   * Returns a new histogram of how long an operation took, in nanoseconds. Reads of a single page are sampled, so
   * their count is an estimate.
   */
  Histogram latencyNanos(Operation operation);

  /** Returns how many sampled hits found their page on their thread's node. */
  long localSamples();

  /** Returns how many sampled hits found their page on another node. */
  long remoteSamples();

  /** Returns how many pages were given a frame, whether loaded or new. */
  long allocations();

  /** Returns how many pages were given a frame outside their thread's own partition. */
  long borrowed();

  /** Returns how many pages were moved to the node that uses them. */
  long migrations();

  /** Returns the share of sampled hits that were local, from 0 to 1; 1 if there are none. */
  default double localShare() {
    long samples = localSamples() + remoteSamples();
    return samples == 0 ? 1 : (double) localSamples() / samples;
  }

  /** Returns how many pages were loaded by scans, prefetching, prewarming and warm restarts. */
  long pagesReadAhead();

  /** Returns how many of those pages left their frames without having been used. */
  long pagesReadAheadUnused();

  /** Returns how many reads and writes have begun and not yet ended. */
  long transfersInFlight();

  /**
   * Returns a new histogram of the bytes in each {@link Operation#READ} or {@link Operation#WRITE}. For others it is
   * empty.
   */
  Histogram transferBytes(Operation operation);

  /** Returns how many times a cursor waited for a page that was held or being loaded. */
  long latchWaits();

  /** Returns how many times a miss waited because no frame could be had. */
  long frameWaits();
}
