package io.bufferpool.h2;

import io.bufferpool.BufferPool;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.h2.message.DbException;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;
import org.jspecify.annotations.Nullable;

/**
 * The H2 file system behind {@code jdbc:h2:pool:PATH}. Files keep H2's own format.
 *
 * <p>Whatever touches a file that is open goes through the pool: closing another descriptor of it
 * would drop the pool's lock. The rest goes to the disk.
 */
public class PooledFilePath extends FilePathWrapper {
  /** Static, because H2 makes its paths by reflection. */
  private static final AtomicReference<@Nullable PooledFiles> MOUNTED = new AtomicReference<>();

  /** For H2. Programs call {@link #mount}. */
  public PooledFilePath() {}

  /**
   * Serves {@code pool:} paths from a pool, until the result is closed.
   * Close the databases first, then the result, then the pool.
   *
   * @throws IllegalStateException if a pool is mounted already
   */
  public static Closeable mount(BufferPool pool) {
    PooledFiles files = new PooledFiles(pool);
    if (!MOUNTED.compareAndSet(null, files)) {
      throw new IllegalStateException("H2 is on one pool at a time; close the earlier mount first");
    }
    // Never unregistered: H2 would take "pool:" for part of a relative file name.
    FilePath.register(new PooledFilePath());
    return () -> MOUNTED.compareAndSet(files, null);
  }

  @Override
  public String getScheme() {
    return "pool";
  }

  @Override
  public FileChannel open(String mode) throws IOException {
    return files().open(path(), mode);
  }

  @Override
  public InputStream newInputStream() throws IOException {
    return files().isOpen(path()) ? Channels.newInputStream(open("r")) : super.newInputStream();
  }

  @Override
  public OutputStream newOutputStream(boolean append) throws IOException {
    return files().isOpen(path())
        ? newFileChannelOutputStream(open("rw"), append)
        : super.newOutputStream(append);
  }

  @Override
  public void delete() {
    try {
      if (!files().deleteIfOpen(path())) {
        super.delete();
      }
    } catch (IOException e) {
      throw DbException.convertIOException(e, name);
    }
  }

  @Override
  public void moveTo(FilePath target, boolean replace) {
    try {
      if (!files().renameIfOpen(path(), ((PooledFilePath) target).path(), replace)) {
        super.moveTo(target, replace);
      }
    } catch (IOException e) {
      throw DbException.convertIOException(e, name);
    }
  }

  private Path path() {
    return Path.of(getBase().toRealPath().toString());
  }

  private PooledFiles files() throws IOException {
    PooledFiles files = MOUNTED.get();
    if (files == null) {
      throw new IOException(name + " needs a pool; call PooledFilePath.mount first");
    }
    return files;
  }
}
