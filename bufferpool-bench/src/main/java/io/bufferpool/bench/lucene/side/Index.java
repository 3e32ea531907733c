package io.bufferpool.bench.lucene.side;

import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LogDocMergePolicy;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.store.Directory;
import org.jspecify.annotations.Nullable;

/**
 * One index that is being written. Merges run on the caller's thread, so that they are timed and two indexes come
 * out alike.
 */
final class Index implements Closeable {
  private static final int DOCUMENTS_A_REFRESH = 10;

  private final IndexWriter writer;
  private int documents;
  private @Nullable DirectoryReader latest;

  Index(Directory directory, boolean compound) throws IOException {
    IndexWriterConfig config = new IndexWriterConfig()
        .setUseCompoundFile(compound)
        .setMergeScheduler(new SerialMergeScheduler())
        .setMergePolicy(new LogDocMergePolicy());
    if (!compound) {
      config.getMergePolicy().setNoCFSRatio(0);
    }
    writer = new IndexWriter(directory, config);
    documents = writer.getDocStats().maxDoc;
  }

  /** Adds documents and commits them. Returns how many the index has. */
  long addAndCommit(int count) throws IOException {
    add(count);
    writer.commit();
    return writer.getDocStats().numDocs;
  }

  /** Adds a few documents and opens a near-real-time reader, again and again. Returns how many the last one sees. */
  long refresh(int times) throws IOException {
    DirectoryReader reader = latest == null ? DirectoryReader.open(writer) : latest;
    for (int time = 0; time < times; time++) {
      add(DOCUMENTS_A_REFRESH);
      try (DirectoryReader old = reader) {
        reader = Objects.requireNonNull(DirectoryReader.openIfChanged(old, writer));
        latest = reader;
      }
    }
    return reader.numDocs();
  }

  private void add(int count) throws IOException {
    for (int added = 0; added < count; added++) {
      writer.addDocument(Corpus.document(documents++));
    }
  }

  @Override
  public void close() throws IOException {
    try (writer) {
      if (latest != null) {
        latest.close();
      }
    }
  }
}
