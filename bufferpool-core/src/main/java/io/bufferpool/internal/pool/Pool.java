package io.bufferpool.internal.pool;

import io.bufferpool.BufferPool;
import io.bufferpool.ChangeSet;
import io.bufferpool.Eviction;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.FrameInfo;
import io.bufferpool.IoMethod;
import io.bufferpool.MemoryReport;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.PoolStats;
import io.bufferpool.SizeAdvice;
import io.bufferpool.Topology;
import io.bufferpool.internal.advice.Adviser;
import io.bufferpool.internal.copies.DoubleWrite;
import io.bufferpool.internal.cursor.ChangeSets;
import io.bufferpool.internal.cursor.Chaos;
import io.bufferpool.internal.cursor.Entrance;
import io.bufferpool.internal.cursor.Observer;
import io.bufferpool.internal.cursor.SlowPath;
import io.bufferpool.internal.evict.FrameAllocator;
import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.evict.Partitions;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.evict.Resizer;
import io.bufferpool.internal.file.FileTable;
import io.bufferpool.internal.file.HoldTracker;
import io.bufferpool.internal.file.Promises;
import io.bufferpool.internal.io.IoSystem;
import io.bufferpool.internal.jmx.PoolBean;
import io.bufferpool.internal.load.PageLoader;
import io.bufferpool.internal.load.Prefetcher;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.PartitionPlan;
import io.bufferpool.internal.memory.Platforms;
import io.bufferpool.internal.memory.Sites;
import io.bufferpool.internal.migrate.Migrator;
import io.bufferpool.internal.migrate.Sampler;
import io.bufferpool.internal.restart.WarmRestart;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.support.Threads;
import io.bufferpool.internal.support.Workers;
import io.bufferpool.internal.table.FlatBudget;
import io.bufferpool.internal.table.ReaderSlots;
import io.bufferpool.internal.write.Checkpointer;
import io.bufferpool.internal.write.DirtyLimit;
import io.bufferpool.internal.write.Flusher;
import io.bufferpool.internal.write.LogGate;
import io.bufferpool.internal.write.PageWriter;
import io.bufferpool.internal.write.Writers;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pool as its users see it. It builds the parts from the memory up, and takes them down at its close. */
final class Pool implements BufferPool {

  /** Threads have no I/O left at close, but a short timeout for pages may not let them be scheduled. */
  private static final long MIN_JOIN_NANOS = 10_000_000_000L;

  private volatile int frameCount;
  private final Eviction eviction;
  private final Placement placement;
  private final Topology topology;
  private final long timeoutNanos;
  private final Frames frames;
  private final Workers workers;
  private final IoSystem io;
  private final List<String> fallbacks;
  private final Checkpointer checkpointer;
  private final WarmRestart warmRestart;
  private final Observer observer;
  private final Inspector inspector;
  private final OpenFiles openFiles;
  private final ChangeSets changeSets;
  private final @Nullable DoubleWrite doubleWrite;
  private final Resizer resizer;
  private final Groups groups;
  private volatile @Nullable PoolBean bean;

  private volatile @Nullable Advising advising;

  /** An adviser, and the counters when it was made. */
  private record Advising(Adviser adviser, PoolStats since) {}

  /** Gets the memory and builds a pool on it. If that fails, the memory goes back. */
  static Pool build(Settings settings) {
    Platform platform = Platforms.select(settings.topology, settings.hugetlbfs);
    PartitionPlan plan = new PartitionPlan(
        platform.topology(), settings.frameCount(), settings.partitions, settings.memoryOnlyNodes);
    settings.mostFrames(); // Refuses a bad one before any memory is taken.

    List<String> refusals = new ArrayList<>();
    NativeIo nativeIo = IoSystem.obtain(settings.ioMethod, platform, refusals::add);
    Frames frames =
        new Frames(settings.pageSize, plan, platform, settings.hugePages, settings.binding);
    DoubleWrite doubleWrite = null;
    Pool built = null;
    try {
      refusals.addAll(0, frames.fallbacks());
      doubleWrite = openDoubleWrite(settings);
      Pool pool = new Pool(settings, platform, plan, frames, nativeIo, doubleWrite, refusals);
      if (settings.advice) {
        pool.startAdvice();
      }
      if (settings.jmxName != null) {
        pool.bean = PoolBean.register(pool, pool.fallbacks, settings.jmxName);
      }
      refusals.forEach(Events::fallback);
      built = pool;
      return pool;
    } catch (OutOfMemoryError e) {
      throw new PoolMemoryException(
          "The JVM has no room for the pool's tables and write buffers (" + e.getMessage()
              + "). Raise -Xmx and -XX:MaxDirectMemorySize, or make the pool smaller",
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "The double-write file cannot be opened: " + e.getMessage(), e);
    } finally {
      if (built == null) {
        frames.close();
        if (doubleWrite != null && settings.doubleWritePath != null) {
          DoubleWrite opened = doubleWrite;
          new Failures().run(opened::close); // The first failure is the one to report.
        }
      }
    }
  }

  private Observer newObserver(Settings settings, HoldTracker holds, Residents residents) {
    return new Observer(
        settings.leakDetection ? holds : null,
        settings.chaosRate > 0
            ? new Chaos(frames, residents, settings.chaosRate, settings.chaosSeed)
            : null);
  }

  private static @Nullable DoubleWrite openDoubleWrite(Settings settings) throws IOException {
    long bytes = (long) settings.frameCount() * settings.pageSize;
    if (settings.doubleWritePath != null) {
      return DoubleWrite.open(settings.doubleWritePath, settings.pageSize, bytes);
    }
    return settings.doubleWriteStore == null
        ? null
        : new DoubleWrite(settings.doubleWriteStore, settings.pageSize, bytes);
  }

  private Pool(
      Settings settings,
      Platform platform,
      PartitionPlan plan,
      Frames frames,
      @Nullable NativeIo nativeIo,
      @Nullable DoubleWrite doubleWrite,
      List<String> refusals) {
    this.doubleWrite = doubleWrite;
    this.fallbacks = List.copyOf(refusals);
    this.frames = frames;
    frameCount = settings.frameCount();
    eviction = settings.eviction;
    placement = settings.placement;
    topology = platform.topology();
    timeoutNanos = settings.timeoutNanos;
    int pageSize = settings.pageSize;

    Descriptors descriptors = new Descriptors(frames);
    Sites sites = new Sites(topology, plan);
    Ledger ledger = new Ledger(frames, sites, plan.partitions());
    ReaderSlots slots = new ReaderSlots(sites.count(), plan.stripesPerNode());
    workers = new Workers(new Threads(settings.threadFactory, platform::moveCurrentThreadTo));
    io = new IoSystem(frames, frameCount, ledger, workers, nativeIo);
    HoldTracker holds = new HoldTracker();
    FileTable files = new FileTable(
        FlatBudget.forPool(settings.mostFrames()),
        new Promises(frameCount, pageSize),
        slots,
        frames,
        io,
        ledger,
        holds,
        settings.log != null,
        timeoutNanos);

    Partitions partitions =
        new Partitions(frames, sites, newPartitions(settings, plan, descriptors, ledger));
    LogGate gate = new LogGate(settings.log);
    PageWriter writer =
        new PageWriter(frames, descriptors, gate, io.staging(), workers, doubleWrite);
    Writers writers = newWriters(settings, writer, ledger, partitions);
    writer.onDirtyAgain(writers::dirtiedAgain);
    Flusher flusher = new Flusher(writer, writers, gate);
    checkpointer = new Checkpointer(flusher, gate, ledger, pageSize, timeoutNanos);
    Residents residents = new Residents(partitions, files, frames, descriptors, writers);
    FrameAllocator allocator = new FrameAllocator(partitions, residents, eviction, placement);
    PageLoader loader = new PageLoader(frames, allocator, residents);
    Prefetcher prefetcher = new Prefetcher(loader, workers);
    warmRestart = new WarmRestart(partitions, prefetcher, workers, pageSize);

    observer = newObserver(settings, holds, residents);

    SlowPath slow = new SlowPath(
        frames,
        slots,
        residents,
        allocator,
        loader,
        writers,
        gate,
        newSampler(settings, residents),
        observer);
    changeSets = new ChangeSets(slow, files.promises());
    inspector = new Inspector(frames, residents, allocator.balancer());
    resizer = new Resizer(plan, settings.mostFrames(), frames, residents, allocator, timeoutNanos);
    groups = new Groups(files.promises(), allocator, pageSize);
    openFiles = new OpenFiles(
        (shared, names, readOnly) -> new FileHandle(
            shared.file().copies().stream()
                .map(copy -> new Entrance(copy, slow, readOnly))
                .toList(),
            shared,
            names,
            residents,
            prefetcher,
            flusher),
        residents,
        groups,
        flusher,
        checkpointer,
        pageSize,
        timeoutNanos);
  }

  private Writers newWriters(
      Settings settings, PageWriter writer, Ledger ledger, Partitions partitions) {
    List<Partition> all = partitions.all();
    return new Writers(
        writer,
        workers,
        new Descriptors(frames),
        new DirtyLimit(
            settings.dirtyLimit,
            ledger,
            frames,
            all.size(),
            index -> all.get(index).frames()),
        settings.backgroundWriter,
        address -> partitions.sites().count() > 1 ? partitions.of(address).node() : -1,
        settings.errorListener);
  }

  private @Nullable Sampler newSampler(Settings settings, Residents residents) {
    Partitions partitions = residents.partitions();
    Descriptors descriptors = new Descriptors(frames);
    if (!settings.sampling || partitions.sites().count() == 1) {
      return null;
    }
    return new Sampler(
        partitions,
        descriptors,
        settings.migration
            ? new Migrator(partitions, descriptors, residents, placement, observer::isSampled)
            : null);
  }

  private void startAdvice() {
    PoolStats since = stats();
    Adviser fresh = new Adviser(eviction, frameCount, frames.pageSize());
    observer.setSample(fresh);
    advising = new Advising(fresh, since);
  }

  private List<Partition> newPartitions(
      Settings settings, PartitionPlan plan, Descriptors descriptors, Ledger ledger) {

    return IntStream.range(0, plan.partitions())
        .mapToObj(index -> new Partition(
            index, plan, frames, descriptors, eviction, settings.handBatch, ledger.of(index)))
        .toList();
  }

  @Override
  public PagedFile open(Path path) throws IOException {
    return openFiles.open(Objects.requireNonNull(path, "path"), null);
  }

  @Override
  public PagedFile open(Path path, FileOptions options) throws IOException {
    return openFiles.open(
        Objects.requireNonNull(path, "path"), Objects.requireNonNull(options, "options"));
  }

  @Override
  public PagedFile open(PageStore store) throws IOException {
    return openFiles.open(Objects.requireNonNull(store, "store"), null);
  }

  @Override
  public PagedFile open(PageStore store, FileOptions options) throws IOException {
    return openFiles.open(
        Objects.requireNonNull(store, "store"), Objects.requireNonNull(options, "options"));
  }

  @Override
  public void unlink(Path path) throws IOException {
    openFiles.checkOpen();
    openFiles.names().unlink(Objects.requireNonNull(path, "path"));
  }

  @Override
  public void rename(Path source, Path target) throws IOException {
    openFiles.checkOpen();
    openFiles
        .names()
        .rename(Objects.requireNonNull(source, "source"), Objects.requireNonNull(target, "target"));
  }

  @Override
  public long checkpoint() throws IOException {
    return checkpoint(Long.MAX_VALUE);
  }

  @Override
  public long checkpoint(long bytesPerSecond) throws IOException {
    if (bytesPerSecond <= 0) {
      throw new IllegalArgumentException(
          "A rate must be positive; use checkpoint() for no limit: bytesPerSecond="
              + bytesPerSecond);
    }
    openFiles.checkOpen();
    return checkpointer.checkpoint(openFiles::files, bytesPerSecond);
  }

  @Override
  public long checkpointTo(long lsn) throws IOException {
    openFiles.checkOpen();
    return checkpointer.checkpointTo(openFiles::files, lsn);
  }

  @Override
  public long redoLsn() {
    return checkpointer.redoLsn();
  }

  @Override
  public long oldestDirtyLsn() {
    return checkpointer.oldestDirtyLsn(openFiles.files());
  }

  @Override
  public ChangeSet changeSet() {
    openFiles.checkOpen();
    return changeSets.start();
  }

  @Override
  public List<PagedFile> files() {
    return openFiles.handles();
  }

  @Override
  public void resize(long bytes) throws IOException {
    openFiles.whileOpen(() -> {
      int before = frameCount;
      resizer.resize(bytes);
      frameCount = (int) (bytes / frames.pageSize());
      if (advising != null && frameCount != before) {
        startAdvice();
      }
    });
  }

  @Override
  public FileGroup group(String name, long minBytes, long maxBytes) {
    openFiles.checkOpen();
    return groups.define(Objects.requireNonNull(name, "name"), minBytes, maxBytes, made -> {
      PoolBean registered = bean;
      return registered == null ? () -> {} : registered.register(made);
    });
  }

  @Override
  public List<FileGroup> groups() {
    return groups.list();
  }

  @Override
  public List<SizeAdvice> advice() {
    Advising now = advising;
    if (now == null) {
      return List.of();
    }
    PoolStats since = stats().minus(now.since());
    return now.adviser().advice(since.hits(), since.misses());
  }

  @Override
  public int pageSize() {
    return frames.pageSize();
  }

  @Override
  public int frames() {
    return frameCount;
  }

  @Override
  public Eviction eviction() {
    return eviction;
  }

  @Override
  public Topology topology() {
    return topology;
  }

  @Override
  public PoolStats stats() {
    return inspector.stats();
  }

  @Override
  public Stream<FrameInfo> inspect() {
    return inspector.frames();
  }

  @Override
  public Placement placement() {
    return placement;
  }

  @Override
  public MemoryReport memory() {
    return new MemoryReport(
        frames.describe(),
        Stream.concat(fallbacks.stream(), frames.fallbacks().stream())
            .distinct()
            .toList());
  }

  @Override
  public IoMethod ioMethod() {
    return io.method();
  }

  @Override
  public void saveResidentPages(Path list) throws IOException {
    openFiles.checkOpen();
    warmRestart.save(openFiles.files(), Objects.requireNonNull(list, "list"));
  }

  @Override
  public CompletableFuture<Long> warmUp(Path list) {
    openFiles.checkOpen();
    return warmRestart.load(openFiles.files(), Objects.requireNonNull(list, "list"));
  }

  @Override
  public Closeable recordTrace(Path trace) throws IOException {
    return recordTrace(trace, false);
  }

  @Override
  public Closeable recordTrace(Path trace, boolean markWrites) throws IOException {
    return openFiles.record(observer, Objects.requireNonNull(trace, "trace"), markWrites);
  }

  @Override
  public void close() throws IOException {
    openFiles.closeAll(false, this::closeParts);
  }

  @Override
  public void abandon() throws IOException {
    openFiles.closeAll(true, this::closeParts);
  }

  /** Runs under the lock of closing, once no file is open. */
  private void closeParts() throws IOException {
    PoolBean registered = bean;
    if (registered != null) {
      registered.unregister();
      bean = null;
    }

    Failures failures = new Failures();
    Deadline deadline = new Deadline(Math.max(timeoutNanos, MIN_JOIN_NANOS));
    failures.run(() -> workers.close(deadline));
    if (doubleWrite != null && !frames.isClosed()) {
      failures.run(doubleWrite::close);
    }
    io.close();
    frames.close();
    failures.run(observer::close);
    failures.rethrow();
  }
}
