package io.bufferpool;

/**
 * Files that share a part of a pool. Other files never push the group's pages below its minimum, but may use what it
 * leaves idle. At its maximum the group replaces its own pages, and passes it only by a page for each miss that finds
 * none to give. All methods are thread-safe. Only the library implements this interface, and later releases may add
 * methods.
 */
public interface FileGroup {
  /** Returns its name. Never blocks. */
  String name();

  /** Returns its minimum, as it was given. The pool rounds it up to whole pages. Never blocks. */
  long minBytes();

  /** Returns its maximum, as it was given. The pool rounds it down to whole pages. Never blocks. */
  long maxBytes();

  /**
   * Changes both limits. Clean pages over a lower maximum go at once, and dirty ones at the group's next misses. Waits
   * for no page.
   *
   * @throws IllegalArgumentException as {@link BufferPool#group} does; nothing has then changed
   */
  void setLimits(long minBytes, long maxBytes);

  /** Returns how many pages of its files are cached or being loaded. Never blocks. */
  long residentPages();

  /** Returns the sums of its files' counters, with those that have closed. Never blocks. */
  FileStats stats();

  /**
   * Ends the group, with its minimum and its JMX bean, and frees its name. Its figures can still be read. Removing it
   * again does nothing. Never blocks.
   *
   * @throws IllegalStateException if a file of the group is open; nothing has then changed
   */
  void remove();
}
