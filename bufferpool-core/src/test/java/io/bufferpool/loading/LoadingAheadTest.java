package io.bufferpool.loading;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.testing.Failures;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Pools;
import io.bufferpool.testing.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadingAheadTest {
  @TempDir
  Path folder;

  @Test
  void aListOrTraceNeverOverwritesAnOpenFile() throws Exception {
    Path path = Files.write(folder.resolve("table"), new byte[5120]);
    try (BufferPool pool = Pools.small(8).build();
        PagedFile file = pool.open(path)) {
      Failures.assertRefused(IOException.class, () -> pool.recordTrace(path), "open paged file");
      Failures.assertRefused(
          IOException.class, () -> pool.saveResidentPages(path), "open paged file");
      assertEquals(0, pool.warmUp(path).get());
      assertEquals(file.size(), Files.size(path));
    }
  }

  @Test
  void anInterleavedFileWarmsUpInLongReads() throws Exception {
    MemoryStore store = Pools.stamped(1024);
    BufferPool.Builder builder = Pools.small(2048).topology(Topology.simulated(2, () -> 0));
    try (BufferPool pool = builder.build()) {
      pool.open(store).prewarm(Placement.INTERLEAVED);
      pool.saveResidentPages(folder.resolve("list"));
    }
    long prewarmReads = store.count(Op.READ);
    try (BufferPool pool = builder.build()) {
      PagedFile file = pool.open(store.reopen());
      assertEquals(1024, pool.warmUp(folder.resolve("list")).get());
      assertEquals(Map.of(0, 512L, 1, 512L), file.residentPagesByNode());
      assertEquals(2 * prewarmReads, store.count(Op.READ));
    }
  }

  @Test
  void aListOfPagesIsPrefetchedUpToThePoolsSize() throws Exception {
    Simulation.run(simulation -> {
      try (BufferPool pool = simulation.small(256).build();
          PagedFile file = pool.open(Pools.stamped(2000))) {
        file.prefetch(LongStream.range(0, 2000).toArray());
        Simulation.sleep(Duration.ofMinutes(1));
        assertEquals(256, file.stats().pagesReadAhead());
      }
    });
  }

  @Test
  void aScanMovedAsAnOrdinaryCursorCountsNoFalseMisses() throws IOException {
    try (BufferPool pool = Pools.small(256).build();
        PagedFile file = pool.open(Pools.stamped(2000));
        PageScan scan = file.scan(0, 2000)) {
      scan.next();
      for (int again = 0; again < 100; again++) {
        scan.read(3);
      }
      assertEquals(1, file.stats().misses());
    }
  }

  @Test
  void aPrefetchThatGetsNoThreadIsDropped() throws IOException {
    try (BufferPool pool = Pools.small(8).threadFactory(task -> null).build();
        PagedFile file = pool.open(Pools.stamped(8))) {
      file.prefetch(0, 8);
      assertEquals(0, Pools.residentPages(file));
    }
  }
}
