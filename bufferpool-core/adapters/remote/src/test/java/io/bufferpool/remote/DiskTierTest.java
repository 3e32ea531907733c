package io.bufferpool.remote;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileChangedException;
import io.bufferpool.FileInUseException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskTierTest {
  private static final int MIB = 1 << 20;

  @TempDir
  Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRestartMakesNoRequest(boolean asynchronous) throws IOException {
    int[] sizes = {0, 1, 4095, 4096, 16_384, 16_385, 1_000_003};
    for (int life = 0; life < 2; life++) {
      try (DiskTier tier = DiskTier.open(folder.resolve("a/b"), 4 * MIB);
          BufferPool pool = BufferPool.builder().frames(256).build()) {
        for (int size : sizes) {
          Origin origin = new Origin(size, size).asynchronous(asynchronous);
          PageStore store = tier.cache("object " + size, origin);
          try (PagedFile file = pool.open(store, FileOptions.defaults().withReadOnly(true))) {
            file.load(LongStream.range(0, file.pageCount()).toArray()).join();
            byte[] found = new byte[size];
            file.reader(Ring.NEVER).getBytes(0, found, 0, size);
            assertArrayEquals(origin.expected(0, size), found);
          }
          assertEquals(life == 0, origin.requests() > 0);
          assertEquals(1, origin.closes.get());
        }
        assertEquals(0, tier.stats().damaged() + tier.stats().diskErrors());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anyRangeHasTheOriginsBytesThoughRepliesAreShort(boolean asynchronous) throws IOException {
    Origin origin = new Origin(1, 3 * MIB + 17).asynchronous(asynchronous);
    origin.longestReply = 1000;
    Random random = new Random(1);
    try (DiskTier tier = DiskTier.open(folder, MIB)) {
      PageStore store = tier.cache("key", origin);
      for (int i = 0; i < 500; i++) {
        origin.checkSome(store, random);
      }
      assertTrue(tier.stats().hits().count() > 0 && tier.stats().evictions() > 0);
      assertEquals(origin.bytes.get(), tier.stats().fetches().bytes());
      assertEquals(-1, store.read(ByteBuffer.allocate(1), store.size()));
    }
  }

  @Test
  void aHitFillsOnlyWhatRemainsOfADirectBuffer() throws IOException {
    Origin origin = new Origin(1, 1L << 42);
    long position = 1L << 41;
    try (DiskTier tier = DiskTier.open(folder, MIB)) {
      PageStore store = tier.cache("key", origin);
      origin.check(store, position, 8192);
      ByteBuffer target = ByteBuffer.allocateDirect(9000).position(7).limit(7 + 8192);
      assertEquals(8192, store.read(target, position));
      ByteBuffer expected = ByteBuffer.allocate(9000).put(7, origin.expected(position, 8192));
      assertEquals(expected, target.clear());
      assertEquals(1, origin.reads.get());
    }
  }

  @Test
  void aRangeWithHolesIsOneRequest() throws IOException {
    Origin origin = new Origin(1, MIB);
    try (DiskTier tier = DiskTier.open(folder, 4 * MIB)) {
      PageStore store = tier.cache("key", origin);
      for (int position = 0; position < MIB; position += MIB / 4) {
        origin.check(store, position, 1);
      }
      origin.reads.set(0);
      origin.checkAll(store, MIB);
      assertEquals(1, origin.reads.get());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, 8192, 131_072})
  void aScanDoesNotFlushWhatWasReadOnce(int piece) throws IOException {
    Origin hot = new Origin(1, MIB);
    Origin scanned = new Origin(2, 10 * MIB);
    try (DiskTier tier = DiskTier.open(folder, 2 * MIB)) {
      hot.checkAll(tier.cache("hot", hot), 8192);
      int before = hot.requests();
      scanned.checkAll(tier.cache("scanned", scanned), piece);
      hot.checkAll(tier.cache("hot", hot), 8192);
      assertEquals(before, hot.requests());
    }
  }

  @Test
  void aNewWorkingSetReplacesAnOldOneAndThenOutlastsAScan() throws IOException {
    Origin old = new Origin(1, 4 * MIB);
    Origin fresh = new Origin(2, MIB);
    try (DiskTier tier = DiskTier.open(folder, 2 * MIB)) {
      old.checkAll(tier.cache("old", old), 65_536);
      for (int pass = 0; pass < 3; pass++) {
        fresh.checkAll(tier.cache("fresh", fresh), 8192);
      }
      int before = fresh.requests();
      old.checkAll(tier.cache("scanned", old), 8192);
      fresh.checkAll(tier.cache("fresh", fresh), 8192);
      assertEquals(before, fresh.requests());
    }
  }

  @Test
  void whatAWriterHandsOverIsNeverFetched() throws IOException {
    Origin origin = new Origin(1, 600_001);
    Origin filler = new Origin(2, 4 * MIB);
    try (DiskTier tier = DiskTier.open(folder, 2 * MIB)) {
      filler.checkAll(tier.cache("filler", filler), 65_536);
      ByteBuffer bytes =
          ByteBuffer.allocate(600_004).position(3).put(3, origin.expected(0, 600_001));
      tier.put("buffer", bytes);
      assertEquals(3, bytes.position());
      tier.put("store", new Origin(1, 600_001));
      tier.put("empty", new Origin(1, 0));
      assertThrows(
          IllegalArgumentException.class, () -> tier.put("buffer", ByteBuffer.allocate(5)));
    }
    try (DiskTier tier = DiskTier.open(folder, 2 * MIB)) {
      origin.checkAll(tier.cache("buffer", origin), 10_000);
      origin.checkAll(tier.cache("store", origin), 10_000);
      assertEquals(0, tier.cache("empty", origin).size());
      assertEquals(0, origin.requests());
    }
  }

  @Test
  void aForgottenObjectFreesItsRoomForGood() throws IOException {
    try (DiskTier tier = DiskTier.open(folder, MIB)) {
      tier.put("stays", ByteBuffer.allocate(100));
      tier.put("goes", ByteBuffer.allocate(100_000));
      tier.forget("goes");
      tier.forget("unknown");
      assertEquals(2 * TierFiles.CHUNK, tier.stats().usedBytes());
    }
    try (DiskTier tier = DiskTier.open(folder, MIB)) {
      assertEquals(2 * TierFiles.CHUNK, tier.stats().usedBytes());
    }
  }

  @Test
  void aKeyIsAnyTextAndNeverAPath() throws IOException {
    List<String> keys = List.of(
        "",
        ".",
        "..",
        "../out",
        "a/b",
        "a\\b",
        "A",
        "a",
        "\0",
        "a\0",
        "\n",
        "?",
        "\ud800",
        "\ud801",
        "\u00e9",
        "e\u0301",
        TierFiles.DATA,
        "k".repeat(100_000),
        "k".repeat(100_001));
    for (int life = 0; life < 2; life++) {
      try (DiskTier tier = DiskTier.open(folder.resolve("tier"), MIB)) {
        for (int i = 0; i < keys.size(); i++) {
          Origin origin = new Origin(i, 100 + i);
          origin.checkAll(tier.cache(keys.get(i), origin), 4096);
          assertEquals(life == 0 ? 2 : 0, origin.requests());
        }
      }
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      assertEquals(2, paths.filter(Files::isRegularFile).count());
    }
  }

  @Test
  void theFolderStaysWithinACapacityThatChanges() throws IOException {
    Origin origin = new Origin(1, 5 * MIB);
    for (int capacity : new int[] {3 * MIB, MIB + 1, 2 * MIB}) {
      try (DiskTier tier = DiskTier.open(folder, capacity)) {
        assertTrue(folderBytes() <= capacity);
        origin.checkAll(tier.cache("key", origin), 100_000);
        assertTrue(
            folderBytes() <= capacity && folderBytes() > 0.95 * capacity, folderBytes() + " bytes");
        assertEquals(capacity != 3 * MIB, tier.stats().hits().bytes() > MIB / 2);
        assertEquals(0, tier.stats().damaged());
      }
    }
  }

  private long folderBytes() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  @Test
  void aSecondTierOnTheFolderIsRefusedUntilTheFirstCloses() throws IOException {
    DiskTier first = DiskTier.open(folder, MIB);
    assertThrows(FileInUseException.class, () -> DiskTier.open(folder, MIB));
    first.close();
    first.close();
    DiskTier.open(folder, MIB).close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void storesOutliveTheirTier(boolean asynchronous) throws IOException {
    Origin origin = new Origin(1, 100_000).asynchronous(asynchronous);
    DiskTier tier = DiskTier.open(folder, MIB);
    PageStore store = tier.cache("key", origin);
    origin.checkAll(store, 8192);
    tier.close();
    origin.checkAll(store, 8192);
    assertEquals(0, tier.stats().diskErrors());
    assertThrows(IllegalStateException.class, () -> tier.cache("key", origin));
    store.close();
    store.close();
    assertEquals(1, origin.closes.get());
    assertThrows(ClosedChannelException.class, () -> origin.check(store, 0, 1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOriginsFailureReachesTheReaderAndIsNotKept(boolean asynchronous) throws IOException {
    Origin origin = new Origin(1, 100_000).asynchronous(asynchronous);
    try (DiskTier tier = DiskTier.open(folder, MIB)) {
      PageStore store = tier.cache("key", origin);
      origin.failure = new FileChangedException("replaced");
      assertSame(origin.failure, assertThrows(IOException.class, () -> origin.check(store, 0, 10)));
      origin.failure = null;
      origin.check(store, 0, 10);
      assertEquals(1, tier.stats().fetches().failures());
      PageStore shorter = tier.cache("key", new Origin(1, 50_000).asynchronous(asynchronous));
      assertThrows(FileChangedException.class, () -> origin.check(shorter, 49_500, 1000));
    }
  }

  @Test
  void badInputIsRefused() throws IOException {
    assertThrows(IllegalArgumentException.class, () -> DiskTier.open(folder, MIB - 1));
    assertThrows(IllegalArgumentException.class, () -> DiskTier.open(folder, Long.MAX_VALUE));
    Path file = Files.createFile(folder.resolve("file"));
    assertThrows(NotDirectoryException.class, () -> DiskTier.open(file, MIB));
    try (DiskTier tier = DiskTier.open(folder, MIB)) {
      PageStore store = tier.cache("key", new Origin(1, 10));
      assertThrows(IllegalArgumentException.class, () -> store.read(ByteBuffer.allocate(1), -1));
      assertThrows(IOException.class, () -> store.write(ByteBuffer.allocate(1), 0));
      assertThrows(IOException.class, () -> store.truncate(0));
      assertTrue(store.writeAsync(ByteBuffer.allocate(1), 0).isCompletedExceptionally());
      assertThrows(NullPointerException.class, () -> tier.cache(null, store));
    }
  }
}
