package io.bufferpool.files;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.SALT;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.peek;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Mode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("frames")
class LargeFileTest {
  /** Returns the pages on both sides of every power of two, and the last. */
  private static List<Long> edges(long pageCount) {
    return LongStream.range(0, 63)
        .flatMap(bit -> LongStream.of((1L << bit) - 1, 1L << bit, (1L << bit) + 1, pageCount - 1))
        .filter(page -> page < pageCount)
        .distinct()
        .boxed()
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"512,31", "512,32", "512,40", "512,42", "8192,31", "8192,42", "8192,46", "1048576,42"
  })
  void pagesAroundEveryPowerOfTwoAreReadAndWrittenInPlace(int pageSize, int sizeBits)
      throws IOException {
    assertEdgesWork(pageSize, (1L << sizeBits) + 2L * pageSize);
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 8192, 1 << 20})
  void theLargestFileWorksToItsLastPageAndGrowsNoFurther(int pageSize) throws IOException {
    long largest = 0;
    try (BufferPool pool = small(1).pageSize(pageSize).build()) {
      for (long step = Long.highestOneBit(Long.MAX_VALUE); step >= pageSize; step /= 2) {
        long bytes = largest + step;
        try (PagedFile file = pool.open(MemoryStore.zeroed(bytes))) {
          assertEquals(bytes / pageSize, file.pageCount());
          largest = bytes;
        } catch (IOException refusal) {
          assertTrue(refusal.getMessage().contains(Long.toString(bytes)), refusal::getMessage);
        }
      }
      assertTrue(largest >= 4L << 40, "largest=" + largest);
      PagedFile full = pool.open(MemoryStore.zeroed(largest));
      assertThrows(IOException.class, full::allocate);
      assertEquals(largest, full.size());
      evictAll(pool);
    }
    assertEdgesWork(pageSize, largest);
  }

  @Test
  void aLastPageWhoseEndOverflowsIsRefusedOrKept() throws IOException {
    MemoryStore store = MemoryStore.zeroed(Long.MAX_VALUE);
    long last = Long.MAX_VALUE / PAGE;
    try (BufferPool pool = small(1).build()) {
      PagedFile file;
      try {
        file = pool.open(store);
      } catch (IOException refusal) {
        assertTrue(refusal.getMessage().contains("" + Long.MAX_VALUE), refusal::getMessage);
        return;
      }
      assertEquals(last + 1, file.pageCount());
      put(file, last, 7);
      assertEquals(Long.MAX_VALUE, file.size());
    }
    assertEquals(7, store.longAt(last * PAGE));
  }

  private static void assertEdgesWork(int pageSize, long bytes) throws IOException {
    MemoryStore store = MemoryStore.stamped(bytes, SALT);
    List<Long> pages = edges(bytes / pageSize);
    if (pageSize > 8192) {
      pages = pages.stream()
          .filter(page -> page % 2048 == 0 || page == bytes / pageSize - 1)
          .toList();
    }
    try (BufferPool pool = small(8).pageSize(pageSize).build();
        PageCursor cursor = pool.open(store).cursor()) {
      for (long page : pages) {
        cursor.write(page);
        assertEquals(page, cursor.pageNumber());
        assertEquals(SALT + page * pageSize, cursor.getLong(0));
        cursor.putLong(0, ~page);
      }
      for (long page : pages) {
        assertEquals(~page, peek(cursor, page));
      }
    }
    for (long page : pages) {
      assertEquals(~page, store.longAt(page * pageSize));
    }
    assertEquals(bytes, store.length());
  }

  @ParameterizedTest
  @ValueSource(ints = {31, 32})
  void aFileGrowsPastPageNumbersThatOverflowAnInt(int bits) throws IOException {
    long first = (1L << bits) - 2;
    MemoryStore store = zeroed(first);
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(store);
      for (long page = first; page < first + 4; page++) {
        try (PageCursor cursor = file.allocate()) {
          assertEquals(page, cursor.pageNumber());
          cursor.putLong(0, page);
        }
      }
      assertEquals(first, get(file, first));
    }
    assertEquals(first + 3, store.longAt((first + 3) * PAGE));
  }

  @Test
  void aRealSparseFileIsChangedAtTheRightOffsets(@TempDir Path folder) throws IOException {
    long pageCount = (1L << 32) + 2;
    Path path = sparseFile(folder, pageCount * PAGE);
    try (BufferPool pool = small(4).build()) {
      PagedFile file = pool.open(path);
      for (long page : edges(pageCount)) {
        put(file, page, stamp(page));
      }
      for (long page : edges(pageCount)) {
        assertEquals(stamp(page), get(file, page));
      }
    }
    try (RandomAccessFile plain = new RandomAccessFile(path.toFile(), "r")) {
      for (long page : edges(pageCount)) {
        plain.seek(page * PAGE);
        assertEquals(stamp(page), Long.reverseBytes(plain.readLong()));
      }
    }
  }

  @Test
  @Tag("slow")
  void aTebibyteReadAtRandomNeedsOnlyASmallHeap(@TempDir Path folder) throws Exception {
    String output =
        ChildJvm.run(RandomReader.class, List.of("-Xmx128m"), sparseFile(folder, 1L << 40));
    assertTrue(output.contains("read 60000 pages"), output);
  }

  static final class RandomReader {
    public static void main(String[] arguments) throws IOException {
      try (BufferPool pool = BufferPool.builder().capacityBytes(64 << 20).build()) {
        PagedFile file = pool.open(Path.of(arguments[0]));
        long last = file.pageCount() - 1;
        put(file, last, 7);
        SplittableRandom random = new SplittableRandom(1);
        long early = heapAfterReading(file, random, 15_000);
        long late = heapAfterReading(file, random, 45_000);
        assertTrue(late < 1.5 * early, "The heap grew from " + early + " to " + late + " bytes");
        assertEquals(7, get(file, last));
        // A frame in 128 may have been evicted ahead.
        Await.until(
            "every frame is in use or ready",
            () -> residentPages(file) + pool.stats().freeFrames() == pool.frames());
        assertTrue(pool.stats().freeFrames() <= pool.frames() / 128);
        System.out.println("read 60000 pages");
      }
    }

    private static long heapAfterReading(PagedFile file, SplittableRandom random, int reads)
        throws IOException {
      try (PageCursor cursor = file.cursor()) {
        for (int i = 0; i < reads; i++) {
          long page = random.nextLong(file.pageCount() - 1);
          assertEquals(0, Mode.values()[i % 3].firstLong(cursor, page));
        }
      }
      System.gc();
      return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
  }

  private static Path sparseFile(Path folder, long bytes) throws IOException {
    Path path = folder.resolve("sparse");
    try (FileChannel channel = FileChannel.open(
        path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, StandardOpenOption.SPARSE)) {
      channel.write(ByteBuffer.allocate(1), bytes - 1);
    } catch (IOException e) {
      abort("This file system cannot hold a sparse file of " + bytes + " bytes: " + e);
    }
    return path;
  }
}
