package io.bufferpool.bench.h2;

import io.bufferpool.BufferPool;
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
    Entry entry = entry(path, readOnly);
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
    Entry entry = byPath.get(path);
    if (entry == null) {
      return false;
    }
    entry.file.delete();
    byPath.remove(path);
    return true;
  }

  /** Returns false, having done nothing, if the source is not open. */
  synchronized boolean renameIfOpen(Path source, Path target, boolean replace) throws IOException {
    if (source.equals(target)) {
      return isOpen(source);
    }
    if (isOpen(target)) {
      throw new IOException(target + " is open; close it before replacing it");
    }
    Entry entry = byPath.get(source);
    if (entry == null) {
      return false;
    }
    if (!replace && Files.exists(target)) {
      throw new FileAlreadyExistsException(target.toString());
    }
    entry.file.rename(target);
    byPath.remove(source);
    byPath.put(target, entry);
    return true;
  }
}
