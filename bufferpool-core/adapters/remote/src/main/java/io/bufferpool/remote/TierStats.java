package io.bufferpool.remote;

/**
 * What a {@link DiskTier} has done since it was opened. Only the library implements this interface, and later releases
 * may add methods.
 */
public interface TierStats {
  /** Returns the reads that the disk has served. */
  ReadStats hits();

  /** Returns the ranges that were fetched from origins. Each is one request, unless the origin's reply is short. */
  ReadStats fetches();

  /** Returns how many misses waited for another's fetch, and so made no request. */
  long sharedFetches();

  /** Returns the bytes of the slots that hold a chunk now. */
  long usedBytes();

  /** Returns how many chunks were dropped to make room. */
  long evictions();

  /** Returns how many chunks, labels and headers have failed their checks. */
  long damaged();

  /** Returns how many operations the disk has failed. */
  long diskErrors();
}
