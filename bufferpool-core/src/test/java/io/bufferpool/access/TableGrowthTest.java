package io.bufferpool.access;

import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A file's table is copied as the file grows, while other threads hold its pages and hit them. */
@Tag("frames")
class TableGrowthTest {
  private static final int COUNTERS = 4;

  @Test
  void peeksAndHoldsOutlastTheGrowthOfTheirFile() throws IOException {
    try (BufferPool pool = small(4096).build();
        PagedFile file = pool.open(stamped(3));
        PageCursor peeker = file.cursor();
        PageCursor reader = file.read(1);
        PageCursor writer = file.write(2);
        PageCursor other = file.cursor()) {
      peeker.peek(0);
      writer.putLong(0, 7);
      for (int page = 0; page < 3000; page++) {
        file.allocate().close();
      }
      assertTrue(peeker.validate());
      assertFalse(other.tryWrite(1) || other.tryRead(2));
      reader.release();
      writer.release();
      assertEquals(7, get(file, 2));
      put(file, 1, 8);
      put(file, 0, 9);
      assertFalse(peeker.validate());
    }
  }

  @Test
  void noUpdateOrReleaseIsLostToGrowth() throws Exception {
    try (BufferPool pool = small(8192).build()) {
      for (int round = 0; round < 40; round++) {
        PagedFile file = pool.open(zeroed(COUNTERS));
        AtomicLong increments = new AtomicLong();
        Task.runAll(3, thread -> {
          try (PageCursor cursor = file.cursor()) {
            for (int step = 0; file.pageCount() < 15_000; step++) {
              if (thread == 0) {
                cursor.writeOrExtend(file.pageCount() + file.pageCount() / 16);
              } else {
                incrementAndCheck(cursor, step % COUNTERS);
                increments.incrementAndGet();
              }
            }
          }
        });
        long sum = 0;
        for (int page = 0; page < COUNTERS; page++) {
          sum += get(file, page);
        }
        assertEquals(increments.get(), sum);
        file.close();
      }
    }
  }

  private static void incrementAndCheck(PageCursor cursor, long page) throws IOException {
    cursor.write(page);
    cursor.putLong(0, cursor.getLong(0) + 1);
    cursor.putLong(8, cursor.getLong(0));
    cursor.read(page);
    assertEquals(cursor.getLong(0), cursor.getLong(8));
    cursor.peek(page);
    boolean whole = cursor.getLong(0) == cursor.getLong(8);
    assertTrue(whole || !cursor.validate());
  }
}
