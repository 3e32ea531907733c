package io.bufferpool.internal.file;

import io.bufferpool.PoolExhaustedException;
import java.util.List;

/**
 * The one budget for the frames that cannot be evicted. Minimums of groups and kept pages may have seven eighths of the
 * pool, and open change sets an eighth. Together they always leave a sixteenth, so that a miss finds a frame.
 */
public final class Promises {
  private static final int UNPROMISED_DIVISOR = 8;
  private static final int SETS_DIVISOR = 8;
  private static final int FREE_DIVISOR = 16;

  /** Even a tiny pool lets its sets have this many pages, if a frame is left. */
  private static final int MIN_SET_PAGES = 4;

  private final int pageSize;

  // Guarded by this. A group's kept pages lie within its minimum, as far as that goes.
  private long frames;
  private volatile long promised;
  private volatile long inSets;

  public Promises(int frames, int pageSize) {
    this.frames = frames;
    this.pageSize = pageSize;
  }

  /** Sets the pool's size, or refuses one that is too small for what was promised. */
  public synchronized void setFrames(long count) {
    if (inSets > limitOfSets(count, promised)) {
      check(promised, count, 0);
      throw new IllegalArgumentException("The open change sets have " + inSets
          + " pages, but a pool of " + count + " frames allows them "
          + limitOfSets(count, promised) + ". Commit or close them first");
    }
    check(promised, count, inSets);
    frames = count;
  }

  /** Returns how many frames are spoken for. */
  public long reserved() {
    return promised + inSets;
  }

  private static long limitOfSets(long poolFrames, long promised) {
    return Math.max(
        0,
        Math.min(
            Math.max(poolFrames / SETS_DIVISOR, MIN_SET_PAGES), reservable(poolFrames) - promised));
  }

  private static long reservable(long poolFrames) {
    return poolFrames - Math.max(1, poolFrames / FREE_DIVISOR);
  }

  /** Reserves a frame for a page that joins a change set. */
  public synchronized void addToSet(CachedFile file) throws PoolExhaustedException {
    if (inSets >= limitOfSets(frames, promised)) {
      throw new PoolExhaustedException("The change sets of a pool have at most "
          + limitOfSets(frames, promised) + " pages between them: frames=" + frames
          + ", promised to minimums and kept pages=" + promised
          + ". Commit or close one, or make the pool larger");
    }
    inSets = inSets + 1;
    file.withheld().reserved++;
  }

  /**
   * Gives back the frames of so many of a file's pages in sets. Its close gives back all, so later calls do nothing.
   */
  public synchronized void removeFromSets(CachedFile file, long pages) {
    long freed = Math.min(pages, file.withheld().reserved);
    file.withheld().reserved -= freed;
    inSets = inSets - freed;
  }

  public synchronized void setLimits(Group group, long minPages, long maxPages) {
    checkKept(group, group.keptPages, maxPages);
    promise(Math.max(minPages, group.keptPages) - Math.max(group.minPages(), group.keptPages));
    group.setLimits(minPages, maxPages);
  }

  /** Keeps a range in every copy of a file, or in none. */
  public synchronized void keep(List<CachedFile> copies, long from, long to) {
    CachedFile file = copies.get(0);
    if (file.extent().isClosing()) {
      throw file.closed();
    }
    if (from < to) {
      addKept(
          file,
          copies.stream()
              .mapToLong(copy -> to - from - copy.kept().countIn(from, to))
              .sum());
      copies.forEach(copy -> copy.kept().add(from, to));
    }
  }

  public synchronized void unkeep(CachedFile file, long from, long to) {
    if (file.kept().count() > 0 && from < to) {
      addKept(file, -file.kept().countIn(from, to));
      file.kept().remove(from, to);
    }
  }

  private void addKept(CachedFile file, long pages) {
    Group group = file.group();
    if (group == null) {
      promise(pages);
      return;
    }
    checkKept(group, group.keptPages + pages, group.maxPages());
    promise(Math.max(group.minPages(), group.keptPages + pages)
        - Math.max(group.minPages(), group.keptPages));
    group.keptPages += pages;
  }

  private static void checkKept(Group group, long kept, long maxPages) {
    if (kept > maxPages) {
      throw new IllegalArgumentException(
          "A group's kept pages must fit its maximum: group=" + group.name() + ", kept=" + kept
              + " pages, maximum=" + maxPages + " pages. Keep fewer, or raise the maximum");
    }
  }

  private synchronized void promise(long more) {
    check(promised + more, frames, inSets);
    promised = promised + more;
  }

  private void check(long pages, long poolFrames, long setPages) {
    long most = Math.min(
        poolFrames - Math.max(1, poolFrames / UNPROMISED_DIVISOR),
        reservable(poolFrames) - setPages);
    if (pages > most) {
      throw new IllegalArgumentException(
          "Minimums and kept pages may take seven eighths of the pool: wanted=" + bytes(pages)
              + " bytes (" + pages + " pages), allowed=" + bytes(most) + " bytes (" + most
              + " pages), pool=" + bytes(poolFrames)
              + " bytes, in open change sets=" + setPages
              + " pages. Promise less, or make the pool larger");
    }
  }

  private long bytes(long pages) {
    return Math.min(pages, Long.MAX_VALUE / pageSize) * pageSize;
  }
}
