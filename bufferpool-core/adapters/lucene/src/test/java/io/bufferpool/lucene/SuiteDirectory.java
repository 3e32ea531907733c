package io.bufferpool.lucene;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.LockFactory;
import org.apache.lucene.store.NIOFSDirectory;

/**
 * The directory that Lucene's test framework makes by reflection, because {@code tests.directory} names it. It is on
 * a pool while {@link FormatSuitesTest} provides one. The suite for directories also gets it, as the other end of its
 * copies, and then it is a plain one.
 */
public final class SuiteDirectory extends FSDirectory {
  static volatile BufferPool pool;

  private final Directory inner;

  public SuiteDirectory(Path folder, LockFactory locks) throws IOException {
    super(folder, locks);
    inner = pool == null
        ? new NIOFSDirectory(folder, locks)
        : new PooledDirectory(pool, folder, FileOptions.defaults(), locks);
  }

  @Override
  public String[] listAll() throws IOException {
    return inner.listAll();
  }

  @Override
  public IndexInput openInput(String name, IOContext context) throws IOException {
    return inner.openInput(name, context);
  }

  @Override
  public IndexOutput createOutput(String name, IOContext context) throws IOException {
    return inner.createOutput(name, context);
  }

  @Override
  public IndexOutput createTempOutput(String prefix, String suffix, IOContext context)
      throws IOException {
    return inner.createTempOutput(prefix, suffix, context);
  }

  @Override
  public void deleteFile(String name) throws IOException {
    inner.deleteFile(name);
  }

  @Override
  public void rename(String source, String target) throws IOException {
    inner.rename(source, target);
  }

  @Override
  public synchronized Set<String> getPendingDeletions() throws IOException {
    return inner.getPendingDeletions();
  }

  @Override
  public synchronized void close() throws IOException {
    try (inner) {
      super.close();
    }
  }
}
