package io.bufferpool.internal.pool;

import io.bufferpool.PageCursor;
import io.bufferpool.internal.memory.DirectBuffers;
import io.bufferpool.internal.memory.Layout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A cursor's view of the page that it is on: the accessors and their checks.
 *
 * <p>One comparison covers both the page's bounds and the cursor's mode, because a limit is 0
 * wherever that kind of access is not allowed. The position is kept in primitives: storing a
 * reference on each move would cost a collector's barrier.
 */
abstract class PageAccessors implements PageCursor {
  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private final ByteBuffer[] segments;

  /** The pool's segment if it has only one, which a get can check while the entry is still loading. */
  private final @Nullable ByteBuffer onlySegment;

  final int pageSize;

  /** The address of the frame. */
  long address;

  /** The page size while the cursor is on a page, else 0. */
  int readLimit;

  /** The page size under an exclusive hold, else 0. */
  int writeLimit;

  /** Whether anything was put under this exclusive hold. */
  boolean changed;

  PageAccessors(ByteBuffer[] segments, int pageSize) {
    this.segments = segments;
    this.onlySegment = segments.length == 1 ? segments[0] : null;
    this.pageSize = pageSize;
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteBufferViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }

  /** Makes the exception for a call that needs more than the cursor has. */
  abstract IllegalStateException wrongMode(String needed);

  abstract boolean isHolding();

  private ByteBuffer segment() {
    ByteBuffer only = onlySegment;
    return only != null ? only : segments[Layout.segment(address)];
  }

  private int at(int offset) {
    return Layout.offset(address) + offset;
  }

  private boolean readable(int offset, int length) {
    return Integer.toUnsignedLong(offset) + length <= readLimit || refuseRead(offset, length);
  }

  /** Throws, unless the range may have come from a torn page: that reads as zero. */
  private boolean refuseRead(int offset, int length) {
    if (validate()) {
      throw outside(offset, length);
    }
    return false;
  }

  /** Checks a put, and returns its index in the segment. */
  private int writableAt(int offset, int length) {
    if (Integer.toUnsignedLong(offset) + length > writeLimit) {
      throw refuseWrite(offset, length);
    }
    changed = true;
    return at(offset);
  }

  private RuntimeException refuseWrite(int offset, int length) {
    return writeLimit == 0
        ? wrongMode("A put needs an exclusive hold, from write() or tryUpgrade()")
        : outside(offset, length);
  }

  private IndexOutOfBoundsException outside(int offset, int length) {
    return new IndexOutOfBoundsException(
        "A range must lie within the page: offset=" + offset + ", length=" + length + ", pageSize="
            + pageSize + ", page=" + pageNumber() + ". Offsets count from the start of the page");
  }

  @Override
  public final byte getByte(int offset) {
    return readable(offset, Byte.BYTES) ? segment().get(at(offset)) : 0;
  }

  @Override
  public final void putByte(int offset, byte value) {
    segment().put(writableAt(offset, Byte.BYTES), value);
  }

  @Override
  public final short getShort(int offset) {
    return readable(offset, Short.BYTES) ? (short) SHORTS.get(segment(), at(offset)) : 0;
  }

  @Override
  public final void putShort(int offset, short value) {
    SHORTS.set(segment(), writableAt(offset, Short.BYTES), value);
  }

  @Override
  public final char getChar(int offset) {
    return (char) getShort(offset);
  }

  @Override
  public final void putChar(int offset, char value) {
    putShort(offset, (short) value);
  }

  @Override
  public final int getInt(int offset) {
    return readable(offset, Integer.BYTES) ? (int) INTS.get(segment(), at(offset)) : 0;
  }

  @Override
  public final void putInt(int offset, int value) {
    INTS.set(segment(), writableAt(offset, Integer.BYTES), value);
  }

  @Override
  public final long getLong(int offset) {
    return readable(offset, Long.BYTES) ? (long) LONGS.get(segment(), at(offset)) : 0;
  }

  @Override
  public final void putLong(int offset, long value) {
    LONGS.set(segment(), writableAt(offset, Long.BYTES), value);
  }

  @Override
  public final float getFloat(int offset) {
    return Float.intBitsToFloat(getInt(offset));
  }

  @Override
  public final void putFloat(int offset, float value) {
    putInt(offset, Float.floatToRawIntBits(value));
  }

  @Override
  public final double getDouble(int offset) {
    return Double.longBitsToDouble(getLong(offset));
  }

  @Override
  public final void putDouble(int offset, double value) {
    putLong(offset, Double.doubleToRawLongBits(value));
  }

  @Override
  public final void getBytes(int offset, byte[] target, int targetOffset, int length) {
    if (length < 0 || targetOffset < 0 || targetOffset > target.length - length) {
      if (validate()) {
        Objects.checkFromIndexSize(targetOffset, length, target.length);
      }
    } else if (readableRange(offset, length)) {
      segment().get(at(offset), target, targetOffset, length);
    } else {
      Arrays.fill(target, targetOffset, targetOffset + length, (byte) 0);
    }
  }

  @Override
  public final void getBytes(int offset, byte[] target) {
    getBytes(offset, target, 0, target.length);
  }

  @Override
  public final void getBytes(int offset, ByteBuffer target) {
    int length = target.remaining();
    if (readableRange(offset, length)) {
      target.put(target.position(), segment(), at(offset), length);
    } else {
      DirectBuffers.zero(target, target.position(), length);
    }
    target.position(target.limit());
  }

  @Override
  public final int compareUnsigned(int offset, int length, byte[] key) {
    if (!(length >= 0 ? readableRange(offset, length) : refuseRead(offset, length))) {
      return 0;
    }
    for (int index = 0; index < Math.min(length, key.length); index++) {
      int order = Byte.compareUnsigned(segment().get(at(offset + index)), key[index]);
      if (order != 0) {
        return order;
      }
    }
    return length - key.length;
  }

  /** Reads a byte of any frame, for the sake of the processor's cache. */
  final byte touch(long frame, int offset) {
    return segments[Layout.segment(frame)].get(Layout.offset(frame) + (offset & (pageSize - 1)));
  }

  @Override
  public final void putBytes(int offset, byte[] source, int sourceOffset, int length) {
    Objects.checkFromIndexSize(sourceOffset, length, source.length);
    segment().put(writableRangeAt(offset, length), source, sourceOffset, length);
  }

  @Override
  public final void putBytes(int offset, byte[] source) {
    putBytes(offset, source, 0, source.length);
  }

  @Override
  public final void putBytes(int offset, ByteBuffer source) {
    int length = source.remaining();
    segment().put(writableRangeAt(offset, length), source, source.position(), length);
    source.position(source.limit());
  }

  @Override
  public final void copyWithin(int fromOffset, int toOffset, int length) {
    if (fromOffset < 0 || length < 0 || fromOffset > writeLimit - length) {
      throw refuseWrite(fromOffset, length);
    }
    segment().put(writableRangeAt(toOffset, length), segment(), at(fromOffset), length);
  }

  @Override
  public final void copyTo(int offset, PageCursor target, int targetOffset, int length) {
    boolean fits = targetOffset >= 0 && targetOffset <= target.pageSize() - length;
    if ((length >= 0 ? readableRange(offset, length) : refuseRead(offset, length))
        && (fits || validate())) {
      target.putBytes(targetOffset, segment().slice(at(offset), length).asReadOnlyBuffer());
    }
  }

  @Override
  public final int pageSize() {
    return pageSize;
  }

  @Override
  public final void fill(int offset, int length, byte value) {
    DirectBuffers.fill(segment(), writableRangeAt(offset, length), length, value);
  }

  @Override
  public final ByteBuffer buffer() {
    if (!isHolding()) {
      throw wrongMode("A buffer view needs a hold, from read() or write()");
    }
    ByteBuffer view = segment().slice(at(0), pageSize);
    changed |= writeLimit != 0;
    return (writeLimit != 0 ? view : view.asReadOnlyBuffer()).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** An empty range passes the usual comparison in any mode, so ranges check the limit too. */
  private boolean readableRange(int offset, int length) {
    return readLimit == 0 ? refuseRead(offset, length) : readable(offset, length);
  }

  private int writableRangeAt(int offset, int length) {
    if (length < 0 || writeLimit == 0) {
      throw refuseWrite(offset, length);
    }
    return writableAt(offset, length);
  }
}
