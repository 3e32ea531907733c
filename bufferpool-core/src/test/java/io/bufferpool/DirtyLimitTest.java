package io.bufferpool;

import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirtyLimitTest {
  private static final int FRAMES = 400;
  private static final int LIMIT = 40;

  /** Takes a page exclusively by a way that may not pause, and returns the cursor that has it. */
  private static PageCursor take(String way, PagedFile file, PageCursor cursor, long page)
      throws IOException {
    if (way.equals("newCursor")) {
      PageCursor fresh = file.read(page);
      assertTrue(fresh.tryUpgrade());
      return fresh;
    }
    while (!switch (way) {
      case "tryWrite" -> cursor.tryWrite(page);
      case "timed" -> cursor.tryWrite(page, Duration.ofSeconds(1));
      case "ifResident" -> cursor.writeIfResident(page);
      default -> cursor.tryPeek(page) && cursor.tryUpgrade();
    }) {
      Thread.yield();
    }
    return cursor;
  }

  @ParameterizedTest
  @ValueSource(strings = {"upgrade", "newCursor", "tryWrite", "timed", "ifResident"})
  void itBindsOnEveryWayToAChange(String way) throws Exception {
    MemoryStore store =
        zeroed(FRAMES).before(Op.WRITE, position -> LockSupport.parkNanos(1_000_000));
    try (BufferPool pool = small(FRAMES).dirtyLimit(0.1).build();
        PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(1));
        PageCursor cursor = file.cursor()) {
      for (long page = 0; page < FRAMES; page++) {
        cursor.peek(page);
      }
      long most = 0;
      for (long page = 0; page < FRAMES; page += 2) {
        PageCursor changed = take(way, file, cursor, page);
        changed.putLong(0, 1);
        changed.release();
        most = Math.max(most, page % 20 == 18 ? file.stats().dirtyPages() : 0);
      }
      assertTrue(most <= 2 * LIMIT, most + " dirty pages");
    }
  }
}
