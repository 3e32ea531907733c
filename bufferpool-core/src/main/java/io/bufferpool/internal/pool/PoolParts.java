package io.bufferpool.internal.pool;

import io.bufferpool.Demand;
import io.bufferpool.Eviction;
import io.bufferpool.Placement;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.Topology;
import io.bufferpool.internal.cache.Cleaners;
import io.bufferpool.internal.cache.FrameAllocator;
import io.bufferpool.internal.cache.Migrator;
import io.bufferpool.internal.cache.PageLoader;
import io.bufferpool.internal.cache.Partition;
import io.bufferpool.internal.cache.Partitions;
import io.bufferpool.internal.cache.Prefetcher;
import io.bufferpool.internal.cache.Residents;
import io.bufferpool.internal.cache.RunLoader;
import io.bufferpool.internal.cache.Sampler;
import io.bufferpool.internal.cache.WarmRestart;
import io.bufferpool.internal.cache.Workers;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.FileTable;
import io.bufferpool.internal.file.HoldTracker;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Layout;
import io.bufferpool.internal.memory.MemoryLimits;
import io.bufferpool.internal.memory.PartitionPlan;
import io.bufferpool.internal.memory.Platforms;
import io.bufferpool.internal.memory.Sites;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.support.Threads;
import io.bufferpool.internal.table.ReaderSlots;
import io.bufferpool.internal.table.StateWord;
import io.bufferpool.internal.write.Checkpointer;
import io.bufferpool.internal.write.Flusher;
import io.bufferpool.internal.write.LogGate;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a pool's parts and wires them together, from the memory up. */
final class PoolParts {
  /** A smaller pool is within what the JVM itself may take at any moment, so it is not checked. */
  private static final long CHECKED_FROM_BYTES = 8 << 20;

  /** Threads have no I/O left at close, but a short timeout for pages may not let them be scheduled. */
  private static final long MIN_JOIN_NANOS = 10_000_000_000L;

  final int pageSize;
  final int frameCount;
  final Eviction eviction;
  final Placement placement;
  final long timeoutNanos;
  final Topology topology;
  final Frames frames;
  final Descriptors descriptors;
  final Partitions partitions;
  final ReaderSlots slots;
  final FileTable files;
  final Residents residents;
  final PageWriter writer;
  final LogGate gate;
  final Flusher flusher;
  final Checkpointer checkpointer;
  final Cleaners cleaners;
  final FrameAllocator source;
  final @Nullable Sampler sampler;
  final PageLoader loader;
  final RunLoader runs;
  private final Threads threads;
  private final Workers workers;
  final Prefetcher prefetcher;
  final WarmRestart warmRestart;
  final @Nullable HoldTracker holds;
  final @Nullable Chaos chaos;

  /** The recording under way, if any. */
  volatile @Nullable TraceRecorder recorder;

  PoolParts(Settings settings) {
    pageSize = settings.pageSize;
    frameCount = settings.frameCount();
    eviction = settings.eviction;
    placement = settings.placement;
    timeoutNanos = settings.timeoutNanos;
    holds = settings.leakDetection ? new HoldTracker() : null;
    chaos = settings.chaosRate > 0 ? new Chaos(this, settings.chaosRate, settings.chaosSeed) : null;
    Platform platform = Platforms.select(settings.topology, settings.hugetlbfs);
    topology = platform.topology();
    PartitionPlan plan =
        new PartitionPlan(topology, frameCount, settings.partitions, settings.memoryOnlyNodes);
    long bytes = Layout.bytesFor(frameCount, pageSize);
    if (bytes >= CHECKED_FROM_BYTES) {
      new MemoryLimits(Path.of("/")).check(bytes, settings.hugePages != Demand.OFF);
    }
    Layout layout = new Layout(
        pageSize, IntStream.range(0, plan.partitions()).map(plan::framesOf).toArray());
    int[] nodes = IntStream.range(0, plan.partitions()).map(plan::nodeOf).toArray();
    frames = new Frames(layout, nodes, platform, settings.hugePages, settings.binding);
    try {
      descriptors = new Descriptors(layout, frames);
      Sites sites = new Sites(topology, plan);
      Ledger ledger = new Ledger(frames, sites, plan.partitions(), plan.stripesPerNode());
      partitions = new Partitions(
          frames,
          sites,
          IntStream.range(0, plan.partitions())
              .mapToObj(index -> new Partition(
                  index, plan, layout, descriptors, eviction, settings.handBatch, ledger.of(index)))
              .toList());
      slots = new ReaderSlots(sites.count(), plan.stripesPerNode());
      files = new FileTable(new FileTable.Context(
          layout.pageShift(), frameCount, slots, ledger, placement, settings.log != null, holds));
      residents = new Residents(partitions, files, frames, descriptors);
      gate = new LogGate(settings.log);
      writer = new PageWriter(frames, descriptors, gate, pageSize, frameCount);
      flusher = new Flusher(writer, gate, timeoutNanos);
      checkpointer = new Checkpointer(flusher, gate, ledger, pageSize, timeoutNanos);
      source = new FrameAllocator(partitions, residents, writer, eviction);
      Migrator migrator =
          settings.migration ? new Migrator(partitions, descriptors, residents) : null;
      sampler = settings.sampling && sites.count() > 1
          ? new Sampler(partitions, descriptors, migrator)
          : null;
      loader = new PageLoader(frames, partitions, source, residents);
      runs = new RunLoader(frames, residents, pageSize, frameCount, timeoutNanos);
      threads = new Threads(settings.threadFactory);
      workers = new Workers(threads);
      cleaners = new Cleaners(
          settings.backgroundWriter ? partitions.all() : List.of(),
          new Cleaners.Context(
              residents,
              writer,
              gate,
              threads,
              platform,
              settings.errorListener,
              settings.dirtyLimit,
              timeoutNanos));
      prefetcher = new Prefetcher(runs, source, partitions, workers, frameCount);
      warmRestart = new WarmRestart(partitions, prefetcher, workers, pageSize);
    } catch (OutOfMemoryError e) {
      frames.close();
      throw new PoolMemoryException(
          "The JVM has no room for the pool's tables and write buffers (" + e.getMessage()
              + "). Raise -Xmx and -XX:MaxDirectMemorySize, or make the pool smaller",
          e);
    } catch (RuntimeException | Error e) {
      frames.close();
      throw e;
    }
  }

  /** Tells whether something must see every access, which rules out the fast paths. */
  boolean isWatched() {
    return recorder != null || holds != null || chaos != null;
  }

  /** Slows a writer at the dirty limit, unless its page, which may be none, is dirty already. */
  void throttle(CachedFile file, long page) {
    if (cleaners.isOverLimit() && (file.table().state(page) & StateWord.DIRTY) == 0) {
      cleaners.pause();
    }
  }

  Deadline deadline() {
    return new Deadline(timeoutNanos);
  }

  /** Gives the memory back, once every file is closed. */
  void close() throws IOException {
    cleaners.close();
    Failures failures = new Failures();
    Deadline deadline = new Deadline(Math.max(timeoutNanos, MIN_JOIN_NANOS));
    failures.run(() -> workers.close(deadline));
    failures.run(() -> threads.join(deadline));
    freeMemory();
    TraceRecorder recording = recorder;
    if (recording != null) {
      failures.run(recording::close);
    }
    failures.rethrow();
  }

  void freeMemory() {
    writer.close();
    runs.close();
    frames.close();
  }
}
