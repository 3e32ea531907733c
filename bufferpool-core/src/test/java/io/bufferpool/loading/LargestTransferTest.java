package io.bufferpool.loading;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.ByteReader;
import io.bufferpool.CorruptPageException;
import io.bufferpool.FileOptions;
import io.bufferpool.Operation;
import io.bufferpool.PageHook;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.testing.MemoryStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file's own size of transfers, in a pool that is full and whose frames are in no order. */
class LargestTransferTest {
  private static final FileOptions LARGE = FileOptions.defaults().withLargestTransfer(2048 * PAGE);

  private final BufferPool pool = small(32_768).build();

  @BeforeEach
  void fill() throws IOException {
    PagedFile other = pool.open(stamped(60_000));
    for (long page : new SplittableRandom(1).longs(60_000, 0, 60_000).toArray()) {
      get(other, page);
    }
  }

  @AfterEach
  void close() throws IOException {
    pool.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"scan", "ring", "reader", "load"})
  void aLongRangeGoesInFewRequests(String how) throws Exception {
    MemoryStore store = stamped(16_384);
    PagedFile file = pool.open(store, LARGE);
    switch (how) {
      case "load" -> file.load(LongStream.range(0, 16_384).toArray()).get();
      case "reader" -> {
        ByteReader reader = file.reader(Ring.ALWAYS);
        for (long page = 0; page < 16_384; page++) {
          assertEquals(stamp(page), reader.getLong(page * PAGE));
        }
      }
      default -> {
        try (PageScan scan = file.scan(0, 16_384, how.equals("ring") ? Ring.ALWAYS : Ring.NEVER)) {
          while (scan.next()) {
            assertEquals(stamp(scan.pageNumber()), scan.getLong(0));
          }
        }
      }
    }
    long requests = store.count(MemoryStore.Op.READ);
    assertTrue(requests >= 8 && requests <= 10, requests + " requests");
  }

  @Test
  void smallGapsAreBridgedAndAFaultInOneFailsNoLoad() throws Exception {
    MemoryStore store = stamped(4000);
    PagedFile file = pool.open(store, LARGE.withHook(new PageHook() {
      public boolean afterRead(long page, ByteBuffer bytes) {
        return page != 11;
      }

      public void beforeWrite(long page, ByteBuffer copy) {}
    }));
    long[] pages = {200, 10, 12, 100, 1000, 1003};
    file.load(pages).get();
    for (long page : pages) {
      assertEquals(stamp(page), get(file, page));
    }
    assertEquals(2, store.count(MemoryStore.Op.READ));
    assertThrows(CorruptPageException.class, () -> get(file, 11));
  }

  @Test
  void aWarmRestartSpendsNoFrameOnAGap(@TempDir Path folder) throws Exception {
    MemoryStore store = stamped(2000);
    Path list = folder.resolve("list");
    try (BufferPool before = small(1024).build()) {
      PagedFile file = before.open(store);
      for (long page = 0; page < 2000; page += 2) {
        get(file, page);
      }
      before.saveResidentPages(list);
    }
    try (BufferPool after = small(1024).build()) {
      PagedFile file = after.open(store.reopen(), LARGE);
      assertEquals(1000, after.warmUp(list).get());
      assertTrue(
          LongStream.range(0, 2000).allMatch(page -> (file.nodeOf(page) >= 0) == (page % 2 == 0)));
    }
  }

  @Test
  void aDirectReadStaysSmallEnoughForAnAlignedBuffer(@TempDir Path folder) throws Exception {
    Path path = Files.write(folder.resolve("table"), new byte[2 << 20]);
    try (BufferPool large = BufferPool.builder().frames(8192).build()) {
      PagedFile file = large.open(path, LARGE.withLargestTransfer(2 << 20).withDirectIo(true));
      file.load(LongStream.range(0, 256).toArray()).get();
      assertEquals(8, file.stats().transferBytes(Operation.READ).getTotalCount());
    }
  }

  @Test
  void aSmallSizeBoundsReadsAndWrites() throws Exception {
    MemoryStore store = stamped(8);
    PagedFile file = pool.open(store, FileOptions.defaults().withLargestTransfer(2 * PAGE));
    file.load(LongStream.range(0, 8).toArray()).get();
    for (int page = 0; page < 8; page++) {
      put(file, page, 1);
    }
    file.flush();
    assertEquals(4, store.count(MemoryStore.Op.READ));
    assertEquals(4, store.count(MemoryStore.Op.WRITE));
    assertRefused(
        IllegalArgumentException.class, () -> LARGE.withLargestTransfer(0), "largestTransfer=0");
  }
}
