package io.bufferpool.lucene;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.FSLockFactory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.OutputStreamIndexOutput;
import org.apache.lucene.util.IOUtils;

/**
 * A directory that reads and writes through a pool. Its files are Lucene's own, and open with any other directory. Merges and files that are read once go
 * through rings, so they evict little that searches need. It works with Lucene 9.12 and 10. Close the directory and its readers before the pool.
 */
public final class PooledDirectory extends FSDirectory {
  private static final int OUTPUT_BUFFER_BYTES = 8192;

  /** So many of the files that it has written stay open, so that their pages are still cached when a reader comes. */
  private static final int MAX_FRESH_FILES = 256;

  private final BufferPool pool;
  private final FileOptions writing;
  private final FileOptions reading;
  private final AtomicLong temporaries = new AtomicLong();

  /** Read-only handles on the files written last, oldest first. Guarded by itself. */
  private final Map<String, PagedFile> fresh = new LinkedHashMap<>();

  /** Opens a folder, which is created if it is missing. */
  public PooledDirectory(BufferPool pool, Path folder) throws IOException {
    this(pool, folder, FileOptions.defaults());
  }

  /**
   * Opens a folder, with options for all its files, such as direct I/O or a group.
   *
   * @throws IllegalArgumentException if the options have hooks or an LSN, which would change Lucene's bytes
   */
  public PooledDirectory(BufferPool pool, Path folder, FileOptions options) throws IOException {
    super(folder, FSLockFactory.getDefault());
    if (!options.hooks().isEmpty() || options.lsnOffset().isPresent()) {
      throw new IllegalArgumentException(
          "Lucene's files have no room for hooks or LSNs, and keep checksums of their own: options="
              + options);
    }
    this.pool = Objects.requireNonNull(pool, "pool");
    this.writing =
        options.withUnlogged(true).withLazyForce(true).withCreateNew(!options.readOnly());
    this.reading = writing.withCreateNew(false).withReadOnly(true);
  }

  @Override
  public IndexInput openInput(String name, IOContext context) throws IOException {
    ensureOpen();
    ensureCanRead(name);
    Path path = directory.resolve(name);
    Advice advice = Advice.of(context);
    PagedFile file = pool.open(path, reading);
    if (advice.preload()) {
      file.prefetch(0, file.pageCount());
    }
    return new PooledInput(
        "PooledInput(path=\"" + path + "\")",
        file,
        0,
        file.size(),
        advice.ring(),
        /* owner= */ null);
  }

  @Override
  public IndexOutput createOutput(String name, IOContext context) throws IOException {
    ensureOpen();
    FileOptions options = writing;
    // Only the base class can take a name off this list.
    if (getPendingDeletions().contains(name)) {
      super.createOutput(name, context).close();
      options = writing.withCreateNew(false);
    }
    return output(name, context, options);
  }

  @Override
  public IndexOutput createTempOutput(String prefix, String suffix, IOContext context)
      throws IOException {
    ensureOpen();
    while (true) {
      String name = getTempFileName(prefix, suffix, temporaries.getAndIncrement());
      try {
        if (!getPendingDeletions().contains(name)) {
          return output(name, context, writing);
        }
      } catch (FileAlreadyExistsException e) { // The next number may be free.
      }
    }
  }

  private IndexOutput output(String name, IOContext context, FileOptions options)
      throws IOException {
    Path path = directory.resolve(name);
    if (options.readOnly()) {
      throw new AccessDeniedException(
          path.toString(), null, "the directory's options are read-only");
    }
    Ring ring = Advice.of(context).ring();
    if (isFresh(name) && Files.notExists(path)) {
      dropFresh(name); // Another directory has deleted it, and a sync must not find the old file.
    }
    PagedFile file = pool.open(path, options);
    return new OutputStreamIndexOutput(
        "PooledOutput(path=\"" + path + "\")",
        name,
        new PageStream(file, ring, () -> {
          // A file too short for a footer is no part of an index, and not worth a descriptor.
          if (ring == Ring.NEVER && file.size() >= CodecUtil.footerLength()) {
            keepFresh(name);
          }
        }),
        OUTPUT_BUFFER_BYTES);
  }

  private void keepFresh(String name) throws IOException {
    PagedFile handle;
    try {
      handle = pool.open(directory.resolve(name), reading);
    } catch (NoSuchFileException e) {
      return; // It was deleted while it was being written.
    }
    List<PagedFile> going = new ArrayList<>();
    synchronized (fresh) {
      going.add(isOpen ? fresh.put(name, handle) : handle);
      if (fresh.size() > MAX_FRESH_FILES) {
        going.add(fresh.remove(fresh.keySet().iterator().next()));
      }
    }
    IOUtils.close(going);
  }

  private boolean isFresh(String name) {
    synchronized (fresh) {
      return fresh.containsKey(name);
    }
  }

  private void dropFresh(String name) throws IOException {
    PagedFile handle;
    synchronized (fresh) {
      handle = fresh.remove(name);
    }
    IOUtils.close(handle);
  }

  /** A file that is still open goes through the pool, which keeps its lock that way. */
  @Override
  protected void fsync(String name) throws IOException {
    PagedFile handle;
    synchronized (fresh) {
      handle = fresh.get(name);
    }
    if (handle == null || Files.notExists(directory.resolve(name))) {
      super.fsync(name);
      return;
    }
    try {
      handle.flush();
    } catch (IllegalStateException closedMeanwhile) {
      super.fsync(name);
    }
  }

  @Override
  public void deleteFile(String name) throws IOException {
    dropFresh(name);
    super.deleteFile(name);
    dropFresh(name); // Its output may have closed meanwhile.
  }

  @Override
  public void rename(String source, String target) throws IOException {
    dropFresh(source);
    dropFresh(target);
    super.rename(source, target);
  }

  @Override
  public synchronized void close() throws IOException {
    List<PagedFile> going;
    synchronized (fresh) {
      isOpen = false;
      going = List.copyOf(fresh.values());
      fresh.clear();
    }
    try {
      IOUtils.close(going);
    } finally {
      super.close();
    }
  }
}
