package io.bufferpool.numa;

import io.bufferpool.internal.spi.NativeIo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;

/** All that this module asks of the kernel, files aside. Memory is private and anonymous. */
interface Libc {
  int MADV_DONTNEED = 4;
  int MADV_HUGEPAGE = 14;
  int MADV_NOHUGEPAGE = 15;
  int MADV_POPULATE_WRITE = 23;

  /** Returns the size of a base page. */
  int pageSize();

  /** Returns the CPU of the calling thread, or -1. */
  int currentCpu();

  /** Confines the calling thread to some CPUs. */
  void pin(BitSet cpus) throws ErrnoException;

  /** Maps addresses that cannot be accessed yet. */
  long reserve(long length) throws ErrnoException;

  /** Makes reserved addresses readable and writable. */
  void commit(long address, long length) throws ErrnoException;

  /** Maps explicit huge pages of one size. */
  long mapHuge(long length, long hugePageSize) throws ErrnoException;

  /** Replaces a mapping, in one step, with untouched memory. */
  void blank(long address, long length) throws ErrnoException;

  void unmap(long address, long length) throws ErrnoException;

  void advise(long address, long length, int advice) throws ErrnoException;

  /** Has the kernel fault in one page and leaves it zero; fails where a store would be SIGBUS. */
  void touch(long address) throws ErrnoException;

  void bind(long address, long length, Policy policy) throws ErrnoException;

  /** Returns the policy of the mapping at an address. */
  Policy policyAt(long address) throws ErrnoException;

  /** Returns the policy of the calling thread, such as {@code numactl} sets. */
  Policy threadPolicy() throws ErrnoException;

  /** Returns the node of the page at each address, or a negative number if it has none. */
  int[] nodesOf(long[] addresses) throws ErrnoException;

  /** Returns a buffer over mapped memory. Every view of it keeps it reachable. */
  ByteBuffer wrap(long address, int length);

  /** Returns io_uring and the calls that go with it, having tried that they work. */
  NativeIo nativeIo() throws IOException;
}
