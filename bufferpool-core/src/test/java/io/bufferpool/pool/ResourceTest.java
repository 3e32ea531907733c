package io.bufferpool.pool;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.peek;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.MemoryStore.Op;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a pool takes from the JVM and the kernel, each measured in a JVM of its own. */
@Tag("frames")
class ResourceTest {
  @Test
  void hitsThroughAReusedCursorAllocateNothing() throws Exception {
    // Without the optimising compiler, escape analysis cannot hide an allocation.
    String output = ChildJvm.run(Hits.class, List.of("-XX:TieredStopAtLevel=1"));
    for (Eviction eviction : Eviction.values()) {
      assertTrue(output.contains(eviction + " allocated 0 bytes"), output);
    }
  }

  static final class Hits {
    public static void main(String[] arguments) throws IOException {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      assertTrue(threads.getCurrentThreadAllocatedBytes() > 0, "allocation is measured");
      byte[] bytes = new byte[64];
      for (Eviction eviction : Eviction.values()) {
        try (BufferPool pool = small(64).eviction(eviction).build();
            PageCursor cursor = pool.open(zeroed(1 << 20)).cursor()) {
          long least = Long.MAX_VALUE;
          for (int round = 0; round < 3; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            hit(cursor, bytes);
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
          }
          assertEquals(32, pool.stats().misses());
          System.out.println(eviction + " allocated " + least + " bytes");
        }
      }
    }

    private static void hit(PageCursor cursor, byte[] bytes) throws IOException {
      for (int i = 0; i < 20_000; i++) {
        long page = i % 16 * 60_000L;
        long value = peek(cursor, page);
        cursor.read(page + 1);
        cursor.getBytes(0, bytes);
        cursor.write(page);
        cursor.putLong(0, value + 1);
        cursor.putBytes(8, bytes);
        cursor.downgrade();
        assertTrue(cursor.tryUpgrade() && cursor.tryRead(page) && cursor.tryPeek(page));
        cursor.release();
      }
    }
  }

  @Test
  void tooLittleDirectMemoryIsRefusedWithTheRemedyAndGivenBack() throws Exception {
    String output = ChildJvm.run(TooLarge.class, List.of("-XX:MaxDirectMemorySize=32m"));
    assertTrue(output.contains("then built 2048 frames"), output);
  }

  static final class TooLarge {
    public static void main(String[] arguments) throws IOException {
      BufferPool.Builder large = BufferPool.builder().capacityBytes(64 << 20).partitions(8);
      assertRefused(
          PoolMemoryException.class, large::build, "-XX:MaxDirectMemorySize", "bufferpool-numa");
      for (long bytes : new long[] {2L << 30, 4L << 30, 1L << 40, 4L << 40}) {
        // The machine's limit may come before the JVM's.
        assertRefused(PoolMemoryException.class, large.capacityBytes(bytes)::build, "pool smaller");
      }
      try (BufferPool pool = BufferPool.builder().capacityBytes(16 << 20).build()) {
        System.out.println("then built " + pool.frames() + " frames");
      }
    }
  }

  @Test
  @Tag("slow")
  void hundredsOfPoolsGiveBackTheirMemoryDescriptorsAndThreads(@TempDir Path folder)
      throws Exception {
    assumeTrue(
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean,
        "This system does not count open descriptors");
    String output =
        ChildJvm.run(Reopen.class, List.of("-Xmx64m", "-XX:MaxDirectMemorySize=64m"), folder);
    assertTrue(output.contains("200 closed pools hold nothing"), output);
  }

  static final class Reopen {
    public static void main(String[] arguments) throws IOException {
      Path folder = Path.of(arguments[0]);
      UnixOperatingSystemMXBean system =
          (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
      BufferPoolMXBean direct =
          ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
              .filter(bean -> bean.getName().equals("direct"))
              .findFirst()
              .orElseThrow();
      useOnce(folder);
      long descriptors = system.getOpenFileDescriptorCount();
      Set<Thread> threads = Thread.getAllStackTraces().keySet();
      // The closed pools stay reachable, as they do in an engine that keeps its field.
      List<BufferPool> closed = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        closed.add(useOnce(folder));
      }
      Await.until(
          "descriptors are closed", () -> system.getOpenFileDescriptorCount() <= descriptors);
      Await.until(
          "threads end", () -> threads.containsAll(Thread.getAllStackTraces().keySet()));
      Await.until("direct memory is freed", Duration.ofSeconds(10), () -> {
        System.gc();
        return direct.getMemoryUsed() < 1 << 20;
      });
      System.out.println(closed.size() + " closed pools hold nothing");
    }

    private static BufferPool useOnce(Path folder) throws IOException {
      assertThrows(PoolMemoryException.class, small(8).hugePages(Demand.REQUIRED)::build);
      try (BufferPool pool = small(1024).build();
          BufferPool second = small(1).build()) {
        Path path = folder.resolve("table");
        pool.open(path);
        assertThrows(IOException.class, () -> second.open(path));
        assertThrows(IOException.class, () -> pool.open(folder));
        assertThrows(IOException.class, () -> pool.open(zeroed(1).failing(Op.SIZE, "offline")));
        assertThrows(
            IOException.class,
            () -> pool.open(zeroed(1).failing(Op.READ, "offline")).read(0));
        put(pool.open(zeroed(1)), 0, 7);
        return pool;
      }
    }
  }

  @Test
  void aPoolRunsOnARuntimeOfTheBaseModuleAlone(@TempDir Path folder) throws Exception {
    List<String> options = List.of("-XX:TieredStopAtLevel=1", "--limit-modules", "java.base");
    ChildJvm.run(Trimmed.class, options, folder.resolve("table"));
    assertEquals(4 * 8192, Files.size(folder.resolve("table")));
  }

  static final class Trimmed {
    public static void main(String[] arguments) throws IOException {
      try (BufferPool pool = BufferPool.builder().frames(2).build()) {
        PagedFile file = pool.open(Path.of(arguments[0]));
        for (int page = 0; page < 4; page++) {
          file.allocate().close();
        }
        pool.checkpoint();
        pool.stats().writes();
      }
    }
  }
}
