package io.bufferpool.bench.compare;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

/** The file in {@code MappedByteBuffer}s, with no protection at all: the limit for hits. */
final class MappedFile implements PageCache {
  private static final int PART_SHIFT = 30;
  private static final int PART_BYTES = 1 << PART_SHIFT;

  private final ByteBuffer[] parts;

  MappedFile(Path path) throws IOException {
    try (FileChannel channel =
        FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      parts = new ByteBuffer[(int) ((channel.size() + PART_BYTES - 1) >>> PART_SHIFT)];
      for (int part = 0; part < parts.length; part++) {
        long start = (long) part << PART_SHIFT;
        long length = Math.min(PART_BYTES, channel.size() - start);
        parts[part] = channel
            .map(FileChannel.MapMode.READ_WRITE, start, length)
            .order(ByteOrder.LITTLE_ENDIAN);
      }
    }
  }

  @Override
  public long read(long[] positions) {
    long sum = 0;
    for (long position : positions) {
      sum += DataFile.untagged(get(position));
    }
    return sum;
  }

  @Override
  public long descend(long[] keys) {
    long sum = 0;
    for (long key : keys) {
      long next = TreeFile.ROOT;
      for (int level = 0; level < TreeFile.LEVELS; level++) {
        long position = next << DataFile.PAGE_SHIFT;
        next =
            search(parts[(int) (position >>> PART_SHIFT)], (int) position & (PART_BYTES - 1), key);
      }
      sum += next;
    }
    return sum;
  }

  private static long search(ByteBuffer part, int start, long key) {
    int low = 0;
    int high = part.getInt(start + TreeFile.COUNT);
    while (high - low > 1) {
      int middle = (low + high) >>> 1;
      if (part.getLong(start + TreeFile.keyOffset(middle)) <= key) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return (long) part.getInt(start + TreeFile.FIRST) + low;
  }

  @Override
  public void write(long[] positions, long tag) {
    for (long position : positions) {
      parts[(int) (position >>> PART_SHIFT)].putLong(
          (int) position & (PART_BYTES - 1), position + tag);
    }
  }

  @Override
  public long get(long position) {
    return parts[(int) (position >>> PART_SHIFT)].getLong((int) position & (PART_BYTES - 1));
  }

  @Override
  public void close() {
    // Only the collector can unmap them, and it must find nothing that points at them.
    Arrays.fill(parts, ByteBuffer.allocate(0));
  }
}
