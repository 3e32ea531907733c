package io.bufferpool.access;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("frames")
class AccessorTest {
  private final MemoryStore store = zeroed(4);
  private BufferPool pool;
  private PagedFile file;

  /** One accessor, with a value that it writes as the bytes 0x81, 0x82 and so on. */
  enum Type {
    BYTE(1, (c, at) -> c.putByte(at, (byte) 0x81), (c, at) -> c.getByte(at) & 0xFFL),
    SHORT(2, (c, at) -> c.putShort(at, (short) 0x8281), (c, at) -> c.getShort(at) & 0xFFFFL),
    CHAR(2, (c, at) -> c.putChar(at, (char) 0x8281), PageCursor::getChar),
    INT(4, (c, at) -> c.putInt(at, 0x84838281), (c, at) -> c.getInt(at) & 0xFFFFFFFFL),
    LONG(8, (c, at) -> c.putLong(at, 0x8887868584838281L), PageCursor::getLong),
    FLOAT(
        4,
        (c, at) -> c.putFloat(at, Float.intBitsToFloat(0x84838281)),
        (c, at) -> Float.floatToRawIntBits(c.getFloat(at)) & 0xFFFFFFFFL),
    DOUBLE(
        8,
        (c, at) -> c.putDouble(at, Double.longBitsToDouble(0x8887868584838281L)),
        (c, at) -> Double.doubleToRawLongBits(c.getDouble(at)));

    final int width;
    final ObjIntConsumer<PageCursor> writer;
    final ToLongBiFunction<PageCursor, Integer> reader;

    Type(
        int width,
        ObjIntConsumer<PageCursor> writer,
        ToLongBiFunction<PageCursor, Integer> reader) {
      this.width = width;
      this.writer = writer;
      this.reader = reader;
    }

    long bits() {
      return 0x8887868584838281L & (-1L >>> (64 - 8 * width));
    }
  }

  @BeforeEach
  void open() throws IOException {
    pool = small(4).build();
    file = pool.open(store);
  }

  @AfterEach
  void close() throws IOException {
    pool.close();
  }

  @ParameterizedTest
  @EnumSource
  void primitivesAreLittleEndianAtAnyOffsetAndInEveryMode(Type type) throws IOException {
    int[] offsets = {0, 13, 63, PAGE - type.width};
    byte[] expected = new byte[4 * PAGE];
    try (PageCursor cursor = file.write(1)) {
      for (int offset : offsets) {
        type.writer.accept(cursor, offset);
        for (int i = 0; i < type.width; i++) {
          expected[PAGE + offset + i] = (byte) (0x81 + i);
        }
      }
      for (Mode mode : Mode.values()) {
        mode.move(cursor, 1);
        for (int offset : offsets) {
          assertEquals(type.bits(), type.reader.applyAsLong(cursor, offset), mode + " " + offset);
        }
      }
    }
    file.flush();
    assertArrayEquals(expected, store.bytesAt(0, 4 * PAGE));
  }

  @ParameterizedTest
  @EnumSource
  void primitivesOutsideThePageAreRefused(Type type) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      for (int offset :
          new int[] {-1, PAGE - type.width + 1, PAGE, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
        for (Mode mode : Mode.values()) {
          mode.move(cursor, 1);
          assertRefused(
              IndexOutOfBoundsException.class,
              () -> type.reader.applyAsLong(cursor, offset),
              offset,
              PAGE);
        }
        cursor.write(1);
        assertRefused(
            IndexOutOfBoundsException.class,
            () -> type.writer.accept(cursor, offset),
            offset,
            PAGE);
      }
      assertArrayEquals(new byte[PAGE], contents(cursor));
    }
  }

  @ParameterizedTest
  @EnumSource
  void primitivesOutsideThePageReadZeroUnderAStalePeek(Type type) throws IOException {
    PageCursor cursor = file.cursor();
    cursor.peek(1);
    put(file, 1, -1);
    for (int offset : new int[] {-1, PAGE, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
      assertEquals(0, type.reader.applyAsLong(cursor, offset));
    }
    assertFalse(cursor.validate());
  }

  static Stream<Named<Consumer<PageCursor>>> puts() {
    List<Named<Consumer<PageCursor>>> puts = new ArrayList<>();
    for (Type type : Type.values()) {
      puts.add(Named.of(type.name(), c -> type.writer.accept(c, 0)));
    }
    puts.add(Named.of("array", c -> c.putBytes(0, new byte[] {1})));
    puts.add(Named.of("array range", c -> c.putBytes(0, new byte[] {1, 2}, 1, 1)));
    puts.add(Named.of("buffer", c -> c.putBytes(0, ByteBuffer.wrap(new byte[] {1}))));
    puts.add(Named.of("fill", c -> c.fill(0, 1, (byte) 1)));
    puts.add(Named.of("copyWithin", c -> c.copyWithin(8, 0, 8)));
    return puts.stream();
  }

  @ParameterizedTest
  @MethodSource("puts")
  void everyPutNeedsAnExclusiveHold(Consumer<PageCursor> change) throws IOException {
    PagedFile stamped = pool.open(stamped(4));
    try (PageCursor cursor = stamped.cursor()) {
      assertThrows(IllegalStateException.class, () -> change.accept(cursor));
      cursor.peek(3);
      assertRefused(IllegalStateException.class, () -> change.accept(cursor), "exclusive", 3);
      cursor.read(3);
      assertRefused(IllegalStateException.class, () -> change.accept(cursor), "exclusive", 3);
      cursor.write(3);
      cursor.downgrade();
      assertThrows(IllegalStateException.class, () -> change.accept(cursor));
      cursor.write(3);
      cursor.release();
      assertThrows(IllegalStateException.class, () -> change.accept(cursor));
    }
    assertEquals(stamp(3), get(stamped, 3));
  }

  @ParameterizedTest
  @MethodSource("puts")
  void everyPutMarksThePageDirty(Consumer<PageCursor> change) throws IOException {
    MemoryStore target = stamped(1);
    long changed;
    try (PagedFile stamped = pool.open(target);
        PageCursor cursor = stamped.write(0)) {
      change.accept(cursor);
      changed = cursor.getLong(0);
    }
    assertNotEquals(stamp(0), changed);
    assertEquals(changed, target.longAt(0));
  }

  @Test
  void arraysAreCopiedInAndOutByRange() throws IOException {
    try (PageCursor cursor = file.write(0)) {
      cursor.putBytes(PAGE - 3, new byte[] {1, 2, 3, 4, 5}, 1, 3);
      cursor.putBytes(PAGE, new byte[0]);
      for (Mode mode : Mode.values()) {
        mode.move(cursor, 0);
        byte[] target = {9, 9, 9, 9, 9, 9};
        cursor.getBytes(PAGE - 4, target, 1, 4);
        assertArrayEquals(new byte[] {9, 0, 2, 3, 4, 9}, target);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void buffersAreCopiedInAndOutAndAdvance(boolean direct) throws IOException {
    ByteBuffer buffer = direct ? ByteBuffer.allocateDirect(6) : ByteBuffer.allocate(6);
    buffer.put(new byte[] {1, 2, 3, 4, 5, 6}).position(1).limit(4);
    try (PageCursor cursor = file.write(0)) {
      cursor.putBytes(100, buffer);
      assertEquals(4, buffer.position());
      assertEquals(0x040302, cursor.getLong(100));
      cursor.getBytes(99, buffer.limit(5).position(2));
      assertEquals(5, buffer.position());
      assertEquals(ByteBuffer.wrap(new byte[] {1, 2, 0, 2, 3, 6}), buffer.clear());
    }
  }

  @ParameterizedTest
  @CsvSource({"0,1,511", "1,0,511", "3,40,300", "40,3,300", "0,256,256", "7,7,9", "512,0,0"})
  void copyWithinAllowsOverlap(int from, int to, int length) throws IOException {
    byte[] expected = new byte[PAGE];
    new Random(1).nextBytes(expected);
    try (PageCursor cursor = file.write(2)) {
      cursor.putBytes(0, expected);
      cursor.copyWithin(from, to, length);
      System.arraycopy(expected, from, expected, to, length);
      assertArrayEquals(expected, contents(cursor));
    }
  }

  @ParameterizedTest
  @CsvSource({"0,512", "3,1", "5,7", "1,510", "8,16", "512,0"})
  void fillSetsOnlyItsRange(int offset, int length) throws IOException {
    byte[] expected = new byte[PAGE];
    Arrays.fill(expected, offset, offset + length, (byte) 0xA5);
    try (PageCursor cursor = file.write(2)) {
      cursor.fill(offset, length, (byte) 0xA5);
      assertArrayEquals(expected, contents(cursor));
    }
  }

  @ParameterizedTest
  @CsvSource({"-1,4", "509,4", "513,0", "0,513", "2147483647,4", "4,2147483647", "4,-7"})
  void rangesOutsideThePageAreRefusedWhole(int offset, int length) throws IOException {
    Class<IndexOutOfBoundsException> outside = IndexOutOfBoundsException.class;
    byte[] ones = new byte[2 * PAGE];
    Arrays.fill(ones, (byte) 1);
    try (PageCursor cursor = file.write(1)) {
      assertRefused(outside, () -> cursor.getBytes(offset, ones, 0, length), offset, length);
      assertRefused(outside, () -> cursor.putBytes(offset, ones, 0, length), offset, length);
      assertRefused(outside, () -> cursor.fill(offset, length, (byte) 1), offset, length);
      assertRefused(outside, () -> cursor.copyWithin(offset, 0, length), offset, length);
      assertRefused(outside, () -> cursor.copyWithin(0, offset, length), length);
      assertArrayEquals(new byte[PAGE], contents(cursor));
    }
  }

  @Test
  void aRefusedCopyLeavesTheCallersBufferAndThePageAlone() throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(new byte[] {1, 2, 3});
    try (PageCursor cursor = file.write(1)) {
      assertThrows(IndexOutOfBoundsException.class, () -> cursor.putBytes(PAGE - 2, buffer));
      assertThrows(IndexOutOfBoundsException.class, () -> cursor.getBytes(PAGE - 2, buffer));
      assertThrows(IndexOutOfBoundsException.class, () -> cursor.putBytes(0, buffer.array(), 2, 2));
      assertThrows(IndexOutOfBoundsException.class, () -> cursor.getBytes(0, buffer.array(), 2, 2));
      assertEquals(ByteBuffer.wrap(new byte[] {1, 2, 3}), buffer);
      assertArrayEquals(new byte[PAGE], contents(cursor));
    }
  }

  @Test
  void rangesOutsideThePageReadZeroUnderAStalePeek() throws IOException {
    PageCursor cursor = file.cursor();
    cursor.peek(1);
    put(file, 1, -1);
    byte[] target = {1, 1};
    cursor.getBytes(PAGE, target);
    assertArrayEquals(new byte[2], target);
    ByteBuffer buffer = ByteBuffer.wrap(new byte[] {1, 1});
    cursor.getBytes(-1, buffer);
    assertArrayEquals(new byte[2], buffer.array());
    cursor.getBytes(0, target, 0, Integer.MAX_VALUE);
    cursor.getBytes(0, target, 0, -1);
    assertFalse(cursor.validate());
  }

  @Test
  void theViewOfAnExclusiveHoldIsTheWholePageAndMarksItDirty() throws IOException {
    try (PageCursor cursor = file.write(2)) {
      ByteBuffer view = cursor.buffer();
      assertEquals(List.of(0, PAGE, PAGE), List.of(view.position(), view.limit(), view.capacity()));
      view.putLong(PAGE - 8, 0x0102).position(9).order(ByteOrder.BIG_ENDIAN);
      assertEquals(0x0102, cursor.getLong(PAGE - 8));
    }
    file.flush();
    assertEquals(0x0102, store.longAt(3 * PAGE - 8));
  }

  @Test
  void theViewIsReadOnlyUnderASharedHoldAndRefusedWithoutOne() throws IOException {
    PagedFile stamped = pool.open(stamped(3));
    try (PageCursor cursor = stamped.read(2)) {
      assertEquals(stamp(2), cursor.buffer().getLong(0));
      assertTrue(cursor.buffer().isReadOnly());
      cursor.peek(2);
      assertRefused(IllegalStateException.class, cursor::buffer, "hold");
      cursor.release();
      assertThrows(IllegalStateException.class, cursor::buffer);
    }
    stamped.flush();
    assertEquals(0, pool.stats().writes());
  }

  private static byte[] contents(PageCursor cursor) {
    byte[] bytes = new byte[PAGE];
    cursor.getBytes(0, bytes);
    return bytes;
  }
}
