package io.bufferpool.internal.cursor;

import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.internal.table.HitPath;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.io.IOException;
import org.jetbrains.lincheck.datastructures.Operation;

/**
 * Counters in the pages of a real pool, for {@link LatchModelCheckTest}. Each is kept in two words, so that a read
 * which overlaps a write shows. The pool starts no thread, and the collector frees it.
 */
public final class PooledCounters {
  private static final long GARBAGE = -1000;
  private static final int FRAMES = 32;

  /** The first page that the table has no room for at the start. */
  private static final long PAST_TABLE = 64;

  /** No flat array reaches this page, so its entry lies in a chunk. */
  private static final long FAR = 1L << 30;

  /** The pages, named for the state in which {@link #prepare} leaves them. */
  public enum Page {
    /** Loaded once, so readers are counted and a writer takes the slow path. */
    COLD(0),
    /** Hot and dirty, so a writer takes it with one CAS and releases it with a plain store. */
    DIRTY(1),
    /** Hot and clean, and read through slots. */
    BIASED(2),
    /** Hot and dirty, and read through slots. */
    BIASED_DIRTY(3),
    /** Alone in a chunk, which dies when the page is evicted. */
    CHUNKED(FAR),
    /** In the same chunk as {@link #CHUNKED}. */
    NEIGHBOUR(FAR + 1);

    private final long number;

    Page(long number) {
      this.number = number;
    }
  }

  private final PagedFile file;
  private final PageTable table;
  private final PagedFile other;
  private int otherPages;

  /** The checker cannot see into frames. A store to this lets it switch threads between two words. */
  volatile boolean betweenWords;

  public PooledCounters() throws IOException {
    BufferPool pool = small(FRAMES).backgroundWriter(false).build();
    file = pool.open(zeroed(FAR + 2));
    other = pool.open(stamped(FRAMES));
    try (Cursor cursor = (Cursor) file.cursor()) {
      table = cursor.entrance.file.table();
    }
  }

  /** Loads a page before a race, and checks that the race will take the paths that it is meant to. */
  public void prepare(Page page) throws IOException {
    try (Cursor cursor = (Cursor) file.cursor()) {
      cursor.peek(page.number);
      if (page == Page.DIRTY || page == Page.BIASED || page == Page.BIASED_DIRTY) {
        heat(cursor, page);
      }
      assertEquals(HitPath.NO_ENTRY, cursor.entrance.hits.entryOf(PAST_TABLE));
      assertEquals(HitPath.NO_ENTRY, cursor.entrance.hits.entryOf(FAR));
    }
  }

  private void heat(Cursor cursor, Page page) throws IOException {
    if (page != Page.BIASED) {
      cursor.write(page.number);
      cursor.putLong(0, 0);
    }
    for (int hit = 0; hit < 16; hit++) {
      cursor.peek(page.number);
    }
    assertTrue(PageState.isAtTop(table.state(page.number)));
    assertNotEquals(HitPath.NO_ENTRY, cursor.entrance.hits.entryOf(page.number));
    if (page != Page.DIRTY) {
      file.read(page.number).close();
      cursor.read(page.number);
      assertEquals(Cursor.ANNOUNCED, cursor.mode);
    }
  }

  @Operation
  public long increment(Page page) throws IOException {
    try (PageCursor cursor = file.write(page.number)) {
      return add(cursor);
    }
  }

  @Operation
  public long upgradeAndIncrement(Page page) throws IOException {
    try (PageCursor cursor = file.read(page.number)) {
      return upgradeAndAdd(cursor, page);
    }
  }

  @Operation
  public long peekAndIncrement(Page page) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      cursor.peek(page.number);
      return upgradeAndAdd(cursor, page);
    }
  }

  @Operation
  public long readShared(Page page) throws IOException {
    try (PageCursor cursor = file.read(page.number)) {
      return get(cursor);
    }
  }

  @Operation
  public long readOptimistically(Page page) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      cursor.peek(page.number);
      long value = get(cursor);
      if (cursor.validate()) {
        return value;
      }
    }
    return readShared(page);
  }

  /** Evicts a page unless it is in use, and gives its frame to a page of another file. */
  @Operation
  public void evict(Page page) throws IOException {
    if (PageState.isDirty(table.state(page.number))) {
      file.flush();
    }
    file.dontNeed(page.number);
    reuseFrame();
  }

  /** Makes the table copy its flat array, in which a page has its entry. */
  public void grow(Page unused) throws IOException {
    file.read(PAST_TABLE).close();
  }

  /** Fills the frame that was freed last with bytes that are no counter. */
  private void reuseFrame() throws IOException {
    other.read(otherPages++).close();
  }

  /** Trusts what it has read before the upgrade, if that succeeds. */
  private long upgradeAndAdd(PageCursor cursor, Page page) throws IOException {
    long seen = get(cursor);
    if (cursor.tryUpgrade()) {
      return put(cursor, seen + 1);
    }
    cursor.write(page.number);
    return add(cursor);
  }

  private long add(PageCursor cursor) {
    return put(cursor, get(cursor) + 1);
  }

  private long put(PageCursor cursor, long value) {
    cursor.putLong(0, value);
    betweenWords = true;
    cursor.putLong(8, value);
    return value;
  }

  private long get(PageCursor cursor) {
    long first = cursor.getLong(0);
    betweenWords = true;
    return first == cursor.getLong(8) ? first : GARBAGE;
  }
}
