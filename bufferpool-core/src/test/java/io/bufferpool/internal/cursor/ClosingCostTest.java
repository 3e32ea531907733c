package io.bufferpool.internal.cursor;

import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What closing a file costs its own thread, and the others. */
class ClosingCostTest {
  private static long framesVisitedByADrop(int frames) throws IOException {
    try (BufferPool pool = small(frames).backgroundWriter(false).build();
        PagedFile large = pool.open(zeroed(frames - 8))) {
      large.prewarm(Placement.LOCAL_FIRST);
      PagedFile file = pool.open(zeroed(4));
      for (int page = 0; page < 4; page++) {
        put(file, page, 1);
      }
      long before = Descriptors.visits();
      file.delete();
      return Descriptors.visits() - before;
    }
  }

  @Test
  void aDropVisitsOnlyTheFramesOfItsFile() throws IOException {
    long visits = framesVisitedByADrop(100);
    assertTrue(visits >= 4 && visits < 100, visits + " visits");
    assertEquals(visits, framesVisitedByADrop(10_000));
  }

  @Test
  void otherFilesStayOnTheHitPathWhileAFileCloses() throws Exception {
    MemoryStore store = zeroed(4);
    try (BufferPool pool = small(16).build();
        PagedFile hot = pool.open(stamped(4));
        Cursor cursor = (Cursor) hot.cursor();
        Gate gate = store.block(Op.FORCE)) {
      PagedFile closing = pool.open(store);
      put(closing, 0, 1);
      get(hot, 1);
      cursor.peek(1);
      assertTrue(cursor.entrance.hits.validate(cursor.entry, cursor.stamp));
      Task<Void> close = Task.run(closing::close);
      gate.awaitArrivals(1);
      assertTrue(cursor.entrance.hits.validate(cursor.entry, cursor.stamp));
      assertEquals(stamp(2), get(hot, 2));
      pool.open(zeroed(1)).close();
      gate.open();
      close.join();
      assertTrue(cursor.entrance.hits.validate(cursor.entry, cursor.stamp));
      assertEquals(0, hot.stats().latchWaits());
    }
  }
}
