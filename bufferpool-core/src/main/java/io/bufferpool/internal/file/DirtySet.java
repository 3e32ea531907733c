package io.bufferpool.internal.file;

import io.bufferpool.internal.table.PageSet;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;

/**
 * The pages of a file that a flush or a checkpoint must look at, so that those cost by what changed and not by what is
 * resident. It has every page that is dirty or being written. In a logged file it also has those that are held
 * exclusively, since their holder may have logged a change already. It may have others for a while.
 *
 * <p>A page is added under its exclusive hold, before anyone can see it dirty. It is removed only under this object's lock,
 * after a look at its state. So a removal either sees the hold or the dirty mark, or comes before the addition.
 */
public final class DirtySet {
  private final PageTable table;

  // Guarded by this.
  private final PageSet pages = new PageSet();

  DirtySet(PageTable table) {
    this.table = table;
  }

  /** Adds a page that the caller holds exclusively. */
  public synchronized void add(long page) {
    pages.add(page);
  }

  /** Removes a page, unless it is dirty, being written or held exclusively. */
  public synchronized void settle(long page) {
    long state = table.state(page);
    if (!PageState.isUnwritten(state) && !PageState.isExclusive(state)) {
      pages.remove(page);
    }
  }

  /** Returns the first page from {@code from}, or {@link PageTable#NONE}. */
  public synchronized long next(long from) {
    return pages.next(from);
  }
}
