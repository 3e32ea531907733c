package io.bufferpool.bench.lucene;

import io.bufferpool.BufferPool;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One side of the comparison. It names no type of Lucene's, because each side has classes of its own for those. */
public interface Side {
  /** Makes and opens what a work needs. None of that is timed. */
  Run start(Work work) throws IOException;

  /** Returns the version of Lucene that this side runs. */
  String version();

  /** One work in progress. */
  interface Run extends Closeable {
    /** Does one slice, and returns a digest of its results. The round seeds its choices. */
    long slice(int round) throws IOException;
  }

  /**
   * What a side works with.
   *
   * @param pool is null for the side that maps every file
   * @param mapped the extensions of the files that the pool leaves to a mapping
   * @param own a folder for this side alone
   * @param text the folder of the text index that is searched
   * @param vectors the folder of the vector index that is searched
   * @param toMerge the folder of the segments that each merge of vectors starts from
   * @param vectorFormat the name of a format, or null for Lucene's default
   */
  record Setup(
      @Nullable BufferPool pool,
      long poolBytes,
      boolean direct,
      Set<String> mapped,
      Path own,
      Path text,
      Path vectors,
      Path toMerge,
      int documents,
      int vectorCount,
      int dimensions,
      @Nullable String vectorFormat) {}
}
