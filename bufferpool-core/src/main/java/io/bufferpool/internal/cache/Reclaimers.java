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
import java.util.function.Consumer;

/** A pool's reclaimers, and the pause that writers make while a partition is over its dirty limit. */
public final class Reclaimers {
  /** A writer may hold other pages, so it is slowed and never stopped. */
  public static final long LONGEST_PAUSE_NANOS = 10_000_000;

  private final List<Reclaimer> reclaimers = new ArrayList<>();

  /** Empty if the pool has no dirty limit, so that its writers pay nothing. */
  private final DirtyLimit[] limits;

  /**
   * Gives each partition a reclaimer. No thread starts before there is something to do.
   *
   * @param dirtyLimit the share of a partition's frames above which writers are slowed
   */
  public Reclaimers(
      List<Partition> partitions,
      Residents residents,
      PageWriter writer,
      Threads threads,
      Consumer<? super IOException> errorListener,
      double dirtyLimit) {
    Consumer<IOException> report = error -> {
      try {
        errorListener.accept(error);
      } catch (RuntimeException | Error e) {
        System.getLogger("io.bufferpool")
            .log(System.Logger.Level.WARNING, "The error listener threw", e);
      }
    };
    List<DirtyLimit> all = new ArrayList<>();
    for (Partition partition : partitions) {
      DirtyLimit limit = new DirtyLimit(partition, residents, dirtyLimit);
      all.add(limit);
      Reclaimer reclaimer = new Reclaimer(
          partition,
          residents,
          writer,
          limit,
          task -> threads.newThreadOn(partition.node(), "writer-" + partition.index(), task),
          report);
      partition.setReclaimer(reclaimer);
      reclaimers.add(reclaimer);
    }
    this.limits = dirtyLimit < 1 ? all.toArray(DirtyLimit[]::new) : new DirtyLimit[0];
  }

  /** Tells whether a writer must pause for a page, because some partition is over its limit and the page is not dirty already.
   * @param page a negative number for a page that is yet to be added */
  public boolean limits(CachedFile file, long page) {
    return slows(file) && !PageState.isDirty(file.table().state(page));
  }

  /** Tells whether some partition is over its limit, as a file's writers see it. */
  public boolean slows(CachedFile file) {
    for (DirtyLimit limit : limits) {
      if (limit.slows(file)) {
        return true;
      }
    }
    return false;
  }

  /** Pauses a file's writer until no partition is over its limit, for at most a time. */
  public void pause(CachedFile file, long nanos) {
    Backoff.until(
        () -> {
          reclaimers.forEach(Reclaimer::writerPauses);
          return !slows(file);
        },
        new Deadline(Math.min(nanos, LONGEST_PAUSE_NANOS)));
  }

  /** Tells the threads to end. */
  public void close() {
    reclaimers.forEach(Reclaimer::close);
  }
}
