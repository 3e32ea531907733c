package io.bufferpool;

import io.bufferpool.internal.memory.Memory;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The memory that a pool obtained, which may be less than it asked for.
 *
 * @param segments every segment, in the order of the partitions
 * @param fallbacks one sentence for each thing that was refused, with the reason
 */
public record MemoryReport(List<SegmentInfo> segments, List<String> fallbacks) {
  /** Copies the lists. */
  public MemoryReport {
    segments = List.copyOf(segments);
    fallbacks = List.copyOf(fallbacks);
  }

  /** Returns how cursors reach the bytes of frames, which is the same for every pool of a JVM. */
  public FrameAccess frameAccess() {
    return Memory.access();
  }

  /** Lists the segments, the fallbacks and the way to the frames. */
  @Override
  public String toString() {
    return "MemoryReport[segments=" + segments + ", fallbacks=" + fallbacks + ", frameAccess="
        + frameAccess() + "]";
  }

  /**
   * How cursors reach the bytes of frames. The pool takes the first of these that works without a warning
   * from the JDK. All check the same bounds, and differ only in speed.
   */
  public enum FrameAccess {
    /** By address, through {@code java.lang.foreign}: from JDK 22, where native access is enabled for core. */
    FOREIGN,
    /** By address, through the JDK's unsupported module: up to JDK 23. */
    UNSAFE,
    /** Through {@code ByteBuffer}s, which is slower. {@code -Dbufferpool.frameAccess=buffers} forces it. */
    BUFFERS
  }

  /**
   * One contiguous piece of a partition's memory: its frames, then their descriptors.
   *
   * @param partition the partition that owns it
   * @param node the node that it was meant for
   * @param bytes its length
   * @param backing where it came from
   * @param hugeBytes how much of it is known to lie in huge pages
   * @param policy its memory policy in the kernel's words, such as {@code prefer:0}, {@code bind:1}
   *     or {@code default}; {@code unknown} if the kernel was not asked
   * @param bytesByNode where the kernel says that it lies; empty if the kernel was not asked
   */
  public record SegmentInfo(
      int partition,
      int node,
      long bytes,
      Backing backing,
      long hugeBytes,
      String policy,
      Map<Integer, Long> bytesByNode) {
    /** Copies the map, in the order of the nodes. */
    public SegmentInfo {
      bytesByNode = Collections.unmodifiableMap(new TreeMap<>(bytesByNode));
    }
  }

  /** Where a segment's memory came from. */
  public enum Backing {
    /** Huge pages that an administrator reserved, mapped directly or through hugetlbfs. */
    EXPLICIT_HUGE_PAGES,
    /** Anonymous memory in which the kernel placed transparent huge pages. */
    TRANSPARENT_HUGE_PAGES,
    /** Anonymous memory in base pages. */
    BASE_PAGES,
    /** A direct buffer of the JVM, which counts against {@code -XX:MaxDirectMemorySize}. */
    DIRECT_BUFFER
  }
}
