package io.bufferpool.internal.file;

import io.bufferpool.internal.support.Hashing;

/**
 * Keeps two points in the log for each of some pages. It is a hash table with linear probing, which allocates only to
 * change its size. It is not thread-safe.
 */
final class RedoPoints {
  /** What {@link #find} returns for a page that has no entry. */
  static final int NONE = -1;

  private static final int WIDTH = 3;
  private static final int MIN_SLOTS = 16;

  /** Each entry is the page's number plus one, then its oldest point, then its latest. */
  private long[] cells = new long[MIN_SLOTS * WIDTH];

  private int size;

  /** Is shown an entry. */
  interface Visitor {
    void visit(long page, long oldest);
  }

  /** Returns a page's entry, which is good until the next addition or removal. */
  int find(long page) {
    for (int at = home(page); cells[at] != 0; at = after(at)) {
      if (cells[at] == page + 1) {
        return at;
      }
    }
    return NONE;
  }

  long oldest(int entry) {
    return cells[entry + 1];
  }

  long latest(int entry) {
    return cells[entry + 2];
  }

  void set(int entry, long oldest, long latest) {
    cells[entry + 1] = oldest;
    cells[entry + 2] = latest;
  }

  /** Adds a page that has no entry. */
  void add(long page, long oldest, long latest) {
    if (2L * size * WIDTH >= cells.length) {
      resize(2 * cells.length);
    }
    int at = home(page);
    while (cells[at] != 0) {
      at = after(at);
    }
    cells[at] = page + 1;
    set(at, oldest, latest);
    size++;
  }

  /** Removes a page, and adds the entries after it again so that none is cut off from its home. */
  void remove(long page) {
    int at = find(page);
    if (at == NONE) {
      return;
    }
    cells[at] = 0;
    size--;
    for (at = after(at); cells[at] != 0; at = after(at)) {
      long moving = cells[at] - 1;
      cells[at] = 0;
      size--;
      add(moving, oldest(at), latest(at));
    }
    if (cells.length > 64 * MIN_SLOTS * WIDTH && 16L * size * WIDTH < cells.length) {
      resize(cells.length / 2);
    }
  }

  void forEach(Visitor visitor) {
    for (int at = 0; at < cells.length; at += WIDTH) {
      if (cells[at] != 0) {
        visitor.visit(cells[at] - 1, oldest(at));
      }
    }
  }

  private void resize(int length) {
    long[] old = cells;
    cells = new long[length];
    size = 0;
    for (int at = 0; at < old.length; at += WIDTH) {
      if (old[at] != 0) {
        add(old[at] - 1, old[at + 1], old[at + 2]);
      }
    }
  }

  private int home(long page) {
    return ((int) Hashing.mix(page) & (cells.length / WIDTH - 1)) * WIDTH;
  }

  private int after(int at) {
    return at + WIDTH == cells.length ? 0 : at + WIDTH;
  }
}
