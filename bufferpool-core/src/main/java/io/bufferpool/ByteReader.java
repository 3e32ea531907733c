package io.bufferpool;

import java.io.IOException;

/**
 * Reads a file by byte position, across pages. It only peeks, and retries by itself, so it holds nothing between calls
 * and may be abandoned unclosed. What one call reads from one page is of one version of that page. Values are
 * little-endian and need no alignment. One thread uses a reader at a time.
 *
 * <p>Every read blocks as {@link PageCursor#peek} does. It throws {@link java.io.EOFException} if its range passes the
 * file's end, {@link IndexOutOfBoundsException} for a negative position or a range outside its array, and
 * {@link IllegalStateException} once the reader or its handle is closed. Only the library implements this interface,
 * and later releases may add methods.
 */
public interface ByteReader extends AutoCloseable {
  /** Reads the {@code byte} at a position. */
  byte getByte(long position) throws IOException;

  /** Reads the {@code short} at a position. */
  short getShort(long position) throws IOException;

  /** Reads the {@code int} at a position. */
  int getInt(long position) throws IOException;

  /** Reads the {@code long} at a position. */
  long getLong(long position) throws IOException;

  /** Reads {@code count} bytes from a position into an array. */
  void getBytes(long position, byte[] target, int offset, int count) throws IOException;

  /** Reads {@code count} ints from a position into an array. */
  void getInts(long position, int[] target, int offset, int count) throws IOException;

  /** Reads {@code count} longs from a position into an array. */
  void getLongs(long position, long[] target, int offset, int count) throws IOException;

  /** Reads {@code count} floats from a position into an array. */
  void getFloats(long position, float[] target, int offset, int count) throws IOException;

  /** Publishes its hit count and ends its use. Never blocks. */
  @Override
  void close();
}
