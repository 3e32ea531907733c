package io.bufferpool;

/** How a pool keeps several transfers of a file in flight. */
public enum IoMethod {
  /** {@link #IO_URING} where it can be had, and else {@link #THREADS}. */
  AUTO,
  /**
   * Linux's io_uring, for local files. It needs {@code bufferpool-numa} and Linux 5.11 or later. Other stores
   * still use threads.
   */
  IO_URING,
  /** A thread of the pool's for each transfer in flight. It works everywhere, and with any store. */
  THREADS
}
