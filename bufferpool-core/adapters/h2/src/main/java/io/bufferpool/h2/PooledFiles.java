package io.bufferpool.h2;

import io.bufferpool.BufferPool;
import io.bufferpool.FileInUseException;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The files that H2 has open, by real path. Each closes with the last of its channels. */
final class PooledFiles {
  private final BufferPool pool;
  private final Map<Path, Entry> byPath = new HashMap<>();

  private static final class Entry {
    final PagedFile file;
    final boolean readOnly;
    int channels;

    Entry(PagedFile file, boolean readOnly) {
      this.file = file;
      this.readOnly = readOnly;
    }
  }

  PooledFiles(BufferPool pool) {
    this.pool = pool;
  }

  /** Opens a channel in a mode of {@link java.io.RandomAccessFile}. */
  synchronized FileChannel open(Path path, String mode) throws IOException {
    if (!mode.matches("r|rw[sd]?")) {
      throw new IllegalArgumentException("The mode is '" + mode + "'; give r, rw, rws or rwd");
    }
    boolean readOnly = mode.equals("r");
    Entry entry;
    try {
      entry = entry(path, readOnly);
    } catch (FileInUseException e) {
      return new LockedOutChannel(e);
    }
    FileChannel pages = entry.file.channel();
    entry.channels++;
    boolean forced = mode.equals("rws") || mode.equals("rwd");
    return new PooledChannel(pages, pool.pageSize(), readOnly, forced, () -> release(entry));
  }

  private Entry entry(Path path, boolean readOnly) throws IOException {
    Entry entry = byPath.get(path);
    if (entry == null) {
      // H2 commits without forcing, and counts on a write to outlive the process.
      FileOptions options = FileOptions.defaults()
          .withReadOnly(readOnly)
          .withWriteThrough(!readOnly)
          .withUnlogged(true);
      entry = new Entry(pool.open(path, options), readOnly);
      byPath.put(path, entry);
    } else if (entry.readOnly && !readOnly) {
      throw new IOException(path + " is open read-only; close it before opening it for writing");
    }
    return entry;
  }

  private synchronized void release(Entry entry) throws IOException {
    if (--entry.channels == 0) {
      byPath.values().remove(entry);
      try {
        entry.file.close();
      } catch (IOException e) {
        // Only the pages of writes that failed are left, and H2 was told of those. It must be able
        // to open the file again.
        entry.file.abandon();
        throw e;
      }
    }
  }

  synchronized boolean isOpen(Path path) {
    return byPath.containsKey(path);
  }

  /** Returns false, having done nothing, if the file is not open. */
  synchronized boolean deleteIfOpen(Path path) throws IOException {
    if (!isOpen(path)) {
      return false;
    }
    pool.unlink(path);
    byPath.remove(path);
    return true;
  }

  /**
   * Returns false, having done nothing, if neither file is open. One that is replaced goes on working for its open
   * channels.
   */
  synchronized boolean renameIfOpen(Path source, Path target, boolean replace) throws IOException {
    if (source.equals(target) || !(isOpen(source) || isOpen(target))) {
      return isOpen(source);
    }
    if (!replace && Files.exists(target)) {
      throw new FileAlreadyExistsException(target.toString());
    }
    Entry entry = byPath.get(source);
    if (entry != null) {
      entry.file.flush();
    }
    pool.rename(source, target);
    byPath.remove(source);
    byPath.remove(target);
    if (entry != null) {
      byPath.put(target, entry);
      entry.file.flush();
    }
    return true;
  }
}
