package io.bufferpool.internal.table;

import static io.bufferpool.internal.table.StateWord.ELSEWHERE;
import static io.bufferpool.internal.table.StateWord.EXCLUSIVE;
import static io.bufferpool.internal.table.StateWord.VACANT;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where one file's entries lie. The lowest pages, which usually means all, share one flat array. Once
 * the pool's budget refuses it more, further pages lie in chunks of 64 entries. Both look like this:
 *
 * <pre>
 * | head | 7 longs of padding | state, address | state, address | ... |
 * </pre>
 *
 * <p>The padding keeps entries off the cache line of the array's length, which every lookup reads.
 * Every address, even that of a page which was never loaded, is the address of some frame.
 *
 * <p><b>Growth</b> copies the flat array under this object's lock. It swaps each old state for {@code
 * ELSEWHERE} by CAS, so a racing update either is copied or fails. A thread that meets that mark takes
 * the lock, and so waits for the new array.
 *
 * <p>An entry that is held exclusively does not move, because its holder may release it with a plain
 * store, and growth cannot wait for a holder that may be the growing thread itself. Such a straggler
 * stays in its old array, with the mark in the new one, until a lookup finds it released.
 *
 * <p><b>A chunk</b> counts its pages in its head, and dies with the last, so the heap follows the pool's
 * size and not the file's. No page ever appears in a dead chunk again. A new chunk starts at the latest
 * version that any dead one reached, so a page's version never repeats.
 */
final class Entries {
  private static final int CHUNK_SHIFT = 6;
  private static final int CHUNK_PAGES = 1 << CHUNK_SHIFT;
  private static final int PADDING = 8;
  private static final int CHUNK_LENGTH = PADDING + 2 * CHUNK_PAGES;
  private static final int HEAD = 0;
  private static final long DEAD = -1;

  /** The pages of a flat array have at most this many bits, so that their indexes fit an int. */
  private static final int FLAT_PAGE_BITS = 29;

  /** An array that has no entries. */
  static final long[] NONE = new long[PADDING];

  private final FlatBudget budget;
  private final long anyAddress;
  private final ChunkTree chunks = new ChunkTree();

  /** Written last by growth, so that a lookup sees the copied entries. */
  private volatile long[] flat = NONE;

  /** The pending hits of the flat array's entries. They are hints, so races may lose some. */
  private byte[] hits = {};

  // Guarded by this.
  private final Map<Long, long[]> stragglers = new HashMap<>();
  private long deadVersion;

  /** The flat array never grows past this page, because a chunk has begun there. Guarded by this. */
  private long flatLimit = 1 << FLAT_PAGE_BITS;

  Entries(FlatBudget budget, long anyAddress) {
    this.budget = budget;
    this.anyAddress = anyAddress;
  }

  /** Tells whether a flat array has an entry for a page. Any page number is allowed. */
  static boolean covers(long[] flat, long page) {
    return covers(flat, page, flatIndex(page));
  }

  /** The same, given the page's index. The compiler merges this test with the array's own bounds check. */
  static boolean covers(long[] flat, long page, int index) {
    return page >>> FLAT_PAGE_BITS == 0 && index >= 0 && index < flat.length;
  }

  /**
   * Returns the index of a page's state in a flat array. Pages are shuffled within each 64, so that
   * threads which write neighbouring pages share no cache line.
   */
  static int flatIndex(long page) {
    return PADDING + 2 * ((int) page ^ (((int) page & 7) << 3));
  }

  /** Returns the index of a page's state in the array that {@link #find} gave. */
  static int index(long[] entries, long page) {
    return flatIndex(entries.length == CHUNK_LENGTH ? page & (CHUNK_PAGES - 1) : page);
  }

  /** Returns the index of an entry's pending hits, given that of its state. */
  static int hitsIndex(int index) {
    return index >> 1;
  }

  private static int pagesOf(long[] entries) {
    return (entries.length - PADDING) >> 1;
  }

  long[] flat() {
    return flat;
  }

  byte[] hits() {
    return hits;
  }

  long anyAddress() {
    return anyAddress;
  }

  /** Returns the array that had a page's entry a moment ago, or null if it has none. */
  long @Nullable [] find(long page) {
    long[] current = flat;
    if (!covers(current, page)) {
      return chunks.get(page >>> CHUNK_SHIFT);
    }
    return StateWord.get(current, flatIndex(page)) != ELSEWHERE ? current : follow(page);
  }

  private synchronized long @Nullable [] follow(long page) {
    long[] old = stragglers.get(page);
    if (old == null) {
      return covers(flat, page) ? flat : null;
    }
    if (!tryMove(old, flat, flatIndex(page))) {
      return old;
    }
    stragglers.remove(page);
    return flat;
  }

  /** Moves an entry to a newer array, unless it is held exclusively or is not there. */
  private static boolean tryMove(long[] from, long[] to, int index) {
    long state;
    do {
      state = StateWord.get(from, index);
      if ((state & EXCLUSIVE) != 0) {
        return false;
      }
    } while (!StateWord.compareAndSet(from, index, state, ELSEWHERE));
    to[index + 1] = from[index + 1];
    StateWord.set(to, index, state);
    return true;
  }

  /**
   * Sees that a page has an entry, and keeps it until {@link #letGo}.
   *
   * @param pageCount the pages of the file, which the flat array need not outgrow
   */
  void retain(long page, long pageCount) {
    if (!covers(flat, page) && !tryRetain(chunks.get(page >>> CHUNK_SHIFT))) {
      create(page, pageCount);
    }
  }

  private static boolean tryRetain(long @Nullable [] chunk) {
    long count;
    while (chunk != null && (count = StateWord.get(chunk, HEAD)) != DEAD) {
      if (StateWord.compareAndSet(chunk, HEAD, count, count + 1)) {
        return true;
      }
    }
    return false;
  }

  private synchronized void create(long page, long pageCount) {
    long number = page >>> CHUNK_SHIFT;
    if (covers(flat, page) || tryRetain(chunks.get(number)) || tryGrow(page, pageCount)) {
      return;
    }
    flatLimit = Math.min(flatLimit, number << CHUNK_SHIFT);
    long[] chunk = newArray(CHUNK_PAGES, deadVersion);
    chunk[HEAD] = 1;
    chunks.put(number, chunk);
  }

  /** Undoes one {@link #retain}. The caller's page is absent again, or was never claimed. */
  void letGo(long page) {
    if (covers(flat, page)) {
      return;
    }
    long[] chunk = Objects.requireNonNull(chunks.get(page >>> CHUNK_SHIFT));
    long count;
    do {
      count = StateWord.get(chunk, HEAD);
    } while (!StateWord.compareAndSet(chunk, HEAD, count, count - 1));
    if (count == 1) {
      buryIfEmpty(chunk, page >>> CHUNK_SHIFT);
    }
  }

  private synchronized void buryIfEmpty(long[] chunk, long number) {
    if (StateWord.compareAndSet(chunk, HEAD, 0, DEAD)) {
      for (int index = PADDING; index < chunk.length; index += 2) {
        assert PageState.isAbsent(chunk[index]) : "invariant 5: a chunk outlives its pages";
        deadVersion = StateWord.laterVersion(deadVersion, chunk[index]);
      }
      chunks.remove(number);
    }
  }

  /** Doubles the array within a file, and grows it by a quarter with the file, to waste little. */
  private boolean tryGrow(long page, long pageCount) {
    if (page >= flatLimit) {
      return false;
    }
    long wanted = page < pageCount ? Math.min(pageCount, 2 * page + 1) : page + page / 4 + 1;
    long pages = Math.min(flatLimit, (wanted + CHUNK_PAGES - 1) & -CHUNK_PAGES);
    long[] old = flat;
    if (!budget.tryTake(pages - pagesOf(old), pages)) {
      return false;
    }
    long[] grown;
    try {
      grown = newArray((int) pages, 0);
      hits = Arrays.copyOf(hits, hitsIndex(grown.length));
    } catch (OutOfMemoryError e) {
      budget.giveBack(pages - pagesOf(old));
      return false; // A chunk needs far less.
    }
    for (long each = 0; each < pagesOf(old); each++) {
      if (!tryMove(old, grown, flatIndex(each))) {
        grown[flatIndex(each)] = ELSEWHERE;
        stragglers.putIfAbsent(each, old);
      }
    }
    flat = grown;
    List.copyOf(stragglers.keySet()).forEach(this::follow); // Lets go of older arrays.
    return true;
  }

  private long[] newArray(int pages, long version) {
    long[] entries = new long[PADDING + 2 * pages];
    for (int index = PADDING; index < entries.length; index += 2) {
      entries[index] = version | VACANT;
      entries[index + 1] = anyAddress;
    }
    return entries;
  }

  /** Returns the first page from {@code from} that has an entry, or {@link PageTable#NONE}. */
  long next(long from) {
    if (covers(flat, from)) {
      return from;
    }
    long number = chunks.next(from >>> CHUNK_SHIFT);
    return number == PageTable.NONE ? PageTable.NONE : Math.max(from, number << CHUNK_SHIFT);
  }

  /**
   * Gives an empty table's share of the budget back. The array stays, because a load that has yet to
   * see its file closed may still claim an entry.
   */
  synchronized void close() {
    budget.giveBack(pagesOf(flat));
    flatLimit = 0;
  }
}
