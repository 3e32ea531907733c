package io.bufferpool.lucene;

import io.bufferpool.BufferPool;
import io.bufferpool.FileChangedException;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Opens index files for reading, for all the directories of one pool.
 *
 * <p>A pool caches a file once under all its names, with one set of options. So a file that another directory is
 * reading, as after a clone by hard links, is opened with the options of that directory.
 */
final class ReadHandles {
  /** The values are weak too, because each refers to its key. Directories and handles keep them alive. */
  private static final Map<BufferPool, WeakReference<ReadHandles>> BY_POOL = new WeakHashMap<>();

  private final BufferPool pool;
  private final FreshFiles fresh = new FreshFiles();

  /** The files that have a handle, by their identities. Guarded by this object, as are the entries. */
  private final Map<Object, Entry> entries = new HashMap<>();

  private static final class Entry {
    final FileOptions options;
    Stamp stamp;
    int handles;

    Entry(FileOptions options, Stamp stamp) {
      this.options = options;
      this.stamp = stamp;
    }
  }

  /** A read-only handle, with the state in which its file was opened. */
  final class Handle implements Closeable {
    final PagedFile file;
    final Stamp stamp;
    final FileOptions options;
    private boolean closed;

    private Handle(PagedFile file, Stamp stamp, FileOptions options) {
      this.file = file;
      this.stamp = stamp;
      this.options = options;
    }

    @Override
    public synchronized void close() throws IOException {
      if (!closed) {
        file.close();
        closed = true;
        leave(stamp);
      }
    }
  }

  private ReadHandles(BufferPool pool) {
    this.pool = pool;
  }

  static ReadHandles of(BufferPool pool) {
    synchronized (BY_POOL) {
      WeakReference<ReadHandles> known = BY_POOL.get(pool);
      ReadHandles handles = known == null ? null : known.get();
      if (handles == null) {
        handles = new ReadHandles(pool);
        BY_POOL.put(pool, new WeakReference<>(handles));
      }
      return handles;
    }
  }

  FreshFiles fresh() {
    return fresh;
  }

  /** Returns a handle on what the path names now. The first reader of a fresh file takes over its handle. */
  Handle open(Path path, FileOptions options) throws IOException {
    Stamp stamp = Stamp.of(path);
    Handle kept = fresh.take(stamp, options);
    return kept != null ? kept : open(path, options, stamp);
  }

  private Handle open(Path path, FileOptions wanted, Stamp stamp) throws IOException {
    Entry entry;
    Stamp before;
    synchronized (this) {
      entry = entries.computeIfAbsent(stamp.identity(), identity -> new Entry(wanted, stamp));
      entry.handles++;
      before = entry.stamp;
    }
    PagedFile file = null;
    try {
      file = pool.open(path, entry.options);
      if (!before.equals(stamp)) {
        dropOldPages(path, file, stamp);
        synchronized (this) {
          entry.stamp = stamp;
        }
      }
      return new Handle(file, stamp, entry.options);
    } catch (IOException | RuntimeException | Error e) {
      IOUtils.closeWhileHandlingException(file);
      leave(stamp);
      throw e;
    }
  }

  /** Handles a file that was overwritten in place while an input had it open. */
  private static void dropOldPages(Path path, PagedFile file, Stamp now) throws IOException {
    if (file.size() != now.size()) {
      throw new FileChangedException(path + " was overwritten while an input had it open: length="
          + now.size() + ", lengthBefore=" + file.size() + ". Close its readers first");
    }
    for (long page = 0; page < file.pageCount(); page++) {
      file.dontNeed(page);
    }
  }

  private synchronized void leave(Stamp stamp) {
    entries.computeIfPresent(
        stamp.identity(), (identity, entry) -> --entry.handles == 0 ? null : entry);
  }

  /** Closes the handle that has written a file, and keeps the file's pages cached for its first reader. */
  void closeAndKeep(PagedFile written, Path path, FileOptions options, PooledDirectory owner)
      throws IOException {
    PagedFile file;
    try {
      file = pool.open(path, options);
    } catch (IOException e) { // It was deleted meanwhile, for example. Its reader will find out.
      written.close();
      return;
    }
    Handle handle = null;
    try {
      written.close();
      handle = adopt(file, path, options);
    } finally {
      if (handle == null) {
        IOUtils.closeWhileHandlingException(file);
      }
    }
    if (handle != null) {
      fresh.keep(path, handle, owner);
    }
  }

  /** Returns null if the file cannot be watched for changes. */
  private @Nullable Handle adopt(PagedFile file, Path path, FileOptions options) {
    Stamp stamp;
    try {
      stamp = Stamp.afterBackdating(path);
    } catch (IOException e) {
      return null;
    }
    synchronized (this) {
      Entry entry =
          entries.computeIfAbsent(stamp.identity(), identity -> new Entry(options, stamp));
      entry.stamp = stamp;
      entry.handles++;
    }
    return new Handle(file, stamp, options);
  }
}
