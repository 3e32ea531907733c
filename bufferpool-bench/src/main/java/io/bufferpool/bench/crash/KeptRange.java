package io.bufferpool.bench.crash;

import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.Audit.Violation;
import java.util.BitSet;

/** Kept pages of one file, and the rule that each stays resident once it has been seen so. */
final class KeptRange {
  private final PagedFile file;
  private final long from;
  private final int pages;
  private final BitSet loaded = new BitSet();
  private int next;

  KeptRange(PagedFile file, long from, int pages) {
    this.file = file;
    this.from = from;
    this.pages = pages;
    file.keep(from, from + pages);
  }

  int pages() {
    return pages;
  }

  void unkeep() {
    file.unkeep(from, from + pages);
  }

  /** Looks at up to so many pages, going on from where it stopped. */
  void check(int most) {
    for (int left = Math.min(most, pages); left > 0; left--, next = (next + 1) % pages) {
      if (file.nodeOf(from + next) >= 0) {
        loaded.set(next);
      } else if (loaded.get(next)) {
        throw new Violation("kept page " + (from + next) + " of " + file + " was evicted");
      }
    }
  }
}
