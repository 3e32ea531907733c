package io.bufferpool.bench.lucene.side;

import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.codecs.FilterCodec;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.perfield.PerFieldKnnVectorsFormat;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.store.Directory;
import org.jspecify.annotations.Nullable;

/**
 * Made-up vectors in clusters, and the works on them. Their parts are small whole numbers, so a distance is exact in
 * whatever order its terms are added, and both sides find the same neighbours.
 */
final class Vectors {
  private static final String FIELD = "vector";
  private static final int CLUSTERS = 256;
  private static final int SPREAD = 32;
  private static final int NEIGHBOURS = 100;
  private static final int BUFFER_MEGABYTES = 1024;

  /** A merge takes one in so many of the vectors. */
  private static final int MERGED_SHARE = 10;

  private final int dimensions;
  private final Codec codec;

  Vectors(int dimensions, @Nullable String format) {
    this.dimensions = dimensions;
    this.codec = format == null ? Codec.getDefault() : codecWith(format);
  }

  private static Codec codecWith(String name) {
    if (!KnnVectorsFormat.availableKnnVectorsFormats().contains(name)) {
      throw new UserError("--vector-format is " + name + "; give one of "
          + KnnVectorsFormat.availableKnnVectorsFormats());
    }
    KnnVectorsFormat perField = new PerFieldKnnVectorsFormat() {
      @Override
      public KnnVectorsFormat getKnnVectorsFormatForField(String field) {
        return KnnVectorsFormat.forName(name);
      }
    };
    return new FilterCodec(Codec.getDefault().getName(), Codec.getDefault()) {
      @Override
      public KnnVectorsFormat knnVectorsFormat() {
        return perField;
      }
    };
  }

  private float[] vector(SplittableRandom random) {
    SplittableRandom centre = new SplittableRandom(random.nextInt(CLUSTERS));
    float[] vector = new float[dimensions];
    for (int index = 0; index < dimensions; index++) {
      vector[index] = centre.nextInt(SPREAD) + random.nextInt(SPREAD);
    }
    return vector;
  }

  private IndexWriter writer(Directory directory) throws IOException {
    IndexWriterConfig config = new IndexWriterConfig()
        .setCodec(codec)
        .setRAMBufferSizeMB(BUFFER_MEGABYTES)
        .setUseCompoundFile(false)
        .setMergeScheduler(new SerialMergeScheduler());
    config.getMergePolicy().setNoCFSRatio(0);
    return new IndexWriter(directory, config);
  }

  /** Writes one segment, unless the vectors overflow the writer's buffer. */
  void index(Directory directory, int count) throws IOException {
    add(directory, count, new SplittableRandom(Long.MAX_VALUE));
  }

  /** Writes two segments. */
  void indexToMerge(Directory directory, int count) throws IOException {
    SplittableRandom random = new SplittableRandom(Long.MAX_VALUE);
    add(directory, count / MERGED_SHARE / 2, random);
    add(directory, count / MERGED_SHARE / 2, random);
  }

  private void add(Directory directory, int count, SplittableRandom random) throws IOException {
    try (IndexWriter writer = writer(directory)) {
      for (int added = 0; added < count; added++) {
        writer.addDocument(List.of(new KnnFloatVectorField(FIELD, vector(random))));
      }
    }
  }

  /** Merges an index to one segment, and returns the digest of a search in it. */
  long merge(Directory directory) throws IOException {
    try (IndexWriter writer = writer(directory)) {
      writer.forceMerge(1);
    }
    try (DirectoryReader reader = DirectoryReader.open(directory)) {
      return search(new IndexSearcher(reader), 1, 0);
    }
  }

  long search(IndexSearcher searcher, int count, long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    long digest = 0;
    for (int done = 0; done < count; done++) {
      KnnFloatVectorQuery query = new KnnFloatVectorQuery(FIELD, vector(random), NEIGHBOURS);
      digest = 31 * digest + Search.digest(searcher.search(query, Search.TOP));
    }
    return digest;
  }
}
