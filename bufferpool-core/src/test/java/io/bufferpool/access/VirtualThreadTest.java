package io.bufferpool.access;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class VirtualThreadTest {
  private static final int THREADS = 10_000;
  private static final int PAGES = 1000;

  @Test
  void tenThousandOnOneCarrierFinishOverAStoreThatSleeps() throws Exception {
    assumeTrue(Runtime.version().feature() >= 21, "Virtual threads need Java 21 or later");
    List<String> oneCarrier = List.of(
        "-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1");
    String output = ChildJvm.run(Crowd.class, oneCarrier);
    assertTrue(output.contains("counted " + THREADS), output);
  }

  static final class Crowd {
    public static void main(String[] arguments) throws Exception {
      MemoryStore.Hook sleep = position -> LockSupport.parkNanos(1_000_000);
      MemoryStore store = zeroed(PAGES).before(Op.READ, sleep).before(Op.WRITE, sleep);
      ExecutorService virtual = (ExecutorService)
          Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      try (BufferPool pool = small(128).build()) {
        PagedFile file = pool.open(store);
        List<Future<?>> results = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
          int thread = i;
          results.add(virtual.submit(() -> {
            try (PageCursor cursor = file.write(thread % PAGES)) {
              long value = cursor.getLong(0);
              Thread.yield();
              cursor.putLong(0, value + 1);
              return Mode.values()[thread % 3].firstLong(cursor, thread * 7 % PAGES);
            }
          }));
        }
        for (Future<?> result : results) {
          result.get();
        }
      }
      System.out.println("counted "
          + LongStream.range(0, PAGES).map(page -> store.longAt(page * PAGE)).sum());
    }
  }
}
