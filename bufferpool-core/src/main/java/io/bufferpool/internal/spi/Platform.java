package io.bufferpool.internal.spi;

import io.bufferpool.PoolMemoryException;
import io.bufferpool.Topology;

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

  /** Confines the calling thread, which is the pool's own, to a node, if that can be done. */
  default void moveCurrentThreadTo(int node) {}
}
