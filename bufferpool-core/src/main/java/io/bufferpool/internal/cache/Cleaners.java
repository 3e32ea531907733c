package io.bufferpool.internal.cache;

import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Threads;
import io.bufferpool.internal.write.LogGate;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A pool's background writers, and the pause that writers make while one is over its dirty limit. */
public final class Cleaners {
  /** A writer may hold other pages, so it is slowed and never stopped. */
  private static final long LONGEST_PAUSE_NANOS = 10_000_000;

  private final List<Cleaner> cleaners = new ArrayList<>();
  private final AtomicInteger overLimit = new AtomicInteger();

  /**
   * What every cleaner works with.
   *
   * @param dirtyLimit the share of a partition's frames above which writers are slowed
   */
  public record Context(
      Residents residents,
      PageWriter writer,
      LogGate gate,
      Threads threads,
      Platform platform,
      Consumer<? super IOException> errorListener,
      double dirtyLimit,
      long timeoutNanos) {}

  /** Gives each partition a cleaner. No thread starts before there is something to write. */
  public Cleaners(List<Partition> partitions, Context context) {
    for (Partition partition : partitions) {
      Cleaner cleaner = new Cleaner(partition, context, overLimit);
      partition.watch(cleaner);
      cleaners.add(cleaner);
    }
  }

  public boolean isOverLimit() {
    return overLimit.get() > 0;
  }

  /** Pauses a writer that holds nothing through this cursor, while any partition is over its limit. */
  public void pause() {
    Backoff.until(() -> !isOverLimit(), new Deadline(LONGEST_PAUSE_NANOS));
  }

  /** Tells the threads to end. */
  public void close() {
    cleaners.forEach(Cleaner::close);
  }
}
