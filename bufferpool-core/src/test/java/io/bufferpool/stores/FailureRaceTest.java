package io.bufferpool.stores;

import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.peek;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class FailureRaceTest {
  @Test
  void aHalfMadeChangeStaysUnseenWhileAnotherThreadIsFailingTheFile() throws Exception {
    MemoryStore store = stamped(2);
    AtomicBoolean stallNext = new AtomicBoolean();
    RecordingLog log = new RecordingLog();
    BufferPool pool = small(4)
        .eviction(Eviction.CLOCK_SWEEP)
        .backgroundWriter(false)
        .writeAheadLog(log)
        .build();
    Gate gate = new Gate();
    // Failing a file asks for its store's name, which is where the first thread is held up.
    PagedFile file = pool.open((PageStore) Proxy.newProxyInstance(
        getClass().getClassLoader(),
        new Class<?>[] {PageStore.class},
        (proxy, method, arguments) -> {
          if (method.getName().equals("toString") && stallNext.getAndSet(false)) {
            gate.pass();
          }
          return method.invoke(store, arguments);
        }));
    for (int i = 0; i < 20; i++) {
      get(file, 1);
    }
    PageCursor first = file.write(0);
    PageCursor second = file.write(1);
    first.putLong(0, -1);
    second.putLong(0, -1);
    stallNext.set(true);
    Task<Void> failing = Task.run(first::close);
    try (PageCursor reader = file.cursor()) {
      gate.awaitArrivals(1);
      second.close();
      assertThrows(IOException.class, () -> peek(reader, 1));
    } finally {
      gate.open();
      failing.join();
      pool.abandon();
    }
  }
}
