package io.bufferpool;

/**
 * A snapshot of one file's counters since it was opened. Its latencies are to one significant digit. No method blocks.
 * Only the library implements this interface, and later releases may add methods.
 */
public interface FileStats extends AccessStats {
  /**
   * Returns what happened since an earlier snapshot. Levels, such as dirty pages, are this one's.
   *
   * @throws IllegalArgumentException unless it is an earlier snapshot of the same open file
   */
  FileStats minus(FileStats earlier);
}
