package io.bufferpool.bench.compare;

import io.bufferpool.MemoryReport.Backing;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;

/** What a pool takes beyond its frames, with a file that fills it exactly, and what a miss allocates. */
final class Footprint {
  private Footprint() {}

  static void measure(Stage stage, Results results) throws IOException {
    Stage.load(
        stage.pool(64, 64, builder -> builder), 64); // Loads the classes and the native code.
    long heapBefore = usedHeap();
    long directBefore = usedDirect();
    PoolCache pool =
        Stage.load(stage.pool(stage.pages, stage.pages, builder -> builder), stage.pages);
    double heap = (double) usedHeap() - heapBefore;
    long mapped = pool.pool().memory().segments().stream()
        .filter(segment -> segment.backing() != Backing.DIRECT_BUFFER)
        .mapToLong(segment -> segment.bytes())
        .sum();
    double offHeap =
        (double) mapped + usedDirect() - directBefore - (long) stage.pages * DataFile.PAGE_SIZE;
    results.add(Work.METADATA, "heap", heap / stage.pages, "bytes/frame");
    results.add(Work.METADATA, "off_heap", offHeap / stage.pages, "bytes/frame");
    results.add(Work.METADATA, "allocated", allocatedByMiss(stage), "bytes/miss");
  }

  /** Counts what the missing thread allocates, once its code and the file's table are warm. */
  private static double allocatedByMiss(Stage stage) throws IOException {
    PoolCache pool = Stage.load(
        stage.pool(stage.pages / IoContests.FILE_TO_POOL, stage.pages, builder -> builder),
        stage.pages);
    long[] positions = Positions.uniform(0, stage.accesses, 0, stage.pages);
    com.sun.management.ThreadMXBean threads =
        ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);
    long misses = pool.pool().stats().misses();
    long before = threads.getCurrentThreadAllocatedBytes();
    pool.readShared(positions);
    double bytes = (double) threads.getCurrentThreadAllocatedBytes() - before;
    return bytes / (pool.pool().stats().misses() - misses);
  }

  private static long usedHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static long usedDirect() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
