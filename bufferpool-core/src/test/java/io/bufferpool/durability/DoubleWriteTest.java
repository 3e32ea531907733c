package io.bufferpool.durability;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.CorruptPageException;
import io.bufferpool.FileInUseException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteCause;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Streams;
import io.bufferpool.testing.Task;
import io.bufferpool.testing.Warnings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoubleWriteTest {
  private static final FileOptions CHECKED = FileOptions.defaults().withHook(PageHook.crc32c(8));

  @TempDir
  Path folder;

  private BufferPool pool() {
    return small(16)
        .backgroundWriter(false)
        .doubleWrite(folder.resolve("double"))
        .build();
  }

  private static void tear(PageStore store, long page) throws IOException {
    store.write(ByteBuffer.wrap(new byte[] {1, 2, 3}), page * PAGE + 300);
  }

  private void tear(String name, long page) throws IOException {
    try (PageStore store = PageStore.open(folder.resolve(name))) {
      tear(store, page);
    }
  }

  /** Changes a page, and crashes in the middle of its write. */
  private void crashWhileWriting(MemoryStore store, long page, long value) throws IOException {
    BufferPool pool = pool();
    PagedFile file = pool.open(store.reopen(), CHECKED);
    put(file, page, value);
    store.failing(Op.WRITE, "power");
    assertThrows(IOException.class, file::flush);
    pool.abandon();
    store.heal();
    tear(store.reopen(), page);
  }

  /** Writes enough to go round the regions several times. */
  private static void churn(BufferPool pool) throws IOException {
    try (PagedFile file = pool.open(zeroed(64), CHECKED)) {
      for (int step = 0; step < 1000; step++) {
        put(file, step * 7 % 64, step);
      }
    }
  }

  @Test
  void oneForceServesManyVictimsOfASmallPool() throws IOException {
    MemoryStore copies = MemoryStore.zeroed(0);
    try (BufferPool pool =
        small(1000).backgroundWriter(false).doubleWrite(copies).build()) {
      PagedFile file = pool.open(zeroed(10_000), CHECKED);
      Random random = new Random(1);
      long[] values = new long[10_000];
      for (int step = 1; step <= 40_000; step++) {
        int page = (int) Math.pow(values.length, random.nextDouble());
        values[page] = step;
        put(file, page, step);
      }
      long perForce = pool.stats().writes(WriteCause.EVICTION) / copies.count(Op.FORCE);
      assertTrue(perForce >= 80, "a force served " + perForce + " pages");
      for (int page = 0; page < values.length; page++) {
        assertEquals(values[page], get(file, page));
      }
    }
  }

  @Test
  void aTornPageIsRestoredFromItsNewestCopyEvenIfItsFileOpensLate() throws IOException {
    MemoryStore store = zeroed(4);
    crashWhileWriting(store, 1, 5);
    crashWhileWriting(store, 1, 6);
    try (BufferPool pool = pool()) {
      churn(pool);
    }
    long size = Files.size(folder.resolve("double"));
    try (BufferPool pool = pool()) {
      churn(pool);
      assertEquals(6, get(pool.open(store, CHECKED), 1));
      assertEquals(0, store.unforcedWrites());
    }
    assertTrue(size < 200_000 && Files.size(folder.resolve("double")) < 200_000);
  }

  @Test
  void aPageWhoseWriteFailedKeepsItsCopy() throws IOException {
    MemoryStore store = zeroed(4);
    BufferPool pool = pool();
    PagedFile file = pool.open(store, CHECKED);
    put(file, 1, 5);
    store.failing(Op.WRITE, "full");
    assertThrows(IOException.class, file::flush);
    store.heal();
    tear(store, 1);
    try (PageCursor held = file.write(1)) {
      churn(pool);
      assertEquals(5, held.getLong(0));
    }
    pool.abandon();
    try (BufferPool again = pool()) {
      assertEquals(5, get(again.open(store.reopen(), CHECKED), 1));
    }
  }

  @Test
  void aLazyFileIsForcedBeforeItsCopiesGo() throws IOException {
    MemoryStore store = zeroed(4);
    try (BufferPool pool = pool()) {
      try (PagedFile file = pool.open(store, CHECKED.withLazyForce(true))) {
        put(file, 1, 5);
      }
      churn(pool);
      assertEquals(0, store.unforcedWrites());
    }
  }

  @Test
  void aForceThatIsStuckHoldsUpNoOtherFileAndAnAbandonedOneKeepsItsCopies() throws Exception {
    MemoryStore slow = zeroed(4);
    MemoryStore store = zeroed(4);
    BufferPool pool = pool();
    put(pool.open(slow, CHECKED), 1, 4);
    PagedFile file = pool.open(store, CHECKED);
    put(file, 1, 5);
    evictAll(pool);
    file.abandon();
    try (Gate force = slow.block(Op.FORCE)) {
      churn(pool);
      force.awaitArrivals(1);
      churn(pool);
    }
    pool.abandon();
    assertEquals(0, store.count(Op.FORCE));
    assertTrue(Files.size(folder.resolve("double")) < 200_000);
    tear(store.reopen(), 1);
    try (BufferPool again = pool()) {
      assertEquals(5, get(again.open(store, CHECKED), 1));
    }
  }

  @Test
  void aWriteThatIsStuckInACheckpointHoldsUpNoOtherFileOfItsBatch() throws Exception {
    MemoryStore stuck = zeroed(12);
    MemoryStore healthy = zeroed(12);
    try (BufferPool pool = small(64).doubleWrite(zeroed(0)).build()) {
      Streams.change(pool.open(stuck, CHECKED.withIoDepth(2)), Streams.scattered(6));
      PagedFile file = pool.open(healthy, CHECKED.withIoDepth(2));
      Streams.change(file, Streams.scattered(6));
      Task<Long> checkpoint;
      try (Gate write = stuck.block(Op.WRITE)) {
        checkpoint = Task.call(pool::checkpoint);
        write.awaitArrivals(2);
        file.flush();
        assertEquals(6, healthy.count(Op.WRITE));
      }
      checkpoint.join();
    }
  }

  @Test
  void aGoodPageIsLeftAlone() throws IOException {
    MemoryStore store = zeroed(4);
    crashWhileWriting(store, 1, 5);
    try (BufferPool plain = small(4).build();
        PageCursor page = plain.open(store, CHECKED).cursor()) {
      page.overwrite(1);
      page.putLong(0, 9);
    }
    try (BufferPool pool = pool()) {
      assertEquals(9, get(pool.open(store.reopen(), CHECKED), 1));
    }
  }

  @Test
  void anOlderCopyDoesNotOutliveANewerOne() throws IOException {
    MemoryStore store = zeroed(4);
    MemoryStore failed = zeroed(4);
    BufferPool pool = pool();
    PagedFile file = pool.open(store, CHECKED);
    put(file, 1, 5);
    file.flush();
    // A file that has failed keeps the region which it shares with that copy from being reused.
    PagedFile failing = pool.open(failed, CHECKED);
    put(failing, 0, 1);
    failed.failing(Op.FORCE, "gone");
    assertThrows(IOException.class, failing::flush);
    churn(pool);
    put(file, 1, 6);
    file.flush();
    churn(pool);
    pool.abandon();
    tear(store.reopen(), 1);
    try (BufferPool again = pool()) {
      assertThrows(CorruptPageException.class, () -> get(again.open(store, CHECKED), 1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"truncated", "deleted", "renamed", "renamedThroughALink", "renamedOver"})
  void aCopyNeverComesBackOverAPageThatWasMadeAgain(String how) throws IOException {
    Path path = folder.resolve("table");
    BufferPool pool = pool();
    PagedFile file = pool.open(path, CHECKED);
    file.allocate().close();
    put(file, 0, 5);
    file.flush();
    switch (how) {
      case "truncated" -> file.truncate(0);
      case "deleted" -> file.delete();
      case "renamed" -> file.rename(folder.resolve("other"));
      case "renamedThroughALink" -> {
        file.close();
        Path linked = Files.createSymbolicLink(folder.resolve("link"), folder);
        pool.rename(linked.resolve("table"), folder.resolve("other"));
      }
      default -> {
        file.close();
        pool.open(folder.resolve("new"), CHECKED).rename(path);
      }
    }
    pool.abandon();
    Files.write(path, new byte[PAGE]);
    tear("table", 0);
    try (BufferPool again = pool()) {
      assertThrows(CorruptPageException.class, () -> get(again.open(path, CHECKED), 0));
    }
  }

  @Test
  void aRenamedFileIsProtectedUnderItsNewName() throws IOException {
    BufferPool crashing = pool();
    PagedFile file = crashing.open(folder.resolve("old"), CHECKED);
    file.allocate().close();
    file.rename(folder.resolve("new"));
    put(file, 0, 5);
    file.flush();
    crashing.abandon();
    tear("new", 0);
    try (BufferPool pool = pool()) {
      assertEquals(5, get(pool.open(folder.resolve("new"), CHECKED), 0));
    }
  }

  @Test
  void somebodyElsesFileIsMovedAside() throws IOException {
    Files.writeString(folder.resolve("double"), "precious");
    try (Warnings warnings = new Warnings();
        BufferPool pool = pool()) {
      churn(pool);
      assertEquals(1, warnings.take().size());
      assertInstanceOf(
          FileInUseException.class,
          assertThrows(UncheckedIOException.class, this::pool).getCause());
    }
    assertEquals("precious", Files.readString(folder.resolve("double.foreign-1")));
  }

  @Test
  void onlyHooksThatCanTellATearSpareTheImages() throws IOException {
    PageHook checksum = PageHook.crc32c(8);
    try (BufferPool pool =
        small(16).writeAheadLog(new RecordingLog()).doubleWrite(zeroed(0)).build()) {
      List<Boolean> needed = new ArrayList<>();
      for (FileOptions options : List.of(
          FileOptions.defaults(),
          FileOptions.defaults().withHook(wrapped(checksum, false)),
          FileOptions.defaults().withHook(wrapped(checksum, true)),
          CHECKED)) {
        try (PageCursor page = pool.open(zeroed(1), options).write(0)) {
          needed.add(page.needsFullImage());
        }
      }
      assertEquals(List.of(true, true, false, false), needed);
    }
  }

  private static PageHook wrapped(PageHook hook, boolean checks) {
    return new PageHook() {
      public boolean afterRead(long page, ByteBuffer bytes) throws IOException {
        return !checks || hook.afterRead(page, bytes);
      }

      public void beforeWrite(long page, ByteBuffer copy) throws IOException {
        hook.beforeWrite(page, copy);
      }
    };
  }

  @Test
  void flushesAndEvictionsShareTheirForces() throws IOException {
    MemoryStore copies = zeroed(0);
    try (BufferPool pool =
            small(400).backgroundWriter(false).doubleWrite(copies).build();
        PagedFile file = pool.open(zeroed(4000), CHECKED)) {
      Streams.change(file, Streams.scattered(200));
      long before = copies.count(Op.FORCE);
      file.flush();
      assertEquals(before + 1, copies.count(Op.FORCE));
      Streams.change(file, Streams.scattered(2000));
      assertTrue(copies.count(Op.FORCE) < file.stats().writes() / 10);
    }
    assertTrue(copies.isClosed());
  }

  @Test
  void aCheckpointOfManyFilesForcesOnceForEachFullBatch() throws IOException {
    List<MemoryStore> stores = Stream.generate(() -> zeroed(1)).limit(700).toList();
    MemoryStore copies = zeroed(0);
    try (BufferPool pool = small(4096).doubleWrite(copies).build()) {
      for (MemoryStore store : stores) {
        put(pool.open(store, CHECKED), 0, 5);
      }
      long before = copies.count(Op.FORCE);
      pool.checkpoint();
      assertEquals(3, copies.count(Op.FORCE) - before);
      pool.abandon();
    }
    tear(stores.get(699).reopen(), 0);
    try (BufferPool pool = small(16).doubleWrite(copies.reopen()).build()) {
      assertEquals(5, get(pool.open(stores.get(699), CHECKED), 0));
    }
  }
}
