package io.bufferpool.loading;

import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.ParallelScan;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.testing.Streams;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParallelScanTest {
  private final ThreadLocal<Integer> node = ThreadLocal.withInitial(() -> 0);

  private BufferPool onFourNodes() {
    return small(8192).topology(Topology.simulated(4, node::get)).build();
  }

  /** Lets four workers take turns, and returns the share of pages that they found on their own nodes. */
  private double scanInTurns(PagedFile file) throws IOException {
    ParallelScan shared = file.parallelScan(0, file.pageCount());
    List<PageScan> workers = Stream.generate(shared::join).limit(4).toList();
    BitSet seen = new BitSet();
    Random random = new Random(1);
    Set<Integer> done = new HashSet<>();
    double local = 0;
    while (done.size() < 4) {
      node.set(random.nextInt(4));
      PageScan scan = workers.get(node.get());
      if (!scan.next()) {
        done.add(node.get());
        continue;
      }
      assertFalse(seen.get((int) scan.pageNumber()));
      seen.set((int) scan.pageNumber());
      assertEquals(stamp(scan.pageNumber()), scan.getLong(0));
      local += file.nodeOf(scan.pageNumber()) == node.get() ? 1 : 0;
    }
    workers.forEach(PageScan::close);
    assertEquals(file.pageCount(), seen.cardinality());
    System.out.println(">> local share of a parallel scan = " + local / file.pageCount());
    return local / file.pageCount();
  }

  @ParameterizedTest
  @CsvSource({"6000, true", "1000, false", "30000, false"})
  void workersFindTheirPagesOnTheirOwnNodes(int pages, boolean resident) throws IOException {
    try (BufferPool pool = onFourNodes();
        PagedFile file = pool.open(
            stamped(pages), FileOptions.defaults().withPlacement(Placement.INTERLEAVED))) {
      assertEquals(-1, file.nodeOf(0));
      if (resident) {
        file.prewarm(Placement.INTERLEAVED);
      }
      assertTrue(scanInTurns(file) >= 0.95);
      assertEquals(pages, file.stats().allocations());
    }
  }

  @Test
  void eachPageIsVisitedOnceThoughAWorkerLeavesEarly() throws Exception {
    AtomicIntegerArray visits = new AtomicIntegerArray(20_000);
    try (BufferPool pool = onFourNodes();
        PagedFile file = pool.open(stamped(20_000))) {
      file.load(Streams.scattered(2000)).join();
      ParallelScan shared = file.parallelScan(5, 19_990);
      try (PageScan early = shared.join()) {
        assertTrue(early.next());
        visits.incrementAndGet((int) early.pageNumber());
      }
      Task.runAll(4, index -> {
        node.set(index);
        try (PageScan scan = shared.join()) {
          while (scan.next()) {
            visits.incrementAndGet((int) scan.pageNumber());
          }
        }
      });
    }
    for (int page = 0; page < visits.length(); page++) {
      assertEquals(page >= 5 && page < 19_990 ? 1 : 0, visits.get(page));
    }
  }
}
