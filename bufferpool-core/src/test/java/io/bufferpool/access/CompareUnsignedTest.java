package io.bufferpool.access;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Mode;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("frames")
class CompareUnsignedTest {
  private static final int MAX_LENGTH = 40;
  private static final byte[] KEY = {1, 2, 3};

  /** Offsets and lengths that leave the page, some only when their sum overflows. */
  private static final int[][] BAD_RANGES = {
    {-1, 0},
    {-1, 1},
    {0, -1},
    {8, -8},
    {0, PAGE + 1},
    {PAGE, 1},
    {PAGE + 1, 0},
    {PAGE - 7, 8},
    {1, Integer.MAX_VALUE},
    {Integer.MAX_VALUE, 1},
    {Integer.MAX_VALUE, Integer.MAX_VALUE},
    {Integer.MIN_VALUE, 8},
    {8, Integer.MIN_VALUE},
    {Integer.MIN_VALUE, Integer.MIN_VALUE}
  };

  private final Random random = new Random(1);
  private final byte[] contents = new byte[PAGE];
  private BufferPool pool;
  private PagedFile file;

  @BeforeEach
  void fillPageOneAtRandom() throws IOException {
    pool = small(16).build();
    file = pool.open(stamped(4));
    random.nextBytes(contents);
    Arrays.fill(contents, 100, 150, (byte) 0); // A short key must not equal itself plus zeros.
    try (PageCursor cursor = file.write(1)) {
      cursor.putBytes(0, contents);
    }
  }

  @AfterEach
  void closePool() throws IOException {
    pool.close();
  }

  @ParameterizedTest
  @EnumSource
  void agreesWithArraysOnRandomRangesAndKeys(Mode mode) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      mode.move(cursor, 1);
      for (int trial = 0; trial < 20_000; trial++) {
        int length = random.nextInt(MAX_LENGTH + 1);
        int offset = trial % 4 == 0 ? PAGE - length : random.nextInt(PAGE - length + 1);
        int keyLength = random.nextBoolean() ? length : random.nextInt(MAX_LENGTH + 1);
        byte[] key = Arrays.copyOfRange(contents, offset, offset + keyLength);
        for (int changes = random.nextInt(3); changes > 0 && keyLength > 0; changes--) {
          key[random.nextInt(keyLength)] = (byte) random.nextInt();
        }
        assertAgrees(cursor, offset, length, key);
      }
      assertTrue(cursor.validate());
    }
  }

  @ParameterizedTest
  @EnumSource
  void theFirstDifferentByteDecidesUpToTheEndOfThePage(Mode mode) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      mode.move(cursor, 1);
      for (int length = 0; length <= MAX_LENGTH; length++) {
        int offset = PAGE - length;
        assertAgrees(cursor, offset, length, Arrays.copyOfRange(contents, offset, PAGE));
        assertAgrees(cursor, offset, length, Arrays.copyOfRange(contents, offset, PAGE + 1));
        for (int first = 0; first < length; first++) {
          for (int rest : new int[] {0, -1}) {
            byte[] key = Arrays.copyOfRange(contents, offset, PAGE);
            key[first] ^= (byte) 0x80;
            Arrays.fill(key, first + 1, length, (byte) rest);
            assertAgrees(cursor, offset, length, key);
          }
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void comparesAWholePageAndChangesNothing(Mode mode) throws IOException {
    file.flush();
    byte[] key = contents.clone();
    try (PageCursor cursor = file.cursor()) {
      mode.move(cursor, 1);
      assertEquals(0, cursor.compareUnsigned(0, PAGE, key));
      assertTrue(cursor.compareUnsigned(0, PAGE, Arrays.copyOf(key, 2 * PAGE)) < 0);
      key[PAGE - 1]++;
      assertAgrees(cursor, 0, PAGE, key);
    }
    assertEquals(0, pool.stats().dirtyPages());
  }

  @ParameterizedTest
  @EnumSource
  void aRangeOutsideThePageIsRefusedWhateverTheKey(Mode mode) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      mode.move(cursor, 1);
      for (int[] range : BAD_RANGES) {
        for (byte[] key : new byte[][] {{}, KEY}) {
          assertThrows(
              IndexOutOfBoundsException.class,
              () -> cursor.compareUnsigned(range[0], range[1], key),
              Arrays.toString(range));
        }
      }
      assertAgrees(cursor, 0, KEY.length, KEY);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCursorOnNoPageIsRefused(Mode mode) throws IOException {
    PageCursor cursor = file.cursor();
    assertOnNoPage(cursor);
    mode.move(cursor, 1);
    cursor.release();
    assertOnNoPage(cursor);
    mode.move(cursor, 1);
    cursor.close();
    assertOnNoPage(cursor);
  }

  @Test
  void aPeekThatAWriteSpoiltGivesZeroForARangeOutsideThePage() throws IOException {
    try (PageCursor cursor = file.cursor()) {
      cursor.peek(1);
      put(file, 1, 7);
      assertStaleAndHarmless(cursor);
    }
  }

  @Test
  void aPeekThatAnEvictionSpoiltGivesZeroForARangeOutsideThePage() throws IOException {
    try (PageCursor cursor = file.cursor()) {
      cursor.peek(1);
      evictAll(pool);
      assertStaleAndHarmless(cursor);
      cursor.peek(1);
      assertEquals(0, cursor.compareUnsigned(0, PAGE, contents));
    }
  }

  private void assertAgrees(PageCursor cursor, int offset, int length, byte[] key) {
    assertEquals(
        Integer.signum(
            Arrays.compareUnsigned(contents, offset, offset + length, key, 0, key.length)),
        Integer.signum(cursor.compareUnsigned(offset, length, key)),
        () -> length + " bytes at " + offset + " against " + Arrays.toString(key));
  }

  private static void assertOnNoPage(PageCursor cursor) {
    assertThrows(IllegalStateException.class, () -> cursor.compareUnsigned(0, KEY.length, KEY));
    assertThrows(IllegalStateException.class, () -> cursor.compareUnsigned(0, 0, new byte[0]));
  }

  private void assertStaleAndHarmless(PageCursor cursor) {
    cursor.compareUnsigned(0, PAGE, contents); // Any answer is allowed, but no exception.
    for (int[] range : BAD_RANGES) {
      assertEquals(0, cursor.compareUnsigned(range[0], range[1], KEY), Arrays.toString(range));
    }
    assertFalse(cursor.validate());
  }
}
