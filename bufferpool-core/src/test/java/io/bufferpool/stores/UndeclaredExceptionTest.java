package io.bufferpool.stores;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Streams.assertStored;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.PolledStore;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import io.bufferpool.testing.Warnings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A store or a log in another JVM language can throw a checked exception that its method does not declare. */
class UndeclaredExceptionTest {
  private final MemoryStore store = stamped(64);

  @SuppressWarnings("unchecked")
  private static <T extends Throwable> void raise() throws T {
    throw (T) new TimeoutException("undeclared");
  }

  @Test
  void oneFromAForceFailsTheFileForGood() throws IOException {
    try (BufferPool pool = small(8).build()) {
      PagedFile file = pool.open(store.before(Op.FORCE, position -> raise()));
      change(file, 0);
      assertCausedBy("undeclared", file::flush);
      store.heal();
      assertCausedBy("undeclared", file::flush);
      assertCausedBy("undeclared", pool::checkpoint);
      file.abandon();
    }
  }

  @Test
  void oneFromADeleteLeavesTheFileOpen() throws IOException {
    try (BufferPool pool = small(8).build()) {
      PagedFile file = pool.open(store.before(Op.DELETE, position -> raise()));
      assertCausedBy("undeclared", file::delete);
      assertEquals(stamp(3), get(file, 3));
    }
  }

  @Test
  void oneFromAnAsynchronousCallOrAPollStrandsNoPageAndNoSlot() throws Exception {
    PolledStore polled = new PolledStore(store);
    try (BufferPool pool = small(64).timeout(Duration.ofSeconds(5)).build();
        Warnings warnings = new Warnings()) {
      PagedFile file = pool.open(polled, FileOptions.defaults().withIoDepth(2));
      change(file, scattered(8));
      polled.beforeCall = () -> {
        if (polled.pending() > 0) {
          raise();
        }
      };
      assertCausedBy("undeclared", file::flush);
      AtomicInteger calls = new AtomicInteger();
      polled.beforeCall = () -> {};
      polled.afterPoll = () -> {
        if (calls.incrementAndGet() == 1) {
          raise();
        }
      };
      Task.run(file::flush).join();
      assertEquals(List.of("PageStore.poll threw"), warnings.take());
      assertStored(store, scattered(8));
      assertEquals(0, file.stats().transfersInFlight());
      evictAll(pool);
    }
  }

  @Test
  void oneFromTheLogIsReportedAndTheBackgroundWriterLivesOn() throws IOException {
    RecordingLog log = new RecordingLog();
    log.beforeFlush = () -> {
      log.beforeFlush = () -> {};
      raise();
    };
    List<IOException> errors = new CopyOnWriteArrayList<>();
    try (BufferPool pool = small(16)
        .dirtyLimit(1.0 / 16)
        .writeAheadLog(log)
        .errorListener(errors::add)
        .build()) {
      PagedFile file = pool.open(store);
      log.change(file, 0);
      log.change(file, 2);
      Await.until("the error is reported", Duration.ofSeconds(10), () -> !errors.isEmpty());
      assertEquals("undeclared", errors.get(0).getCause().getMessage());
      PagedFile other = pool.open(zeroed(1));
      log.change(other, 0);
      Await.until("it writes again", () -> pool.stats().writes(WriteCause.BACKGROUND) > 0);
    }
  }
}
