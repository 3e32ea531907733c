package io.bufferpool.internal.cursor;

import io.bufferpool.internal.memory.Memory;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Calls a cursor's slow paths where the JIT will not inline them.
 *
 * <p>A pool starts with misses, so the JIT takes the slow paths for hot ones and copies them into the
 * caller's loop. Each hit then spills registers for them, and takes up to twice as long. Only the JDK may
 * forbid inlining outright, but HotSpot leaves the methods of exception classes alone. That is the only
 * reason why this is one, and on another JVM it is merely a detour.
 */
@SuppressWarnings("serial")
final class OutOfLine extends Exception {
  private OutOfLine() {}

  static void move(Cursor cursor, long target, Access access) throws IOException {
    if (!cursor.holdOther(target, access) && !moveIfInside(cursor, target, access)) {
      throw cursor.entrance.file.outside(target);
    }
  }

  static boolean moveIfInside(Cursor cursor, long target, Access access) throws IOException {
    return cursor.entrance.slow.moveIfInside(cursor, target, access, true);
  }

  static boolean tryMove(Cursor cursor, long target, Access access, long waitNanos)
      throws IOException {
    return cursor.holdOther(target, access)
        || cursor.entrance.slow.tryMove(cursor, target, access, waitNanos);
  }

  static boolean moveIfResident(Cursor cursor, long target, Access access) {
    return cursor.holdOther(target, access)
        || cursor.entrance.slow.moveIfResident(cursor, target, access);
  }

  static boolean validate(Cursor cursor) {
    return cursor.entrance.slow.validate(cursor);
  }

  static void release(Cursor cursor) {
    cursor.releaseOther();
  }

  /** Throws, unless the range may have come from a torn page. */
  static boolean refuseRead(Cursor cursor, int offset, int length) {
    if (cursor.validate()) {
      throw Misuse.outside(cursor, offset, length);
    }
    return false;
  }

  static void withdrawEstimate(Cursor cursor) {
    HitBatches.count(cursor, -1);
  }

  static boolean moveInRange(RangeCursor cursor, long target, long end, Access access)
      throws IOException {
    return cursor.moveInRange(target, end, access);
  }

  static boolean isAbsent(Cursor cursor, long page) {
    return PageState.isAbsent(cursor.entrance.file.table().state(page));
  }

  static void copyWords(PeekingReader reader, long from, byte[] target, int offset, int count) {
    reader.copyWords(from, target, offset, count);
  }

  /** Compiled by itself, this makes none of its views. */
  static void copyValues(
      Memory memory, long from, int bytes, Object target, int offset, int count) {
    PeekingReader.decode(
        memory.segmentOf(from).slice(memory.indexOf(from), bytes).order(ByteOrder.LITTLE_ENDIAN),
        target,
        offset,
        count);
  }

  static void switchRing(RangeCursor cursor) {
    cursor.switchRing();
  }

  static long assemble(PeekingReader reader, long position, int length) throws IOException {
    return reader.bytes(position, length).getLong(0);
  }

  static ByteBuffer bytes(PeekingReader reader, long position, int length) throws IOException {
    return reader.bytes(position, length);
  }

  static void copy(PeekingReader reader, long position, byte[] target, int offset, int count)
      throws IOException {
    reader.copy(position, target, offset, count);
  }
}
