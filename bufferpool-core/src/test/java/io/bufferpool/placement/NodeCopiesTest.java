package io.bufferpool.placement;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.FileStats;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.ParallelScan;
import io.bufferpool.Placement;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.Ring;
import io.bufferpool.Topology;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Pools;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies of a read-only file on each node of a simulated machine. */
class NodeCopiesTest {
  private static final int FRAMES = 6000;
  private static final FileOptions READING = FileOptions.defaults().withReadOnly(true);
  private static final FileOptions COPIED = READING.withNodeCopies(true);

  private int node;

  private BufferPool.Builder on(int nodes) {
    return small(FRAMES).partitions(nodes).topology(Topology.simulated(nodes, () -> node));
  }

  private void readFrom(int nodes, PagedFile file, int passes) throws IOException {
    for (int pass = 0; pass < passes; pass++) {
      for (node = 0; node < nodes; node++) {
        try (PageCursor cursor = file.cursor()) {
          for (long page = 0; page < file.pageCount(); page++) {
            assertEquals(stamp(page), Pools.peek(cursor, page));
          }
        }
      }
    }
    node = 0;
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 6})
  void aFileThatAllNodesReadIsLocalToEachInAWarmPool(int nodes) throws IOException {
    try (BufferPool pool = on(nodes).placement(Placement.INTERLEAVED).build()) {
      readFrom(1, pool.open(stamped(2 * FRAMES)), 1);
      PagedFile file = pool.open(stamped(FRAMES / 10), COPIED);
      readFrom(nodes, file, 30);
      FileStats before = file.stats();
      readFrom(nodes, file, 30);
      FileStats since = file.stats().minus(before);
      assertTrue(since.localSamples() > 500 && since.localShare() >= 0.99, since::toString);
      assertEquals(0, since.misses());
      assertEquals(nodes * FRAMES / 10, file.residentPages());
    }
  }

  @ParameterizedTest
  @CsvSource({"1,600", "4,600", "6,600", "6,4000"})
  void oneReaderTakesNoMoreThanWithoutCopies(int nodes, int pages) throws IOException {
    try (BufferPool pool = on(nodes).build()) {
      PagedFile file = pool.open(stamped(pages), COPIED);
      readFrom(1, file, 3);
      assertEquals(pages, file.residentPages());
      assertEquals(pages, file.stats().misses());
    }
  }

  @Test
  void everyWayToThePagesUsesTheCopiesOfItsOwnNode() throws Exception {
    try (BufferPool pool = on(6).build()) {
      PagedFile file = pool.open(stamped(4), COPIED);
      ParallelScan shared = file.parallelScan(0, 4);
      node = 1;
      file.reader(Ring.NEVER).getLong(0);
      node = 2;
      file.channel().read(ByteBuffer.allocate(2 * PAGE));
      node = 3;
      file.load(new long[] {0, 1, 2}).get();
      node = 4;
      PageCursor cursor = file.cursor();
      node = 5;
      cursor.peek(0);
      try (PageScan scan = shared.join()) {
        while (scan.next()) {
          assertEquals(5, file.nodeOf(scan.pageNumber()));
        }
      }
      assertEquals(Map.of(1, 1L, 2, 2L, 3, 3L, 4, 1L, 5, 4L), file.residentPagesByNode());
      file.dontNeed(0);
      assertEquals(6, file.residentPages());
    }
  }

  @Test
  void keepingBesideUnkeepingLeavesTheBudgetExact() throws Exception {
    try (BufferPool pool = on(4).build()) {
      PagedFile file = pool.open(stamped(10), COPIED);
      Task.joinAll(Task.start(2, index -> {
        for (int round = 0; round < 20_000; round++) {
          file.keep(0, 10);
          file.unkeep(0, 10);
        }
      }));
      PagedFile other = pool.open(stamped(FRAMES));
      int most = FRAMES * 7 / 8;
      other.keep(0, most);
      assertThrows(IllegalArgumentException.class, () -> other.keep(most, most + 1));
    }
  }

  @Test
  void aCloseWaitsForEveryCopyAndFreesThemAll() throws IOException {
    MemoryStore store = stamped(100);
    try (BufferPool pool = on(4).timeout(BRIEF).build()) {
      FileGroup group = pool.group("copied", 0, 300 * PAGE);
      PagedFile file = pool.open(store, COPIED.withGroup(group));
      assertThrows(IllegalArgumentException.class, () -> file.keep(0, 76));
      file.keep(0, 50);
      readFrom(4, file, 2);
      assertEquals(300, group.residentPages());
      node = 3;
      try (PageCursor held = file.read(7)) {
        assertThrows(PoolTimeoutException.class, file::close);
        assertEquals(stamp(7), held.getLong(0));
      }
      readFrom(4, file, 1);
      file.close();
      assertTrue(store.isClosed());
      assertEquals(FRAMES, Pools.freeFrames(pool));
      group.remove();
      pool.open(zeroed(FRAMES)).keep(0, FRAMES * 7 / 8);
    }
  }

  @Test
  void aWarmRestartBringsEachNodesCopiesBack(@TempDir Path folder) throws Exception {
    Path path = Files.write(folder.resolve("table"), stamped(10).bytesAt(0, 10 * PAGE));
    try (BufferPool pool = on(4).build()) {
      readFrom(3, pool.open(path, COPIED), 1);
      pool.saveResidentPages(folder.resolve("list"));
    }
    try (BufferPool pool = on(4).build()) {
      PagedFile file = pool.open(path, COPIED);
      assertEquals(30, pool.warmUp(folder.resolve("list")).get());
      readFrom(3, pool.open(path, COPIED), 1);
      assertEquals(0, file.stats().misses());
    }
  }

  @Test
  void aFileThatCanBeWrittenOrIsPlacedIsRefused() throws IOException {
    try (BufferPool pool = on(4).build()) {
      MemoryStore store = stamped(1);
      for (FileOptions options : List.of(COPIED.withReadOnly(false), COPIED.withNode(1))) {
        assertRefused(IllegalArgumentException.class, () -> pool.open(store, options), "read-only");
      }
      assertEquals(stamp(0), get(pool.open(store), 0));
      assertRefused(IllegalArgumentException.class, () -> pool.open(store, COPIED), "same options");
    }
  }
}
