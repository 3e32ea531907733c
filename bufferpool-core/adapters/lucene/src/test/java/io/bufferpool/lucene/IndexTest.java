package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.CheckIndex;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.NIOFSDirectory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole indexes on the pool. */
class IndexTest {
  private static final int DOCUMENTS_A_COMMIT = 200;

  @TempDir
  Path folder;

  private static void addAndCommit(IndexWriter writer, int commit) throws IOException {
    for (int id = commit * DOCUMENTS_A_COMMIT; id < (commit + 1) * DOCUMENTS_A_COMMIT; id++) {
      Document document = new Document();
      document.add(new StringField("id", "" + id, Field.Store.YES));
      document.add(new TextField("body", ("all w" + id % 97 + " ").repeat(20), Field.Store.YES));
      writer.addDocument(document);
    }
    writer.commit();
  }

  /** Indexes until it is killed, and prints the number of commits after each. */
  public static void main(String[] args) throws IOException {
    IndexWriter writer = new IndexWriter(
        new PooledDirectory(BufferPool.builder().frames(32).build(), Path.of(args[0])),
        new IndexWriterConfig());
    for (int commit = writer.getDocStats().numDocs / DOCUMENTS_A_COMMIT;
        !System.out.checkError(); ) {
      addAndCommit(writer, commit++);
      System.out.println(commit);
    }
  }

  @Test
  @Tag("slow")
  void everyCommitSurvivesAKillAndOpensWithAnyDirectory() throws Exception {
    for (int round = 1; round <= 3; round++) {
      Process child = new ProcessBuilder(
              System.getProperty("java.home") + "/bin/java",
              "--enable-native-access=ALL-UNNAMED",
              "-XX:-UsePerfData",
              "-cp",
              System.getProperty("java.class.path"),
              IndexTest.class.getName(),
              folder.toString())
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start();
      int commits = 0;
      try (BufferedReader lines = child.inputReader()) {
        for (String line; (line = lines.readLine()) != null; ) {
          commits = Integer.parseInt(line);
          if (commits >= 13 * round) {
            child.toHandle().destroyForcibly();
          }
        }
      } finally {
        child.destroyForcibly().waitFor();
      }
      assertTrue(commits >= 13 * round);
      try (Directory plain = new NIOFSDirectory(folder);
          CheckIndex check = new CheckIndex(plain)) {
        assertTrue(check.checkIndex().clean);
      }
      try (BufferPool pool = BufferPool.builder().frames(16).build();
          Directory pooled = new PooledDirectory(pool, folder);
          DirectoryReader reader = DirectoryReader.open(pooled)) {
        assertTrue(reader.numDocs() >= commits * DOCUMENTS_A_COMMIT);
        assertEquals(
            reader.numDocs(),
            new IndexSearcher(reader).count(new TermQuery(new Term("body", "all"))));
      }
    }
  }

  @Test
  void freshFilesStayCachedAndASecondPoolCanReadThem() throws IOException {
    try (BufferPool pool = BufferPool.builder().frames(512).build();
        BufferPool other = BufferPool.builder().frames(16).build();
        Directory directory = new PooledDirectory(pool, folder);
        Directory second = new PooledDirectory(other, folder);
        IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig())) {
      addAndCommit(writer, 0);
      long misses = pool.stats().misses();
      try (DirectoryReader reader = DirectoryReader.open(writer);
          DirectoryReader far = DirectoryReader.open(second)) {
        assertEquals("7", reader.storedFields().document(7).get("id"));
        assertEquals(misses, pool.stats().misses());
        assertEquals("7", far.storedFields().document(7).get("id"));
      }
    }
  }

  @Test
  void smallReadsLoadOnlyTheirOwnPagesAndAClonesWindowIsItsOwn() throws IOException {
    int page = 8192;
    ByteBuffer bytes = ByteBuffer.allocate(3 * page).order(ByteOrder.LITTLE_ENDIAN);
    new Random(1).nextBytes(bytes.array());
    Files.write(folder.resolve("file"), bytes.array());
    try (BufferPool pool = BufferPool.builder().frames(64).pageSize(page).build();
        Directory directory = new PooledDirectory(pool, folder);
        IndexInput input = directory.openInput("file", IOContext.DEFAULT)) {
      for (int at = 0; at < page - 3; at++) {
        assertEquals(bytes.get(at), input.readByte());
      }
      assertEquals(1, pool.stats().misses());

      IndexInput clone = input.clone();
      assertEquals(bytes.getLong(page - 3), clone.readLong());
      assertEquals(2, pool.stats().misses());
      assertEquals(bytes.getInt(page + 5), clone.readInt());
      clone.close();
      assertThrows(AlreadyClosedException.class, clone::readByte);
      assertEquals(bytes.getShort(page - 3), input.readShort());
      assertEquals(page - 1, input.getFilePointer());
    }
  }

  @Test
  void aFileThatIsReadOnceEvictsLittleAndFailsOnceClosed() throws IOException {
    Files.write(folder.resolve("large"), new byte[32 << 20]);
    byte[] bytes = new byte[3 << 20];
    try (BufferPool pool =
            BufferPool.builder().frames(512).eviction(Eviction.CLOCK_SWEEP).build();
        Directory directory = new PooledDirectory(pool, folder)) {
      try (IndexOutput hot = directory.createOutput("hot", IOContext.DEFAULT)) {
        hot.writeBytes(bytes, bytes.length);
      }
      IndexInput clone;
      try (IndexInput once = directory.openInput("large", IOContext.READONCE)) {
        while (once.getFilePointer() < once.length()) {
          once.readBytes(bytes, 0, 1 << 16);
        }
      }
      long misses = pool.stats().misses();
      try (IndexInput hot = directory.openInput("hot", IOContext.DEFAULT)) {
        hot.readBytes(bytes, 0, bytes.length);
        clone = hot.slice("part", 8, 100);
        clone.readByte();
      }
      assertEquals(misses, pool.stats().misses());
      assertThrows(AlreadyClosedException.class, clone::readByte);
    }
  }
}
