package io.bufferpool.files;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Renaming, deleting, locking and abandoning files, and having many. */
class FileLifeTest {
  private static final int MANY = 10_000;

  @TempDir
  Path folder;

  @Test
  void deleteWaitsForAWriteInFlightAndWritesNothingMore() throws Exception {
    MemoryStore store = stamped(4);
    try (BufferPool pool = small(8).backgroundWriter(false).build();
        Gate write = store.block(Op.WRITE)) {
      PagedFile file = pool.open(store);
      put(file, 3, 7);
      Task<Void> flush = Task.run(file::flush);
      write.awaitArrivals(1);
      put(file, 0, 7);
      Task<Void> delete = Task.run(file::delete).awaitParked();
      assertEquals(0, store.count(Op.DELETE));
      write.open();
      Task.joinAll(List.of(flush, delete));
      assertEquals(1, store.count(Op.DELETE));
      assertEquals(1, store.count(Op.WRITE));
      assertTrue(store.isClosed());
      assertEquals(8, freeFrames(pool));
    }
  }

  @Test
  void aReusedNameHasOnlyNewBytesWhileAChannelKeepsTheOld() throws IOException {
    Path path = folder.resolve("table");
    try (BufferPool pool = small(4).build()) {
      PagedFile old = pool.open(path);
      FileChannel channel = old.channel();
      channel.write(ByteBuffer.wrap(new byte[] {1, 2, 3}));
      old.delete();
      assertFalse(Files.exists(path));
      assertThrows(IllegalStateException.class, old::cursor);
      try (PagedFile fresh = pool.open(path)) {
        fresh.allocate().close();
        channel.write(ByteBuffer.wrap(new byte[] {4}));
        evictAll(pool);
        ByteBuffer seen = ByteBuffer.allocate(4);
        channel.read(seen, 0);
        assertArrayEquals(new byte[] {1, 2, 3, 4}, seen.array());
        channel.close();
      }
      assertEquals(4, freeFrames(pool));
    }
    assertArrayEquals(new byte[PAGE], Files.readAllBytes(path));
  }

  @Test
  void renameFlushesAndReplacesAnyFileThatIsNotOpen() throws IOException {
    Path from = folder.resolve("new");
    Path to = Files.write(folder.resolve("table"), new byte[3]);
    try (BufferPool pool = small(4).build()) {
      PagedFile file = pool.open(from);
      file.allocate().close();
      put(file, 0, 7);
      PagedFile target = pool.open(to);
      assertRefused(IOException.class, () -> file.rename(to), to);
      target.close();
      file.rename(to);
      assertFalse(Files.exists(from));
      assertEquals(PAGE, Files.size(to));
      assertEquals(7, get(pool.open(to), 0));
      file.delete();
      assertFalse(Files.exists(to));
    }
  }

  @Test
  void aReadOnlyFileRefusesEveryChange() throws IOException {
    Path path = Files.write(folder.resolve("table"), new byte[] {7});
    FileOptions readOnly = FileOptions.defaults().withReadOnly(true);
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(path, readOnly)) {
      assertEquals(7, get(file, 0));
      assertRefused(IllegalStateException.class, () -> file.write(0), "read-only");
      assertRefused(IllegalStateException.class, file::allocate, "read-only");
      assertRefused(IllegalStateException.class, () -> file.cursor().overwrite(0), "read-only");
      assertRefused(IllegalStateException.class, () -> file.truncate(0), "read-only");
      assertRefused(IllegalStateException.class, () -> file.discard(0), "read-only");
      assertRefused(
          IllegalStateException.class, () -> file.rename(folder.resolve("other")), "read-only");
      assertRefused(IllegalStateException.class, file::delete, "read-only");
      assertThrows(
          NonWritableChannelException.class, () -> file.channel().write(ByteBuffer.allocate(1)));
      assertThrows(NoSuchFileException.class, () -> pool.open(folder.resolve("missing"), readOnly));
    }
    assertArrayEquals(new byte[] {7}, Files.readAllBytes(path));
  }

  @Test
  void allNamesShareOnePoolAndOthersAreRefusedWithoutLosingTheLock() throws Exception {
    Path path = Files.write(folder.resolve("table"), new byte[PAGE]);
    List<Path> names = List.of(
        path,
        Files.createLink(folder.resolve("hard"), path),
        Files.createSymbolicLink(folder.resolve("soft"), path));
    try (BufferPool pool = small(4).build();
        BufferPool second = small(4).build()) {
      PagedFile first = pool.open(path);
      for (Path name : names) {
        try (PagedFile again = pool.open(name)) {
          put(again, 0, name.hashCode());
          assertEquals(name.hashCode(), get(first, 0));
        }
        assertRefused(IOException.class, () -> second.open(name), "locked");
        assertRefused(IOException.class, () -> PageStore.open(name), "locked");
      }
      ChildJvm.run(Refused.class, List.of("-XX:TieredStopAtLevel=1"), path);
      first.close();
      assertEquals(names.get(2).hashCode(), get(second.open(path), 0));
    }
  }

  static final class Refused {
    public static void main(String[] arguments) throws IOException {
      try (BufferPool pool = small(4).build()) {
        assertRefused(IOException.class, () -> pool.open(Path.of(arguments[0])), "another process");
      }
    }
  }

  @Test
  void abandonWritesNothingAndFailsCheckpointsUntilTheFileIsDeleted() throws IOException {
    MemoryStore store = stamped(1);
    try (BufferPool pool = small(8).backgroundWriter(false).build()) {
      PagedFile file = pool.open(store);
      put(file, 0, 7);
      file.abandon();
      assertEquals(0, store.count(Op.WRITE) + store.count(Op.FORCE));
      PagedFile again = pool.open(store.reopen());
      assertEquals(stamp(0), get(again, 0));
      assertRefused(IOException.class, pool::checkpoint, "abandoned");
      again.delete();
      assertEquals(0, pool.checkpoint());
    }
  }

  @Test
  void tenThousandOpenFilesTakeLittleHeapAndKeepTheirPagesApart() throws IOException {
    try (BufferPool pool = small(64).build()) {
      List<PagedFile> files = new ArrayList<>();
      long before = allocatedBytes();
      for (int index = 0; index < MANY; index++) {
        files.add(pool.open(zeroed(1)));
      }
      long each = (allocatedBytes() - before) / MANY;
      assertTrue(each < 8192, each + " bytes a file");
      for (int index = 0; index < MANY; index++) {
        put(files.get(index), 0, index);
      }
      for (int index = 0; index < MANY; index++) {
        assertEquals(index, get(files.get(index), 0));
      }
    }
  }

  @Test
  void droppingFilesAllocatesNoMoreInAPoolAHundredTimesLarger() throws IOException {
    long small = bytesToDropFiles(200);
    long large = bytesToDropFiles(20_000);
    assertTrue(large < 1.5 * small, large + " bytes against " + small);
  }

  /** Every other frame is held, so a drop that waited for any of them would time out. */
  private static long bytesToDropFiles(int frames) throws IOException {
    try (BufferPool pool = small(frames).backgroundWriter(false).build();
        Holds holds = new Holds()) {
      holds.read(pool.open(zeroed(frames)), 0, frames - 1);
      long bytes = 0;
      for (int index = 0; index < MANY; index++) {
        PagedFile file = pool.open(zeroed(0));
        file.allocate().close();
        long before = allocatedBytes();
        file.delete();
        bytes += allocatedBytes() - before;
      }
      assertEquals(1, freeFrames(pool));
      return bytes;
    }
  }

  private static long allocatedBytes() {
    long bytes =
        ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    assumeTrue(bytes > 0, "This JVM does not count allocation");
    return bytes;
  }

  @Test
  void deletingOneHardLinkKeepsTheChangesForTheOther(@TempDir Path links) throws IOException {
    Path kept = Files.write(links.resolve("kept"), new byte[512]);
    Path link = Files.createLink(links.resolve("link"), kept);
    try (BufferPool pool = BufferPool.builder().frames(4).pageSize(512).build()) {
      PagedFile file = pool.open(link);
      try (PageCursor page = file.write(0)) {
        page.putByte(0, (byte) 7);
      }
      file.delete();
    }
    assertFalse(Files.exists(link));
    assertEquals(7, Files.readAllBytes(kept)[0]);
  }

  @Test
  void deletingOneHardLinkFlushesThoughAChannelIsOpen() throws IOException {
    Path kept = Files.createFile(folder.resolve("kept"));
    try (BufferPool pool = small(4).build()) {
      PagedFile file = pool.open(Files.createLink(folder.resolve("link"), kept));
      file.channel().write(ByteBuffer.allocate(3));
      file.delete();
      assertEquals(3, Files.size(kept));
    }
  }

  @Test
  void aWriteThatTheSystemRefusesNamesTheFileAndThePlace() throws IOException {
    Path path = folder.resolve("table");
    try (PageStore store = PageStore.open(path)) {
      // It would end past the greatest length of any file.
      assertRefused(
          IOException.class,
          () -> store.write(ByteBuffer.allocate(2), Long.MAX_VALUE),
          path,
          Long.MAX_VALUE);
    }
  }
}
