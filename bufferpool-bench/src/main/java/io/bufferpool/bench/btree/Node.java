package io.bufferpool.bench.btree;

import io.bufferpool.PageCursor;

/**
 * The layout of a tree page, seen through a cursor.
 *
 * <pre>
 * 0   checksum (4)   kept by the pool's CRC32C hook
 * 4  level (2)      0 for a leaf
 *  6  format (2)     0, or 1 if the pool keeps the LSN in the last 8 bytes
 * 8   count (4)      of entries
 * 12  width (4)      of an entry's payload
 * 16  next (8)       the page to the right on this level, or NONE
 * 24  entries        key (8) | payload, in ascending order of key
 * </pre>
 *
 * <p>A leaf's payload is a value. An inner node's is the page number of a child, whose keys are at
 * least the entry's key and less than the next entry's.
 *
 * <p>Under a peek every field may be garbage. The methods that only read still end and throw
 * nothing, because an invalid peek reads zero outside its page. Their results mean nothing until
 * the cursor validates.
 */
final class Node {
  /** The root never moves, so no page has to say where it is. */
  static final long ROOT = 0;

  /** No link leads to the root, so its number can stand for no page. */
  static final long NONE = ROOT;

  static final int CHECKSUM = 0;

  /** The field that a search reads first. */
  static final int LEVEL = 4;

  static final int FORMAT = 6;
  static final short WITH_LSN = 1;

  private static final int COUNT = 8;
  private static final int WIDTH = 12;
  private static final int NEXT = 16;
  private static final int ENTRIES = 24;
  private static final int MIN_CAPACITY = 4;

  final PageCursor page;

  Node(PageCursor page) {
    this.page = page;
  }

  static int maxValueBytes(int pageSize, boolean withLsn) {
    return (pageSize - ENTRIES - (withLsn ? Long.BYTES : 0)) / MIN_CAPACITY - Long.BYTES;
  }

  boolean isLeaf() {
    return page.getShort(LEVEL) == 0;
  }

  boolean isFull() {
    return offset(count() + 1)
        > page.pageSize() - (page.getShort(FORMAT) == WITH_LSN ? Long.BYTES : 0);
  }

  int count() {
    return page.getInt(COUNT);
  }

  /** Returns the LSN of a page that has one. */
  long lsn() {
    return page.getLong(page.pageSize() - Long.BYTES);
  }

  int width() {
    return page.getInt(WIDTH);
  }

  long next() {
    return page.getLong(NEXT);
  }

  /** Returns the length of the part of the page that means anything. */
  int usedBytes() {
    return offset(count());
  }

  long key(int slot) {
    return page.getLong(offset(slot));
  }

  void copyValue(int slot, byte[] target) {
    page.getBytes(offset(slot) + Long.BYTES, target);
  }

  boolean valueEquals(int slot, byte[] value) {
    return page.compareUnsigned(offset(slot) + Long.BYTES, value.length, value) == 0;
  }

  /** Returns the first slot whose key is at least the given one, or the count if there is none. */
  int search(long key) {
    int low = 0;
    int high = count();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (key(middle) < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  boolean holds(int slot, long key) {
    return slot < count() && key(slot) == key;
  }

  long childFor(long key) {
    int slot = search(key);
    return page.getLong(offset(holds(slot, key) ? slot : slot - 1) + Long.BYTES);
  }

  // The rest change the page, and need it held exclusively.

  void formatAsLeaf(int valueBytes, boolean withLsn) {
    page.putShort(FORMAT, withLsn ? WITH_LSN : 0);
    format(0, valueBytes, NONE);
  }

  /** Adds or replaces a value. There must be room for it. */
  void put(long key, byte[] value) {
    page.putBytes(makeEntry(key) + Long.BYTES, value);
  }

  void putChild(long key, long child) {
    page.putLong(makeEntry(key) + Long.BYTES, child);
  }

  /** Returns whether the key was there. */
  boolean remove(long key) {
    int slot = search(key);
    if (!holds(slot, key)) {
      return false;
    }
    page.copyWithin(offset(slot + 1), offset(slot), usedBytes() - offset(slot + 1));
    page.putInt(COUNT, count() - 1);
    return true;
  }

  /** Moves the upper half of the entries to a new page, which becomes the right neighbour. */
  void splitInto(Node right) {
    moveEntries(count() / 2, right);
    page.putLong(NEXT, right.page.pageNumber());
  }

  /** Moves all of the root's entries to a new page, which becomes its only child. */
  void pushDownInto(Node child) {
    moveEntries(0, child);
    format(page.getShort(LEVEL) + 1, Long.BYTES, NONE);
    putChild(Long.MIN_VALUE, child.page.pageNumber());
  }

  private void moveEntries(int fromSlot, Node target) {
    target.page.putShort(FORMAT, page.getShort(FORMAT));
    target.format(page.getShort(LEVEL), width(), next());
    page.copyTo(offset(fromSlot), target.page, ENTRIES, usedBytes() - offset(fromSlot));
    target.page.putInt(COUNT, count() - fromSlot);
    page.putInt(COUNT, fromSlot);
  }

  private void format(int level, int width, long next) {
    page.putShort(LEVEL, (short) level);
    page.putInt(COUNT, 0);
    page.putInt(WIDTH, width);
    page.putLong(NEXT, next);
  }

  /** Returns the offset of a key's entry, after making one if there was none. */
  private int makeEntry(long key) {
    int slot = search(key);
    int offset = offset(slot);
    if (!holds(slot, key)) {
      page.copyWithin(offset, offset(slot + 1), usedBytes() - offset);
      page.putLong(offset, key);
      page.putInt(COUNT, count() + 1);
    }
    return offset;
  }

  private int offset(int slot) {
    return ENTRIES + slot * (Long.BYTES + width());
  }
}
