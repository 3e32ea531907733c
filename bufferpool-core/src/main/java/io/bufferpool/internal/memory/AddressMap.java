package io.bufferpool.internal.memory;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Where a pool's segments begin. It keeps no memory mapped, so it can outlive the pool. */
final class AddressMap {
  private final long[] bases;
  private final long[] sortedBases;
  private final int[] sortedSegments;

  AddressMap(long[] bases) {
    this.bases = bases;
    sortedSegments = IntStream.range(0, bases.length)
        .boxed()
        .sorted(Comparator.comparingLong(segment -> bases[segment]))
        .mapToInt(Integer::intValue)
        .toArray();
    sortedBases =
        Arrays.stream(sortedSegments).mapToLong(segment -> bases[segment]).toArray();
  }

  long base(int segment) {
    return bases[segment];
  }

  /** Returns the number of the segment that an address lies in. */
  int segment(long address) {
    int low = 0;
    for (int count = sortedBases.length; count > 1; count -= count >>> 1) {
      int middle = low + (count >>> 1);
      low = sortedBases[middle] <= address ? middle : low;
    }
    assert (address - sortedBases[low]) >>> 31 == 0 : "invariant 8: an address lies in a segment";
    return sortedSegments[low];
  }

  /** Returns the offset of an address in its segment. */
  int offset(long address) {
    return (int) (address - bases[segment(address)]);
  }
}
