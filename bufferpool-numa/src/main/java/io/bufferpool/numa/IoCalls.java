package io.bufferpool.numa;

import java.nio.ByteBuffer;

/**
 * The system calls of I/O. Each returns the negated error number if it fails, and none allocates heap for a transfer.
 */
interface IoCalls {
  /** Makes a system call whose arguments are all numbers or addresses. */
  long call(long number, long a, long b, long c, long d, long e, long f);

  /** Makes a system call whose second argument is the address of a copy of some numbers. */
  long call(long number, long a, long[] b, long c, long d, long e, long f);

  /** Opens a file. */
  int openFile(String path, int flags);

  long addressOf(ByteBuffer buffer);

  /** Returns a buffer over mapped memory. */
  ByteBuffer wrap(long address, int length);
}
