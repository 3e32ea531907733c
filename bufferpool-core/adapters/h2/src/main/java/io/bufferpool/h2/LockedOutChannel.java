package io.bufferpool.h2;

import io.bufferpool.FileInUseException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import org.h2.store.fs.FileBaseDefault;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a file that somebody else has locked. H2 opens a file and then tries its lock, and only a refusal there
 * gives its own "already in use".
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // It has no state.
final class LockedOutChannel extends FileBaseDefault {
  private final FileInUseException refusal;

  LockedOutChannel(FileInUseException refusal) {
    this.refusal = refusal;
  }

  @Override
  public @Nullable FileLock tryLock(long position, long size, boolean shared) {
    return null;
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    throw refusal;
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    throw refusal;
  }

  @Override
  public long size() throws IOException {
    throw refusal;
  }

  @Override
  protected void implTruncate(long size) throws IOException {
    throw refusal;
  }
}
