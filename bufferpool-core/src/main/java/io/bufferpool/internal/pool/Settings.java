package io.bufferpool.internal.pool;

import io.bufferpool.Demand;
import io.bufferpool.Eviction;
import io.bufferpool.IoMethod;
import io.bufferpool.PageStore;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.WriteAheadLog;
import io.bufferpool.internal.memory.PartitionPlan;
import io.bufferpool.internal.support.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A builder's values. The pool reads them while it is being built, and keeps none that can change. */
final class Settings {
  long capacityBytes;
  int frames;
  long maxCapacityBytes;
  boolean advice;
  int pageSize = 8192;
  Eviction eviction = Eviction.ADAPTIVE;
  Placement placement = Placement.LOCAL_FIRST;
  boolean sampling = true;
  boolean migration = true;
  boolean memoryOnlyNodes;
  int handBatch = 1;
  int partitions = PartitionPlan.AUTOMATIC;

  @Nullable
  Topology topology;

  long timeoutNanos = TimeUnit.SECONDS.toNanos(30);
  ThreadFactory threadFactory = Threads::daemon;

  @Nullable
  WriteAheadLog log;

  @Nullable
  Path doubleWritePath;

  @Nullable
  PageStore doubleWriteStore;

  IoMethod ioMethod = IoMethod.AUTO;
  boolean backgroundWriter = true;
  double dirtyLimit = 1;
  Consumer<? super IOException> errorListener = error -> System.getLogger("io.bufferpool")
      .log(System.Logger.Level.WARNING, "Background write-back failed", error);

  @Nullable
  String jmxName;

  boolean leakDetection;
  double chaosRate;
  long chaosSeed;
  Demand hugePages = Demand.PREFERRED;
  Demand binding = Demand.PREFERRED;

  @Nullable
  Path hugetlbfs;

  /** Returns the pool's size in frames, however it was given. */
  int frameCount() {
    if (frames == 0 && capacityBytes == 0) {
      throw new IllegalArgumentException(
          "A pool needs a size: call capacityBytes(long) or frames(int)");
    }
    long count = frames != 0 ? frames : capacityBytes / pageSize;
    if (count < 1 || count > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "A pool holds 1 to " + Integer.MAX_VALUE + " pages: capacityBytes=" + capacityBytes
              + ", pageSize=" + pageSize + ". Change one of the two");
    }
    return (int) count;
  }

  /** Returns the most frames that the pool may grow to. */
  int mostFrames() {
    long most = maxCapacityBytes == 0 ? frameCount() : maxCapacityBytes / pageSize;
    if (most < frameCount() || most > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("A pool may grow to between its first size and "
          + Integer.MAX_VALUE + " pages: maxCapacityBytes=" + maxCapacityBytes + ", first size="
          + (long) frameCount() * pageSize + ", pageSize=" + pageSize);
    }
    return (int) most;
  }
}
