package io.bufferpool.bench.btree;

import io.bufferpool.CorruptPageException;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.log.RedoLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/**
 * The tree's log records: how they are written, and how they are redone.
 *
 * <pre>
 * IMAGES  page size (4), then for each page:  page (8) | length (4) | the bytes in use
 * PUT     page (8) | key (8) | value
 * DELETE  page (8) | key (8)
 * </pre>
 *
 * <p>A record survives a crash whole or not at all, so a split, which is one record, does too. The
 * methods that log are called after the change and before the release of its pages.
 */
final class TreeLog {
  private static final byte IMAGES = 1;
  private static final byte PUT = 2;
  private static final byte DELETE = 3;
  private static final byte[] NO_VALUE = {};

  private final RedoLog log;
  private final RedoBound redo;

  TreeLog(RedoLog log, RedoBound redo) {
    this.log = log;
    this.redo = redo;
  }

  /** Keeps the log to redo within its bound. A writer calls it before it takes any page. */
  void makeRoom() throws IOException {
    redo.keep();
  }

  void logPut(Node leaf, long key, byte[] value) {
    logChange(PUT, leaf, key, value);
  }

  void logDelete(Node leaf, long key) {
    logChange(DELETE, leaf, key, NO_VALUE);
  }

  private void logChange(byte kind, Node leaf, long key, byte[] value) {
    if (!leaf.page.needsFullImage()) {
      ByteBuffer record = ByteBuffer.allocate(1 + 2 * Long.BYTES + value.length);
      record.put(kind).putLong(leaf.page.pageNumber()).putLong(key).put(value);
      long lsn = log.append(record.flip());
      if (!leaf.page.needsFullImage()) { // Asked again: a checkpoint may have begun meanwhile.
        leaf.page.setLsn(lsn);
        return;
      }
    }
    logImages(leaf);
  }

  /** Logs whole pages as one record. */
  void logImages(Node... nodes) {
    int length = 1 + Integer.BYTES;
    for (Node node : nodes) {
      length += Long.BYTES + Integer.BYTES + node.usedBytes();
    }
    ByteBuffer record = ByteBuffer.allocate(length).put(IMAGES).putInt(nodes[0].page.pageSize());
    for (Node node : nodes) {
      record.putLong(node.page.pageNumber()).putInt(node.usedBytes());
      record.put(node.page.readOnlyBuffer().limit(node.usedBytes()));
    }
    long lsn = log.append(record.flip());
    for (Node node : nodes) {
      node.page.setLsn(lsn);
    }
  }

  /**
   * Redoes the log from its redo point.
   *
   * <p>Every page that changed after that point has an image after it, so each is rebuilt from the log alone, and it
   * does not matter whether the stored page is old, new or torn. A put or delete that comes before its page's first
   * image raced with the checkpoint. It is skipped: the image includes it.
   *
   * <p>Pages that keep their LSN need no such image, and under a double-write file have none. A put or delete is then
   * redone if the page is older. If the page is torn, its image follows.
   */
  void recover(PagedFile file, boolean withLsn) throws IOException {
    Set<Long> restored = new HashSet<>();
    log.replay((lsn, record) -> {
      try (PageCursor page = file.cursor()) {
        byte kind = record.get();
        switch (kind) {
          case IMAGES -> {
            checkPageSize(file.pageSize(), record.getInt());
            while (record.hasRemaining()) {
              redoImage(page, record, withLsn);
              page.setLsn(lsn);
              restored.add(page.pageNumber());
            }
          }
          case PUT, DELETE -> {
            long number = record.getLong();
            if (withLsn) {
              redoIfOlder(page, number, kind, record, lsn);
            } else if (restored.contains(number)) {
              page.write(number);
              redoChange(kind, new Node(page), record);
              page.setLsn(lsn);
            }
          }
          default ->
            throw new IOException("The record at LSN " + lsn + " is of kind " + kind
                + ", which no tree writes; open the tree with its own log");
        }
      }
    });
  }

  /** Redo with another page size would write images over the wrong parts of the file. */
  private static void checkPageSize(int given, int logged) {
    if (given != logged) {
      throw new IllegalArgumentException(
          "pageSize is " + given + "; give the size that the tree was made with, " + logged);
    }
  }

  private static void redoImage(PageCursor page, ByteBuffer record, boolean withLsn)
      throws IOException {
    long number = record.getLong();
    byte[] image = new byte[record.getInt()];
    record.get(image);
    BTree.checkFormat(image[Node.FORMAT] == Node.WITH_LSN, withLsn);
    page.overwrite(number);
    page.putBytes(0, image);
  }

  /** Dirties the page in either case, because a force that failed may have left it in the OS cache alone. */
  private static void redoIfOlder(
      PageCursor page, long number, byte kind, ByteBuffer record, long lsn) throws IOException {
    try {
      page.write(number);
    } catch (CorruptPageException torn) {
      return;
    }
    Node leaf = new Node(page);
    if (leaf.lsn() < lsn) {
      redoChange(kind, leaf, record);
    }
    page.setLsn(lsn);
  }

  private static void redoChange(byte kind, Node leaf, ByteBuffer record) {
    long key = record.getLong();
    if (kind == PUT) {
      byte[] value = new byte[record.remaining()];
      record.get(value);
      leaf.put(key, value);
    } else {
      leaf.remove(key);
    }
  }
}
