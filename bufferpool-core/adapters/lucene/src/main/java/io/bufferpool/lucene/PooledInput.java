package io.bufferpool.lucene;

import io.bufferpool.ByteReader;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import java.io.EOFException;
import java.io.IOException;
import java.util.Objects;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.RandomAccessInput;
import org.apache.lucene.util.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * A file, or a slice of one. Each clone has a reader of its own, which holds nothing, since Lucene never closes
 * clones. Small reads in sequence come from a window on the heap, so that a page is validated once for many of
 * them. The window cannot go stale, because Lucene writes each file once.
 *
 * <p>Methods with no {@code @Override} are Lucene 10's.
 */
final class PooledInput extends IndexInput implements RandomAccessInput {
  /** After a seek it copies little, since a lookup reads little. Each further copy is longer. */
  private static final int FIRST_FILL = 32;

  private static final int GROWTH = 4;
  private static final int MAX_FILL = 1024;
  private static final byte[] NO_BYTES = {};

  private final PagedFile file;
  private final long start;
  private final long end;
  private ByteReader reader;
  private Ring ring;

  /** The input that closes the file, which may be this one. */
  private final PooledInput owner;

  /** Is read on the owner, so that no clone serves its window after the file is closed. */
  private boolean closed;

  /** A copy of the file's bytes from {@code windowStart} on, of which {@code next} is read next. */
  private byte[] window = NO_BYTES;

  private long windowStart;
  private int next;
  private int filled;
  private int fillBytes = FIRST_FILL;

  PooledInput(
      String description,
      PagedFile file,
      long start,
      long length,
      Ring ring,
      @Nullable PooledInput owner) {
    super(description);
    this.file = file;
    this.start = start;
    this.end = start + length;
    this.windowStart = start;
    this.ring = ring;
    this.owner = owner == null ? this : owner;
    this.reader = newReader();
  }

  private ByteReader newReader() {
    try {
      return file.reader(ring);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public byte readByte() throws IOException {
    int index = take(Byte.BYTES);
    return window[index];
  }

  @Override
  public byte readByte(long offset) throws IOException {
    try {
      return reader.getByte(locate(offset, Byte.BYTES));
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public short readShort() throws IOException {
    int index = take(Short.BYTES);
    return (short) BitUtil.VH_LE_SHORT.get(window, index);
  }

  @Override
  public short readShort(long offset) throws IOException {
    try {
      return reader.getShort(locate(offset, Short.BYTES));
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public int readInt() throws IOException {
    int index = take(Integer.BYTES);
    return (int) BitUtil.VH_LE_INT.get(window, index);
  }

  @Override
  public int readInt(long offset) throws IOException {
    try {
      return reader.getInt(locate(offset, Integer.BYTES));
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public long readLong() throws IOException {
    int index = take(Long.BYTES);
    return (long) BitUtil.VH_LE_LONG.get(window, index);
  }

  @Override
  public long readLong(long offset) throws IOException {
    try {
      return reader.getLong(locate(offset, Long.BYTES));
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public void readBytes(byte[] target, int offset, int count) throws IOException {
    if (count >= 0 && (count <= FIRST_FILL || count <= filled - next)) {
      int index = take(count);
      System.arraycopy(window, index, target, offset, count);
    } else {
      readBytes(getFilePointer(), target, offset, count);
      skip(count);
    }
  }

  @Override
  public void readInts(int[] target, int offset, int count) throws IOException {
    long bytes = (long) count * Integer.BYTES;
    try {
      reader.getInts(locate(getFilePointer(), bytes), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
    skip(bytes);
  }

  @Override
  public void readLongs(long[] target, int offset, int count) throws IOException {
    long bytes = (long) count * Long.BYTES;
    try {
      reader.getLongs(locate(getFilePointer(), bytes), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
    skip(bytes);
  }

  @Override
  public void readFloats(float[] target, int offset, int count) throws IOException {
    long bytes = (long) count * Float.BYTES;
    try {
      reader.getFloats(locate(getFilePointer(), bytes), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
    skip(bytes);
  }

  @SuppressWarnings("MissingOverride")
  public void readBytes(long from, byte[] target, int offset, int count) throws IOException {
    try {
      reader.getBytes(locate(from, count), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  /** Moves past the next few bytes, and returns where they are in the window. */
  private int take(int bytes) throws IOException {
    if (bytes > filled - next || owner.closed) {
      fill(bytes);
    }
    next += bytes;
    return next - bytes;
  }

  /** Fills the window from the present position. It enters a further page only for bytes that are needed. */
  private void fill(int needed) throws IOException {
    long from = locate(getFilePointer(), needed);
    long leftInPage = file.pageSize() - (from & (file.pageSize() - 1));
    int bytes = (int) Math.max(needed, Math.min(fillBytes, Math.min(leftInPage, end - from)));
    if (window.length < fillBytes) {
      window = new byte[fillBytes];
    }
    empty(from);
    readBytes(from - start, window, 0, bytes);
    filled = bytes;
    fillBytes = Math.min(GROWTH * fillBytes, MAX_FILL);
  }

  private void skip(long bytes) {
    moveTo(windowStart + next + bytes);
  }

  /** Tells whether the new position lies in the window. */
  private boolean moveTo(long position) {
    long index = position - windowStart;
    if (index < 0 || index > filled) {
      empty(position);
      return false;
    }
    next = (int) index;
    return true;
  }

  private void empty(long position) {
    windowStart = position;
    next = 0;
    filled = 0;
  }

  private long locate(long offset, long bytes) throws EOFException {
    if (offset < 0 || offset > end - start - bytes) {
      throw outside(offset);
    }
    return start + offset;
  }

  @Override
  public long getFilePointer() {
    return windowStart + next - start;
  }

  @Override
  public void seek(long offset) throws IOException {
    if (!moveTo(locate(offset, 0))) {
      fillBytes = FIRST_FILL;
    }
  }

  @Override
  public long length() {
    return end - start;
  }

  /** Starts loading the pages of a range that are not cached. */
  public void prefetch(long offset, long length) {
    Objects.checkFromIndexSize(offset, length, length());
    try {
      long first = firstAbsent(start + offset, start + offset + length);
      if (first >= 0) {
        file.prefetch(first, (start + offset + length - 1) / file.pageSize() + 1);
      }
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  private long firstAbsent(long from, long to) {
    for (long page = from / file.pageSize(); from < to && page * file.pageSize() < to; page++) {
      if (file.nodeOf(page) < 0) {
        return page;
      }
    }
    return -1;
  }

  /** Follows new advice, such as a merge gives for a file that searches have open. */
  public void updateIOContext(IOContext context) {
    ring = Advice.of(context).ring();
    reader.close();
    reader = newReader();
  }

  @Override
  public PooledInput clone() {
    PooledInput copy = (PooledInput) super.clone();
    copy.window = NO_BYTES;
    copy.fillBytes = FIRST_FILL;
    copy.empty(windowStart + next);
    copy.reader = newReader();
    return copy;
  }

  @Override
  public PooledInput slice(String description, long offset, long length) {
    return slice(description, offset, length, ring);
  }

  /** Makes a slice with advice of its own, as the parts of a compound file have. */
  public IndexInput slice(String description, long offset, long length, IOContext context) {
    return slice(description, offset, length, Advice.of(context).ring());
  }

  private PooledInput slice(String description, long offset, long length, Ring choice) {
    if (offset < 0 || length < 0 || length > length() - offset) {
      throw new IllegalArgumentException("slice() " + description + " is out of bounds: offset="
          + offset + ", length=" + length + ", fileLength=" + length() + ": " + this);
    }
    return new PooledInput(
        getFullSliceDescription(description), file, start + offset, length, choice, owner);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void close() throws IOException {
    closed = true;
    empty(windowStart + next);
    reader.close();
    if (owner == this) {
      file.close();
    }
  }

  private EOFException outside(long offset) {
    if (offset < 0) {
      throw new IllegalArgumentException(
          "A position must not be negative: position=" + offset + ": " + this);
    }
    return new EOFException("read past EOF: position=" + offset + ": " + this);
  }

  private AlreadyClosedException closed(IllegalStateException cause) {
    return new AlreadyClosedException("Already closed: " + this, cause);
  }
}
