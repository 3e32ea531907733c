package io.bufferpool.files;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteAheadLog;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.OverlappingFileLockException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a paged channel has rules of its own, and its use by many threads. */
class ChannelTest {
  @Test
  void eachChannelHasItsOwnPositionAndLeavesTheFileOpen() throws IOException {
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(stamped(2))) {
      FileChannel first = file.channel();
      FileChannel second = file.channel();
      first.write(ByteBuffer.allocate(PAGE + 8));
      assertEquals(0, second.position());
      evictAll(pool);
      first.close();
      assertThrows(ClosedChannelException.class, () -> first.read(ByteBuffer.allocate(1)));
      assertEquals(0, get(file, 1));
      assertRefused(
          UnsupportedOperationException.class,
          () -> second.map(FileChannel.MapMode.READ_ONLY, 0, 1),
          "mapped");
    }
  }

  @Test
  void locksKeepChannelsApartUntilOneCloses() throws IOException {
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(stamped(2))) {
      FileChannel first = file.channel();
      FileChannel second = file.channel();
      FileLock lock = first.lock();
      assertThrows(OverlappingFileLockException.class, second::tryLock);
      first.close();
      assertFalse(lock.isValid());
      assertTrue(second.tryLock().isValid());
    }
  }

  @Test
  void loggedAndHookedFilesRefuseChannelWrites() throws IOException {
    WriteAheadLog log = new WriteAheadLog() {
      public long currentLsn() {
        return 0;
      }

      public long durableLsn() {
        return 0;
      }

      public void flushTo(long lsn) {}
    };
    FileOptions unlogged = FileOptions.defaults().withUnlogged(true);
    try (BufferPool pool = small(4).writeAheadLog(log).build()) {
      for (FileOptions options :
          List.of(FileOptions.defaults(), unlogged.withHook(PageHook.crc32c(0)))) {
        FileChannel channel = pool.open(zeroed(1), options).channel();
        assertThrows(
            NonWritableChannelException.class, () -> channel.write(ByteBuffer.allocate(1)));
        assertThrows(NonWritableChannelException.class, () -> channel.truncate(0));
        assertEquals(1, channel.read(ByteBuffer.allocate(1)));
      }
      assertEquals(1, pool.open(zeroed(1), unlogged).channel().write(ByteBuffer.allocate(1)));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void writesReachTheStoreAtForceOrWithWriteThroughAtOnce(boolean through) throws IOException {
    MemoryStore store = zeroed(0);
    try (BufferPool pool = small(16).backgroundWriter(false).build()) {
      FileChannel channel =
          pool.open(store, FileOptions.defaults().withWriteThrough(through)).channel();
      channel.write(ByteBuffer.wrap(new byte[] {1, 2}), PAGE - 1);
      assertEquals(through ? PAGE + 1 : 0, store.length());
      assertArrayEquals(through ? new byte[] {1, 2} : new byte[2], store.bytesAt(PAGE - 1, 2));
      assertEquals(0, store.count(Op.FORCE));
      channel.force(false);
      assertArrayEquals(new byte[] {1, 2}, store.bytesAt(PAGE - 1, 2));
      assertEquals(0, store.unforcedWrites());
    }
  }

  @Test
  void writesAtOneSharedPositionNeverMix() throws Exception {
    int record = PAGE + 37;
    MemoryStore store = zeroed(0);
    try (BufferPool pool = small(4).build()) {
      FileChannel channel = pool.open(store).channel();
      Task.runAll(4, index -> {
        for (int step = 0; step < 100; step++) {
          channel.write(ByteBuffer.wrap(filled(record, index + 1)));
        }
      });
    }
    int[] counts = new int[5];
    for (long at = 0; at < store.length(); at += record) {
      byte[] bytes = store.bytesAt(at, record);
      assertArrayEquals(filled(record, bytes[0]), bytes);
      counts[bytes[0]]++;
    }
    assertArrayEquals(new int[] {0, 100, 100, 100, 100}, counts);
  }

  /** Writers own the stripes of the first pages, and one thread keeps cutting what lies past them. */
  @Test
  void truncationsBesideReadsAndWritesLoseNothingBeforeTheCut() throws Exception {
    int stripe = PAGE + 37;
    int kept = 3 * stripe;
    MemoryStore store = MemoryStore.zeroed(kept);
    byte[] cached;
    try (BufferPool pool = small(12).build();
        PagedFile file = pool.open(store)) {
      Task.runAll(4, index -> {
        Random random = new Random(index);
        FileChannel channel = file.channel();
        for (int step = 0; step < 1500; step++) {
          long past = kept + random.nextInt(5 * PAGE);
          if (index == 3) {
            channel.truncate(past);
            continue;
          }
          channel.write(ByteBuffer.wrap(filled(stripe, step)), (long) index * stripe);
          channel.write(ByteBuffer.wrap(filled(stripe, -1)), past);
          if (step % 50 == 0) {
            channel.force(false);
          }
          ByteBuffer seen = ByteBuffer.allocate(10 * PAGE);
          int length = channel.read(seen, 0);
          assertEquals(ByteBuffer.wrap(filled(stripe, step)), seen.slice(index * stripe, stripe));
          for (int at = kept; at < length; at++) {
            assertTrue(seen.get(at) == 0 || seen.get(at) == -1);
          }
        }
      });
      cached = Channels.newInputStream(file.channel()).readAllBytes();
    }
    assertArrayEquals(cached, store.bytesAt(0, (int) store.length()));
  }

  private static byte[] filled(int length, int value) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) value);
    return bytes;
  }
}
