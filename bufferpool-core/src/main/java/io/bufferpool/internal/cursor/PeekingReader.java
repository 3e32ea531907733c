package io.bufferpool.internal.cursor;

import static io.bufferpool.internal.cursor.Cursor.PEEKING;

import io.bufferpool.ByteReader;
import io.bufferpool.Ring;
import io.bufferpool.internal.memory.Memory;
import io.bufferpool.internal.table.Access;
import java.io.EOFException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * A reader by position. It stays on the page of its last read, so a read there is a bounds check, a load and a
 * validation. Any read that fails that, or that crosses pages, is made again by {@link #copy}. It is a cursor
 * underneath, to be one object; its users see only the reader.
 */
public final class PeekingReader extends RangeCursor implements ByteReader {
  /** A longer copy is worth finding the frame's buffer. */
  private static final int MAX_COPY_BY_WORDS = 128;

  /** After so many spoilt peeks it holds the page for its copy, so that writers cannot starve it. */
  private static final int MAX_PEEKS = 4;

  /** An array of values is fetched in pieces of this size, each through a copy on the heap. */
  private static final int MAX_COLD_BYTES = 256 << 10;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /**
   * Where the present page starts in the file, and how many of its bytes may be read. That is never more than a page.
   */
  private long start;

  private int limit;

  public PeekingReader(Entrance entrance, Ring ring) {
    super(entrance, ring == Ring.ALWAYS);
  }

  /**
   * Returns the offset of some bytes in the present page, after moving to their page if need be, or -1 if they are not
   * all in one.
   */
  private int offsetOf(long position, int length) throws IOException {
    long offset = position - start;
    if (offset < 0 || offset > limit - length) {
      moveTo(position);
      offset = position & (pageSize - 1);
      if (offset > limit - length) {
        return -1;
      }
    }
    return (int) offset;
  }

  private void moveTo(long position) throws IOException {
    limit = 0;
    long target = pageOf(position);
    if (streamsTo(target)
        ? OutOfLine.moveInRange(this, target, target + 1, Access.PEEK)
        : tryPeek(target)) {
      landed(position);
    }
  }

  private long pageOf(long position) {
    return position >> Integer.numberOfTrailingZeros(pageSize);
  }

  private void landed(long position) {
    start = position & -pageSize;
    limit = (int) Math.max(0, Math.min(pageSize, entrance.extent.size() - start));
  }

  private boolean isInOnePage(long position, long length) {
    return length <= pageSize - (position & (pageSize - 1));
  }

  /** Returns how many of some values should be read by {@link #copy}, because they begin a run of absent pages. */
  private int coldValues(long position, int count, int size) {
    return isInOnePage(position, (long) count * size) || !OutOfLine.isAbsent(this, pageOf(position))
        ? 0
        : Math.min(count, MAX_COLD_BYTES / size);
  }

  @Override
  public byte getByte(long position) throws IOException {
    int offset = offsetOf(position, Byte.BYTES);
    if (offset >= 0) {
      byte value = Memory.getByte(memory, address + offset);
      if (isPeekValid()) {
        return value;
      }
    }
    return (byte) OutOfLine.assemble(this, position, Byte.BYTES);
  }

  @Override
  public short getShort(long position) throws IOException {
    int offset = offsetOf(position, Short.BYTES);
    if (offset >= 0) {
      short value = Memory.getShort(memory, address + offset);
      if (isPeekValid()) {
        return value;
      }
    }
    return (short) OutOfLine.assemble(this, position, Short.BYTES);
  }

  @Override
  public int getInt(long position) throws IOException {
    int offset = offsetOf(position, Integer.BYTES);
    if (offset >= 0) {
      int value = Memory.getInt(memory, address + offset);
      if (isPeekValid()) {
        return value;
      }
    }
    return (int) OutOfLine.assemble(this, position, Integer.BYTES);
  }

  @Override
  public long getLong(long position) throws IOException {
    int offset = offsetOf(position, Long.BYTES);
    if (offset >= 0) {
      long value = Memory.getLong(memory, address + offset);
      if (isPeekValid()) {
        return value;
      }
    }
    return OutOfLine.assemble(this, position, Long.BYTES);
  }

  @Override
  public void getBytes(long position, byte[] target, int offset, int count) throws IOException {
    Objects.checkFromIndexSize(offset, count, target.length);
    int first = count > 0 && isInOnePage(position, count) ? offsetOf(position, count) : -1;
    if (first >= 0) {
      copyFromPage(first, target, offset, count);
      if (isPeekValid()) {
        return;
      }
    }
    OutOfLine.copy(this, position, target, offset, count);
  }

  /**
   * Copies one byte or more. A short copy is made of pieces that overlap, because a processor predicts the
   * end of a short loop badly.
   */
  private void copyFromPage(int first, byte[] target, int offset, int count) {
    long from = address + first;
    if (count < Integer.BYTES) {
      target[offset] = Memory.getByte(memory, from);
      target[offset + (count >> 1)] = Memory.getByte(memory, from + (count >> 1));
      target[offset + count - 1] = Memory.getByte(memory, from + count - 1);
    } else if (count <= Long.BYTES) {
      int last = count - Integer.BYTES;
      INTS.set(target, offset, Memory.getInt(memory, from));
      INTS.set(target, offset + last, Memory.getInt(memory, from + last));
    } else {
      OutOfLine.copyWords(this, from, target, offset, count);
    }
  }

  /** Copies more than a long from an address in a frame. */
  void copyWords(long from, byte[] target, int offset, int count) {
    if (count > MAX_COPY_BY_WORDS) {
      memory.segmentOf(from).get(memory.indexOf(from), target, offset, count);
      return;
    }
    int last = count - Long.BYTES;
    for (int done = 0; done < last; done += Long.BYTES) {
      WORDS.set(target, offset + done, Memory.getLong(memory, from + done));
    }
    WORDS.set(target, offset + last, Memory.getLong(memory, from + last));
  }

  @Override
  public void getInts(long position, int[] target, int offset, int count) throws IOException {
    Objects.checkFromIndexSize(offset, count, target.length);
    getValues(position, target, offset, count, Integer.BYTES);
  }

  @Override
  public void getLongs(long position, long[] target, int offset, int count) throws IOException {
    Objects.checkFromIndexSize(offset, count, target.length);
    getValues(position, target, offset, count, Long.BYTES);
  }

  @Override
  public void getFloats(long position, float[] target, int offset, int count) throws IOException {
    Objects.checkFromIndexSize(offset, count, target.length);
    getValues(position, target, offset, count, Float.BYTES);
  }

  /** Reads values of a size into an array of ints, longs or floats, with one copy for each page. */
  private void getValues(long position, Object target, int offset, int count, int size)
      throws IOException {
    for (int done = 0; done < count; ) {
      long at = position + (long) done * size;
      int cold = coldValues(at, count - done, size);
      int first = cold > 0 ? -1 : offsetOf(at, size);
      int step = first < 0 ? 0 : Math.min(count - done, (limit - first) / size);
      if (step * size > MAX_COPY_BY_WORDS) {
        OutOfLine.copyValues(memory, address + first, step * size, target, offset + done, step);
      } else {
        copyFewValues(address + first, target, offset + done, step);
      }
      if (step > 0 && isPeekValid()) {
        done += step;
      } else {
        int again = Math.max(1, step + cold);
        decode(OutOfLine.bytes(this, at, again * size), target, offset + done, again);
        done += again;
      }
    }
  }

  private void copyFewValues(long from, Object target, int offset, int count) {
    for (int index = 0; index < count; index++) {
      if (target instanceof long[] longs) {
        longs[offset + index] = Memory.getLong(memory, from + (long) index * Long.BYTES);
      } else if (target instanceof int[] ints) {
        ints[offset + index] = Memory.getInt(memory, from + (long) index * Integer.BYTES);
      } else {
        ((float[]) target)[offset + index] =
            Float.intBitsToFloat(Memory.getInt(memory, from + (long) index * Float.BYTES));
      }
    }
  }

  /** Copies values from the start of a little-endian buffer. */
  static void decode(ByteBuffer bytes, Object target, int offset, int count) {
    if (target instanceof long[] longs) {
      bytes.asLongBuffer().get(0, longs, offset, count);
    } else if (target instanceof int[] ints) {
      bytes.asIntBuffer().get(0, ints, offset, count);
    } else {
      bytes.asFloatBuffer().get(0, (float[]) target, offset, count);
    }
  }

  /** Reads bytes by {@link #copy}, into a buffer that has room for a long at least. */
  ByteBuffer bytes(long position, int length) throws IOException {
    byte[] bytes = new byte[Math.max(length, Long.BYTES)];
    copy(position, bytes, 0, length);
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Copies a range page by page, with all checks and retries. */
  void copy(long position, byte[] target, int offset, int count) throws IOException {
    entrance.checkOpen();
    if (position < 0) {
      throw new IndexOutOfBoundsException("A position must not be negative: position=" + position);
    }
    long end = pageOf(Math.max(position, position + count - 1)) + 1;
    for (int done = 0, peeks = 0; done < count; ) {
      long at = position + done;
      int first = (int) (at & (pageSize - 1));
      if (peeks > 0 || mode != PEEKING || at - first != start || first >= limit) {
        limit = 0;
        Access access = peeks < MAX_PEEKS ? Access.PEEK : Access.SHARED;
        if ((access == Access.PEEK && !fetches(pageOf(at), end))
            ? tryPeek(pageOf(at))
            : moveInRange(pageOf(at), end, access)) {
          landed(at);
        }
      }
      try {
        int step = Math.min(count - done, limit - first);
        if (step <= 0) {
          throw new EOFException(
              "A read must lie within the file: position=" + position + ", bytes=" + count
                  + ", size=" + entrance.extent.size() + ", file=" + entrance.file);
        }
        copyFromPage(first, target, offset + done, step);
        peeks = validate() ? 0 : peeks + 1;
        done += peeks == 0 ? step : 0;
      } finally {
        if (isHolding()) {
          release();
          limit = 0;
        }
      }
    }
  }

  @Override
  public void close() {
    limit = 0;

    super.close();
  }
}
