package io.bufferpool.internal.file;

import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.stats.Figures;
import io.bufferpool.internal.support.LongQueue;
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

  /** Those that have a frame. A claim may yet fail, so only these count towards its minimum. */
  private final AtomicInteger resident = new AtomicInteger();

  /** Those that are claimed, and wait for it to give up another. */
  private final AtomicInteger awaitingRoom = new AtomicInteger();

  /** Its pages that other files are about to evict. */
  private final AtomicInteger leaving = new AtomicInteger();

  private volatile long minPages;
  private volatile long maxPages;

  /** Guarded by {@link Promises}. */
  long keptPages;

  // Guarded by this: its frames, each as its partition above its index there, and the hand of its
  // own clock.
  private final PageSet frames = new PageSet();
  private long hand = PageTable.NONE;
  private final Set<CachedFile> files = new HashSet<>();
  private Figures ofClosedFiles;
  private boolean removed;

  /** Frames whose dirty pages it had chosen to give up, and which have been written since. */
  private final LongQueue cleaned = new LongQueue();

  /** Names the writes for which a miss last stopped waiting, and took a page below the minimum. It is a hint. */
  private volatile long awaitedInVain = -1;

  public Group(String name, int pageSize) {
    this.name = name;
    this.ofClosedFiles = new Counters(1, pageSize).snapshot(() -> 0);
  }

  public LongQueue cleaned() {
    return cleaned;
  }

  public long awaitedInVain() {
    return awaitedInVain;
  }

  public void setAwaitedInVain(long writes) {
    awaitedInVain = writes;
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

  /** Returns how many of its pages have a frame, or are about to. */
  public int residentPages() {
    return Math.max(resident.get(), pages.get() - awaitingRoom.get());
  }

  public void countAwaitingRoom(int delta) {
    awaitingRoom.addAndGet(delta);
  }

  void count(int delta) {
    pages.addAndGet(delta);
  }

  /** Tells whether other files must leave its pages alone. */
  public boolean isAtMinimum() {
    return resident.get() <= minPages;
  }

  /** Lets another file take one page, unless that would go below the minimum. Call {@link #left} when it has gone. */
  public boolean tryLeave() {
    int going = leaving.incrementAndGet();
    if (resident.get() - going >= minPages) {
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
    resident.incrementAndGet();
  }

  public synchronized void removeFrame(int partition, int frame) {
    frames.remove((long) partition << Integer.SIZE | frame);
    resident.decrementAndGet();
  }

  /** Moves its hand, and returns the frame under it as its partition above its index, or {@link PageTable#NONE}. */
  public synchronized long nextFrame() {
    hand = frameAfter(hand);
    return hand;
  }

  /** Returns the frame that follows another in its ring, or {@link PageTable#NONE}. */
  public synchronized long frameAfter(long frame) {
    long next = frames.next(frame + 1);
    return next == PageTable.NONE ? frames.next(0) : next;
  }

  /** Lets no more files join, unless one is open. */
  public synchronized void remove() {
    if (!files.isEmpty()) {
      throw new IllegalStateException(
          "A group is removed only when its files are closed: group=" + name + ", open files="
              + files.size() + ", such as " + files.iterator().next());
    }
    removed = true;
  }

  public synchronized void checkNotRemoved() {
    if (removed) {
      throw new IllegalStateException(
          "The group " + name + " has been removed; make another with the pool's group()");
    }
  }

  synchronized void join(CachedFile file) {
    checkNotRemoved();
    files.add(file);
  }

  synchronized void leave(CachedFile file) {
    files.remove(file);
    ofClosedFiles = new Figures(
        ofClosedFiles.source(),
        Figures.sum(List.of(ofClosedFiles, file.meter().counters().snapshot(() -> 0)))
            .rows(),
        () -> 0);
  }

  /** Returns the sums of its files' figures. */
  public synchronized Figures figures() {
    return Figures.sum(
        Stream.concat(Stream.of(ofClosedFiles), files.stream().map(CachedFile::figures))
            .toList());
  }
}
