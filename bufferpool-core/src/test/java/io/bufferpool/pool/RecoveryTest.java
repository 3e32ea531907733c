package io.bufferpool.pool;

import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.Topology;
import io.bufferpool.Topology.Node;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Streams;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pool comes through what passes: a shortage of threads, an interrupt, a change of CPUs. */
class RecoveryTest {
  @Test
  void backgroundWorkComesBackWhenThreadsCanStartAgain() throws Exception {
    AtomicBoolean refusing = new AtomicBoolean(true);
    List<IOException> errors = new CopyOnWriteArrayList<>();
    try (BufferPool pool = small(128)
            .errorListener(errors::add)
            .threadFactory(task -> new Thread(task) {
              {
                // From JDK 21 an executor starts its threads without calling the method below.
                if (refusing.get() && Runtime.version().feature() >= 21) {
                  throw new OutOfMemoryError("no thread");
                }
              }

              @Override
              public void start() {
                if (refusing.get()) {
                  throw new OutOfMemoryError("no thread");
                }
                super.start();
              }
            })
            .build();
        PagedFile file = pool.open(stamped(300))) {
      Streams.change(file, Streams.scattered(150));
      file.flush();
      assertEquals(1, errors.size());
      Streams.failureOf(file.load(new long[] {1}));
      refusing.set(false);
      Streams.finish(file.load(new long[] {1}));
      Await.until("a background write", () -> {
        assertDoesNotThrow(() -> Streams.change(file, Streams.scattered(150)));
        return pool.stats().writes(WriteCause.BACKGROUND) > 0;
      });
    }
  }

  /** A thread that spins parks hundreds of thousands of times in this wait, and one that sleeps about a hundred. */
  @ParameterizedTest
  @ValueSource(strings = {"page", "frame", "flush", "close"})
  void anInterruptedWaiterStillSleeps(String what) throws Exception {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long id = Thread.currentThread().getId();
    try (BufferPool pool = small(1).timeout(Duration.ofMillis(300)).build();
        PagedFile file = pool.open(stamped(2))) {
      put(file, 0, 1);
      try (PageCursor holder = file.write(0)) {
        long before = threads.getThreadInfo(id).getWaitedCount();
        Thread.currentThread().interrupt();
        assertThrows(PoolTimeoutException.class, () -> {
          switch (what) {
            case "page" -> file.read(holder.pageNumber());
            case "frame" -> file.read(1);
            case "flush" -> file.flush();
            default -> file.close();
          }
        });
        assertTrue(Thread.interrupted());
        long parks = threads.getThreadInfo(id).getWaitedCount() - before;
        assertTrue(parks > 0 && parks < 1000, parks + " parks");
      }
    }
  }

  private static Topology topology(int current, Topology.Node... nodes) {
    return new Topology() {
      public List<Node> nodes() {
        return List.of(nodes);
      }

      public int distance(int from, int to) {
        return 10 + Math.abs(from - to);
      }

      public int currentNode() {
        return current;
      }
    };
  }

  @Test
  void aThreadOnANodeThatHadNoCpusGetsTheNearestHome() throws Exception {
    try (BufferPool pool = small(2048)
            .topology(topology(
                5,
                new Topology.Node(0, 2, 0),
                new Topology.Node(4, 2, 0),
                new Topology.Node(5, 0, 0)))
            .build();
        PagedFile file = pool.open(stamped(100))) {
      for (int access = 0; access < 1000; access++) {
        assertEquals(stamp(access % 100), get(file, access % 100));
      }
      assertEquals(Map.of(4, 100L), file.residentPagesByNode());
    }
  }

  @Test
  void anyNumberOfCpusGivesABoundedPlan() throws Exception {
    try (BufferPool pool = small(4096)
        .topology(topology(0, new Topology.Node(0, Integer.MAX_VALUE, 0)))
        .build()) {
      assertEquals(4, pool.stats().partitions().size());
    }
  }
}
