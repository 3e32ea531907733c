package io.bufferpool.internal.spi;

import io.bufferpool.PoolMemoryException;
import io.bufferpool.Topology;
import java.io.IOException;

/** A machine's nodes and the means to get memory on them. Thread-safe. */
public interface Platform {
  /** Returns the nodes; the same object each time. */
  Topology topology();

  /**
   * Returns zeroed, populated memory.
   *
   * @throws PoolMemoryException if there is none, or a required property is refused
   */
  Segment allocate(SegmentRequest request);

  /**
   * Returns the means to read and write files through io_uring.
   *
   * @throws IOException if it cannot be had; the message gives the cause and the remedy
   */
  NativeIo nativeIo() throws IOException;

  /** Confines the calling thread, which is the pool's own, to a node, if that can be done. */
  default void moveCurrentThreadTo(int node) {}
}
