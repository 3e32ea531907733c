package io.bufferpool.internal.pool;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.Eviction;
import io.bufferpool.IoMethod;
import io.bufferpool.PageStore;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.WriteAheadLog;
import io.bufferpool.internal.policy.Hand;
import io.bufferpool.internal.support.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/** Checks each setting as it is given. */
public final class PoolBuilder implements BufferPool.Builder {
  private static final int MIN_PAGE_SIZE = 512;
  private static final int MAX_PAGE_SIZE = 1 << 20;
  private static final int MAX_PARTITIONS = 1024;

  private final Settings settings = new Settings();

  @Override
  public PoolBuilder capacityBytes(long bytes) {
    require(
        bytes > 0, "The capacity must be positive, and at least one page", "capacityBytes", bytes);
    settings.capacityBytes = bytes;
    settings.frames = 0;
    return this;
  }

  @Override
  public PoolBuilder frames(int frames) {
    require(frames > 0, "A pool needs at least 1 frame", "frames", frames);
    settings.frames = frames;
    settings.capacityBytes = 0;
    return this;
  }

  @Override
  public PoolBuilder maxCapacityBytes(long bytes) {
    require(bytes > 0, "The most capacity must be positive", "maxCapacityBytes", bytes);
    settings.maxCapacityBytes = bytes;
    return this;
  }

  @Override
  public PoolBuilder advice(boolean enabled) {
    settings.advice = enabled;
    return this;
  }

  @Override
  public PoolBuilder pageSize(int bytes) {
    require(
        bytes >= MIN_PAGE_SIZE && bytes <= MAX_PAGE_SIZE && Integer.bitCount(bytes) == 1,
        "The page size must be a power of two from 512 to 1048576 bytes, such as 8192",
        "pageSize",
        bytes);
    settings.pageSize = bytes;
    return this;
  }

  @Override
  public PoolBuilder eviction(Eviction eviction) {
    settings.eviction = Objects.requireNonNull(eviction, "eviction");
    return this;
  }

  @Override
  public PoolBuilder placement(Placement placement) {
    settings.placement = Objects.requireNonNull(placement, "placement");
    return this;
  }

  @Override
  public PoolBuilder sampling(boolean enabled) {
    settings.sampling = enabled;
    return this;
  }

  @Override
  public PoolBuilder migration(boolean enabled) {
    settings.migration = enabled;
    return this;
  }

  @Override
  public PoolBuilder memoryOnlyNodes(boolean enabled) {
    settings.memoryOnlyNodes = enabled;
    return this;
  }

  @Override
  public PoolBuilder handBatch(int positions) {
    require(
        positions > 0 && positions <= Hand.MAX_BATCH,
        "A batch has 1 to " + Hand.MAX_BATCH + " hand positions",
        "handBatch",
        positions);
    settings.handBatch = positions;
    return this;
  }

  @Override
  public PoolBuilder partitions(int partitions) {
    require(
        partitions > 0 && partitions <= MAX_PARTITIONS,
        "A pool has 1 to " + MAX_PARTITIONS + " partitions; leave it unset to follow the machine",
        "partitions",
        partitions);
    settings.partitions = partitions;
    return this;
  }

  @Override
  public PoolBuilder topology(Topology topology) {
    settings.topology = Objects.requireNonNull(topology, "topology");
    return this;
  }

  @Override
  public PoolBuilder timeout(Duration timeout) {
    long nanos = Deadline.nanos(Objects.requireNonNull(timeout, "timeout"));
    require(
        nanos > 0,
        "The timeout must be positive; use the try forms not to wait",
        "timeout",
        timeout);
    settings.timeoutNanos = nanos;
    return this;
  }

  @Override
  public PoolBuilder threadFactory(ThreadFactory factory) {
    settings.threadFactory = Objects.requireNonNull(factory, "threadFactory");
    return this;
  }

  @Override
  public PoolBuilder writeAheadLog(WriteAheadLog log) {
    settings.log = Objects.requireNonNull(log, "log");
    return this;
  }

  @Override
  public PoolBuilder ioMethod(IoMethod method) {
    settings.ioMethod = Objects.requireNonNull(method, "ioMethod");
    return this;
  }

  @Override
  public PoolBuilder doubleWrite(Path file) {
    settings.doubleWritePath = Objects.requireNonNull(file, "file");
    settings.doubleWriteStore = null;
    return this;
  }

  @Override
  public PoolBuilder doubleWrite(PageStore store) {
    settings.doubleWriteStore = Objects.requireNonNull(store, "store");
    settings.doubleWritePath = null;
    return this;
  }

  @Override
  public PoolBuilder backgroundWriter(boolean enabled) {
    settings.backgroundWriter = enabled;
    return this;
  }

  @Override
  public PoolBuilder dirtyLimit(double share) {
    require(
        share > 0 && share <= 1,
        "The dirty limit is a share above 0 and up to 1, such as 0.5",
        "dirtyLimit",
        share);
    settings.dirtyLimit = share;
    return this;
  }

  @Override
  public PoolBuilder errorListener(Consumer<? super IOException> listener) {
    settings.errorListener = Objects.requireNonNull(listener, "listener");
    return this;
  }

  @Override
  public PoolBuilder jmxName(String name) {
    require(
        !Objects.requireNonNull(name, "name").isBlank(),
        "A JMX name must not be blank",
        "jmxName",
        '"' + name + '"');
    settings.jmxName = name;
    return this;
  }

  @Override
  public PoolBuilder leakDetection(boolean enabled) {
    settings.leakDetection = enabled;
    return this;
  }

  @Override
  public PoolBuilder chaos(double rate, long seed) {
    require(
        rate >= 0 && rate <= 0.5, "The rate of chaos is from 0 to 0.5, such as 0.05", "rate", rate);
    settings.chaosRate = rate;
    settings.chaosSeed = seed;
    return this;
  }

  @Override
  public PoolBuilder hugePages(Demand demand) {
    settings.hugePages = Objects.requireNonNull(demand, "hugePages");
    return this;
  }

  @Override
  public PoolBuilder binding(Demand demand) {
    settings.binding = Objects.requireNonNull(demand, "binding");
    return this;
  }

  @Override
  public PoolBuilder hugetlbfs(Path folder) {
    settings.hugetlbfs = Objects.requireNonNull(folder, "hugetlbfs");
    return this;
  }

  @Override
  public BufferPool build() {
    require(
        settings.backgroundWriter || settings.dirtyLimit == 1,
        "A dirty limit needs backgroundWriter(true)",
        "dirtyLimit",
        settings.dirtyLimit);
    return Pool.build(settings);
  }

  private static void require(boolean valid, String rule, String name, Object value) {
    if (!valid) {
      throw new IllegalArgumentException(rule + ": " + name + "=" + value);
    }
  }
}
