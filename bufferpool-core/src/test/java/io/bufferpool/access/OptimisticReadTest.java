package io.bufferpool.access;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.peek;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Pools;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("frames")
class OptimisticReadTest {
  private final MemoryStore store = stamped(1 << 20);
  private BufferPool pool;
  private PagedFile file;
  private PageCursor cursor;

  @BeforeEach
  void open() throws IOException {
    pool = small(4).build();
    file = pool.open(store);
    cursor = file.cursor();
  }

  @AfterEach
  void close() throws IOException {
    cursor.close();
    pool.close();
  }

  @Test
  void aPeekStaysValidThroughReadersFlushesAndChangesToOtherPages() throws IOException {
    put(file, 1, 7);
    cursor.peek(1);
    for (int i = 0; i < 5000; i++) {
      assertEquals(7, get(file, 1));
      assertTrue(cursor.validate());
    }
    put(file, 2, 8);
    file.flush();
    assertTrue(cursor.validate());
  }

  @Test
  void aPeekIsInvalidFromTheMomentAWriterHoldsThePageAndStaysSo() throws IOException {
    cursor.peek(1);
    try (PageCursor writer = file.write(1)) {
      assertFalse(cursor.validate());
      assertTrue(writer.validate());
    }
    assertFalse(cursor.validate(), "also when the writer changed nothing");
    cursor.peek(1);
    assertTrue(cursor.validate());
  }

  @Test
  void aChangeInvalidatesAPeekAlsoWhenItIsUndoneOrEndsInADowngrade() throws IOException {
    cursor.peek(1);
    try (PageCursor writer = file.write(1)) {
      writer.putLong(0, 7);
      writer.putLong(0, stamp(1));
      writer.downgrade();
      assertFalse(cursor.validate());
      assertTrue(writer.validate());
    }
  }

  @Test
  void aPeekNeverValidatesAgainAfterManyChanges() throws IOException {
    cursor.peek(1);
    try (PageCursor writer = file.cursor()) {
      for (int i = 0; i < 70_000; i++) {
        writer.write(1);
        writer.putLong(0, i);
        writer.release();
      }
    }
    assertFalse(cursor.validate());
  }

  @Test
  void aPeekOfAFrameThatWentToAnotherPageIsInvalid() throws IOException {
    cursor.peek(1);
    evictAll(pool);
    assertFalse(cursor.tryUpgrade());
    assertFalse(cursor.validate());
    assertEquals(stamp(1), peek(cursor, 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void aPeekIsInvalidAlsoWhenItsPageHasComeBack(int absences) throws IOException {
    cursor.peek(1);
    for (int i = 0; i < absences; i++) {
      evictAll(pool);
      assertEquals(stamp(1), get(file, 1));
    }
    assertFalse(cursor.tryUpgrade());
    assertFalse(cursor.validate());
  }

  @ParameterizedTest
  @EnumSource
  void aCursorFindsItsPageAgainAfterThatPartOfTheFileLeftThePool(Mode mode) throws IOException {
    assertEquals(stamp(1), mode.firstLong(cursor, 1));
    evictAll(pool);
    for (long page = 1 << 12; page < 1 << 20; page += 1 << 12) {
      assertEquals(stamp(page), get(file, page));
    }
    put(file, 1, 7);
    assertEquals(7, mode.firstLong(cursor, 1));
  }

  @ParameterizedTest
  @EnumSource
  void racingWithEvictionGivesARetryOrTheRightPage(Eviction eviction) throws Exception {
    try (BufferPool racing = small(8).eviction(eviction).build()) {
      PagedFile pages = racing.open(stamped(1 << 20));
      Task.runAll(6, thread -> {
        Mode mode = Mode.values()[thread % 3];
        SplittableRandom random = new SplittableRandom(thread);
        try (PageCursor mine = pages.cursor()) {
          for (int i = 0; i < 6000; i++) {
            long page = random.nextLong(6) << 17 | random.nextLong(2);
            mode.move(mine, page);
            if (i % 64 == 0) {
              Thread.yield();
            }
            long value = mine.getLong(0);
            if (mine.validate()) {
              assertEquals(stamp(page), value, mode.name());
            } else {
              assertEquals(Mode.PEEK, mode);
            }
          }
        }
      });
    }
  }

  @Test
  void aGarbagePageNumberGrowsNothing() throws IOException {
    SplittableRandom random = new SplittableRandom(3);
    for (int i = 0; i < 1000; i++) {
      cursor.peek(0);
      assertFalse(cursor.tryPeek(random.nextLong() | 1 << 20));
    }
    assertThrows(IllegalStateException.class, cursor::pageNumber);
    assertEquals(1 << 20, file.pageCount());
    assertEquals(1, residentPages(file));
    assertEquals(1, store.count(Op.READ));
  }

  @Test
  void followingATornLengthOrPointerLeadsToARetry() throws Exception {
    AtomicBoolean stop = new AtomicBoolean();
    AtomicLong retries = new AtomicLong();
    AtomicLong successes = new AtomicLong();
    try (PageCursor writer = file.write(0)) {
      writeRecord(writer, 16, 1);
    }
    List<Task<Void>> readers = Task.start(2, thread -> {
      PageCursor parent = file.cursor();
      PageCursor child = file.cursor();
      byte[] body = new byte[PAGE];
      for (int i = 0; !stop.get(); i++) {
        parent.peek(0);
        if (i % 16 == 0) {
          Thread.yield();
        }
        int length = parent.getInt(0);
        parent.getBytes(16, body, 0, length);
        byte last = parent.getByte(15 + length);
        long pointer = parent.getLong(8);
        boolean inside = child.tryPeek(pointer);
        if (parent.validate()) {
          assertTrue(inside);
          assertEquals(List.of(pointer, pointer), List.of((long) body[0], (long) last));
          successes.incrementAndGet();
        } else {
          retries.incrementAndGet();
        }
      }
    });
    try {
      for (int i = 0;
          (retries.get() < 100 || successes.get() < 100)
              && readers.stream().noneMatch(Task::isDone);
          i++) {
        cursor.write(0);
        cursor.putInt(0, i % 2 == 0 ? Integer.MAX_VALUE - i : -i);
        cursor.putLong(8, i % 2 == 0 ? Long.MAX_VALUE - i : -i);
        Thread.yield();
        writeRecord(cursor, 1 + i % 400, 1 + i % 2);
        cursor.release();
        Thread.yield();
      }
    } finally {
      stop.set(true);
    }
    Task.joinAll(readers);
    assertEquals(1 << 20, file.pageCount());
    assertEquals(residentPages(file), store.count(Op.READ));
  }

  private static void writeRecord(PageCursor page, int length, int pointer) {
    page.putInt(0, length);
    page.putLong(8, pointer);
    page.fill(16, length, (byte) pointer);
  }

  /** Page sizes differ in the shape of the table's chunks, which the hit path must follow. */
  @ParameterizedTest
  @ValueSource(ints = {512, 2048, 4096, 8192, 32_768})
  void hotPagesAreFoundAndValidatedAtEveryPageSize(int pageSize) throws IOException {
    int pages = 300;
    try (BufferPool pool = Pools.small(pages).pageSize(pageSize).build();
        PagedFile file = pool.open(MemoryStore.stamped((long) pages * pageSize, 0));
        PageCursor reader = file.cursor();
        PageCursor writer = file.cursor()) {
      for (int pass = 0; pass < 6; pass++) {
        for (long page = 0; page < pages; page++) {
          reader.peek(page);
          assertEquals(page * pageSize + pass, reader.getLong(0));
          assertTrue(reader.validate());
          writer.write(page);
          writer.putLong(0, page * pageSize + pass + 1);
          writer.release();
          assertFalse(reader.validate());
        }
      }
    }
  }
}
