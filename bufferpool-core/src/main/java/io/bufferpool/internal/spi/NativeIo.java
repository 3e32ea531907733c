package io.bufferpool.internal.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Reads and writes local files by address, without the JDK's channels. A result is the count of bytes, or a negative
 * number after any failure. Core repeats a transfer that was short or failed through the file's store, which also
 * gives the proper exception.
 */
public interface NativeIo {
  /** What {@link Ring#poll} returns if no transfer has ended. */
  long NONE = -1;

  /** Returns the address of a direct buffer. */
  long addressOf(ByteBuffer buffer);

  /**
   * Opens another descriptor of a file that the process has open. Closing it drops the process's locks on the file.
   *
   * @param fileKey the file's identity, which the path must still have
   * @throws IOException if that cannot be done; no lock has then been dropped
   */
  File open(Path path, Object fileKey, boolean readOnly, boolean direct) throws IOException;

  /** A descriptor. Thread-safe. */
  interface File {
    /** Makes one blocking transfer. */
    long transfer(boolean write, long address, int bytes, long position);

    /**
     * Makes a ring for this file.
     *
     * @param slots the most transfers in flight
     * @param maxPieces the most pieces of memory in one transfer
     */
    Ring newRing(int slots, int maxPieces) throws IOException;

    /** Closes it. No transfer may be in flight. */
    void close();
  }

  /** Transfers in flight, each in a numbered slot. One thread at a time may prepare and submit, and one may poll. */
  interface Ring {
    /** Queues a transfer between the file and some pieces of memory of one size. */
    void prepare(
        int slot, boolean write, long position, long[] addresses, int pieces, int pieceBytes);

    /** Hands the queued transfers to the kernel. Returns how many of the last it refused, which are then forgotten. */
    int submit();

    /** Returns the slot of a transfer that has ended in the upper half, and its result in the lower, or {@link #NONE}. */
    long poll();

    /** Blocks until a transfer has ended, for a millisecond at most. Any thread may call it, at any time. */
    void await();

    /** Closes it. No transfer may be in flight, and no thread may prepare, submit or poll any more. */
    void close();
  }
}
