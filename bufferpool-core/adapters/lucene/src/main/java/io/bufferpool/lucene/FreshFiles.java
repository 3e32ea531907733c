package io.bufferpool.lucene;

import io.bufferpool.FileOptions;
import io.bufferpool.lucene.ReadHandles.Handle;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The files of one pool that have been written and not yet read. A pool drops a file's pages with its last handle,
 * so each of these keeps a handle until its first reader takes it over.
 *
 * <p>While there are any, a thread looks at them once a second. It closes those that nobody came for, and those that
 * other code has changed or deleted, which gives their space back. Handles are closed under the monitor, so a reader
 * that finds no handle here finds no old pages in the pool either.
 */
final class FreshFiles {
  static final int MAX_FILES = 64;

  private static final long MAX_AGE_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final long CHECK_MILLIS = 1000;

  private record Kept(Path path, Handle handle, PooledDirectory owner, long since) {}

  /** Oldest first. Guarded by this object, as is the watcher. */
  private final Deque<Kept> files = new ArrayDeque<>();

  private @Nullable Thread watcher;

  /** Takes over a handle. */
  synchronized void keep(Path path, Handle handle, PooledDirectory owner) {
    files.add(new Kept(path, handle, owner, System.nanoTime()));
    if (owner.isClosed()) {
      dropAllOf(owner);
      return;
    }
    if (files.size() > MAX_FILES) {
      IOUtils.closeWhileHandlingException(files.remove().handle());
    }
    if (watcher == null) {
      Thread thread = new Thread(null, this::watch, "bufferpool-lucene-fresh-files", 0, false);
      thread.setDaemon(true);
      thread.start();
      watcher = thread;
    }
  }

  /** Hands over the handle on a file. If it is of another state or has other options, it is closed instead. */
  synchronized @Nullable Handle take(Stamp stamp, FileOptions options) {
    for (Iterator<Kept> each = files.descendingIterator(); each.hasNext(); ) {
      Handle handle = each.next().handle();
      if (handle.stamp.identity().equals(stamp.identity())) {
        each.remove();
        if (handle.stamp.equals(stamp) && handle.options.equals(options)) {
          return handle;
        }
        IOUtils.closeWhileHandlingException(handle);
      }
    }
    return null;
  }

  void drop(Path path) {
    dropIf(kept -> kept.path().equals(path));
  }

  @SuppressWarnings("ReferenceEquality")
  synchronized void dropAllOf(PooledDirectory owner) {
    dropIf(kept -> kept.owner() == owner);
    if (files.isEmpty()) {
      notifyAll(); // The watcher ends now, so that it does not outlive the last directory.
    }
  }

  private synchronized void dropIf(Predicate<Kept> test) {
    for (Iterator<Kept> each = files.iterator(); each.hasNext(); ) {
      Kept kept = each.next();
      if (test.test(kept)) {
        each.remove();
        IOUtils.closeWhileHandlingException(kept.handle());
      }
    }
  }

  private void watch() {
    for (List<Kept> seen = awaitCheck(); !seen.isEmpty(); seen = awaitCheck()) {
      for (Kept kept : seen) { // Outside the monitor, since a file system may stall.
        if (System.nanoTime() - kept.since() > MAX_AGE_NANOS
            || !kept.handle().stamp.isAt(kept.path())) {
          dropIf(kept::equals);
        }
      }
    }
  }

  /** Returns the files to check. If there are none, the watcher has resigned. */
  @SuppressWarnings("WaitNotInLoop") // An early check does no harm.
  private synchronized List<Kept> awaitCheck() {
    try {
      if (!files.isEmpty()) {
        wait(CHECK_MILLIS);
      }
    } catch (InterruptedException e) {
      dropIf(kept -> true);
    }
    if (files.isEmpty()) {
      watcher = null;
    }
    return List.copyOf(files);
  }
}
