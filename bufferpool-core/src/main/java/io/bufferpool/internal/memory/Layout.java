package io.bufferpool.internal.memory;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * How a pool's frames are cut into segments.
 *
 * <pre>
 * segment = | frame | frame | ... | descriptor | descriptor | ... |
 * </pre>
 *
 * <p>A partition's segments have consecutive numbers, and all but its last hold 1 GiB of frames.
 */
public final class Layout {
  private static final int SEGMENT_SHIFT = 30;
  static final int DESCRIPTOR_BYTES = 64;

  private final int pageShift;
  private final Extent[] segments;
  private final int[] firstSegments;

  /** One segment: its partition, the index there of its first frame, and how many frames it has. */
  record Extent(int partition, int firstFrame, int frames) {}

  public Layout(int pageSize, int[] framesByPartition) {
    pageShift = Integer.numberOfTrailingZeros(pageSize);
    firstSegments = new int[framesByPartition.length];
    int framesPerSegment = 1 << (SEGMENT_SHIFT - pageShift);
    List<Extent> extents = new ArrayList<>();
    for (int partition = 0; partition < framesByPartition.length; partition++) {
      firstSegments[partition] = extents.size();
      for (int left = framesByPartition[partition]; left > 0; left -= framesPerSegment) {
        extents.add(new Extent(
            partition, framesByPartition[partition] - left, Math.min(left, framesPerSegment)));
      }
    }
    segments = extents.toArray(Extent[]::new);
  }

  /** Returns the off-heap bytes that a number of frames take, with their descriptors. */
  public static long bytesFor(long frames, int pageSize) {
    return frames * (pageSize + DESCRIPTOR_BYTES);
  }

  /** Returns the length of each segment. */
  public List<Long> segmentBytes() {
    return Arrays.stream(segments)
        .map(extent -> bytesFor(extent.frames(), 1 << pageShift))
        .toList();
  }

  int pageShift() {
    return pageShift;
  }

  List<Extent> segments() {
    return Arrays.asList(segments);
  }

  Extent extent(int segment) {
    return segments[segment];
  }

  /** Returns the number of the segment that has one of a partition's frames. */
  int segment(int partition, int frame) {
    return firstSegments[partition] + (frame >>> (SEGMENT_SHIFT - pageShift));
  }

  /** Returns where one of a partition's frames begins in its segment. */
  int offset(int frame) {
    return (frame << pageShift) & ((1 << SEGMENT_SHIFT) - 1);
  }
}
