package io.bufferpool;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * A movable window on one page of a file, in one of three modes.
 *
 * <ul>
 *   <li>{@link #peek} holds nothing. What is read may be garbage until {@link #validate} says true.
 *   <li>{@link #read} holds the page shared: it stays in its frame and nobody changes it.
 *   <li>{@link #write} holds it exclusively. A put marks it dirty.
 * </ul>
 *
 * <p>Moving a cursor releases the page that it was on, even if the move fails. Holds are not
 * reentrant. One thread uses a cursor at a time, and may hand it to another. A cursor that only
 * peeks may be abandoned unclosed.
 *
 * <p>Accessors are little-endian, need no alignment and never block. They throw {@link
 * IllegalStateException} when the cursor is on no page, as do puts without an exclusive hold, and
 * {@link IndexOutOfBoundsException} for a range outside the page. Under a peek that is no longer
 * valid such a range reads as zero instead, so that a torn length leads to a retry.
 *
 * <p>Every move throws {@link IllegalStateException} if the cursor, file or pool is closed, and,
 * {@link #tryPeek} aside, {@link IndexOutOfBoundsException} for a page outside the file. Those that
 * write, and {@link #tryUpgrade}, throw {@link IllegalStateException} if the file is read-only. Only
 * the library implements this interface, and later releases may add methods.
 */
public interface PageCursor extends AutoCloseable {
  /**
   * Moves to a page optimistically. Blocks while it is loaded or held exclusively.
   *
   * @throws PoolTimeoutException if the page or a frame for it cannot be had by the timeout
   * @throws IOException if the store fails
   */
  void peek(long page) throws IOException;

  /**
   * As {@link #peek}, but returns false, on no page, if the page is outside the file. Use it for a
   * page number that was itself read under a peek.
   *
   * @throws IOException as {@link #peek} does
   */
  boolean tryPeek(long page) throws IOException;

  /**
   * Tells whether everything read since the peek came from one version of the page. Can be
   * repeated, stays false once false, and is true under a hold. Never blocks.
   *
   * @throws IllegalStateException if the cursor is on no page
   */
  boolean validate();

  /**
   * Moves to a page and holds it shared. Blocks while it is loaded, held exclusively or promised to
   * a waiting writer.
   *
   * @throws PoolTimeoutException if the page or a frame for it cannot be had by the timeout
   * @throws IOException if the store fails
   */
  void read(long page) throws IOException;

  /**
   * As {@link #read}, but returns false, on no page, instead of waiting for another thread's hold
   * or load, or for a frame. Still blocks on its own I/O if the page is missing.
   *
   * @throws IOException if the store fails
   */
  boolean tryRead(long page) throws IOException;

  /**
   * As {@link #read}, but returns false, on no page, once it has waited for the given time.
   *
   * @throws IOException if the store fails
   */
  boolean tryRead(long page, Duration wait) throws IOException;

  /**
   * Moves to a page and holds it exclusively. Blocks while it is loaded or held.
   *
   * @throws PoolTimeoutException if the page or a frame for it cannot be had by the timeout
   * @throws IOException if the store fails
   */
  void write(long page) throws IOException;

  /**
   * As {@link #write}, but returns false, on no page, instead of waiting for another thread's hold
   * or load, or for a frame. Still blocks on its own I/O if the page is missing.
   *
   * @throws IOException if the store fails
   */
  boolean tryWrite(long page) throws IOException;

  /**
   * As {@link #write}, but returns false, on no page, once it has waited for the given time.
   *
   * @throws IOException if the store fails
   */
  boolean tryWrite(long page, Duration wait) throws IOException;

  /**
   * As {@link #write}, but a page past the end is added as zeros, as is the gap before it. Redo
   * needs this, because a file's growth may not have survived a crash.
   *
   * @throws IOException as {@link #write} does
   */
  void writeOrExtend(long page) throws IOException;

  /**
   * As {@link #writeOrExtend}, but zeroes the page instead of reading it, which counts as a change.
   * It works on a page that is damaged in the store.
   *
   * @throws IOException as {@link #write} does
   */
  void overwrite(long page) throws IOException;

  /**
   * Moves to a new page, as {@link PagedFile#allocate} does with a new cursor, and returns its number.
   *
   * @throws IOException as that does
   */
  long allocate() throws IOException;

  /**
   * As {@link #peek}, but returns false, on no page, unless the page is cached and can be had at
   * once. Never blocks.
   */
  boolean peekIfResident(long page);

  /**
   * As {@link #read}, but returns false, on no page, unless the page is cached and can be had at
   * once. Never blocks.
   */
  boolean readIfResident(long page);

  /**
   * As {@link #write}, but returns false, on no page, unless the page is cached and can be had at
   * once. Never blocks.
   */
  boolean writeIfResident(long page);

  /**
   * Brings one place in each of several pages into the processor's cache, so that the moves which
   * follow do not wait for memory one after another. Batches of 16 to 64 work best.
   *
   * <p>It is only a hint. It does no I/O, counts as no access, and leaves the cursor where it is. It
   * ignores pages that are absent or outside the file, and any offset is allowed. It may even be called after a close.
   * Never blocks.
   *
   * @param pages the numbers of the pages
   * @param offsets for each page, the offset that will be read first
   * @param count how many elements of the two arrays to use
   * @throws IndexOutOfBoundsException if the count is negative or longer than either array
   */
  void preload(long[] pages, int[] offsets, int count);

  /**
   * Takes the exclusive hold without letting go: from a peek if the page is unchanged and unheld,
   * from a shared hold for the only reader. Failure changes nothing. Never blocks.
   *
   * @throws IllegalStateException if the cursor is on no page
   */
  boolean tryUpgrade();

  /**
   * Takes the exclusive hold, as {@link #tryUpgrade} does if it can. Otherwise it lets go of the page and waits for it
   * as {@link #write} does, so two upgrades cannot deadlock.
   *
   * @return whether what was read before still stands. The page is held exclusively in either case
   * @throws IOException as {@link #write} does; the cursor is then on no page
   * @throws IllegalStateException if the cursor is on no page
   */
  boolean upgrade() throws IOException;

  /**
   * Turns a peek into a shared hold if the page is unchanged, so that what was read stands. True
   * under a hold, and false if {@link #read} would have to wait. Failure changes nothing. Never blocks.
   *
   * @throws IllegalStateException if the cursor is on no page
   */
  boolean tryShare();

  /**
   * Turns an exclusive hold into a shared one, with no writer in between. Never blocks.
   *
   * @throws IllegalStateException without an exclusive hold
   */
  void downgrade();

  /** Leaves the page, if on one. The cursor can be moved again. Never blocks. */
  void release();

  /**
   * Returns the number of the page. Never blocks.
   *
   * @throws IllegalStateException if the cursor is on no page
   */
  long pageNumber();

  /** Returns the size of a page in bytes. Never blocks or throws. */
  int pageSize();

  /**
   * Says where the log record of this hold's change ends, and marks the page dirty. The page keeps
   * its greatest LSN, and is not written before the log is durable up to it, so never if it
   * lies past the log's end. 0 stands for no record, and the write waits for none. Never blocks.
   *
   * <p>In a logged file, releasing a changed page with neither this nor {@link #markUnlogged} fails
   * the file for good, because that is what an exception halfway through a change looks like.
   *
   * @throws IllegalArgumentException if the LSN is negative
   * @throws IllegalStateException without an exclusive hold
   */
  void setLsn(long lsn);

  /**
   * Says that this hold's change is complete and deliberately not logged. Never blocks.
   *
   * <p><b>The log then has no image of the page.</b> If a crash tears the write of this change, redo cannot repair the
   * page, and what it held at the last checkpoint is lost too. Use this only if {@link #needsFullImage} is false, as it
   * is under a double-write file, or for a page that the engine can rebuild.
   *
   * @throws IllegalStateException without an exclusive hold
   */
  void markUnlogged();

  /**
   * Says that the page's bytes are as they were before this hold, in spite of any puts or views so far. Releasing it
   * then neither dirties it nor needs an LSN. Earlier changes are still written. Never blocks.
   *
   * @throws IllegalStateException without an exclusive hold
   */
  void markUnchanged();

  /**
   * Tells whether the log needs a whole image of this page, against a torn write: it does unless the page, before this
   * hold, is known to have had a logged change since the latest redo point. Ask before appending the record and again
   * after; if the answer has turned true, log an image before releasing. Always false in a file that is not logged, or
   * that a {@linkplain BufferPool.Builder#doubleWrite(java.nio.file.Path) double-write file} protects. Never blocks.
   *
   * @throws IllegalStateException without an exclusive hold
   */
  boolean needsFullImage();

  /** Reads the {@code byte} at an offset in the page. */
  byte getByte(int offset);

  /** Writes a {@code byte} at an offset in the page. */
  void putByte(int offset, byte value);

  /** Reads the {@code short} at an offset in the page. */
  short getShort(int offset);

  /** Writes a {@code short} at an offset in the page. */
  void putShort(int offset, short value);

  /** Reads the {@code char} at an offset in the page. */
  char getChar(int offset);

  /** Writes a {@code char} at an offset in the page. */
  void putChar(int offset, char value);

  /** Reads the {@code int} at an offset in the page. */
  int getInt(int offset);

  /** Writes an {@code int} at an offset in the page. */
  void putInt(int offset, int value);

  /** Reads the {@code long} at an offset in the page. */
  long getLong(int offset);

  /** Writes a {@code long} at an offset in the page. */
  void putLong(int offset, long value);

  /** Reads the {@code float} at an offset in the page. */
  float getFloat(int offset);

  /** Writes a {@code float} at an offset in the page. */
  void putFloat(int offset, float value);

  /** Reads the {@code double} at an offset in the page. */
  double getDouble(int offset);

  /** Writes a {@code double} at an offset in the page. */
  void putDouble(int offset, double value);

  /** Copies {@code length} bytes from an offset in the page into an array. */
  void getBytes(int offset, byte[] target, int targetOffset, int length);

  /** Fills an array from an offset in the page. */
  void getBytes(int offset, byte[] target);

  /** Fills what remains of a buffer from an offset in the page, and advances its position. */
  void getBytes(int offset, ByteBuffer target);

  /**
   * Compares {@code length} bytes at an offset in the page with a whole key, in the order of {@link
   * java.util.Arrays#compareUnsigned(byte[], byte[])}. It copies nothing, and works under a peek.
   *
   * @return a negative number, zero or a positive number as the page's bytes come before the key,
   *     equal it or come after it. A range outside the page gives zero under a peek that is no longer
   *     valid
   */
  int compareUnsigned(int offset, int length, byte[] key);

  /** Copies {@code length} bytes of an array to an offset in the page. */
  void putBytes(int offset, byte[] source, int sourceOffset, int length);

  /** Copies a whole array to an offset in the page. */
  void putBytes(int offset, byte[] source);

  /** Copies what remains of a buffer to an offset in the page, and advances its position. */
  void putBytes(int offset, ByteBuffer source);

  /** Copies bytes within the page. The two ranges may overlap. */
  void copyWithin(int fromOffset, int toOffset, int length);

  /**
   * Copies bytes to the page of a cursor that holds it exclusively, which may be in another pool.
   * Under a peek that is no longer valid it may copy garbage, or nothing.
   */
  void copyTo(int offset, PageCursor target, int targetOffset, int length);

  /** Sets {@code length} bytes from an offset in the page to one value. */
  void fill(int offset, int length, byte value);

  /**
   * Returns a little-endian view of the page: read-only under a shared hold, and marking the page
   * dirty under an exclusive one. <b>Do not use it after release or downgrade:</b> Java cannot
   * revoke it, and it would then reach whatever page has the frame.
   *
   * @throws IllegalStateException without a hold
   */
  ByteBuffer buffer();

  /** As {@link #buffer}, but read-only under either hold, so it never marks the page dirty. */
  ByteBuffer readOnlyBuffer();

  /** Releases the page, publishes the cursor's hit count and ends its use. Never blocks. */
  @Override
  void close();
}
