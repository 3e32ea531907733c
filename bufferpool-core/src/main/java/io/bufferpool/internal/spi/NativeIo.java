package io.bufferpool.internal.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Reads and writes local files by address, without the JDK's channels. A result is the count of bytes, or a negative
 * number after any failure. Core repeats a transfer that was short or failed through the file's store, which also
 * gives the proper exception.
 *
 * <p>A <em>vector</em> names pieces of memory, each by its address and then its length.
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

  /**
   * Makes a ring.
   *
   * @param slots the most transfers in flight
   * @param maxPieces the most pieces of memory in one transfer
   */
  Ring newRing(int slots, int maxPieces) throws IOException;

  /** A descriptor. Thread-safe. */
  interface File {
    /** Returns a number that all files of its file system have, and no others. */
    long fileSystem();

    /** Makes one blocking transfer. */
    long transfer(boolean write, long address, int bytes, long position);

    /** Reads only what the OS has in its cache. The OS may begin to fetch the rest. */
    long readCached(long[] vector, int pieces, long position);

    /** Closes it. No transfer may be in flight. */
    void close();
  }

  /**
   * Transfers in flight, each in a numbered slot. One thread at a time may use it, except for {@link #wake}. A result
   * comes only while the thread that submitted the transfer is alive, and not blocked in another system call.
   */
  interface Ring {
    /** The most transfers that may be prepared for one {@link #submit}. */
    int MAX_BATCH = 128;

    /** Queues a transfer between a file and some pieces of memory. */
    void prepare(int slot, File file, boolean write, long[] vector, int pieces, long position);

    /** Hands the queued transfers to the kernel. Returns how many of the last it refused, which are then forgotten. */
    int submit();

    /**
     * Returns the slot of a transfer that has ended in the upper half, and its result in the lower, or {@link #NONE}.
     */
    long poll();

    /** Blocks until a transfer has ended, {@link #wake} is called, or a time of under a second has passed. */
    void await(long nanos);

    /** Ends the present or the next {@link #await}. Any thread may call it, even after the close. */
    void wake();

    /** Closes it. No transfer may be in flight. */
    void close();
  }
}
