package io.bufferpool.bench.compare;

import io.bufferpool.PageStore;
import io.bufferpool.bench.store.NoIoStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A store whose writes block, and whose reads do nothing. It records the first long of each page that is written. */
final class SlowWriteStore implements PageStore {
  private final NoIoStore empty;
  private final Map<Long, Long> firstLongs = new ConcurrentHashMap<>();
  private volatile long latencyNanos;

  SlowWriteStore(long pages, long latencyNanos) {
    this.empty = new NoIoStore(pages * DataFile.PAGE_SIZE);
    this.latencyNanos = latencyNanos;
  }

  /** Lets later writes end at once. */
  void hurry() {
    latencyNanos = 0;
  }

  /** Returns the first long of each page that was written, by its position. */
  Map<Long, Long> firstLongs() {
    return firstLongs;
  }

  @Override
  public long size() {
    return empty.size();
  }

  @Override
  public int read(ByteBuffer target, long position) {
    return empty.read(target, position);
  }

  @Override
  public int write(ByteBuffer source, long position) {
    DataFile.block(latencyNanos);
    ByteBuffer pages = source.slice().order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 0; at < pages.limit(); at += DataFile.PAGE_SIZE) {
      firstLongs.put(position + at, pages.getLong(at));
    }
    return empty.write(source, position);
  }

  @Override
  public void force() {}

  @Override
  public void truncate(long size) throws IOException {
    empty.truncate(size);
  }

  @Override
  public void close() {}
}
