package io.bufferpool.lucene;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.FSLockFactory;
import org.apache.lucene.store.FileSwitchDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.LockFactory;
import org.apache.lucene.store.OutputStreamIndexOutput;

/**
 * A directory that reads and writes through a pool. Its files are Lucene's own, and open with any other directory.
 * Merges and files that are read once go through rings, so they evict little that searches need. It works with
 * Lucene 9.12 and 10. Close the directory and its readers before the pool.
 */
public final class PooledDirectory extends FSDirectory {
  private static final int OUTPUT_BUFFER_BYTES = 8192;

  private final BufferPool pool;
  private final FileOptions writing;
  private final FileOptions reading;
  private final AtomicLong temporaries = new AtomicLong();
  private final ReadHandles handles;

  /** The read in readingOptions pairs with the write in setNodeCopies. */
  private volatile Set<String> copiedExtensions = Set.of();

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
    this(pool, folder, options, FSLockFactory.getDefault());
  }

  /**
   * Opens a folder, with options for all its files and a factory for Lucene's {@code write.lock}.
   *
   * @throws IllegalArgumentException if the options have hooks or an LSN, which would change Lucene's bytes
   */
  public PooledDirectory(BufferPool pool, Path folder, FileOptions options, LockFactory locks)
      throws IOException {
    super(folder, locks);
    if (!options.hooks().isEmpty() || options.lsnOffset().isPresent()) {
      throw new IllegalArgumentException(
          "Lucene's files have no room for hooks or LSNs, and keep checksums of their own: options="
              + options);
    }
    this.pool = Objects.requireNonNull(pool, "pool");
    FileOptions both = options.withUnlogged(true).withLazyForce(true);
    this.writing = both.withNodeCopies(false).withCreateNew(!options.readOnly());
    this.reading = both.withCreateNew(false).withReadOnly(true);
    this.handles = ReadHandles.of(pool);
  }

  /**
   * Gives each node {@linkplain FileOptions#withNodeCopies its own copies} of the files with these extensions, such as
   * {@code tim} and {@code tip}. Call it before you open a reader, because a file that is open stays as it is.
   */
  public void setNodeCopies(Set<String> extensions) {
    copiedExtensions = Set.copyOf(extensions);
  }

  private FileOptions readingOptions(String name) {
    return copiedExtensions.contains(FileSwitchDirectory.getExtension(name))
        ? reading.withNodeCopies(true)
        : reading;
  }

  @Override
  public IndexInput openInput(String name, IOContext context) throws IOException {
    ensureOpen();
    ensureCanRead(name);
    Path path = directory.resolve(name);
    Advice advice = Advice.of(context);
    ReadHandles.Handle handle = handles.open(path, readingOptions(name));
    return PooledInput.open("PooledInput(path=\"" + path + "\")", handle.file, handle, advice);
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
    Advice advice = Advice.of(context);
    PagedFile file = pool.open(path, options);
    handles.fresh().drop(path); // Other code has deleted the file that had this name.
    return new OutputStreamIndexOutput(
        "PooledOutput(path=\"" + path + "\")",
        name,
        new PageStream(file, advice, () -> {
          // A file too short for a footer is no part of an index, and not worth a descriptor.
          // Pages that were written are no node's copies, so a file with copies is read anew.
          if (advice.ring() == Ring.NEVER
              && file.size() >= CodecUtil.footerLength()
              && !readingOptions(name).nodeCopies()) {
            handles.closeAndKeep(file, path, reading, this);
          } else {
            file.close();
          }
        }),
        OUTPUT_BUFFER_BYTES);
  }

  @Override
  public void deleteFile(String name) throws IOException {
    Path path = directory.resolve(name);
    handles.fresh().drop(path);
    super.deleteFile(name);
    handles.fresh().drop(path); // Its output may have closed meanwhile.
  }

  @Override
  public void rename(String source, String target) throws IOException {
    handles.fresh().drop(directory.resolve(source));
    handles.fresh().drop(directory.resolve(target));
    super.rename(source, target);
  }

  boolean isClosed() {
    return !isOpen;
  }

  @Override
  public synchronized void close() throws IOException {
    isOpen = false;
    handles.fresh().dropAllOf(this);
    super.close();
  }
}
