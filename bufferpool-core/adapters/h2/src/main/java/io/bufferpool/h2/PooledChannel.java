package io.bufferpool.h2;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonWritableChannelException;
import org.h2.store.fs.FileBaseDefault;

/** A paged file's channel that keeps to H2's open mode, and gives up the file when it closes. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // Positional calls share no state.
final class PooledChannel extends FileBaseDefault {
  private final FileChannel pages;
  private final int pageSize;
  private final boolean readOnly;
  private final boolean forceEachWrite;
  private final Closeable file;

  PooledChannel(
      FileChannel pages, int pageSize, boolean readOnly, boolean forceEachWrite, Closeable file) {
    this.pages = pages;
    this.pageSize = pageSize;
    this.readOnly = readOnly;
    this.forceEachWrite = forceEachWrite;
    this.file = file;
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    return pages.read(target, position);
  }

  /**
   * Writes the last page after all the others. H2 takes a chunk with a header and a footer to be
   * whole, and the pool may pass the pages of one write to the file in any order.
   */
  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    checkWritable();
    int length = source.remaining();
    int body = (int) Math.max(0, (position + length - 1) / pageSize * pageSize - position);
    pages.write(source.slice(source.position(), body), position);
    source.position(source.position() + body);
    pages.write(source, position + body);
    if (forceEachWrite) {
      pages.force(true);
    }
    return length;
  }

  @Override
  public long size() throws IOException {
    return pages.size();
  }

  @Override
  protected void implTruncate(long size) throws IOException {
    checkWritable();
    pages.truncate(size);
  }

  @Override
  public void force(boolean metaData) throws IOException {
    pages.force(metaData);
  }

  /** Keeps this process's channels apart. The pool has locked the file against other processes. */
  @Override
  public FileLock tryLock(long position, long size, boolean shared) throws IOException {
    if (!shared) {
      checkWritable();
    }
    return pages.tryLock(position, size, shared);
  }

  @Override
  protected void implCloseChannel() throws IOException {
    try (file) {
      pages.close();
    }
  }

  private void checkWritable() {
    if (readOnly) {
      throw new NonWritableChannelException();
    }
  }
}
