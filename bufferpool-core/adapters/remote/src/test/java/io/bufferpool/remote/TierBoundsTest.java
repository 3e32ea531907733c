package io.bufferpool.remote;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import io.bufferpool.PageStore;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TierBoundsTest {
  @TempDir
  Path folder;

  /** Whatever the open allocates, garbage included, bounds what the tier keeps: its arrays never grow. */
  @Test
  void theIndexTakesUnderHalfAPercentOfTheCapacity() throws IOException {
    long capacity = 4L << 30;
    DiskTier.open(folder, 1 << 20).close();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    DiskTier.open(folder, capacity).close();
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;
    assertTrue(allocated < capacity / 200, allocated + " bytes");
    assertEquals(ChunkIndex.BYTES_PER_SLOT, (double) allocated / TierFiles.slotsIn(capacity), 1);
  }

  @Test
  void aThousandObjectsShareTheThreadsAndDescriptorsOfTen() throws IOException {
    assumeTrue(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean);
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    try (DiskTier tier = DiskTier.open(folder, 64 << 20)) {
      List<PageStore> stores = new ArrayList<>();
      readMore(tier, stores, 10);
      long descriptors = system.getOpenFileDescriptorCount();
      int threads = ManagementFactory.getThreadMXBean().getThreadCount();
      readMore(tier, stores, 1000);
      // The JVM itself opens a file or starts a compiler thread now and then.
      assertTrue(system.getOpenFileDescriptorCount() <= descriptors + 2);
      assertTrue(ManagementFactory.getThreadMXBean().getThreadCount() <= threads + 2);
      assertEquals(1000, tier.stats().fetches().count());
    }
  }

  private static void readMore(DiskTier tier, List<PageStore> stores, int count) {
    while (stores.size() < count) {
      stores.add(
          tier.cache("key" + stores.size(), new Origin(stores.size(), 100).asynchronous(true)));
    }
    for (int pass = 0; pass < 2; pass++) {
      stores.stream()
          .map(store -> store.readAsync(ByteBuffer.allocate(100), 0))
          .toList()
          .forEach(read -> assertEquals(100, read.join()));
    }
  }
}
