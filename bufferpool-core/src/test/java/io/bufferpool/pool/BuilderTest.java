package io.bufferpool.pool;

import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.MemoryReport;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BuilderTest {
  @Test
  void theLastSizeWinsAndBytesRoundDownToPagesOfEightKibibytes() throws IOException {
    try (BufferPool pool =
        BufferPool.builder().frames(9).capacityBytes(4 * 8192 - 1).build()) {
      assertEquals(8192, pool.pageSize());
      assertEquals(3, pool.frames());
    }
    try (BufferPool pool = BufferPool.builder().capacityBytes(1 << 20).frames(9).build()) {
      assertEquals(9, pool.frames());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 4096, 8192, 65536, 1 << 20})
  void pagesOfEverySizeLieAtTheirOffsetWithNoHeader(int pageSize, @TempDir Path folder)
      throws IOException {
    Path path = folder.resolve("table");
    byte[] expected = new byte[5 * pageSize];
    new Random(pageSize).nextBytes(expected);
    try (BufferPool pool = small(2).pageSize(pageSize).build()) {
      PagedFile file = pool.open(path);
      for (int page = 0; page < 5; page++) {
        try (PageCursor cursor = file.allocate()) {
          cursor.putBytes(0, expected, page * pageSize, pageSize);
        }
      }
      try (PageCursor cursor = file.read(1)) {
        assertEquals(ByteBuffer.wrap(expected, pageSize, pageSize), cursor.buffer());
      }
    }
    assertArrayEquals(expected, Files.readAllBytes(path));
  }

  @ParameterizedTest
  @CsvSource({"1,1", "2047,1", "2048,2", "4096,4", "9000,4"})
  void eachNodeGetsAPartitionAsFarAsFramesAllow(int frames, int partitions) throws IOException {
    try (BufferPool pool =
        small(frames).topology(Topology.simulated(4, () -> 3)).build()) {
      assertEquals(partitions, pool.stats().partitions().size());
      assertEquals(frames, freeFrames(pool));
      assertEquals(stamp(0), get(pool.open(stamped(1)), 0));
    }
  }

  @Test
  void theReportSaysWhatWasObtainedAndWhyNotMore() throws IOException {
    try (BufferPool pool = BufferPool.builder().frames(4).build()) {
      MemoryReport.SegmentInfo segment = pool.memory().segments().get(0);
      assertEquals(MemoryReport.Backing.DIRECT_BUFFER, segment.backing());
      assertEquals(0, segment.hugeBytes());
      assertTrue(segment.bytes() >= 4 * 8192);
      assertTrue(pool.memory().fallbacks().toString().contains("bufferpool-numa"));
    }
    try (BufferPool pool = small(4).hugePages(Demand.OFF).binding(Demand.OFF).build()) {
      assertEquals(List.of(), pool.memory().fallbacks());
    }
  }
}
