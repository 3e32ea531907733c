package io.bufferpool.bench.compare;

import java.io.Closeable;
import java.io.IOException;
import java.util.stream.LongStream;

/**
 * One cache over a {@link DataFile}, as the contests use it. Each implementation has loops of its
 * own, so that the compiler treats all alike. Positions are of aligned longs in the file.
 */
public interface PageCache extends Closeable {
  /** Reads each long in the cheapest safe way, and returns the sum of their {@link DataFile#untagged} values. */
  long read(long[] positions) throws IOException;

  /** As {@link #read}, holding each page against writers, where the cache can do that. */
  default long readShared(long[] positions) throws IOException {
    return read(positions);
  }

  /**
   * Looks each key up from the root, in the cheapest safe way, and returns the sum of their rows. The
   * cache must be over a {@link TreeFile}.
   */
  long descend(long[] keys) throws IOException;

  /** Sets each long to its position plus a tag. */
  void write(long[] positions, long tag) throws IOException;

  /** Returns one long, tag included. */
  long get(long position) throws IOException;

  /** Reads the first long of each page in order, and returns the sum of their untagged values. */
  default long scan(long pages) throws IOException {
    return read(
        LongStream.range(0, pages).map(page -> page * DataFile.PAGE_SIZE).toArray());
  }
}
