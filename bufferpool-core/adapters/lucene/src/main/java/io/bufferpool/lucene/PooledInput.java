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

/** A file, or a slice of one. Each clone has a reader of its own, which holds nothing, since Lucene never closes clones. Methods with no {@code @Override} are Lucene 10's. */
final class PooledInput extends IndexInput implements RandomAccessInput {

  private final PagedFile file;
  private final long start;
  private final long end;
  private ByteReader reader;
  private Ring ring;

  /** Whether closing this closes the file. */
  private boolean owner;

  private long position;

  PooledInput(
      String description, PagedFile file, long start, long length, Ring ring, boolean owner) {
    super(description);
    this.file = file;
    this.start = start;
    this.end = start + length;
    this.position = start;
    this.ring = ring;
    this.owner = owner;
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
    long at = position;
    if (at > end - Byte.BYTES) {
      throw pastEnd(at);
    }
    try {
      byte value = reader.getByte(at);
      position = at + Byte.BYTES;
      return value;
    } catch (IllegalStateException e) {
      throw closed(e);
    }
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
    long at = position;
    if (at > end - Short.BYTES) {
      throw pastEnd(at);
    }
    try {
      short value = reader.getShort(at);
      position = at + Short.BYTES;
      return value;
    } catch (IllegalStateException e) {
      throw closed(e);
    }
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
    long at = position;
    if (at > end - Integer.BYTES) {
      throw pastEnd(at);
    }
    try {
      int value = reader.getInt(at);
      position = at + Integer.BYTES;
      return value;
    } catch (IllegalStateException e) {
      throw closed(e);
    }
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
    long at = position;
    if (at > end - Long.BYTES) {
      throw pastEnd(at);
    }
    try {
      long value = reader.getLong(at);
      position = at + Long.BYTES;
      return value;
    } catch (IllegalStateException e) {
      throw closed(e);
    }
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
    long at = position;
    long bytes = count;
    if (at > end - bytes) {
      throw pastEnd(at);
    }
    try {
      reader.getBytes(at, target, offset, count);
      position = at + bytes;
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public void readInts(int[] target, int offset, int count) throws IOException {
    long at = position;
    long bytes = (long) count * Integer.BYTES;
    if (at > end - bytes) {
      throw pastEnd(at);
    }
    try {
      reader.getInts(at, target, offset, count);
      position = at + bytes;
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public void readLongs(long[] target, int offset, int count) throws IOException {
    long at = position;
    long bytes = (long) count * Long.BYTES;
    if (at > end - bytes) {
      throw pastEnd(at);
    }
    try {
      reader.getLongs(at, target, offset, count);
      position = at + bytes;
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public void readFloats(float[] target, int offset, int count) throws IOException {
    long at = position;
    long bytes = (long) count * Float.BYTES;
    if (at > end - bytes) {
      throw pastEnd(at);
    }
    try {
      reader.getFloats(at, target, offset, count);
      position = at + bytes;
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @SuppressWarnings("MissingOverride")
  public void readBytes(long from, byte[] target, int offset, int count) throws IOException {
    try {
      reader.getBytes(locate(from, count), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  private long locate(long offset, long bytes) throws EOFException {
    if (offset < 0 || offset > end - start - bytes) {
      throw outside(offset);
    }
    return start + offset;
  }

  @Override
  public long getFilePointer() {
    return position - start;
  }

  @Override
  public void seek(long offset) throws IOException {
    position = locate(offset, 0);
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
    copy.owner = false;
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
        getFullSliceDescription(description),
        file,
        start + offset,
        length,
        choice,
        /* owner= */ false);
  }

  @Override
  public void close() throws IOException {
    reader.close();
    if (owner) {
      file.close();
    }
  }

  private EOFException pastEnd(long at) {
    return outside(at - start);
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
