package io.bufferpool.bench.store;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A store of any fixed length that does no I/O. A read leaves the frame's bytes as they are, and a write is dropped.
 */
public final class NoIoStore implements PageStore {
  private final long size;

  /** Makes one of a length in bytes. */
  public NoIoStore(long size) {
    this.size = size;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int read(ByteBuffer target, long position) {
    if (position >= size) {
      return -1;
    }
    int count = (int) Math.min(target.remaining(), size - position);
    target.position(target.position() + count);
    return count;
  }

  @Override
  public int write(ByteBuffer source, long position) {
    return read(source, position);
  }

  @Override
  public void force() {}

  @Override
  public void truncate(long newSize) throws IOException {
    throw new IOException("this store has a fixed length");
  }

  @Override
  public void close() {}
}
