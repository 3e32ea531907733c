package io.bufferpool.internal.file;

import io.bufferpool.internal.table.PageSet;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;

/**
 * The pages of a file that a flush or a checkpoint must look at, so that those cost by what changed and not by what is
 * resident. It has every page that is dirty or being written. In a logged file it also has those that are held
 * exclusively, since their holder may have logged a change already. It may have others for a while.
 *
 * <p>A page is added under its exclusive hold, before anyone can see it dirty. It is removed only under this object's
 * lock, after a look at its state. So a removal either sees the hold or the dirty mark, or comes before the addition.
 *
 * <p>In a logged file it also keeps two redo points for each page. Redo from the <em>oldest</em> restores all its
 * unwritten changes, even over a torn write. The <em>latest</em> does so for the changes since it was last copied, and
 * becomes the oldest when that write has ended.
 */
public final class DirtySet {
  private final PageTable table;

  // Guarded by this.
  private final PageSet pages = new PageSet();
  private final RedoPoints points = new RedoPoints();

  private volatile long greatestPoint;

  /** Is shown a page, and the oldest point that its redo needs. */
  public interface Visitor {
    void visit(long page, long redoFrom);
  }

  DirtySet(PageTable table) {
    this.table = table;
  }

  /** Adds a page that the caller holds exclusively. */
  public synchronized void add(long page) {
    pages.add(page);
  }

  /**
   * Adds a page of a logged file that the caller holds exclusively, and that is not dirty.
   *
   * @param redoFrom a point from which redo will restore the changes to come
   */
  public synchronized void add(long page, long redoFrom) {
    int entry = points.find(page);
    if (redoFrom > greatestPoint) {
      greatestPoint = redoFrom;
    }
    if (entry == RedoPoints.NONE) {
      points.add(page, redoFrom, redoFrom);
    } else {
      points.set(
          entry,
          PageState.isUnwritten(table.state(page))
              ? Math.min(points.oldest(entry), redoFrom)
              : redoFrom,
          redoFrom);
    }
    pages.add(page);
  }

  /** Returns the greatest point that any page has had. A record that ends after it needs no {@link #cover}. */
  public long greatestPoint() {
    return greatestPoint;
  }

  /** Moves a held page's points back to {@code earlier}, if they would leave out the record that ends at an LSN. */
  public synchronized void cover(long page, long lsn, long earlier) {
    int entry = points.find(page);
    if (entry != RedoPoints.NONE && lsn <= points.latest(entry)) {
      points.set(entry, Math.min(points.oldest(entry), earlier), earlier);
    }
  }

  /** Returns the oldest point of a page that is being written. */
  public synchronized long redoFrom(long page) {
    int entry = points.find(page);
    return entry == RedoPoints.NONE ? 0 : points.oldest(entry);
  }

  /** Notes that a page's write has succeeded. Call it while the page still counts as being written. */
  public synchronized void written(long page) {
    int entry = points.find(page);
    if (entry != RedoPoints.NONE) {
      points.set(entry, points.latest(entry), points.latest(entry));
    }
  }

  /** Visits the pages of a logged file that are dirty, being written or held exclusively. The visitor must be quick. */
  public synchronized void forEach(Visitor visitor) {
    points.forEach((page, oldest) -> {
      long state = table.state(page);
      if (PageState.isUnwritten(state) || PageState.isExclusive(state)) {
        visitor.visit(page, oldest);
      }
    });
  }

  /** Removes a page, unless it is dirty, being written or held exclusively. */
  public synchronized void settle(long page) {
    long state = table.state(page);
    if (!PageState.isUnwritten(state) && !PageState.isExclusive(state)) {
      pages.remove(page);
      points.remove(page);
    }
  }

  /** Returns the first page from {@code from}, or {@link PageTable#NONE}. */
  public synchronized long next(long from) {
    return pages.next(from);
  }
}
