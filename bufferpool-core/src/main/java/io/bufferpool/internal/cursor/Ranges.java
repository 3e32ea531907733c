package io.bufferpool.internal.cursor;

import io.bufferpool.PageCursor;
import io.bufferpool.internal.memory.DirectBuffers;
import io.bufferpool.internal.memory.Memory;
import io.bufferpool.internal.table.HitPath;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/** A cursor's accessors for more than one value. All but the comparison and the preload go through buffers. */
final class Ranges {
  private static final VarHandle BIG_ENDIAN_LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private Ranges() {}

  /**
   * Loads a byte of each page, and returns their sum. Java has no prefetch instruction, but a loop this
   * short lets the processor run far enough ahead to have many of the cache misses under way at once.
   */
  static int preload(
      HitPath hits, Memory memory, int pageSize, long[] pages, int[] offsets, int count) {
    long anyAddress = memory.anyAddress();
    int sum = 0;
    for (int index = 0; index < count; index++) {
      sum += Memory.getByte(
          memory, hits.addressHint(pages[index], anyAddress) + (offsets[index] & (pageSize - 1)));
    }
    return sum;
  }

  static int compareUnsigned(Cursor cursor, int offset, int length, byte[] key) {
    int common = Math.min(length, key.length);
    if (!isReadable(cursor, offset, length)) {
      return 0;
    }
    long start = cursor.address + offset;
    int done = 0;
    for (; done <= common - Long.BYTES; done += Long.BYTES) {
      long stored = Long.reverseBytes(Memory.getLong(cursor.memory, start + done));
      long wanted = (long) BIG_ENDIAN_LONGS.get(key, done);
      if (stored != wanted) {
        return Long.compareUnsigned(stored, wanted);
      }
    }
    for (; done < common; done++) {
      int order = Byte.compareUnsigned(Memory.getByte(cursor.memory, start + done), key[done]);
      if (order != 0) {
        return order;
      }
    }
    return length - key.length;
  }

  static void get(Cursor cursor, int offset, byte[] target, int targetOffset, int length) {
    if (length < 0 || targetOffset < 0 || targetOffset > target.length - length) {
      if (cursor.validate()) {
        Objects.checkFromIndexSize(targetOffset, length, target.length);
      }
    } else if (isReadable(cursor, offset, length)) {
      segment(cursor).get(start(cursor) + offset, target, targetOffset, length);
    } else {
      Arrays.fill(target, targetOffset, targetOffset + length, (byte) 0);
    }
  }

  static void get(Cursor cursor, int offset, ByteBuffer target) {
    int length = target.remaining();
    if (isReadable(cursor, offset, length)) {
      target.put(target.position(), segment(cursor), start(cursor) + offset, length);
    } else {
      DirectBuffers.zero(target, target.position(), length);
    }
    target.position(target.limit());
  }

  static void put(Cursor cursor, int offset, byte[] source, int sourceOffset, int length) {
    Objects.checkFromIndexSize(sourceOffset, length, source.length);
    segment(cursor).put(toWrite(cursor, offset, length), source, sourceOffset, length);
  }

  static void put(Cursor cursor, int offset, ByteBuffer source) {
    int length = source.remaining();
    segment(cursor).put(toWrite(cursor, offset, length), source, source.position(), length);
    source.position(source.limit());
  }

  static void copyWithin(Cursor cursor, int fromOffset, int toOffset, int length) {
    if (!fits(fromOffset, length, cursor.writeLimit)) {
      throw Misuse.refuseWrite(cursor, fromOffset, length);
    }
    ByteBuffer segment = segment(cursor);
    segment.put(toWrite(cursor, toOffset, length), segment, start(cursor) + fromOffset, length);
  }

  static void copyTo(Cursor cursor, int offset, PageCursor target, int targetOffset, int length) {
    if (isReadable(cursor, offset, length)
        && (fits(targetOffset, length, target.pageSize()) || cursor.validate())) {
      target.putBytes(
          targetOffset, segment(cursor).slice(start(cursor) + offset, length).asReadOnlyBuffer());
    }
  }

  static void fill(Cursor cursor, int offset, int length, byte value) {
    DirectBuffers.fill(segment(cursor), toWrite(cursor, offset, length), length, value);
  }

  static ByteBuffer view(Cursor cursor, boolean writable) {
    if (!cursor.isHolding()) {
      throw Misuse.wrongMode(cursor, "A buffer view needs a hold, from read() or write()");
    }
    ByteBuffer view = segment(cursor).slice(start(cursor), cursor.pageSize);

    cursor.changed |= writable;
    return (writable ? view : view.asReadOnlyBuffer()).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static boolean isReadable(Cursor cursor, int offset, int length) {
    return fits(offset, length, cursor.readLimit) || OutOfLine.refuseRead(cursor, offset, length);
  }

  /** Checks a put, and returns its index in the segment. */
  private static int toWrite(Cursor cursor, int offset, int length) {
    if (!fits(offset, length, cursor.writeLimit)) {
      throw Misuse.refuseWrite(cursor, offset, length);
    }
    cursor.changed = true;
    return start(cursor) + offset;
  }

  /** A limit of 0 forbids even an empty range. */
  private static boolean fits(int offset, int length, int limit) {
    return limit != 0 && offset >= 0 && length >= 0 && offset <= limit - length;
  }

  private static ByteBuffer segment(Cursor cursor) {
    return cursor.memory.segmentOf(cursor.address);
  }

  private static int start(Cursor cursor) {
    return cursor.memory.indexOf(cursor.address);
  }
}
