package io.bufferpool.pool;

import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import java.io.Closeable;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pool keeps nothing that is not its own, and its costs follow the work. */
class FootprintTest {
  @TempDir
  Path folder;

  /** Is loaded a second time, by a loader that must then be free to go. */
  public static final class Plugin implements Consumer<PagedFile> {
    @Override
    public void accept(PagedFile file) {
      file.load(new long[] {0, 2}).join();
    }
  }

  @SuppressWarnings("unchecked")
  private static WeakReference<ClassLoader> runPlugin(PagedFile file) throws Exception {
    String name = Plugin.class.getName();
    URLClassLoader loader =
        new URLClassLoader(
            new URL[] {Plugin.class.getProtectionDomain().getCodeSource().getLocation()},
            Plugin.class.getClassLoader()) {
          @Override
          public Class<?> loadClass(String wanted) throws ClassNotFoundException {
            return wanted.equals(name) ? findClass(wanted) : super.loadClass(wanted);
          }
        };
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    try (loader) {
      ((Consumer<PagedFile>) loader.loadClass(name).getConstructor().newInstance()).accept(file);
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
    return new WeakReference<>(loader);
  }

  @Test
  void itsThreadsDoNotPinTheClassLoaderOfTheirStarter() throws Exception {
    MemoryStore store = stamped(4);
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    store.before(Op.READ, position -> threads.add(Thread.currentThread()));
    try (BufferPool pool = small(8).build();
        PagedFile file = pool.open(store)) {
      WeakReference<ClassLoader> loader = runPlugin(file);
      Await.until("the loader is collected", () -> {
        System.gc();
        return loader.get() == null;
      });
      assertTrue(threads.stream().anyMatch(Thread::isAlive), "while the threads live");
    }
  }

  @Test
  void aLargeTransferLeavesNoLargeDirectBuffer() throws Exception {
    BufferPoolMXBean direct =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).get(0);
    byte[] bytes = new byte[32 << 20];
    new Random(1).nextBytes(bytes);
    try (PageStore store = PageStore.open(folder.resolve("log"))) {
      long before = direct.getMemoryUsed();
      ByteBuffer back = ByteBuffer.allocate(bytes.length + 1);
      assertEquals(bytes.length, store.write(ByteBuffer.wrap(bytes), 3));
      assertEquals(bytes.length, store.read(back, 3));
      assertEquals(ByteBuffer.wrap(bytes), back.flip());
      assertTrue(direct.getMemoryUsed() - before < 4 << 20);
    }
  }

  /** At the square of these counts, the test would not end within its time limit. */
  @Test
  @Tag("slow")
  void handlesChannelsAndLocksCostByTheirNumber() throws Exception {
    int count = 200_000;
    MemoryStore store = stamped(1);
    try (BufferPool pool = small(8).build();
        PagedFile first = pool.open(store)) {
      List<Closeable> open = new ArrayList<>();
      FileChannel locks = first.channel();
      for (int index = 0; index < count; index++) {
        open.add(index % 2 == 0 ? pool.open(store) : first.channel());
        locks.lock(2L * index, 1, false);
      }
      assertThrows(OverlappingFileLockException.class, () -> locks.lock(1, 2, false));
      assertTrue(locks.lock(1, 1, false).isValid());
      for (Closeable each : open) {
        each.close();
      }
      assertFalse(store.isClosed());
    }
    assertTrue(store.isClosed());
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "1, 7", "1, 700", "1, 3000", "2, 1", "2, 100"})
  void theHitsOfAbandonedCursorsAreCounted(int nodes, int hitsEach) throws Exception {
    int cursors = Math.max(200, 600_000 / hitsEach);
    try (BufferPool pool = small(8).topology(Topology.simulated(nodes, () -> 0)).build();
        PagedFile file = pool.open(stamped(1))) {
      get(file, 0);
      List<PageCursor> made = new ArrayList<>();
      for (int index = 0; index < cursors; index++) {
        PageCursor cursor = file.cursor();
        made.add(cursor);
        for (int hit = 0; hit < hitsEach; hit++) {
          cursor.peek(0);
        }
      }
      long hits = (long) cursors * hitsEach;
      assertEquals(hits, pool.stats().hits(), 0.03 * hits);
      assertEquals(hits, file.stats().hits(), 0.03 * hits);
      made.forEach(PageCursor::close);
      assertEquals(hits, pool.stats().hits());
    }
  }
}
