package io.bufferpool.durability;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Streams;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which writes a force must cover, and which losses stop checkpoints. */
class LossTest {
  private static final FileOptions UNLOGGED = FileOptions.defaults().withUnlogged(true);

  @Test
  void theFirstFlushOrCheckpointForcesWhatAnEarlierProcessLeft() throws Exception {
    MemoryStore flushed = zeroed(2);
    MemoryStore checkpointed = zeroed(2);
    MemoryStore closed = zeroed(2);
    MemoryStore readOnly = zeroed(2);
    try (BufferPool pool = small(8).build()) {
      pool.open(closed).close();
      PagedFile file = pool.open(flushed);
      file.flush();
      assertEquals(1, flushed.count(Op.FORCE));
      pool.open(checkpointed);
      pool.open(readOnly, FileOptions.defaults().withReadOnly(true)).flush();
      pool.checkpoint();
      pool.checkpoint();
      file.flush();
    }
    assertEquals(
        List.of(1L, 1L, 0L, 0L),
        Stream.of(flushed, checkpointed, closed, readOnly)
            .map(store -> store.count(Op.FORCE))
            .toList());
  }

  @Test
  void aLoggedFileIsForcedBeforeCheckpointsLoseSightOfIt() throws Exception {
    MemoryStore logged = zeroed(2);
    MemoryStore unlogged = zeroed(2);
    try (BufferPool pool = small(8).writeAheadLog(new RecordingLog()).build()) {
      pool.open(logged).close();
      pool.open(unlogged, UNLOGGED).close();
      pool.checkpoint();
      assertEquals(1, logged.count(Op.FORCE));
      assertEquals(0, unlogged.count(Op.FORCE));
    }
  }

  @Test
  void anUnloggedFileMayBeLostInAnyWay() throws Exception {
    RecordingLog log = new RecordingLog();
    try (BufferPool pool = small(8).writeAheadLog(log).build();
        PagedFile table = pool.open(zeroed(2))) {
      PagedFile abandoned = pool.open(zeroed(2), UNLOGGED);
      put(abandoned, 0, 1);
      abandoned.abandon();
      PagedFile failed = pool.open(zeroed(2).failing(Op.FORCE, "lost"), UNLOGGED);
      put(failed, 0, 1);
      assertThrows(IOException.class, failed::flush);
      assertEquals(log.change(table, 0), pool.checkpoint());
      assertThrows(IOException.class, failed::close);
      assertEquals(log.change(table, 1), pool.checkpoint());
      log.change(table, 0);
      table.abandon();
      assertRefused(IOException.class, pool::checkpoint, "abandoned");
    }
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  void aMoveBesideATruncationThatFailsGetsItsPage(Mode mode) throws Exception {
    MemoryStore store = stamped(10);
    Gate gate = new Gate();
    store.before(Op.TRUNCATE, size -> {
      gate.pass();
      throw new IOException("refused");
    });
    try (BufferPool pool = small(16).build();
        PagedFile file = pool.open(store);
        PageCursor cursor = file.cursor();
        gate) {
      Task<Void> cut = Task.run(() -> file.truncate(PAGE));
      gate.awaitArrivals(1);
      assertFalse(cursor.tryRead(5));
      assertFalse(cursor.readIfResident(5));
      CompletableFuture<Void> load = file.load(new long[] {7});
      Task<Long> reader = Task.call(() -> mode.firstLong(cursor, 5)).awaitParked();
      gate.open();
      assertThrows(IOException.class, cut::join);
      assertEquals(stamp(5), reader.join());
      Streams.finish(load);
    }
  }
}
