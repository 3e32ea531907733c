package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.CheckIndex;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.NIOFSDirectory;
import org.apache.lucene.store.NoLockFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreDirectoryTest {
  @TempDir
  Path folder;

  private final BufferPool pool = BufferPool.builder().frames(256).build();
  private final Map<String, PageStore> stores = new HashMap<>();

  @AfterEach
  void closePool() throws IOException {
    pool.close();
  }

  /** Commits 3,000 more documents, and adds a store for each new file. */
  private void commit(boolean compound) throws IOException {
    IndexWriterConfig config =
        new IndexWriterConfig().setUseCompoundFile(compound).setMergePolicy(NoMergePolicy.INSTANCE);
    try (Directory local = new NIOFSDirectory(folder);
        IndexWriter writer = new IndexWriter(local, config)) {
      for (int i = 0; i < 3000; i++) {
        Document document = new Document();
        document.add(new TextField("text", "word" + i % 10 + " number" + i, Field.Store.YES));
        writer.addDocument(document);
      }
      writer.commit();
      for (String name : local.listAll()) {
        if (!name.equals(IndexWriter.WRITE_LOCK_NAME) && !stores.containsKey(name)) {
          stores.put(name, PageStore.open(folder.resolve(name)));
        }
      }
    }
  }

  private static int count(Directory directory) throws IOException {
    try (DirectoryReader reader = DirectoryReader.open(directory)) {
      assertEquals("word7 number1237", reader.storedFields().document(1237).get("text"));
      return new IndexSearcher(reader).count(new TermQuery(new Term("text", "word7")));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIndexIsSearchedAndPassesLucenesOwnCheck(boolean compound) throws IOException {
    commit(compound);
    try (Directory directory = new StoreDirectory(pool, stores)) {
      assertEquals(300, count(directory));
      assertEquals(stores.keySet().stream().sorted().toList(), List.of(directory.listAll()));
      assertEquals(Files.size(folder.resolve("segments_1")), directory.fileLength("segments_1"));
      try (CheckIndex check =
          new CheckIndex(directory, NoLockFactory.INSTANCE.obtainLock(directory, "none"))) {
        assertTrue(check.checkIndex().clean);
      }
    }
    assertTrue(pool.files().isEmpty());
    for (PageStore store : stores.values()) {
      assertThrows(ClosedChannelException.class, store::size);
    }
  }

  @Test
  void theDirectoryOfALaterCommitSharesFilesAndOutlivesTheFirst() throws IOException {
    commit(false);
    Directory first = new StoreDirectory(pool, stores);
    commit(false);
    try (Directory second = new StoreDirectory(pool, stores)) {
      assertEquals(300, count(first));
      first.close();
      first.close();
      assertEquals(600, count(second));
      assertThrows(
          AlreadyClosedException.class, () -> first.openInput("segments_1", IOContext.DEFAULT));
    }
  }

  @Test
  void writersAndUnknownNamesAreRefused() throws IOException {
    try (Directory directory = new StoreDirectory(pool, Map.of())) {
      assertThrows(
          UnsupportedOperationException.class,
          () -> new IndexWriter(directory, new IndexWriterConfig()));
      assertThrows(UnsupportedOperationException.class, () -> directory.deleteFile("a"));
      assertThrows(NoSuchFileException.class, () -> directory.openInput("a", IOContext.DEFAULT));
      assertThrows(NoSuchFileException.class, () -> directory.fileLength("a"));
    }
    FileOptions logged = FileOptions.defaults().withLsnAt(0);
    assertThrows(IllegalArgumentException.class, () -> new StoreDirectory(pool, Map.of(), logged));
  }

  @Test
  void aStoreThatFailsLeavesNothingOpenInThePool() throws IOException {
    commit(false);
    stores.get("segments_1").close();
    assertThrows(IOException.class, () -> new StoreDirectory(pool, stores));
    assertTrue(pool.files().isEmpty());
    for (PageStore store : stores.values()) {
      store.close();
    }
  }
}
