package io.bufferpool.bench.compare;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.LockSupport;

/** Files in which each aligned long holds its own position, below a tag that writers may change. */
public final class DataFile {
  public static final int PAGE_SIZE = 8192;
  public static final int PAGE_SHIFT = 13;

  static final int TAG_SHIFT = 40;

  private DataFile() {}

  /** Returns a long of the file without its tag. */
  public static long untagged(long value) {
    return value & ((1L << TAG_SHIFT) - 1);
  }

  /** Returns the offset in its page of a position. */
  public static int offset(long position) {
    return (int) position & (PAGE_SIZE - 1);
  }

  static void create(Path path, long pages) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(16 * PAGE_SIZE);
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
      for (long at = 0, end = pages * PAGE_SIZE; at < end; ) {
        fill(buffer.clear().limit((int) Math.min(buffer.capacity(), end - at)), at);
        at += channel.write(buffer.flip(), at);
      }
      channel.force(false); // So that the kernel's write-back does not run beside the timing.
    }
  }

  /**
   * Returns a store with the same contents and no file, for pools too large to have both. It drops what is written to
   * it.
   *
   * @param latencyNanos how long each transfer blocks
   */
  static PageStore generated(long pages, long latencyNanos) {
    return new PageStore() {
      @Override
      public long size() {
        return pages * PAGE_SIZE;
      }

      @Override
      public int read(ByteBuffer target, long position) {
        block(latencyNanos);
        int count = target.remaining();
        fill(target, position);
        return count;
      }

      @Override
      public int write(ByteBuffer source, long position) {
        block(latencyNanos);
        int count = source.remaining();
        source.position(source.limit());
        return count;
      }

      @Override
      public void force() {}

      @Override
      public void truncate(long size) throws IOException {
        throw new IOException("a generated store cannot be cut");
      }

      @Override
      public void close() {}
    };
  }

  static void block(long nanos) {
    for (long left = nanos, end = System.nanoTime() + nanos;
        left > 0;
        left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }

  private static void fill(ByteBuffer buffer, long position) {
    buffer.order(ByteOrder.LITTLE_ENDIAN);
    for (long at = position; buffer.hasRemaining(); at += Long.BYTES) {
      buffer.putLong(at);
    }
  }
}
