package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One partition's limit on dirty pages. Over it, the partition's reclaimer goes round the files' sets of dirty pages and writes
 * them, in use or not, until it is a tenth below. So the work follows the dirty pages, and not the pool's size.
 */
final class DirtyLimit {
  private static final long FIRST_REST_NANOS = 5_000_000;
  private static final long LONGEST_REST_NANOS = 1_000_000_000;

  private final Partition partition;
  private final Residents residents;
  private final double share;
  private final AtomicInteger partitionsOver;
  private final AtomicBoolean over = new AtomicBoolean();

  /** Whether the reclaimer rests because all that is left is held. A page that turns dirty ends the rest. */
  private volatile boolean resting;

  /** Dirty pages of files that had failed or stalled in the last round. Writing cannot help them, so the limit excuses them. */
  private volatile Stuck stuck = Stuck.NONE;

  // The reclaimer's place in its round.
  private final Queue<CachedFile> files = new ArrayDeque<>();
  private long nextPage;
  private int written;
  private Stuck seen = Stuck.NONE;
  private long restNanos = FIRST_REST_NANOS;

  private record Stuck(@Nullable CachedFile someFile, int pages) {
    static final Stuck NONE = new Stuck(null, 0);
  }

  /** Makes a limit of a share of the partition's frames. A share of 1 is none. */
  DirtyLimit(Partition partition, Residents residents, double share, AtomicInteger partitionsOver) {
    this.partition = partition;
    this.residents = residents;
    this.share = share;
    this.partitionsOver = partitionsOver;
  }

  private long limit() {
    return share < 1 ? (long) Math.ceil(share * partition.frames()) : Long.MAX_VALUE;
  }

  long dirtyPages() {
    Stuck known = stuck;
    CachedFile file = known.someFile();
    boolean stillStuck = file != null && !file.isClosing() && WriteBehind.isStuck(file);
    return partition.counters().get(Counter.DIRTY) - (stillStuck ? known.pages() : 0);
  }

  boolean isOver() {
    return over.get();
  }

  /** Notes that a page has turned dirty, and tells whether the reclaimer needs waking. */
  boolean noteDirtied() {
    if (resting) {
      resting = false;
      return true;
    }
    if (share == 1 || over.get() || dirtyPages() <= limit() || !over.compareAndSet(false, true)) {
      return false;
    }
    partitionsOver.incrementAndGet();
    return true;
  }

  void leave() {
    if (over.compareAndSet(true, false)) {
      partitionsOver.decrementAndGet();
    }
  }

  /** Writes one batch. After a whole round without one it rests, longer each time, unless other work comes. */
  void clean(WriteBehind writes, BooleanSupplier otherWork) {
    long limit = limit();
    long goal = limit - limit / 10;
    long excess = dirtyPages() - goal;
    if (files.isEmpty()) {
      files.addAll(residents.files().list());
    }
    while (!files.isEmpty() && writes.size() < excess && !writes.isFull()) {
      pickNext(files.element(), writes);
    }
    written += writes.begin();
    boolean inVain = files.isEmpty() && written == 0;
    if (files.isEmpty()) {
      stuck = seen;
      seen = Stuck.NONE;
      written = 0;
    }
    if (dirtyPages() <= (inVain ? limit : goal)) {
      leave();
      restNanos = FIRST_REST_NANOS;
      // A page may have turned dirty just before, and seen the limit as passed already.
      noteDirtied();
    } else if (inVain) {
      resting = true;
      Backoff.sleep(restNanos, () -> !resting || otherWork.getAsBoolean());
      restNanos = resting ? Math.min(LONGEST_REST_NANOS, 2 * restNanos) : FIRST_REST_NANOS;
      resting = false;
    }
  }

  private void pickNext(CachedFile file, WriteBehind writes) {
    long page = file.dirty().next(nextPage);
    nextPage = page + 1;
    if (page == PageTable.NONE) {
      files.remove();
    } else if (PageState.isWritable(file.table().state(page))
        && residents.partitions().of(file.table().address(page)).equals(partition)
        && !writes.add(file, page)
        && WriteBehind.isStuck(file)) {
      seen = new Stuck(file, seen.pages() + 1);
    }
  }
}
