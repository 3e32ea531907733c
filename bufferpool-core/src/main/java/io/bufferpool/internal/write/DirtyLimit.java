package io.bufferpool.internal.write;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Ledger;
import java.lang.invoke.VarHandle;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntUnaryOperator;

/**
 * The limit on each partition's dirty pages. Once a partition passes it, the files' writers write its pages, in use or
 * not, until it is a tenth below. They go round their sets of dirty pages, so the work follows what has changed.
 *
 * <p>The limit <em>binds</em> a file that has its equal share of the allowed pages or more. So the pages of a stuck
 * store never take the share of another file.
 */
public final class DirtyLimit {
  /** So many writers start when a partition passes the limit. Each that runs out of pages starts another. */
  private static final int STARTED_AT_ONCE = 64;

  private final double share;
  private final Ledger ledger;
  private final Frames frames;
  private final IntUnaryOperator framesOf;

  /** For each partition, 1 from when it passes the limit until it has been cleaned. */
  private final AtomicIntegerArray over;

  private final AtomicInteger overCount = new AtomicInteger();

  /** The writers of the files that may have dirty pages. Guarded by itself. */
  private final Set<WriteBehind> listed = new LinkedHashSet<>();

  private volatile int listedCount;

  /**
   * Makes a limit of a share of each partition's frames. A share of 1 is none.
   *
   * @param framesOf gives the present size of a partition
   */
  public DirtyLimit(
      double share, Ledger ledger, Frames frames, int partitions, IntUnaryOperator framesOf) {
    this.share = share;
    this.ledger = ledger;
    this.frames = frames;
    this.framesOf = framesOf;
    this.over = new AtomicIntegerArray(partitions);
  }

  boolean isSet() {
    return share < 1;
  }

  boolean isOver() {
    return overCount.get() > 0;
  }

  boolean isOverAt(long address) {
    return over.get(frames.spanOf(address).partition()) != 0;
  }

  private long limit(int partition) {
    return (long) Math.ceil(share * framesOf.applyAsInt(partition));
  }

  private long dirty(int partition) {
    return ledger.of(partition).get(Counter.DIRTY);
  }

  boolean binds(CachedFile file) {
    for (int partition = 0; partition < over.length(); partition++) {
      if (over.get(partition) != 0
          && dirty(partition) > limit(partition)
          && file.meter().counters().get(Counter.DIRTY)
              >= Math.max(1, limit(partition) / Math.max(1, listedCount))) {
        return true;
      }
    }
    return false;
  }

  void dirtied(WriteBehind own, long address) {
    // Pairs with needsCleaning: either that sees this page counted, or this sees the file unlisted.
    VarHandle.fullFence();
    list(own);
    own.follow(address);
    review(frames.spanOf(address).partition());
    if (isOver()) {
      own.dirtied();
    }
  }

  /** As {@link #dirtied}, for pages in any partition. */
  void dirtiedAgain(WriteBehind own) {
    VarHandle.fullFence();
    list(own);
    for (int partition = 0; partition < over.length(); partition++) {
      review(partition);
    }
    if (isOver()) {
      own.dirtied();
    }
  }

  private void review(int partition) {
    if (over.get(partition) == 0
        && dirty(partition) > limit(partition)
        && over.compareAndSet(partition, 0, 1)) {
      overCount.incrementAndGet();
      startWriters(STARTED_AT_ONCE);
    }
  }

  /** Returns how many pages are still to be cleaned, and notes the partitions that have been. */
  long excess() {
    long sum = 0;
    for (int partition = 0; partition < over.length(); partition++) {
      long limit = limit(partition);
      long excess = over.get(partition) == 0 ? 0 : dirty(partition) - (limit - limit / 10);
      if (excess > 0) {
        sum += excess;
      } else if (over.compareAndSet(partition, 1, 0)) {
        overCount.decrementAndGet();
        review(partition); // A page may have turned dirty just now, and seen the limit as passed.
      }
    }
    return sum;
  }

  /** Tells whether a file's writer should clean. One whose file has no dirty page leaves the list. */
  boolean needsCleaning(WriteBehind own) {
    if (!isOver() || excess() == 0) {
      return false;
    }
    if (own.file().meter().counters().get(Counter.DIRTY) <= 0) {
      unlist(own);
      if (own.file().meter().counters().get(Counter.DIRTY) <= 0) {
        return false;
      }
      list(own);
    }
    return true;
  }

  private void list(WriteBehind own) {
    if (!own.listed) {
      synchronized (listed) {
        listed.add(own);
        own.listed = true;
        listedCount = listed.size();
      }
    }
  }

  void unlist(WriteBehind own) {
    boolean removed;
    synchronized (listed) {
      removed = listed.remove(own);
      own.listed = false;
      listedCount = listed.size();
    }
    if (removed && isOver()) {
      startWriters(1);
    }
  }

  /** Starts the writers that have waited longest for it. */
  private void startWriters(int most) {
    List<WriteBehind> chosen;
    synchronized (listed) {
      chosen = listed.stream().limit(most).toList();
      chosen.forEach(listed::remove);
      listed.addAll(chosen);
    }
    chosen.forEach(WriteBehind::dirtied);
  }
}
