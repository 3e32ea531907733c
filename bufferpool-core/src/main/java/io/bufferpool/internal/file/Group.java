package io.bufferpool.internal.file;

import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.stats.Figures;
import io.bufferpool.internal.table.PageSet;
import io.bufferpool.internal.table.PageTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What the pool knows of a group of files: its limits, and which frames its pages are in. */
public final class Group {
  private final String name;

  /** Its pages that are resident or being loaded. */
  private final AtomicInteger pages = new AtomicInteger();

  /** Its pages that other files are about to evict. */
  private final AtomicInteger leaving = new AtomicInteger();

  private volatile long minPages;
  private volatile long maxPages;

  /** Guarded by {@link Promises}. */
  long keptPages;

  // Guarded by this: its frames, each as its partition above its index there, and the hand of its
  // own clock.
  private final PageSet frames = new PageSet();
  private long hand;
  private final Set<CachedFile> files = new HashSet<>();
  private Figures ofClosedFiles = new Counters(1).snapshot(() -> 0);

  public Group(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  public long minPages() {
    return minPages;
  }

  public long maxPages() {
    return maxPages;
  }

  void setLimits(long min, long max) {
    minPages = min;
    maxPages = max;
  }

  public int pages() {
    return pages.get();
  }

  void count(int delta) {
    pages.addAndGet(delta);
  }

  /** Tells whether other files must leave its pages alone. */
  public boolean isAtMinimum() {
    return pages.get() <= minPages;
  }

  /** Lets another file take one page, unless that would go below the minimum. Call {@link #left} when it has gone. */
  public boolean tryLeave() {
    int going = leaving.incrementAndGet();
    if (pages.get() - going >= minPages) {
      return true;
    }
    left();
    return false;
  }

  public void left() {
    leaving.decrementAndGet();
  }

  public synchronized void addFrame(int partition, int frame) {
    frames.add((long) partition << Integer.SIZE | frame);
  }

  public synchronized void removeFrame(int partition, int frame) {
    frames.remove((long) partition << Integer.SIZE | frame);
  }

  /** Returns the next of its frames in a ring, as its partition above its index, or {@link PageTable#NONE}. */
  public synchronized long nextFrame() {
    long next = frames.next(hand);
    next = next == PageTable.NONE ? frames.next(0) : next;
    hand = next + 1;
    return next;
  }

  synchronized void join(CachedFile file) {
    files.add(file);
  }

  synchronized void leave(CachedFile file) {
    files.remove(file);
    ofClosedFiles = new Figures(
        ofClosedFiles.source(),
        Figures.sum(List.of(ofClosedFiles, file.counters().snapshot(() -> 0))).rows(),
        () -> 0);
  }

  /** Returns the sums of its files' figures. */
  public synchronized Figures figures() {
    return Figures.sum(
        Stream.concat(Stream.of(ofClosedFiles), files.stream().map(CachedFile::figures))
            .toList());
  }
}
