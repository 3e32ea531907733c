package consumer;

import io.bufferpool.BufferPool;
import io.bufferpool.lucene.PooledDirectory;
import java.nio.file.Path;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.store.Directory;

/** Uses the adapter as a program outside the project would. The third argument is a folder. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    try (BufferPool pool = BufferPool.builder().frames(64).build();
        Directory directory = new PooledDirectory(pool, Path.of(args[2]));
        IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig())) {
      writer.addDocument(new Document());
      try (DirectoryReader reader = DirectoryReader.open(writer)) {
        if (reader.numDocs() != 1 || pool.files().isEmpty()) {
          throw new AssertionError("The index is not on the pool");
        }
      }
    }
  }
}
