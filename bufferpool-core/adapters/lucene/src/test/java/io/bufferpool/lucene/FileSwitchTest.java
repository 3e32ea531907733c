package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.CheckIndex;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FileSwitchDirectory;
import org.apache.lucene.store.MMapDirectory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's recipe that leaves vectors and doc values to a mapping. */
class FileSwitchTest {
  private static final Set<String> MAPPED = Set.of("vec", "veq", "veb", "vex", "dvd");

  @Test
  void theChosenKindsOfFileStayOutOfThePool(@TempDir Path folder) throws IOException {
    IndexWriterConfig config = new IndexWriterConfig().setUseCompoundFile(false);
    config.getMergePolicy().setNoCFSRatio(0);
    try (BufferPool pool = BufferPool.builder().frames(256).build();
        Directory directory = new FileSwitchDirectory(
            MAPPED, new MMapDirectory(folder), new PooledDirectory(pool, folder), true)) {
      try (IndexWriter writer = new IndexWriter(directory, config)) {
        for (int id = 0; id < 300; id++) {
          writer.addDocument(List.of(
              new StringField("id", "d" + id, Field.Store.YES),
              new NumericDocValuesField("price", id),
              new KnnFloatVectorField("vector", new float[] {id, id % 7})));
          if (id % 100 == 0) {
            writer.commit();
          }
        }
        writer.forceMerge(1);
      }
      try (DirectoryReader reader = DirectoryReader.open(directory)) {
        KnnFloatVectorQuery query = new KnnFloatVectorQuery("vector", new float[] {70, 0}, 10);
        int nearest = new IndexSearcher(reader).search(query, 1).scoreDocs[0].doc;
        assertEquals("d70", reader.storedFields().document(nearest).get("id"));
        String pooled = pool.files().stream().map(PagedFile::toString).toList().toString();
        assertTrue(pooled.contains(".fdt") && pooled.contains(".tim"), pooled);
        assertTrue(MAPPED.stream().noneMatch(kind -> pooled.contains("." + kind)), pooled);
      }
      try (CheckIndex check = new CheckIndex(directory)) {
        assertTrue(check.checkIndex().clean);
      }
    }
  }
}
