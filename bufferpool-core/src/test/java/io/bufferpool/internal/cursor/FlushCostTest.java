package io.bufferpool.internal.cursor;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.internal.file.DirtySet;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.testing.RecordingLog;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flushes and checkpoints look at each member of a file's set of dirty pages, so no other page may stay in it. */
class FlushCostTest {
  private static List<Long> pagesToLookAt(PagedFile file) {
    try (Cursor cursor = (Cursor) file.cursor()) {
      DirtySet dirty = cursor.entrance.file().dirty();
      return LongStream.iterate(
              dirty.next(0), page -> page != PageTable.NONE, page -> dirty.next(page + 1))
          .boxed()
          .toList();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void followsTheChangedPagesAndNotTheResidentOnes(boolean unlogged) throws IOException {
    RecordingLog log = new RecordingLog();
    try (BufferPool pool =
        small(1024).backgroundWriter(false).writeAheadLog(log).build()) {
      PagedFile file = pool.open(zeroed(1000), FileOptions.defaults().withUnlogged(unlogged));
      for (int page = 0; page < 1000; page++) {
        file.write(page).close();
      }
      assertEquals(List.of(), pagesToLookAt(file));
      for (long page : new long[] {700, 3, 40, 999}) {
        log.change(file, page);
      }
      file.discard(40);
      file.truncate(900 * PAGE);
      assertEquals(List.of(3L, 700L), pagesToLookAt(file));
      file.flush();
      assertEquals(List.of(), pagesToLookAt(file));
      log.change(file, 5);
      evictAll(pool);
      assertEquals(List.of(), pagesToLookAt(file));
    }
  }
}
