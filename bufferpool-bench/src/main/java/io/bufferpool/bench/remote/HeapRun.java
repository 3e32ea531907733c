package io.bufferpool.bench.remote;

import io.bufferpool.bench.runs.SortedRun;
import io.bufferpool.remote.DecodedStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The baseline for a cached lookup: a run's decoded blocks in arrays on the heap, with no cache to consult. */
final class HeapRun {
  private final SortedRun run;
  private final long[] firstKeys;
  private final ByteBuffer[] blocks;

  HeapRun(SortedRun run) throws IOException {
    this.run = run;
    DecodedStore store = run.blocks();
    blocks = new ByteBuffer[run.blockCount()];
    firstKeys = new long[blocks.length];
    for (int i = 0; i < blocks.length; i++) {
      long start = store.positionOf(i);
      long end = i + 1 < blocks.length ? store.positionOf(i + 1) : store.size();
      blocks[i] = ByteBuffer.allocate((int) (end - start)).order(ByteOrder.LITTLE_ENDIAN);
      while (blocks[i].hasRemaining()) {
        store.read(blocks[i], start + blocks[i].position());
      }
      firstKeys[i] = blocks[i].getLong(Integer.BYTES);
    }
  }

  byte @Nullable [] get(long key) {
    if (!run.mayContain(key) || key < firstKeys[0]) {
      return null;
    }
    int found = Arrays.binarySearch(firstKeys, key);
    ByteBuffer block = blocks[found >= 0 ? found : -found - 2];
    int count = block.getInt(0);
    int low = 0;
    int high = count - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      long candidate = block.getLong(Integer.BYTES + middle * Long.BYTES);
      if (candidate < key) {
        low = middle + 1;
      } else if (candidate > key) {
        high = middle - 1;
      } else {
        int offsets = Integer.BYTES + count * Long.BYTES + middle * Integer.BYTES;
        int start = block.getInt(offsets);
        byte[] value = new byte[block.getInt(offsets + Integer.BYTES) - start];
        block.get(start, value);
        return value;
      }
    }
    return null;
  }
}
