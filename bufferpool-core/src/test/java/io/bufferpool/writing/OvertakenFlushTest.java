package io.bufferpool.writing;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a flush reports when its file ends after the flush began, and before it wrote anything. */
class OvertakenFlushTest {
  private final RecordingLog log = new RecordingLog();
  private final MemoryStore store = zeroed(2);
  private final BufferPool pool =
      small(8).writeAheadLog(log).backgroundWriter(false).build();

  OvertakenFlushTest() throws IOException {}

  @AfterEach
  void closePool() throws IOException {
    pool.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeleteLeavesItNothingToDo(boolean forcedBefore) throws Exception {
    PagedFile file = changedFile(forcedBefore);
    overtake(file, file::delete).join();
    assertEquals(0, store.count(Op.WRITE));
    assertEquals(1, store.count(Op.DELETE));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itFailsIfAnAbandonDroppedItsChanges(boolean forcedBefore) throws Exception {
    PagedFile file = changedFile(forcedBefore);
    assertRefused(IllegalStateException.class, overtake(file, file::abandon)::join, "closed");
    assertEquals(0, store.count(Op.WRITE));
  }

  @Test
  void aCloseDoesItsWork() throws Exception {
    PagedFile file = changedFile(false);
    overtake(file, file::close).join();
    assertEquals(1, store.count(Op.FORCE));
    assertEquals(log.lastLsnOf(1), get(pool.open(store.reopen()), 1));
  }

  private PagedFile changedFile(boolean forcedBefore) throws IOException {
    PagedFile file = pool.open(store);
    if (forcedBefore) {
      file.flush();
    }
    log.change(file, 1);
    return file;
  }

  /** Starts a flush, and holds it at the log while the file ends. */
  private Task<Void> overtake(PagedFile file, Task.Action ending) throws Exception {
    try (Gate atLog = new Gate()) {
      log.beforeFlush = atLog::pass;
      Task<Void> flush = Task.run(file::flush);
      atLog.awaitArrivals(1);
      log.beforeFlush = () -> {};
      ending.run();
      return flush;
    }
  }
}
