package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One partition's limit on dirty pages. Over it, the partition's reclaimer goes round the files' sets of dirty pages and writes
 * them, in use or not, until it is a tenth below. So the work follows the dirty pages, and not the pool's size.
 *
 * <p>Writing cannot help a file whose store has stalled or failed. So its dirty pages are <i>excused</i>: for as long as it is
 * held up, they count only against its own writers.
 */
final class DirtyLimit {
  private static final long FIRST_REST_NANOS = 5_000_000;
  private static final long LONGEST_REST_NANOS = 1_000_000_000;

  private final Partition partition;
  private final Residents residents;
  private final double share;
  private final AtomicBoolean over = new AtomicBoolean();

  /** Whether the reclaimer rests because all that is left is held. A page that turns dirty ends the rest. */
  private volatile boolean resting;

  /** The files that were held up in the last round. Only the reclaimer replaces the array, and nobody changes it. */
  private volatile Excuse[] excuses = {};

  // The reclaimer's place in its round.
  private final Queue<CachedFile> files = new ArrayDeque<>();
  private long nextPage;
  private int written;
  private final Map<CachedFile, Integer> heldUpPages = new HashMap<>();
  private long restNanos = FIRST_REST_NANOS;

  private record Excuse(CachedFile file, int pages) {
    /** Returns how many pages it covers now. The file may have recovered, or dropped some. */
    long covers() {
      return WriteBehind.isHeldUp(file) ? Math.min(pages, file.counters().get(Counter.DIRTY)) : 0;
    }
  }

  /** Makes a limit of a share of the partition's frames. A share of 1 is none. */
  DirtyLimit(Partition partition, Residents residents, double share) {
    this.partition = partition;
    this.residents = residents;
    this.share = share;
  }

  private long limit() {
    return share < 1 ? (long) Math.ceil(share * partition.frames()) : Long.MAX_VALUE;
  }

  /** Returns how many pages are dirty and not excused. */
  long dirtyPages() {
    return dirtyPagesAgainst(null);
  }

  private long dirtyPagesAgainst(@Nullable CachedFile own) {
    long pages = partition.counters().get(Counter.DIRTY);
    for (Excuse excuse : excuses) {
      if (!excuse.file().equals(own)) {
        pages -= excuse.covers();
      }
    }
    return pages;
  }

  /** Tells whether a file's writers must pause. */
  boolean slows(CachedFile file) {
    return isOver() || (excuses.length > 0 && dirtyPagesAgainst(file) > limit());
  }

  /** Counts again the pages of files that have recovered, and tells whether another may yet do so. Only the reclaimer calls it. */
  boolean reviewExcuses() {
    if (excuses.length == 0) {
      return false;
    }
    excuses = Arrays.stream(excuses).filter(each -> each.covers() > 0).toArray(Excuse[]::new);
    noteDirtied();
    return Arrays.stream(excuses).anyMatch(each -> !each.file().durability().hasFailed());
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
    return share < 1 && !over.get() && dirtyPages() > limit() && over.compareAndSet(false, true);
  }

  void leave() {
    over.set(false);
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
      excuses = heldUpPages.entrySet().stream()
          .map(each -> new Excuse(each.getKey(), each.getValue()))
          .toArray(Excuse[]::new);
      heldUpPages.clear();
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
      return;
    }
    long state = file.table().state(page);
    if (PageState.isDirty(state)
        && residents.partitions().of(file.table().address(page)).equals(partition)
        && !(PageState.isWritable(state) && writes.add(file, page))
        && WriteBehind.isHeldUp(file)) {
      heldUpPages.merge(file, 1, Integer::sum);
    }
  }
}
