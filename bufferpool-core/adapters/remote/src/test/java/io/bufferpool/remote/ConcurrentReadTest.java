package io.bufferpool.remote;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConcurrentReadTest {
  private static final int MIB = 1 << 20;

  @TempDir
  Path folder;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final FaultyDisk disk = new FaultyDisk();
  private DiskTier tier;

  @BeforeEach
  void open() throws IOException {
    tier = DiskTier.open(folder, MIB, disk);
  }

  @AfterEach
  void close() {
    threads.shutdownNow();
    tier.close();
  }

  private static Origin heldOrigin() {
    Origin origin = new Origin(1, 500_000).asynchronous(true);
    origin.holding = true;
    return origin;
  }

  private void awaitShared(int count) {
    while (tier.stats().sharedFetches() < count && !Thread.currentThread().isInterrupted()) {
      Thread.yield();
    }
  }

  @Test
  void missesOfOneRangeMakeOneRequestThoughTheirThreadsAreInterrupted() throws Exception {
    Origin origin = heldOrigin();
    CompletableFuture<Integer> first =
        tier.cache("key", origin).readAsync(ByteBuffer.allocate(60_000), 0);
    List<Future<Boolean>> others = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      long position = i * 7000L;
      others.add(threads.submit(() -> {
        ByteBuffer target = ByteBuffer.allocate(5000);
        Thread.currentThread().interrupt();
        tier.cache("key", origin).read(target, position);
        assertArrayEquals(origin.expected(position, 5000), target.array());
        return Thread.interrupted();
      }));
    }
    awaitShared(8);
    origin.release();
    assertEquals(60_000, first.join());
    for (Future<Boolean> other : others) {
      assertTrue(other.get());
    }
    assertEquals(1, origin.reads.get());
  }

  @Test
  void aMissWhileTheChunkIsBeingWrittenMakesNoRequest() throws Exception {
    Origin origin = new Origin(1, 100).asynchronous(true);
    PageStore store = tier.cache("key", origin);
    store.size();
    List<CompletableFuture<Integer>> late = new ArrayList<>();
    disk.onWrite = (position, length) -> {
      disk.onWrite = (at, count) -> {};
      late.add(store.readAsync(ByteBuffer.allocate(100), 0));
    };
    origin.check(store, 0, 100);
    assertEquals(100, late.get(0).join());
    assertEquals(1, origin.reads.get());
  }

  @Test
  void overlappingMissesFetchNoByteTwice() throws IOException {
    Origin origin = heldOrigin();
    PageStore store = tier.cache("key", origin);
    ByteBuffer whole = ByteBuffer.allocate(500_000);
    CompletableFuture<?> middle = store.readAsync(ByteBuffer.allocate(50_000), 200_000);
    CompletableFuture<?> all = Reads.fullyAsync(store, whole, 0);
    origin.holding = false;
    origin.release();
    CompletableFuture.allOf(middle, all).join();
    assertArrayEquals(origin.expected(0, 500_000), whole.array());
    assertEquals(500_000, origin.bytes.get());
  }

  @Test
  void aFailedFetchFailsOnlyTheReadersOfItsOrigin() throws Exception {
    Origin failing = heldOrigin();
    Origin sound = new Origin(1, 500_000).asynchronous(true);
    PageStore store = tier.cache("key", failing);
    CompletableFuture<Integer> owner = store.readAsync(ByteBuffer.allocate(10), 0);
    CompletableFuture<Integer> sibling = store.readAsync(ByteBuffer.allocate(10), 0);
    CompletableFuture<Integer> other =
        tier.cache("key", sound).readAsync(ByteBuffer.allocate(10), 0);
    Future<Integer> blocked =
        threads.submit(() -> tier.cache("key", sound).read(ByteBuffer.allocate(10), 0));
    awaitShared(3);
    failing.failure = new IOException("closed");
    failing.release();
    assertSame(
        failing.failure, assertThrows(ExecutionException.class, owner::get).getCause());
    assertSame(
        failing.failure, assertThrows(ExecutionException.class, sibling::get).getCause());
    assertEquals(10, other.get());
    assertEquals(10, blocked.get());
    assertEquals(1, failing.reads.get());
  }

  @Test
  void aWaiterPollsTheOriginThatHoldsItsFetch() throws IOException {
    Origin gathering = new Origin(1, 500_000) {
      @Override
      public void poll() {
        release();
      }
    };
    gathering.asynchronous(true).holding = true;
    PageStore owner = tier.cache("key", gathering);
    PageStore other = tier.cache("key", heldOrigin());
    CompletableFuture<Integer> first = owner.readAsync(ByteBuffer.allocate(10), 0);
    assertEquals(10, other.read(ByteBuffer.allocate(10), 0));
    assertEquals(10, first.join());
    owner.readAsync(ByteBuffer.allocate(10), 100_000);
    CompletableFuture<Integer> second = other.readAsync(ByteBuffer.allocate(10), 100_000);
    other.poll();
    assertEquals(10, second.getNow(0));
  }

  /** The intruder's sectors are forged to have the victim's checksums, so only the stamp can tell. */
  @Test
  void aSlotThatIsReusedDuringAReadIsNotTrusted() throws IOException {
    Origin origin = new Origin(1, TierFiles.SECTOR);
    byte[] forged = origin.expected(0, TierFiles.SECTOR);
    byte[] polynomial = {(byte) 0xf1, 0x76, (byte) 0xec, 0x05, 0x01};
    for (int i = 0; i < polynomial.length; i++) {
      forged[i] ^= polynomial[i];
    }
    assertEquals(
        TierFiles.checksum(ByteBuffer.wrap(origin.expected(0, TierFiles.SECTOR))),
        TierFiles.checksum(ByteBuffer.wrap(forged)));
    ByteBuffer intruder = ByteBuffer.allocate(4 * MIB);
    while (intruder.hasRemaining()) {
      intruder.put(forged);
    }
    PageStore store = tier.cache("key", origin);
    origin.check(store, 0, TierFiles.SECTOR);
    disk.onRead = (position, length) -> {
      disk.onRead = (at, count) -> {};
      tier.put("intruder", intruder.flip());
    };
    origin.check(store, 0, TierFiles.SECTOR);
    assertEquals(2, origin.reads.get());
    assertEquals(0, tier.stats().damaged());
  }

  @Test
  void readersWritersAndEvictionsKeepEveryByte() throws Exception {
    List<Future<?>> workers = new ArrayList<>();
    for (int worker = 0; worker < 6; worker++) {
      Random random = new Random(worker);
      workers.add(threads.submit(() -> {
        for (int step = 0; step < 500; step++) {
          int object = random.nextInt(8);
          Origin origin = new Origin(object, 300_000 + object).asynchronous(random.nextBoolean());
          switch (random.nextInt(50)) {
            case 0 -> tier.put("key" + object, origin);
            case 1 -> tier.forget("key" + object);
            default -> origin.checkSome(tier.cache("key" + object, origin), random);
          }
        }
        return null;
      }));
    }
    for (Future<?> worker : workers) {
      worker.get();
    }
    assertTrue(tier.stats().evictions() > 0 && tier.stats().hits().count() > 0);
    assertEquals(0, tier.stats().damaged() + tier.stats().diskErrors());
    tier.put("filler", ByteBuffer.allocate(2 * MIB));
    assertEquals(
        (long) TierFiles.slotsIn(MIB) * TierFiles.CHUNK,
        tier.stats().usedBytes(),
        "A slot has leaked");
  }
}
