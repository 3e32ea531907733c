package io.bufferpool.internal.file;

/** The frames that a pool has promised, to the minimums of groups and to kept pages. An eighth of the pool always stays free to evict. */
public final class Promises {
  private static final int UNPROMISED_DIVISOR = 8;

  private final int pageSize;

  // Guarded by this. A group's kept pages lie within its minimum, as far as that goes.
  private long frames;
  private long promised;

  public Promises(int frames, int pageSize) {
    this.frames = frames;
    this.pageSize = pageSize;
  }

  /** Sets the pool's size, or refuses one that is too small for what was promised. */
  public synchronized void setFrames(long count) {
    check(promised, count);
    frames = count;
  }

  public synchronized void setLimits(Group group, long minPages, long maxPages) {
    checkKept(group, group.keptPages, maxPages);
    promise(Math.max(minPages, group.keptPages) - Math.max(group.minPages(), group.keptPages));
    group.setLimits(minPages, maxPages);
  }

  public synchronized void keep(CachedFile file, long from, long to) {
    if (file.isClosing()) {
      throw file.closed();
    }
    if (from < to) {
      addKept(file, to - from - file.kept().countIn(from, to));
      file.kept().add(from, to);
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

  private void promise(long more) {
    check(promised + more, frames);
    promised += more;
  }

  private void check(long pages, long poolFrames) {
    long most = poolFrames - Math.max(1, poolFrames / UNPROMISED_DIVISOR);
    if (pages > most) {
      throw new IllegalArgumentException(
          "Minimums and kept pages may take seven eighths of the pool: wanted=" + bytes(pages)
              + " bytes (" + pages + " pages), allowed=" + bytes(most) + " bytes (" + most
              + " pages), pool=" + bytes(poolFrames)
              + " bytes. Promise less, or make the pool larger");
    }
  }

  private long bytes(long pages) {
    return Math.min(pages, Long.MAX_VALUE / pageSize) * pageSize;
  }
}
