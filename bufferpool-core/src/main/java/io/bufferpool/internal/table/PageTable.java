package io.bufferpool.internal.table;

import static io.bufferpool.internal.table.StateWord.CLAIMED;
import static io.bufferpool.internal.table.StateWord.ELSEWHERE;
import static io.bufferpool.internal.table.StateWord.EXCLUSIVE;
import static io.bufferpool.internal.table.StateWord.IDLE;
import static io.bufferpool.internal.table.StateWord.ONE_VERSION;
import static io.bufferpool.internal.table.StateWord.READERS;
import static io.bufferpool.internal.table.StateWord.UNTOUCHED;
import static io.bufferpool.internal.table.StateWord.USAGE;
import static io.bufferpool.internal.table.StateWord.USAGE_SHIFT;
import static io.bufferpool.internal.table.StateWord.VACANT;
import static io.bufferpool.internal.table.StateWord.VERSION;
import static io.bufferpool.internal.table.StateWord.WRITING;

import io.bufferpool.MissCause;
import java.util.Objects;

/**
 * Says which frame each of a file's pages is in, without hashing. Any thread may look a page up, with
 * any page number. A page is absent, claimed by the one thread that loads it, or resident.
 */
public final class PageTable {
  /** What {@link #nextPage} returns at the end. */
  public static final long NONE = -1;

  private final Entries entries;

  /**
   * Makes an empty table.
   *
   * @param anyAddress the address of some frame, which stands in for that of an absent page
   */
  public PageTable(FlatBudget budget, long anyAddress) {
    this.entries = new Entries(budget, anyAddress);
  }

  Entries entries() {
    return entries;
  }

  /** Returns a page's state, for {@link PageState}. */
  public long state(long page) {
    long[] flat = entries.flat();
    int index = Entries.flatIndex(page);
    long state = Entries.covers(flat, page, index) ? StateWord.get(flat, index) : ELSEWHERE;
    while (state == ELSEWHERE) {
      long[] array = entries.find(page);
      state = array == null ? PageState.ABSENT : StateWord.get(array, Entries.index(array, page));
    }
    return state;
  }

  /** Replaces a page's state if it is as expected. It also fails if the entry has just moved. */
  boolean compareAndSet(long page, long expected, long update) {
    long[] array = entries.find(page);
    return array != null
        && StateWord.compareAndSet(array, Entries.index(array, page), expected, update);
  }

  /** Clears and sets bits of a page that cannot leave meanwhile, and returns its state before. */
  long update(long page, long clear, long set) {
    long state;
    do {
      state = present(page);
    } while (!compareAndSet(page, state, (state & ~clear) | set));
    return state;
  }

  /** Returns the state of a page that the caller has claimed, holds or is writing. */
  long present(long page) {
    long state = state(page);
    if (PageState.isAbsent(state)) {
      throw new IllegalStateException("Page " + page
          + " left its frame while it was held. Use a cursor from one thread at a time");
    }
    return state;
  }

  /**
   * Returns the address of a page's frame. Read the state first: the address belongs to it if it is
   * unchanged afterwards, and is that of some frame in any case.
   */
  public long address(long page) {
    long[] array = entries.find(page);
    return array == null ? entries.anyAddress() : array[Entries.index(array, page) + 1];
  }

  /** Points a page at a frame. The caller holds it exclusively, and its release publishes this. */
  public void setAddress(long page, long address) {
    assert PageState.isExclusive(state(page)) : "invariant 3: an address changes under the latch";
    long[] array = Objects.requireNonNull(entries.find(page));
    array[Entries.index(array, page) + 1] = address;
  }

  /**
   * Marks an absent page as being loaded by the caller, who must then {@link #install} it or {@link
   * Latches#remove} it. Returns false if it is not absent.
   *
   * @param pageCount the pages of the file, by which the table sizes itself
   */
  public boolean claim(long page, long pageCount) {
    entries.retain(page, pageCount);
    for (long state = state(page); PageState.isAbsent(state); state = state(page)) {
      if (compareAndSet(page, state, (state & VERSION) | CLAIMED)) {
        return true;
      }
    }
    entries.letGo(page);
    return false;
  }

  /** Gives a claimed page its frame and its usage. It stays held exclusively. */
  public void install(long page, long address, int usage, boolean untouched) {
    setAddress(page, address);
    long before = update(page, VACANT, (long) usage << USAGE_SHIFT | (untouched ? UNTOUCHED : 0));
    assert (before & CLAIMED) == CLAIMED
        : "invariant 1: only the thread that claimed a page loads it";
  }

  /** Makes a page that the caller holds exclusively absent, and returns its last state. */
  @SuppressWarnings("EnumOrdinal")
  long remove(long page, MissCause cause) {
    clearPendingHits(page);
    long state;
    do {
      state = present(page);
      assert (state & (EXCLUSIVE | READERS | WRITING)) == EXCLUSIVE
          : "invariant 5: a page that is held or being written stays";
    } while (!compareAndSet(
        page,
        state,
        ((state & VERSION) + ONE_VERSION) | VACANT | (long) cause.ordinal() << USAGE_SHIFT));
    assert !PageState.isUnchanged(state & ~EXCLUSIVE, state(page)) : "invariant 4: versions rise";
    entries.letGo(page);
    return state;
  }

  /**
   * Returns how many hits have come that a page's usage does not show yet. The hit path counts them
   * with plain stores, since an atomic update of the usage would make each hit wait for the last.
   */
  public int pendingHits(long page) {
    byte[] hits = entries.hits();
    return hasHits(hits, page) ? hits[Entries.hitsIndex(Entries.flatIndex(page))] : 0;
  }

  private void clearPendingHits(long page) {
    byte[] hits = entries.hits();
    if (hasHits(hits, page) && hits[Entries.hitsIndex(Entries.flatIndex(page))] != 0) {
      hits[Entries.hitsIndex(Entries.flatIndex(page))] = 0;
    }
  }

  private boolean hasHits(byte[] hits, long page) {
    return Entries.covers(entries.flat(), page)
        && Entries.hitsIndex(Entries.flatIndex(page)) < hits.length;
  }

  /**
   * Sets a page's usage, in place of any pending hits, if its state is still as given.
   *
   * @param accessed whether the page should stop counting as idle or untouched
   * @return the new state, or {@link PageState#BUSY}
   */
  public long trySetUsage(long page, long state, int usage, boolean accessed) {
    long update =
        (state & ~(accessed ? USAGE | IDLE | UNTOUCHED : USAGE)) | (long) usage << USAGE_SHIFT;
    if (update == state ? state(page) != state : !compareAndSet(page, state, update)) {
      return PageState.BUSY;
    }
    clearPendingHits(page);
    return update;
  }

  /** Marks a page as idle until its next hit, if its state is still as given and lacks that mark. */
  public boolean tryMarkIdle(long page, long state) {
    return (state & (IDLE | EXCLUSIVE)) == 0 && compareAndSet(page, state, state | IDLE);
  }

  /**
   * Sends a resident page's next hit to the slow path, by the same mark.
   *
   * @param own whether the caller holds the page exclusively; another holder's release could lose the mark
   */
  public void divertNextHit(long page, boolean own) {
    for (long state = state(page);
        PageState.isResident(state)
            && (own || !PageState.isExclusive(state))
            && !compareAndSet(page, state, state | IDLE); ) {
      state = state(page);
    }
  }

  /** Returns the first page from {@code from} that is not absent, or {@link #NONE}. */
  public long nextPage(long from) {
    long page = entries.next(from);
    while (page != NONE && PageState.isAbsent(state(page))) {
      page = entries.next(page + 1);
    }
    return page;
  }

  /** Is shown a resident page. */
  public interface Visitor {
    void visit(long page, long state, long address);
  }

  /** Visits the resident pages in order, without holding them. */
  public void forEachResident(Visitor visitor) {
    for (long page = nextPage(0); page != NONE; page = nextPage(page + 1)) {
      long state = state(page);
      if (PageState.isResident(state)) {
        visitor.visit(page, state, address(page));
      }
    }
  }

  /** Tells whether the calling thread has the lock under which the table grows. */
  public boolean isLockedByCaller() {
    return Thread.holdsLock(entries);
  }

  /** Gives an empty table's share of the pool's budget back. */
  public void close() {
    entries.close();
  }

  /** Reads what a look at a page will read. The caller must use the result, or the reads are dropped. */
  public long preload(long page) {
    long[] flat = entries.flat();
    return Entries.covers(flat, page) ? flat[Entries.flatIndex(page)] + pendingHits(page) : 0;
  }
}
