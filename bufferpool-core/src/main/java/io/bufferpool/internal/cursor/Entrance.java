package io.bufferpool.internal.cursor;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Extent;
import io.bufferpool.internal.memory.Memory;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.table.HitPath;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One handle's way into a file's pages, which all of its cursors share. It keeps its hit path shut
 * whenever an access needs any further check, so closing, truncating, failing and observing cost hits
 * nothing.
 */
public final class Entrance {
  final CachedFile file;
  final Extent extent;
  final SlowPath slow;
  final HitPath hits;
  final boolean logged;
  final Runnable stillOpen = this::checkOpen;
  private final boolean readOnly;
  /**
   * The threads that have passed the dirty limit by an upgrade, which cannot wait. Each waits at its next move instead.
   * The hit path stays shut meanwhile, so that the move comes by here.
   */
  private final Set<Long> debtors = ConcurrentHashMap.newKeySet();

  private volatile boolean closed;
  private boolean shut;

  /** Never read. The rare store to it keeps the compiler from dropping a preload's loads. */
  int sink;

  public Entrance(CachedFile file, SlowPath slow, boolean readOnly) {
    this.readOnly = readOnly;
    this.file = file;
    this.extent = file.extent();
    this.slow = slow;
    this.hits = file.latches().newHitPath();
    this.logged = file.isLogged();
  }

  /** Makes one that belongs to no handle. Nobody would shut its hit path, so that never opens. */
  static Entrance ofChangeSet(CachedFile file, SlowPath slow) {
    Entrance entrance = new Entrance(file, slow, /* readOnly= */ false);
    entrance.shut = true;
    return entrance;
  }

  public CachedFile file() {
    return file;
  }

  /** Finds the arguments before it allocates, so that the compiler can drop the collector's barriers. */
  public Cursor newCursor() {
    Memory memory = slow.frames.memory();
    int row = slow.rowOfCaller();
    int batch = slow.firstBatch();
    return new Cursor(this, memory, row, batch);
  }

  /** Returns a new cursor on a new page at the file's end. */
  public Cursor allocate() throws IOException {
    checkOpen();
    Cursor cursor = newCursor();
    checkWritable();
    slow.allocate(cursor, slow.allocator);
    return cursor;
  }

  /** Opens or shuts the hit path. Call it after each change of what {@link #mayHit} depends on. */
  public synchronized void refresh() {
    hits.setOpen(mayHit(), !readOnly);
  }

  /** Notices, on a slow path, that the table has grown. */
  void refreshIfStale() {
    if (hits.isStale(mayHit())) {
      refresh();
    }
  }

  private boolean mayHit() {
    return !closed
        && !shut
        && !slow.observer.isOn()
        && !file.durability().hasFailed()
        && !extent.isRefusingHolds()
        && debtors.isEmpty();
  }

  /** Is told of a page that was taken exclusively with no look at the dirty limit. */
  void noteUpgrade(long page) {
    if (slow.writers.bar(file, page)) {
      debtors.add(Host.threadId());
      refresh();
    }
  }

  /** Tells whether the calling thread must wait for the dirty limit before any move. */
  boolean isInDebt() {
    if (debtors.isEmpty()) {
      return false;
    } else if (!slow.writers.bar(file, -1)) {
      debtors.clear();
    }
    return debtors.remove(Host.threadId());
  }

  public boolean isReadOnly() {
    return readOnly;
  }

  public boolean isClosed() {
    return closed;
  }

  public void setClosed(boolean value) {
    closed = value;
    refresh();
  }

  /** Tells whether a hold that was just taken may be kept. */
  boolean mayKeepHold(long page) {
    return extent.mayHold(page) && !closed && !file.durability().hasFailed();
  }

  public void checkOpen() {
    if (closed || extent.isClosing()) {
      throw file.closed();
    }
  }

  public void checkWritable() {
    if (readOnly) {
      throw new IllegalStateException(
          file + " is open read-only; open it without that option to change it");
    }
  }

  void consume(int sum) {
    if (sum == Integer.MIN_VALUE + 1) {
      sink++;
    }
  }
}
