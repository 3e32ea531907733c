package io.bufferpool;

/**
 * A range of pages that several workers share, so that each page is visited once, on the node that has it if possible.
 * A worker takes the pages that were on its own node when the scan was made, then absent ones in runs, which load on
 * its node, and last helps the others. Only the library implements this interface, and later releases may add methods.
 */
public interface ParallelScan {
  /**
   * Returns one worker's scan, which holds each of its pages shared. If it is closed early, the pages that it had taken
   * go back to the others. Thread-safe, and never blocks.
   *
   * @throws IllegalStateException if the file is closed
   */
  PageScan join();
}
