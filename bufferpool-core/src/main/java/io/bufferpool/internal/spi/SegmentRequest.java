package io.bufferpool.internal.spi;

import io.bufferpool.Demand;

/**
 * What a partition asks of a {@link Platform}.
 *
 * @param partition the asking partition, to be repeated in the report
 * @param node the id of the node that the memory should lie on
 * @param bytes the least length, at most 1.25 GiB
 */
public record SegmentRequest(int partition, int node, int bytes, Demand hugePages, Demand binding) {
  private static final long SMALL_WASTE = 2 << 20;

  /** Tells whether huge pages of a size waste at most an eighth of a segment, or 2 MiB once it fills one. */
  public static boolean suits(long size, long bytes) {
    long waste = Math.floorMod(-bytes, size);
    return waste <= bytes / 8 || (bytes >= size && waste <= SMALL_WASTE);
  }
}
