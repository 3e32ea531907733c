package io.bufferpool.pool;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scattered;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.Operation;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.PolledStore;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Threads, requests and memory have bounds for the whole pool, however many files it has. */
class BoundsTest {
  private final AtomicInteger threads = new AtomicInteger();
  private final List<Future<?>> loads = new ArrayList<>();

  /** Counts the most threads that run at once. Idle ones end, so in a slow run more than that may start. */
  private BufferPool counted(int frames) throws Exception {
    AtomicInteger running = new AtomicInteger();
    return small(frames)
        .threadFactory(task -> new Thread(() -> {
          threads.accumulateAndGet(running.incrementAndGet(), Math::max);
          task.run();
          running.decrementAndGet();
        }))
        .build();
  }

  private void finishLoads() throws Exception {
    for (Future<?> load : loads) {
      finish(load);
    }
  }

  @Test
  void stuckLoadsOfManyFilesTakeNoMoreThan64ThreadsAndAMissStillEnds() throws Exception {
    try (BufferPool pool = counted(8192);
        Gate gate = new Gate()) {
      for (int file = 0; file < 100; file++) {
        loads.add(
            pool.open(stamped(64).before(Op.READ, position -> gate.pass())).load(scattered(32)));
      }
      gate.awaitArrivals(64);
      assertEquals(stamp(0), get(pool.open(stamped(1)), 0));
      gate.open();
      finishLoads();
      assertEquals(64, threads.get());
    }
  }

  @Test
  void aDepthThatTheUserSetsGetsItsThreads() throws Exception {
    try (BufferPool pool = counted(8192);
        Gate gate = new Gate()) {
      MemoryStore store = stamped(400).before(Op.READ, position -> gate.pass());
      loads.add(pool.open(store, FileOptions.defaults().withIoDepth(128)).load(scattered(200)));
      gate.awaitArrivals(128);
      gate.open();
      finishLoads();
    }
  }

  @Test
  void asynchronousStoresTogetherGetNoMoreThan1024Requests() throws Exception {
    List<PolledStore> stores = new ArrayList<>();
    try (BufferPool pool = counted(32768)) {
      for (int file = 0; file < 100; file++) {
        stores.add(new PolledStore(stamped(64)).pause(true));
        loads.add(pool.open(stores.get(file)).load(scattered(32)));
      }
      Await.until(
          "all have begun",
          () -> pool.stats().transferBytes(Operation.READ).getTotalCount() >= 3200);
      assertEquals(1024, stores.stream().mapToInt(PolledStore::pending).sum());
      stores.forEach(store -> store.pause(false));
      finishLoads();
    }
  }

  @Test
  void loadsOfTenThousandFilesInADirtyPoolLookAtFewFramesEach() throws Exception {
    try (BufferPool pool = counted(4096)) {
      change(pool.open(zeroed(8192)), scattered(4096));
      for (int file = 0; file < 10_000; file++) {
        loads.add(pool.open(stamped(1)).load(new long[] {0}));
      }
      finishLoads();
      var looks = pool.stats().inspectedPerVictim();
      assertTrue(
          looks.getMean() * looks.getTotalCount() < 1000 * 10_000,
          looks.getMean() + " " + looks.getTotalCount());
      assertTrue(threads.get() <= 64, threads + " threads");
    }
  }

  private static long directBuffers() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(bean -> bean.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getCount)
        .sum();
  }

  @Test
  void aBackupLeavesNoDirectBufferToTheCollector() throws Exception {
    try (BufferPool pool = small(1024).build()) {
      PagedFile file = pool.open(stamped(8));
      file.copyTo(zeroed(0));
      long before = directBuffers();
      for (int copy = 0; copy < 100; copy++) {
        file.copyTo(zeroed(0));
      }
      assertTrue(directBuffers() - before < 10);
    }
  }

  @Test
  void aRemovedGroupGivesUpItsNameItsMinimumAndItsBean() throws Exception {
    ObjectName beans = new ObjectName("io.bufferpool:*");
    var server = ManagementFactory.getPlatformMBeanServer();
    try (BufferPool pool = small(64).jmxName("bounds").build()) {
      var before = server.queryNames(beans, null);
      FileGroup group = pool.group("tenant", 56 * PAGE, 64 * PAGE);
      FileOptions options = FileOptions.defaults().withGroup(group);
      try (PagedFile file = pool.open(stamped(8), options)) {
        assertThrows(IllegalStateException.class, group::remove);
        assertEquals(stamp(1), get(file, 1));
        assertFalse(before.containsAll(server.queryNames(beans, null)));
      }
      group.remove();
      group.remove();
      assertTrue(before.containsAll(server.queryNames(beans, null)));
      assertEquals(1, group.stats().misses());
      assertThrows(IllegalStateException.class, () -> group.setLimits(0, PAGE));
      assertThrows(IllegalArgumentException.class, () -> pool.open(stamped(8), options));
      assertNotSame(group, pool.group("tenant", 56 * PAGE, 64 * PAGE));
    }
  }

  @ParameterizedTest
  @CsvSource({"reader,-1,1", "reader,4,2", "channel,-1,1", "channel,4,2"})
  void aRangeTakesOneRequestForEachRunOfAbsentPages(String way, int resident, int requests)
      throws Exception {
    MemoryStore store = stamped(64);
    try (BufferPool pool = small(1024).build()) {
      PagedFile file = pool.open(store);
      if (resident >= 0) {
        get(file, resident);
      }
      long before = store.count(Op.READ);
      byte[] bytes = new byte[8 * PAGE];
      if (way.equals("reader")) {
        try (var reader = file.reader(Ring.NEVER)) {
          reader.getBytes(8, bytes, 0, bytes.length);
        }
      } else {
        try (var channel = file.channel()) {
          assertEquals(bytes.length, channel.read(ByteBuffer.wrap(bytes), 8));
        }
      }
      assertEquals(requests, store.count(Op.READ) - before);
      assertArrayEquals(store.bytesAt(8, bytes.length), bytes);
    }
  }

  @Test
  void roomToGrowTakesNoHeap() throws Exception {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    small(64).build().close();
    long before = threads.getCurrentThreadAllocatedBytes();
    try (BufferPool pool =
        small(64).maxCapacityBytes((long) Integer.MAX_VALUE * PAGE).build()) {
      FileOptions grouped = FileOptions.defaults().withGroup(pool.group("g", 0, 32 * PAGE));
      assertEquals(stamp(3), get(pool.open(stamped(8), grouped), 3));
      long bytes = threads.getCurrentThreadAllocatedBytes() - before;
      assertTrue(bytes < 4 << 20, bytes + " bytes");
    }
  }
}
