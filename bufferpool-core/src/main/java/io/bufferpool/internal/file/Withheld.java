package io.bufferpool.internal.file;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The pages of a file that are in a change set, each with its version from before. Such a page is not evicted, and
 * whoever would write it writes that version.
 *
 * <p>A page joins and leaves under its exclusive hold. So an answer from here is right if the page's state is the same
 * before and after the question.
 */
public final class Withheld {
  /** A page as it was, and the set that has it. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Before(Object set, byte[] bytes, long lsn) {}

  private final Map<Long, Before> pages = new ConcurrentHashMap<>();

  /** Stays false in a file that has no use for sets, which then pays one load. */
  private volatile boolean used;

  /** How many frames its pages have of the budget. Guarded by the lock of {@link Promises}. */
  long reserved;

  public @Nullable Before get(long page) {
    return used ? pages.get(page) : null;
  }

  public boolean has(long page) {
    return get(page) != null;
  }

  public boolean isEmpty() {
    return pages.isEmpty();
  }

  public void put(long page, Before before) {
    used = true;
    pages.put(page, before);
  }

  public void remove(long page) {
    pages.remove(page);
  }

  /** Refuses to drop pages from a number up to another if a set has one. */
  public void checkNoneIn(long from, long to) {
    for (long page : pages.keySet()) {
      if (page >= from && page < to) {
        throw new IllegalStateException(
            "Page " + page + " is in a change set; commit or close that first");
      }
    }
  }
}
