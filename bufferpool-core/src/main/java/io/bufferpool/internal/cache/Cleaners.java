package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Threads;
import io.bufferpool.internal.table.PageState;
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
   * Gives each partition a cleaner. No thread starts before there is something to write.
   *
   * @param dirtyLimit the share of a partition's frames above which writers are slowed
   */
  public Cleaners(
      List<Partition> partitions,
      Residents residents,
      PageWriter writer,
      Threads threads,
      Consumer<? super IOException> errorListener,
      double dirtyLimit) {
    for (Partition partition : partitions) {
      Cleaner cleaner = new Cleaner(
          partition,
          residents.probe(),
          writer,
          task -> threads.newThreadOn(partition.node(), "writer-" + partition.index(), task),
          errorListener,
          dirtyLimit,
          overLimit);
      partition.watch(cleaner);
      cleaners.add(cleaner);
    }
  }

  private boolean isOverLimit() {
    return overLimit.get() > 0;
  }

  /**
   * Pauses a writer while any partition is over its limit, unless the page that it wants is dirty already.
   *
   * @param page a negative number for a page that is yet to be added
   */
  public void throttle(CachedFile file, long page) {
    if (isOverLimit() && !PageState.isDirty(file.table().state(page))) {
      Backoff.until(() -> !isOverLimit(), new Deadline(LONGEST_PAUSE_NANOS));
    }
  }

  /** Tells the threads to end. */
  public void close() {
    cleaners.forEach(Cleaner::close);
  }
}
