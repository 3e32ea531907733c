package io.bufferpool.internal.spi;

import io.bufferpool.MemoryReport;
import java.nio.ByteBuffer;
import java.util.List;

/** One piece of off-heap memory. */
public interface Segment {
  /**
   * Returns a direct buffer of at least the requested length, which starts on a huge page boundary
   * if it is as large as a huge page, and on a base page boundary otherwise.
   */
  ByteBuffer buffer();

  /** Says what the memory is and where it lies now. */
  MemoryReport.SegmentInfo describe();

  /** Returns a sentence for each thing that was asked for and refused. */
  List<String> fallbacks();

  /**
   * Says which range of the buffer is not in use, in place of any earlier one with the same end. Its memory goes back
   * if the platform can do that, and it stays safe to read. What is in use again gets memory as at first, with any
   * contents.
   *
   * @throws io.bufferpool.PoolMemoryException if that cannot be had
   */
  default void setUnused(int from, int to) {}

  /**
   * Gives the memory back as far as is safe. The buffer and all views of it must stay readable and
   * writable while any is reachable, because an optimistic reader may come late. Idempotent.
   */
  void release();
}
