package io.bufferpool.loading;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FrameInfo;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolStats;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Mode;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("frames")
class PreloadTest {
  private static final int PAGES = 16;

  /** The pages below this are cached, and the rest are absent. */
  private static final int CACHED = 8;

  private static final long[] EVERY_PAGE = LongStream.range(0, PAGES).toArray();
  private static final long[] OUTSIDE = {
    -1,
    PAGES,
    PAGES + 1,
    1 << 20,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 31,
    1L << 32,
    (1L << 32) + 1,
    1L << 62,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final int[] WILD_OFFSETS = {
    -1, -PAGE, PAGE - 1, PAGE, PAGE + 1, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE
  };

  private final MemoryStore store = stamped(PAGES);
  private BufferPool pool;
  private PagedFile file;

  /** Page n gets n hits, so that the cached pages have every usage from the least to the top. */
  @BeforeEach
  void cacheHalfOfTheFile() throws IOException {
    pool = small(32).backgroundWriter(false).build();
    file = pool.open(store);
    for (long page = 0; page < CACHED; page++) {
      for (int access = 0; access <= page; access++) {
        get(file, page);
      }
    }
  }

  @AfterEach
  void closePool() throws IOException {
    pool.close();
  }

  @Test
  void cachedAndAbsentPagesCauseNoIoAndCountAsNoAccess() {
    assertLeavesNoTrace(EVERY_PAGE, new int[PAGES]);
    assertEquals(CACHED, residentPages(file));
  }

  @Test
  void pagesOutsideTheFileAreIgnored() {
    assertLeavesNoTrace(OUTSIDE, new int[OUTSIDE.length]);
    assertEquals(PAGES, file.pageCount());
  }

  @Test
  void anyOffsetIsAllowed() {
    for (int offset : WILD_OFFSETS) {
      int[] offsets = new int[PAGES];
      Arrays.fill(offsets, offset);
      assertLeavesNoTrace(EVERY_PAGE, offsets);
    }
  }

  @Test
  void aBatchMayBeFarLargerThanThePool() {
    Random random = new Random(1);
    for (int count : new int[] {63, 64, 65, 1000, 200_000}) {
      assertLeavesNoTrace(
          random.longs(count, -PAGES, 2 * PAGES).toArray(), random.ints(count).toArray());
    }
  }

  @Test
  void pagesThatWereDroppedOrCutOffAreIgnored() throws IOException {
    file.dontNeed(3);
    file.truncate(6 * PAGE);
    assertLeavesNoTrace(EVERY_PAGE, new int[PAGES]);
    assertEquals(5, residentPages(file));
  }

  @Test
  void aPageThatIsHeldExclusivelyIsNotWaitedFor() throws IOException {
    try (PageCursor writer = file.write(CACHED - 1)) {
      assertLeavesNoTrace(EVERY_PAGE, new int[PAGES]);
      assertEquals(stamp(CACHED - 1), writer.getLong(0));
    }
  }

  @ParameterizedTest
  @EnumSource
  void theCursorKeepsItsPageAndItsHold(Mode mode) throws IOException {
    try (PageCursor cursor = file.cursor();
        PageCursor other = file.cursor()) {
      mode.move(cursor, 5);
      preloadEveryPage(cursor);
      assertEquals(5, cursor.pageNumber());
      assertEquals(stamp(5), cursor.getLong(0));
      assertTrue(cursor.validate());
      assertEquals(mode == Mode.PEEK ? 0 : 1, pool.stats().heldPages());
      assertEquals(mode != Mode.WRITE, other.tryRead(5));
      assertEquals(mode == Mode.PEEK, other.tryWrite(5));
    }
    assertEquals(0, pool.stats().heldPages());
    assertEquals(0, pool.stats().dirtyPages());
  }

  @Test
  void aCursorOnNoPageStaysOnNone() {
    try (PageCursor cursor = file.cursor()) {
      preloadEveryPage(cursor);
      assertThrows(IllegalStateException.class, cursor::pageNumber);
      assertThrows(IllegalStateException.class, () -> cursor.getLong(0));
    }
  }

  @Test
  void aStalePeekStaysStale() throws IOException {
    try (PageCursor cursor = file.cursor()) {
      cursor.peek(5);
      put(file, 5, 1);
      preloadEveryPage(cursor);
      assertFalse(cursor.validate());
    }
  }

  @Test
  void theCountMustFitBothArrays() throws IOException {
    try (PageCursor cursor = file.read(5)) {
      for (int count : new int[] {-1, Integer.MIN_VALUE, 4, 5, Integer.MAX_VALUE}) {
        assertThrows(
            IndexOutOfBoundsException.class, () -> cursor.preload(new long[3], new int[4], count));
        assertThrows(
            IndexOutOfBoundsException.class, () -> cursor.preload(new long[4], new int[3], count));
      }
      cursor.preload(new long[0], new int[0], 0);
      cursor.preload(new long[3], new int[4], 3);
      cursor.preload(new long[4], new int[3], 3);
      assertEquals(stamp(5), cursor.getLong(0));
    }
  }

  @Test
  void aClosedCursorFileOrPoolIgnoresTheHint() throws IOException {
    PageCursor closed = file.read(5);
    closed.close();
    assertDoesNotThrow(() -> preloadEveryPage(closed));
    try (PageCursor cursor = file.cursor()) {
      cursor.peek(5);
      file.close();
      assertDoesNotThrow(() -> preloadEveryPage(cursor));
      assertEquals(0, pool.inspect().count());
      pool.close();
      assertDoesNotThrow(() -> preloadEveryPage(cursor));
      assertThrows(IllegalStateException.class, () -> cursor.peek(5));
    }
  }

  private static void preloadEveryPage(PageCursor cursor) {
    cursor.preload(EVERY_PAGE, new int[PAGES], PAGES);
  }

  /** Preloads with a cursor that it then closes, so that any hits would have been published. */
  private void assertLeavesNoTrace(long[] pages, int[] offsets) {
    List<FrameInfo> frames = pool.inspect().toList();
    PoolStats before = pool.stats();
    long reads = store.count(MemoryStore.Op.READ);
    long[] givenPages = pages.clone();
    int[] givenOffsets = offsets.clone();
    try (PageCursor cursor = file.cursor()) {
      cursor.preload(givenPages, givenOffsets, pages.length);
    }
    PoolStats change = pool.stats().minus(before);
    assertEquals(0, change.hits());
    assertEquals(0, change.misses());
    assertEquals(0, change.writes());
    assertEquals(0, change.latchWaits());
    assertEquals(reads, store.count(MemoryStore.Op.READ));
    assertEquals(frames, pool.inspect().toList());
    assertArrayEquals(pages, givenPages);
    assertArrayEquals(offsets, givenOffsets);
  }
}
