package io.bufferpool.lucene;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.Lock;
import org.apache.lucene.util.IOUtils;

/**
 * A read-only directory whose files are stores, such as the objects in a bucket, and which reads them through a pool.
 *
 * <p>Its files are fixed. For a later commit make another directory, and give it the same store objects for the files
 * that remain, so that the two share those pages. Close the directory and its readers before the pool.
 */
public final class StoreDirectory extends Directory {
  private final BufferPool pool;
  private final FileOptions options;
  private final NavigableMap<String, OpenFile> files = new TreeMap<>();

  /** Is set under this directory's monitor. The read in ensureOpen pairs with the write in close. */
  private volatile boolean closed;

  /** The directory's own handle keeps a file's pages cached, and its store open, from one input to the next. */
  private record OpenFile(PageStore store, PagedFile handle) {}

  /** As the other constructor, with the default options. */
  public StoreDirectory(BufferPool pool, Map<String, ? extends PageStore> stores)
      throws IOException {
    this(pool, stores, FileOptions.defaults());
  }

  /**
   * Opens each store in the pool, which asks for its size. The pool closes a store once the last directory and input
   * that use it are closed. If this throws, the stores that it had not yet opened stay the caller's to close.
   *
   * @param stores the files of a commit by their names, with its {@code segments_N}
   * @param options the options for all the files, which are made read-only
   * @throws IllegalArgumentException if the options have hooks or an LSN, for which Lucene's files have no room
   */
  public StoreDirectory(
      BufferPool pool, Map<String, ? extends PageStore> stores, FileOptions options)
      throws IOException {
    if (!options.hooks().isEmpty() || options.lsnOffset().isPresent()) {
      throw new IllegalArgumentException(
          "Lucene's files have no room for hooks or LSNs: options=" + options);
    }
    this.pool = Objects.requireNonNull(pool, "pool");
    this.options = options.withReadOnly(true);
    try {
      for (Map.Entry<String, PageStore> file :
          Map.<String, PageStore>copyOf(stores).entrySet()) {
        files.put(
            file.getKey(), new OpenFile(file.getValue(), pool.open(file.getValue(), this.options)));
      }
    } catch (IOException | RuntimeException | Error e) {
      IOUtils.closeWhileHandlingException(handles());
      throw e;
    }
  }

  @Override
  public String[] listAll() {
    ensureOpen();
    return files.keySet().toArray(String[]::new);
  }

  @Override
  public long fileLength(String name) throws IOException {
    return find(name).handle().size();
  }

  @Override
  public IndexInput openInput(String name, IOContext context) throws IOException {
    Advice advice = Advice.of(context);
    PagedFile file = newHandle(name);
    return PooledInput.open("PooledInput(name=\"" + name + "\")", file, file, advice);
  }

  /** Excludes a close, after which the pool would open a store that it had already closed. */
  private synchronized PagedFile newHandle(String name) throws IOException {
    return pool.open(find(name).store(), options);
  }

  private OpenFile find(String name) throws NoSuchFileException {
    ensureOpen();
    OpenFile file = files.get(name);
    if (file == null) {
      throw new NoSuchFileException(name);
    }
    return file;
  }

  @Override
  public Set<String> getPendingDeletions() {
    return Set.of();
  }

  @Override
  public IndexOutput createOutput(String name, IOContext context) {
    throw readOnly();
  }

  @Override
  public IndexOutput createTempOutput(String prefix, String suffix, IOContext context) {
    throw readOnly();
  }

  @Override
  public void deleteFile(String name) {
    throw readOnly();
  }

  @Override
  public void rename(String source, String target) {
    throw readOnly();
  }

  @Override
  public void sync(Collection<String> names) {
    throw readOnly();
  }

  @Override
  public void syncMetaData() {
    throw readOnly();
  }

  @Override
  public Lock obtainLock(String name) {
    throw readOnly();
  }

  private static UnsupportedOperationException readOnly() {
    return new UnsupportedOperationException(
        "A StoreDirectory is read-only. Write the index in another directory, and upload its files");
  }

  @Override
  protected void ensureOpen() {
    if (closed) {
      throw new AlreadyClosedException("This directory is closed");
    }
  }

  private List<PagedFile> handles() {
    return files.values().stream().map(OpenFile::handle).toList();
  }

  @Override
  public synchronized void close() throws IOException {
    if (!closed) {
      closed = true;
      IOUtils.close(handles());
    }
  }
}
