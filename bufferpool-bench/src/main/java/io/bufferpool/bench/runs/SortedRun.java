package io.bufferpool.bench.runs;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.bufferpool.BufferPool;
import io.bufferpool.ByteReader;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.remote.DecodedStore;
import io.bufferpool.remote.DecodedStore.Block;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks up keys in a run that {@link RunWriter} wrote. The filter and the blocks' first keys stay on the heap. The
 * blocks are cached decoded in a pool, and are searched where they lie. Any thread may call it.
 */
@SuppressWarnings("ByteBufferBackingArray") // It allocates every buffer itself.
public final class SortedRun implements Closeable {
  private final BloomFilter filter;
  private final long[] firstKeys;
  private final DecodedStore blocks;
  private final PagedFile file;

  private SortedRun(BloomFilter filter, long[] firstKeys, DecodedStore blocks, PagedFile file) {
    this.filter = filter;
    this.firstKeys = firstKeys;
    this.blocks = blocks;
    this.file = file;
  }

  /** Reads a run's summary. Closing the run closes the store. If this throws, the store stays the caller's. */
  public static SortedRun open(BufferPool pool, PageStore store) throws IOException {
    ByteBuffer summary = readSummary(store);
    long[] firstKeys = new long[summary.getInt()];
    List<Block> layout = new ArrayList<>();
    long position = 0;
    for (int i = 0; i < firstKeys.length; i++) {
      firstKeys[i] = summary.getLong();
      layout.add(new Block(position, summary.getInt(), summary.getInt()));
      position += layout.get(i).encodedBytes();
    }
    long[] filter = new long[summary.remaining() / Long.BYTES];
    summary.asLongBuffer().get(filter);
    DecodedStore blocks = DecodedStore.open(
        store, layout, (block, bytes, size) -> Zstd.decompress(bytes, size), pool.pageSize());
    PagedFile file = pool.open(blocks, FileOptions.defaults().withReadOnly(true));
    return new SortedRun(new BloomFilter(filter), firstKeys, blocks, file);
  }

  private static ByteBuffer readSummary(PageStore store) throws IOException {
    long end = store.size() - RunWriter.FOOTER_BYTES;
    ByteBuffer footer = read(store, end, RunWriter.FOOTER_BYTES);
    int encodedBytes = footer.getInt();
    int decodedBytes = footer.getInt();
    if (footer.getInt() != RunWriter.VERSION || footer.getInt() != RunWriter.MAGIC) {
      throw new IOException(store + " is not a sorted run of version " + RunWriter.VERSION);
    }
    byte[] encoded = read(store, end - encodedBytes, encodedBytes).array();
    try {
      if (Zstd.getFrameContentSize(encoded) != decodedBytes || decodedBytes <= 0) {
        throw new IOException(store + " has a damaged footer");
      }
      return ByteBuffer.wrap(Zstd.decompress(encoded, decodedBytes)).order(ByteOrder.LITTLE_ENDIAN);
    } catch (ZstdException e) {
      throw new IOException(store + " has a damaged summary", e);
    }
  }

  private static ByteBuffer read(PageStore store, long position, int length) throws IOException {
    if (position < 0 || length <= 0) {
      throw new IOException(store + " is not a whole sorted run");
    }
    ByteBuffer bytes = RunWriter.buffer(length);
    while (bytes.hasRemaining()) {
      if (store.read(bytes, position + bytes.position()) < 0) {
        throw new EOFException(store + " ends before its size");
      }
    }
    return bytes.flip();
  }

  /** Returns a key's value from the first run that has it, or null. List the newest run first. */
  public static byte @Nullable [] get(List<SortedRun> runs, long key) throws IOException {
    for (SortedRun run : runs) {
      byte[] value = run.get(key);
      if (value != null) {
        return value;
      }
    }
    return null;
  }

  /** Returns a key's value, or null. */
  public byte @Nullable [] get(long key) throws IOException {
    if (!mayContain(key)) {
      return null;
    }
    int found = Arrays.binarySearch(firstKeys, key);
    int block = found >= 0 ? found : -found - 2;
    if (block < 0) {
      return null;
    }
    loadIfAbsent(block);
    try (ByteReader reader = file.reader(Ring.NEVER)) {
      return search(reader, blocks.positionOf(block), key);
    }
  }

  /** Loads all of a block's pages together. If each came on its own miss, each would decode the block again. */
  private void loadIfAbsent(int block) throws IOException {
    long first = blocks.positionOf(block) / file.pageSize();
    if (file.nodeOf(first) < 0) {
      long end = block + 1 < blockCount()
          ? blocks.positionOf(block + 1) / file.pageSize()
          : file.pageCount();
      try (PageCursor cursor = file.cursor()) {
        for (long page = first; page < end; page++) {
          cursor.read(page);
        }
      }
    }
  }

  private static byte @Nullable [] search(ByteReader reader, long block, long key)
      throws IOException {
    int count = reader.getInt(block);
    long keys = block + Integer.BYTES;
    int low = 0;
    int high = count - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      long candidate = reader.getLong(keys + (long) middle * Long.BYTES);
      if (candidate < key) {
        low = middle + 1;
      } else if (candidate > key) {
        high = middle - 1;
      } else {
        long offsets = keys + (long) count * Long.BYTES + (long) middle * Integer.BYTES;
        int start = reader.getInt(offsets);
        byte[] value = new byte[reader.getInt(offsets + Integer.BYTES) - start];
        reader.getBytes(block + start, value, 0, value.length);
        return value;
      }
    }
    return null;
  }

  /** Asks the filter, which reads nothing. It is never false for a key that the run has. */
  public boolean mayContain(long key) {
    return filter.mayContain(key);
  }

  /** Returns how many blocks the run has. */
  public int blockCount() {
    return firstKeys.length;
  }

  /** Returns the store of decoded blocks, for its statistics. */
  public DecodedStore blocks() {
    return blocks;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
