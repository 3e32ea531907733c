package io.bufferpool.bench.runs;

import com.github.luben.zstd.ZstdCompressCtx;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;

/**
 * Writes a sorted run: keys with their values, in a file that never changes. Numbers are little-endian.
 *
 * <pre>
 * run     = block..., summary, footer
 * block   = zstd(int count, long key..., int offset..., value...)
 * summary = zstd(int blocks, (long firstKey, int encodedBytes, int decodedBytes)..., long filterWord...)
 * footer  = int summaryEncodedBytes, int summaryDecodedBytes, int version, int magic
 * </pre>
 *
 * <p>A block has one offset more than it has keys, which is where its last value ends. Each zstd frame has a checksum.
 */
@SuppressWarnings("ByteBufferBackingArray") // It allocates every buffer itself.
public final class RunWriter {
  static final int MAGIC = 0x4e55_5253;
  static final int VERSION = 1;
  static final int FOOTER_BYTES = 16;
  static final int SUMMARY_BYTES_PER_BLOCK = 16;

  /** A block ends before it would pass this size, so that it fills whole pages. One large value may pass it. */
  private static final int BLOCK_BYTES = 32 << 10;

  private static final int BLOCK_OVERHEAD = 2 * Integer.BYTES;
  private static final int ENTRY_OVERHEAD = Long.BYTES + Integer.BYTES;

  private RunWriter() {}

  /** Returns the bytes of a run with these entries. */
  public static byte[] write(Map<Long, byte[]> entries) {
    List<Map.Entry<Long, byte[]>> sorted =
        entries.entrySet().stream().sorted(Map.Entry.comparingByKey()).toList();
    ByteArrayOutputStream run = new ByteArrayOutputStream();
    ByteArrayOutputStream index = new ByteArrayOutputStream();
    try (ZstdCompressCtx zstd = new ZstdCompressCtx().setChecksum(true)) {
      int from = 0;
      while (from < sorted.size()) {
        int to = from;
        int bytes = BLOCK_OVERHEAD;
        do {
          bytes += sizeOf(sorted.get(to++));
        } while (to < sorted.size() && bytes + sizeOf(sorted.get(to)) <= BLOCK_BYTES);
        byte[] encoded = zstd.compress(block(sorted.subList(from, to), bytes));
        run.writeBytes(encoded);
        index.writeBytes(buffer(SUMMARY_BYTES_PER_BLOCK)
            .putLong(sorted.get(from).getKey())
            .putInt(encoded.length)
            .putInt(bytes)
            .array());
        from = to;
      }
      long[] filter = BloomFilter.of(entries.keySet()).words();
      ByteBuffer summary = buffer(Integer.BYTES + index.size() + filter.length * Long.BYTES);
      summary
          .putInt(index.size() / SUMMARY_BYTES_PER_BLOCK)
          .put(index.toByteArray())
          .asLongBuffer()
          .put(filter);
      byte[] encoded = zstd.compress(summary.array());
      run.writeBytes(encoded);
      run.writeBytes(buffer(FOOTER_BYTES)
          .putInt(encoded.length)
          .putInt(summary.capacity())
          .putInt(VERSION)
          .putInt(MAGIC)
          .array());
    }
    return run.toByteArray();
  }

  private static int sizeOf(Map.Entry<Long, byte[]> entry) {
    return ENTRY_OVERHEAD + entry.getValue().length;
  }

  private static byte[] block(List<Map.Entry<Long, byte[]>> entries, int bytes) {
    ByteBuffer block = buffer(bytes).putInt(entries.size());
    entries.forEach(entry -> block.putLong(entry.getKey()));
    int offset = BLOCK_OVERHEAD + entries.size() * ENTRY_OVERHEAD;
    for (Map.Entry<Long, byte[]> entry : entries) {
      block.putInt(offset).put(offset, entry.getValue());
      offset += entry.getValue().length;
    }
    return block.putInt(offset).array();
  }

  static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
