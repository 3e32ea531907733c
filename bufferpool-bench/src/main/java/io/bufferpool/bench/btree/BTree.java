package io.bufferpool.bench.btree;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolStats;
import io.bufferpool.bench.log.RedoLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A durable B+tree from long keys to values of one size. Thread-safe: each thread reads and writes
 * through a {@link Session} of its own.
 *
 * <p>After a crash the tree has every change up to some point in the log, which is no earlier than
 * the last {@link #commit}. There are no transactions, and pages are never merged or freed.
 */
public final class BTree implements Closeable {
  private final RedoLog log;
  private final TreeLog records;
  private final RedoBound redo;
  private final BufferPool pool;
  private final PagedFile file;
  private final int valueBytes;
  private boolean closed;

  private BTree(RedoLog log, BufferPool pool, PagedFile file, int valueBytes) {
    this.log = log;
    this.redo = new RedoBound(pool, log);
    this.records = new TreeLog(log, redo);
    this.pool = pool;
    this.file = file;
    this.valueBytes = valueBytes;
  }

  /**
   * Opens and recovers a tree, or makes one if both stores are empty. The tree builds its own pool,
   * and closes that and the stores, also if this method throws. Blocks on I/O.
   *
   * @param settings of the pool, whose page size must be the one that the tree was made with
   * @throws IllegalArgumentException if four values do not fit a page, or the tree has other sizes
   * @throws IOException if a store fails or holds something else, or the pool sees that its pages have another size
   */
  public static BTree open(
      BufferPool.Builder settings, PageStore dataStore, PageStore logStore, int valueBytes)
      throws IOException {
    return open(settings, dataStore, logStore, valueBytes, /* withLsn= */ false);
  }

  /**
   * As {@link #open}, for a tree whose pages keep their LSNs. Its log needs one image of a page for each checkpoint, or
   * none if the settings have a double-write file. Such a tree always needs its own log, and is always opened by this
   * method.
   */
  public static BTree openWithLsns(
      BufferPool.Builder settings, PageStore dataStore, PageStore logStore, int valueBytes)
      throws IOException {
    return open(settings, dataStore, logStore, valueBytes, /* withLsn= */ true);
  }

  private static BTree open(
      BufferPool.Builder settings,
      PageStore dataStore,
      PageStore logStore,
      int valueBytes,
      boolean withLsn)
      throws IOException {
    BufferPool pool = null;
    try {
      RedoLog log = RedoLog.open(logStore);
      pool = settings.writeAheadLog(log).build();
      int max = Node.maxValueBytes(pool.pageSize(), withLsn);
      if (valueBytes < 0 || valueBytes > max) {
        throw new IllegalArgumentException(
            "valueBytes is " + valueBytes + "; give 0 to " + max + ", or larger pages");
      }
      FileOptions checksummed = FileOptions.defaults().withHook(PageHook.crc32c(Node.CHECKSUM));
      checkStoredFormat(dataStore, withLsn);
      PagedFile file = pool.open(
          dataStore, withLsn ? checksummed.withLsnAt(pool.pageSize() - Long.BYTES) : checksummed);
      BTree tree = new BTree(log, pool, file, valueBytes);
      tree.recover(withLsn);
      return tree;
    } catch (IOException | RuntimeException e) {
      try (logStore;
          dataStore) {
        if (pool != null) {
          pool.abandon();
        }
      } catch (IOException closing) {
        e.addSuppressed(closing);
      }
      throw e;
    }
  }

  /** Looks at the root's header in the store, since even a torn root has the right format. */
  private static void checkStoredFormat(PageStore dataStore, boolean withLsn) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(Long.BYTES);
    for (int count = 1; count > 0 && header.hasRemaining(); ) {
      count = dataStore.read(header, header.position());
    }
    if (header.getLong(0) != 0 && (header.get(Node.FORMAT) & ~Node.WITH_LSN) == 0) {
      checkFormat(header.get(Node.FORMAT) == Node.WITH_LSN, withLsn);
    }
  }

  static void checkFormat(boolean madeWithLsn, boolean withLsn) {
    if (madeWithLsn != withLsn) {
      throw new IllegalArgumentException("The tree was made "
          + (madeWithLsn
              ? "with LSNs in its pages; use openWithLsns"
              : "without LSNs in its pages; use open"));
    }
  }

  private void recover(boolean withLsn) throws IOException {
    records.recover(file, withLsn);
    if (file.pageCount() == 0) {
      try (PageCursor page = file.allocate()) {
        Node root = new Node(page);
        root.formatAsLeaf(valueBytes, withLsn);
        records.logImages(root);
      }
    }
    checkValueBytes();
    checkpoint();
    // Just after a checkpoint, only a double-write file can spare a page its image.
    try (PageCursor root = file.write(Node.ROOT)) {
      if (!withLsn && !root.needsFullImage()) {
        throw new IllegalArgumentException(
            "Redo without images goes by the pages' LSNs; use openWithLsns with a double-write file");
      }
    }
  }

  private void checkValueBytes() throws IOException {
    try (PageCursor page = file.read(Node.ROOT)) {
      Node node = new Node(page);
      while (!node.isLeaf()) {
        page.read(node.childFor(Long.MIN_VALUE));
      }
      if (node.width() != valueBytes) {
        throw new IllegalArgumentException("valueBytes is " + valueBytes
            + "; give the size that the tree was made with, " + node.width());
      }
    }
  }

  /** Returns a session, for one thread at a time. Never blocks. */
  public Session session() {
    return new Session(file, records, valueBytes);
  }

  /** Blocks until every change so far is durable. Until then its record takes heap. */
  public void commit() throws IOException {
    log.flushTo(log.currentLsn());
  }

  /** Writes the changed pages, beside running sessions, so that recovery can start from here. */
  public void checkpoint() throws IOException {
    log.setRedoPoint(pool.checkpoint());
  }

  /**
   * Keeps the log that a recovery would redo near a size, until the tree closes. Whenever the log is
   * longer, this call or a writer writes the oldest pages. At one and a half times the size, all
   * writers wait for that. {@link Long#MAX_VALUE} lifts the bound.
   *
   * @throws IllegalArgumentException if the size is negative
   */
  public void boundRedo(long bytes) throws IOException {
    redo.set(bytes);
  }

  /** Returns how much of the log a recovery would have to redo. Never blocks. */
  public long redoBytes() {
    return redo.redoBytes();
  }

  /**
   * Copies the tree and the log that it needs to two empty stores, beside running sessions. To restore it, open the
   * copies. Both are left open.
   */
  public void backUp(PageStore dataTarget, PageStore logTarget) throws IOException {
    long redoPoint = pool.redoLsn();
    file.copyTo(dataTarget);
    log.copyTo(logTarget, redoPoint);
  }

  /** Returns the size of the tree in pages. Never blocks. */
  public long pageCount() {
    return file.pageCount();
  }

  /** Returns the length of the log, with what is not yet committed. Never blocks. */
  public long logBytes() {
    return log.currentLsn();
  }

  /** Returns the counters of the tree's pool. Never blocks. */
  public PoolStats stats() {
    return pool.stats();
  }

  /** Closes the tree without writing anything, as a crash would. Stop the sessions first. */
  public synchronized void abandon() throws IOException {
    if (!closed) {
      closed = true;
      try (log) {
        pool.abandon();
      }
    }
  }

  /**
   * Makes a checkpoint and closes the tree. Stop the sessions first. If the checkpoint fails, the
   * tree closes all the same, and the next open recovers what was committed.
   */
  @Override
  public synchronized void close() throws IOException {
    try {
      if (!closed) {
        checkpoint();
      }
    } finally {
      abandon(); // After a checkpoint there is nothing left to write.
    }
  }
}
