package io.bufferpool.internal.write;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Workers;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/** The background writers of a pool's open files, and what they have in common. */
public final class Writers {
  final PageWriter writer;
  final Workers workers;
  final Descriptors descriptors;
  final DirtyLimit limit;
  final LongToIntFunction nodeOf;

  private final boolean enabled;

  private final Consumer<? super IOException> errorListener;
  private final AtomicBoolean reportedNoThread = new AtomicBoolean();

  /** By the id of the file. Changed under this lock. */
  private volatile AtomicReferenceArray<@Nullable WriteBehind> byId =
      new AtomicReferenceArray<>(16);

  /**
   * Makes none yet.
   *
   * @param enabled false if no thread of the pool's may write by itself
   * @param nodeOf gives the node on which the writer of a frame should run, or -1 for any
   */
  public Writers(
      PageWriter writer,
      Workers workers,
      Descriptors descriptors,
      DirtyLimit limit,
      boolean enabled,
      LongToIntFunction nodeOf,
      Consumer<? super IOException> errorListener) {
    this.writer = writer;
    this.workers = workers;
    this.descriptors = descriptors;
    this.limit = limit;
    this.enabled = enabled;
    this.nodeOf = nodeOf;
    this.errorListener = errorListener;
  }

  synchronized void opened(CachedFile file) {
    var all = byId;
    if (file.id() >= all.length()) {
      var larger = new AtomicReferenceArray<@Nullable WriteBehind>(2 * file.id());
      for (int id = 0; id < all.length(); id++) {
        larger.set(id, all.get(id));
      }
      byId = larger;
    }
    byId.set(file.id(), new WriteBehind(this, file));
  }

  void closing(CachedFile file) {
    WriteBehind last;
    synchronized (this) {
      last = byId.getAndSet(file.id(), null);
    }
    if (last != null) {
      limit.unlist(last);
    }
  }

  /** Returns a file's writer, or null if the file has closed. */
  public @Nullable WriteBehind of(CachedFile file) {
    var all = byId;
    WriteBehind found = file.id() < all.length() ? all.get(file.id()) : null;
    return found != null && found.file().equals(file) ? found : null;
  }

  /** Tells whether the pool was built to work ahead of its misses. */
  public boolean isEnabled() {
    return enabled;
  }

  /** Tells whether a page that is handed to a writer now would soon be on its way. */
  public boolean areAvailable() {
    return enabled && !workers.isExhausted();
  }

  /** Is told that a clean page has turned dirty in a frame. It is quick, and never throws. */
  public void dirtied(CachedFile file, long address) {
    WriteBehind own = limit.isSet() ? of(file) : null;
    if (own != null) {
      limit.dirtied(own, address);
    }
  }

  /** Is told that a write has given pages back unwritten. It is quick, and never throws. */
  public void dirtiedAgain(CachedFile file) {
    WriteBehind own = limit.isSet() ? of(file) : null;
    if (own != null) {
      limit.dirtiedAgain(own);
    }
  }

  /**
   * Tells whether the dirty limit keeps a page from being changed now.
   *
   * @param page a negative number for a page that is yet to be added
   */
  public boolean bar(CachedFile file, long page) {
    WriteBehind own = limit.isOver() ? of(file) : null;
    return own != null
        && !PageState.isDirty(file.table().state(page))
        && !own.isBlockedByHolds()
        && limit.binds(file)
        && !file.extent().isClosing()
        && !file.durability().hasFailed();
  }

  /**
   * Waits until the dirty limit no longer bars a page. It waits only for the file's own writes. A write that fails ends
   * the wait too, since the writer could otherwise never go on.
   *
   * @param forEachWrite whether the time starts again whenever a write ends
   * @return false if the time runs out
   */
  public boolean awaitRoom(CachedFile file, long page, long nanos, boolean forEachWrite)
      throws IOException {
    Deadline deadline = new Deadline(nanos);
    long since = Host.nanoTime();
    for (WriteBehind own = of(file); own != null && bar(file, page); own = of(file)) {
      WriteBehind awaited = own;
      long ended = file.io().writesEnded();
      own.urge();
      if (own.failureSince(since) != null) {
        return true;
      } else if (nanos > 0 && workers.isExhausted() && !file.io().isWriting()) {
        return writeAny(own);
      } else if (!file.io()
          .await(
              () -> file.io().writesEnded() != ended
                  || awaited.failureSince(since) != null
                  || !bar(file, page),
              deadline)) {
        return false;
      } else if (forEachWrite) {
        deadline.restart(nanos);
      }
    }
    return true;
  }

  /** The pool has no thread for the file's writer, so the waiting thread makes one write itself. */
  private static boolean writeAny(WriteBehind own) throws IOException {
    CachedFile file = own.file();
    long page = file.dirty().next(0);
    while (page != PageTable.NONE && !PageState.isWritable(file.table().state(page))) {
      page = file.dirty().next(page + 1);
    }
    if (page != PageTable.NONE) {
      own.writeHere(page, VictimLine.CAPACITY, WriteCause.BACKGROUND);
    }
    return true;
  }

  void reportNoThread() {
    Throwable refusal = workers.refusal();
    if (refusal != null && reportedNoThread.compareAndSet(false, true)) {
      report(new IOException("No thread could start to write pages in the background", refusal));
    }
  }

  void report(IOException error) {
    try {
      errorListener.accept(error);
    } catch (RuntimeException | Error e) {
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.WARNING, "The error listener threw", e);
    }
  }
}
