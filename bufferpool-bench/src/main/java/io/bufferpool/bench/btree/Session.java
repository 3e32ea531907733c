package io.bufferpool.bench.btree;

import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One thread's access to a {@link BTree}, by optimistic latch coupling. It reuses its cursors, and
 * holds no page between calls.
 *
 * <ol>
 *   <li>The way down only peeks, so it writes nothing that threads share.
 *   <li>A writer upgrades the peeks of the pages that it will change. An upgrade never waits, so
 *       writers cannot deadlock.
 *   <li>When a validation or an upgrade fails, the operation starts again from the root.
 *   <li>A put splits any full inner node on its way, so a parent always has room for one more child.
 *   <li>Nothing that can fail comes between a page's first change and its log record.
 * </ol>
 *
 * <p>Every operation blocks on I/O and on pages that are being changed, and throws {@link
 * IOException} if a store fails or a page is damaged. The tree's contents are then unchanged.
 */
public final class Session implements AutoCloseable {
  private static final int SPINS = 16;
  private static final long PAUSE_NANOS = 100_000;
  private static final int MAX_ATTEMPTS = 300_000; // At least 30 seconds of pauses.

  private final PagedFile file;
  private final TreeLog log;
  private final int valueBytes;
  private final MultiGet multiGet;
  private Node parent;
  private Node node;

  Session(PagedFile file, TreeLog log, int valueBytes) {
    this.file = file;
    this.log = log;
    this.valueBytes = valueBytes;
    this.multiGet = new MultiGet(file, valueBytes);
    this.parent = new Node(file.cursor());
    this.node = new Node(file.cursor());
  }

  /** Returns a copy of a key's value, or null if it has none. */
  public byte @Nullable [] get(long key) throws IOException {
    byte[] value = new byte[valueBytes];
    for (int attempt = 0; ; backOff(++attempt)) {
      if (tryDescend(key, /* stopIfFull= */ false)) {
        int slot = node.search(key);
        boolean found = node.holds(slot, key);
        if (found) {
          node.copyValue(slot, value);
        }
        if (node.page.validate()) {
          return found ? value : null;
        }
      }
    }
  }

  /**
   * Returns what {@link #get} would for each key, in the order of the keys, which may repeat. It is
   * no snapshot: each element is what its key had at some moment during the call.
   */
  public List<byte @Nullable []> getAll(long... keys) throws IOException {
    return multiGet.getAll(keys, this::get);
  }

  /**
   * Adds or replaces a key's value. Others see it at once; it is durable after {@link BTree#commit}.
   *
   * @throws IllegalArgumentException if the value is not of the tree's size
   */
  public void put(long key, byte[] value) throws IOException {
    checkSize("value", value);
    log.makeRoom();
    for (int attempt = 0; !tryPut(key, value); ) {
      backOff(++attempt);
    }
  }

  private boolean tryPut(long key, byte[] value) throws IOException {
    try {
      if (!tryDescend(key, /* stopIfFull= */ true) || !node.page.tryUpgrade()) {
        return false;
      }
      if (node.isLeaf() && (!node.isFull() || node.holds(node.search(key), key))) {
        node.put(key, value);
        log.logPut(node, key, value);
        return true;
      }
      if (node.page.pageNumber() == Node.ROOT) {
        growRoot();
      } else if (parent.page.tryUpgrade()) {
        split();
      }
      return false;
    } finally {
      release();
    }
  }

  /** Adds a level. The root's only child is as full as the root was, and the next attempt splits it. */
  private void growRoot() throws IOException {
    try (PageCursor page = file.allocate()) {
      Node child = new Node(page);
      node.pushDownInto(child);
      log.logImages(node, child);
    }
  }

  private void split() throws IOException {
    try (PageCursor page = file.allocate()) {
      Node right = new Node(page);
      node.splitInto(right);
      parent.putChild(right.key(0), page.pageNumber());
      log.logImages(parent, node, right);
    }
  }

  /**
   * Replaces a key's value if it equals the expected one, in one atomic step, and returns whether it
   * did. If the key is absent or has another value, the call holds no page and logs nothing.
   *
   * @throws IllegalArgumentException if either value is not of the tree's size
   */
  public boolean replace(long key, byte[] expected, byte[] value) throws IOException {
    checkSize("expected value", expected);
    checkSize("value", value);
    log.makeRoom();
    try {
      for (int attempt = 0; ; backOff(++attempt)) {
        if (tryDescend(key, /* stopIfFull= */ false)) {
          int slot = node.search(key);
          if (!node.holds(slot, key) || !node.valueEquals(slot, expected)) {
            if (node.page.validate()) {
              return false;
            }
          } else if (node.page.tryUpgrade()) { // The leaf is unchanged, so the comparison stands.
            node.put(key, value);
            log.logPut(node, key, value);
            return true;
          }
        }
      }
    } finally {
      release();
    }
  }

  private void checkSize(String name, byte[] value) {
    if (value.length != valueBytes) {
      throw new IllegalArgumentException(
          "The " + name + " has " + value.length + " bytes; give this tree exactly " + valueBytes);
    }
  }

  /** Removes a key, and returns whether it was there. Leaves are not merged, even when empty. */
  public boolean delete(long key) throws IOException {
    log.makeRoom();
    try {
      for (int attempt = 0;
          !tryDescend(key, /* stopIfFull= */ false) || !node.page.tryUpgrade(); ) {
        backOff(++attempt);
      }
      boolean found = node.remove(key);
      if (found) {
        log.logDelete(node, key);
      }
      return found;
    } finally {
      release();
    }
  }

  /**
   * Returns the first {@code limit} entries with keys from {@code first} to {@code last}, both
   * included. It is no snapshot, but it misses no key that is there throughout the call.
   *
   * @throws IllegalArgumentException if the limit is negative
   */
  public NavigableMap<Long, byte[]> scan(long first, long last, int limit) throws IOException {
    if (limit < 0) {
      throw new IllegalArgumentException("The limit is " + limit + "; give 0 or more");
    }
    NavigableMap<Long, byte[]> entries = new TreeMap<>();
    try {
      for (int attempt = 0; !tryReadLeaf(first); ) {
        backOff(++attempt);
      }
      // Keys only ever move right, so the walk need not hold one leaf while it takes the next.
      while (copyEntries(first, last, limit, entries) && node.next() != Node.NONE) {
        node.page.read(node.next());
      }
      return entries;
    } finally {
      release();
    }
  }

  /** Holds a key's leaf shared. */
  private boolean tryReadLeaf(long key) throws IOException {
    return tryDescend(key, /* stopIfFull= */ false) && node.page.tryShare();
  }

  /** Returns whether the next leaf is wanted too. */
  private boolean copyEntries(
      long first, long last, int limit, NavigableMap<Long, byte[]> entries) {
    for (int slot = node.search(first); slot < node.count(); slot++) {
      if (node.key(slot) > last || entries.size() == limit) {
        return false;
      }
      byte[] value = new byte[valueBytes];
      node.copyValue(slot, value);
      entries.put(node.key(slot), value);
    }
    return entries.size() < limit;
  }

  /**
   * Leaves {@code node} peeking at a key's leaf, or if asked at the first full node on the way, and
   * {@code parent} at the page above. The caller must still validate or upgrade {@code node}.
   */
  private boolean tryDescend(long key, boolean stopIfFull) throws IOException {
    node.page.peek(Node.ROOT);
    while (!node.isLeaf() && !(stopIfFull && node.isFull())) {
      long child = node.childFor(key);
      if (!node.page.validate()) { // The child's number may be garbage.
        return false;
      }
      Node spare = parent;
      parent = node;
      node = spare;
      node.page.peek(child);
      if (!parent.page.validate()) { // The child may have been split before the peek.
        return false;
      }
    }
    return true;
  }

  private void backOff(int attempts) throws IOException {
    release();
    if (attempts >= MAX_ATTEMPTS) {
      throw new IOException("Gave up after " + attempts
          + " attempts, each spoilt by a writer or an eviction; give the pool more frames");
    } else if (attempts > SPINS) {
      LockSupport.parkNanos(PAUSE_NANOS);
    } else {
      Thread.onSpinWait();
    }
  }

  private void release() {
    node.page.release();
    parent.page.release();
  }

  /** Closes the cursors, which publishes their hit counts. Never blocks. */
  @Override
  public void close() {
    node.page.close();
    parent.page.close();
    multiGet.close();
  }
}
