package io.bufferpool.internal.memory;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How a pool's frames are cut into segments. It is immutable, and a pool that grows makes a longer one.
 *
 * <pre>
 * segment = | frame | frame | ... | descriptor | descriptor | ... |
 * </pre>
 *
 * <p>A segment holds at most 1 GiB of frames. Segments keep their numbers and their frames for the pool's life, so no
 * address ever moves.
 */
public final class Layout {
  private static final int SEGMENT_SHIFT = 30;
  static final int DESCRIPTOR_BYTES = 64;

  private final int pageShift;
  private final Extent[] segments;

  /** For each partition: the numbers of its segments, and the first frame of each. */
  private final int[][] numbers;

  private final int[][] firstFrames;

  /** One segment: its partition, the index there of its first frame, and how many frames it has. */
  record Extent(int partition, int firstFrame, int frames) {}

  public Layout(int pageSize, int[] framesByPartition) {
    this(Integer.numberOfTrailingZeros(pageSize), List.of(), framesByPartition);
  }

  private Layout(int pageShift, List<Extent> before, int[] framesByPartition) {
    this.pageShift = pageShift;
    int framesPerSegment = 1 << (SEGMENT_SHIFT - pageShift);
    int[] covered = new int[framesByPartition.length];
    before.forEach(extent -> covered[extent.partition()] += extent.frames());
    List<Extent> extents = new ArrayList<>(before);
    for (int partition = 0; partition < framesByPartition.length; partition++) {
      for (int left = framesByPartition[partition] - covered[partition];
          left > 0;
          left -= framesPerSegment) {
        extents.add(new Extent(
            partition, framesByPartition[partition] - left, Math.min(left, framesPerSegment)));
      }
    }
    segments = extents.toArray(Extent[]::new);
    Map<Integer, List<Integer>> byPartition = IntStream.range(0, segments.length)
        .boxed()
        .collect(Collectors.groupingBy(number -> segments[number].partition()));
    numbers = IntStream.range(0, covered.length)
        .mapToObj(partition -> byPartition.getOrDefault(partition, List.of()).stream()
            .mapToInt(Integer::intValue)
            .toArray())
        .toArray(int[][]::new);
    firstFrames = Arrays.stream(numbers)
        .map(own ->
            Arrays.stream(own).map(number -> segments[number].firstFrame()).toArray())
        .toArray(int[][]::new);
  }

  /** Returns this layout with the further segments that give each partition at least so many frames. */
  Layout grownTo(int[] framesByPartition) {
    return new Layout(pageShift, segments(), framesByPartition);
  }

  /** Returns the off-heap bytes that a number of frames take, with their descriptors. */
  public static long bytesFor(long frames, int pageSize) {
    return frames * (pageSize + DESCRIPTOR_BYTES);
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

  /** Returns how many frames a partition's segments have. */
  int framesOf(int partition) {
    return Arrays.stream(numbers[partition])
        .map(number -> segments[number].frames())
        .sum();
  }

  /** Returns the number of the segment that has one of a partition's frames. */
  int segment(int partition, int frame) {
    int[] own = numbers[partition];
    if (own.length == 1) {
      return own[0];
    }
    int found = Arrays.binarySearch(firstFrames[partition], frame);
    return own[found >= 0 ? found : -found - 2];
  }

  /** Returns where a frame of a partition begins in its segment. */
  int offset(int segment, int frame) {
    return (frame - segments[segment].firstFrame()) << pageShift;
  }
}
