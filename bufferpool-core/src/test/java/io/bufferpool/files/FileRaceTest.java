package io.bufferpool.files;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Closing, truncating, deleting and opening one file from several threads at once. */
class FileRaceTest {
  /** Ends a deadlock. No wait of a correct run comes near it. */
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  @TempDir
  Path folder;

  @Test
  void channelsCloseWhileTheirFileDoes() throws Exception {
    for (int round = 0; round < 10; round++) {
      MemoryStore store = zeroed(1);
      try (BufferPool pool = small(8).build();
          Gate force = store.block(Op.FORCE)) {
        PagedFile file = pool.open(store);
        put(file, 0, 1);
        List<FileChannel> channels = Stream.generate(file::channel).limit(8).toList();
        List<Task<Void>> closers = new ArrayList<>(List.of(Task.run(file::close)));
        force.awaitArrivals(1);
        for (FileChannel channel : channels) {
          closers.add(Task.run(channel::close).awaitParked());
        }
        force.open();
        Await.until("every close returns", TIMEOUT, () -> closers.stream().allMatch(Task::isDone));
        Task.joinAll(closers);
        assertTrue(store.isClosed());
      }
    }
  }

  @Test
  void twoTruncationsDoNotWaitForEachOther() throws Exception {
    MemoryStore store = stamped(8);
    try (BufferPool pool = small(8).timeout(TIMEOUT).build();
        Gate gate = new Gate()) {
      PagedFile file = pool.open(store);
      long secondLook = store.count(Op.SIZE) + 2;
      store.before(Op.SIZE, position -> {
        if (store.count(Op.SIZE) == secondLook) {
          gate.pass();
        }
      });
      Task<Void> deep = Task.run(() -> file.truncate(PAGE));
      deep.awaitParkedOrDone();
      Task<Void> shallow = Task.run(() -> file.truncate(5 * PAGE + 1));
      shallow.awaitParkedOrDone();
      gate.open();
      Task.joinAll(List.of(deep, shallow));
      assertEquals(PAGE, file.size());
    }
  }

  @Test
  void aFlushBesideATruncationLeavesOneOfTheTwoLengths() throws Exception {
    MemoryStore store = zeroed(2);
    try (BufferPool pool = small(8).backgroundWriter(false).build();
        Gate cut = store.block(Op.TRUNCATE)) {
      PagedFile file = grownToTenPages(pool, store);
      Task<Void> truncation = Task.run(() -> file.truncate(6 * PAGE));
      cut.awaitArrivals(1);
      Task<Void> flush = Task.run(file::flush).awaitParked();
      cut.open();
      Task.joinAll(List.of(truncation, flush));
      assertEquals(6 * PAGE, store.length());
    }
  }

  @Test
  void aFlushKeepsTheLengthThoughTheFileGrowsAndItsOldLastPageIsDiscarded() throws Exception {
    MemoryStore store = zeroed(2);
    try (BufferPool pool = small(8).backgroundWriter(false).build();
        Gate write = store.block(Op.WRITE)) {
      PagedFile file = grownToTenPages(pool, store);
      put(file, 0, 1);
      Task<Void> flush = Task.run(file::flush);
      write.awaitArrivals(1);
      file.allocate().close();
      file.discard(9);
      write.open();
      flush.join();
      assertEquals(10 * PAGE, store.length());
    }
  }

  @Test
  void aFlushKeepsTheLengthThoughTheNewLastPageIsHeldAndTheOldDiscarded() throws Exception {
    MemoryStore store = zeroed(2);
    try (BufferPool pool = small(8).backgroundWriter(false).build();
        Holds holds = new Holds()) {
      PagedFile file = grownToTenPages(pool, store);
      holds.add(file.allocate());
      file.discard(9);
      file.flush();
      assertEquals(10 * PAGE, store.length());
    }
  }

  @Test
  void aCloseWaitsForATruncationThatIsAskingTheStore() throws Exception {
    MemoryStore store = zeroed(2);
    try (BufferPool pool = small(8).backgroundWriter(false).build()) {
      PagedFile file = grownToTenPages(pool, store);
      try (Gate size = store.block(Op.SIZE)) {
        Task<Void> truncation = Task.run(() -> file.truncate(6 * PAGE));
        size.awaitArrivals(1);
        Task<Void> close = Task.run(file::close).awaitParked();
        assertFalse(store.isClosed());
        size.open();
        close.join();
        try {
          truncation.join();
          assertEquals(6 * PAGE, store.length());
        } catch (IllegalStateException closedFirst) {
          assertEquals(10 * PAGE, store.length());
        }
      }
    }
  }

  private static PagedFile grownToTenPages(BufferPool pool, PageStore store) throws IOException {
    // With one write at a time, a flush that is blocked on a page has not reached the later ones.
    PagedFile file = pool.open(store, FileOptions.defaults().withIoDepth(1));
    try (PageCursor cursor = file.cursor()) {
      cursor.overwrite(9);
    }
    return file;
  }

  @Test
  void aTruncationDoesNotStarveTheLoadThatItWaitsFor() throws Exception {
    for (int round = 0; round < 20; round++) {
      try (BufferPool pool = small(4).timeout(TIMEOUT).build();
          Holds holds = new Holds()) {
        PagedFile file = pool.open(stamped(8));
        holds.read(file, 0, 4);
        Task<Integer> reader = Task.call(
                () -> file.channel().read(ByteBuffer.allocate(8), 6 * PAGE))
            .awaitParked();
        Task<Void> cutter = Task.run(() -> file.truncate(0)).awaitParked();
        holds.close();
        Task.joinAll(List.of(reader, cutter));
        assertEquals(0, file.size());
      }
    }
  }

  @Test
  void anOpenThatWaitedForADeleteIsNotMistakenForTheOldFile() throws Exception {
    Path path = Files.write(folder.resolve("table"), new byte[PAGE]);
    Path backup = Files.createLink(folder.resolve("backup"), path);
    try (BufferPool pool = small(8).build();
        Holds holds = new Holds()) {
      PagedFile old = pool.open(path);
      holds.read(old, 0, 1);
      Task<Void> deleter = Task.run(old::delete).awaitParked();
      Task<PagedFile> opener = Task.call(() -> pool.open(path)).awaitParked();
      holds.close();
      deleter.join();
      assertEquals(0, opener.join().size());
      assertEquals(PAGE, pool.open(backup).size());
      assertEquals(0, pool.open(path).size());
    }
  }
}
