package io.bufferpool.bench.lucene.side;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.bench.lucene.Side;
import io.bufferpool.bench.lucene.Work;
import io.bufferpool.lucene.PooledDirectory;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.FileSwitchDirectory;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.Version;

/** Sets up each work on this side's kind of directory. */
public final class LuceneSide implements Side {
  private static final int SMALL_INDEXES = 200;
  private static final int DOCUMENTS_A_VISIT = 10;

  private final Setup setup;
  private final Vectors vectors;

  private interface Slice {
    long run(int round) throws IOException;
  }

  private interface Maker {
    void make(Directory directory) throws IOException;
  }

  /** Is called by reflection. */
  public LuceneSide(Setup setup) {
    this.setup = setup;
    this.vectors = new Vectors(setup.dimensions(), setup.vectorFormat());
  }

  @Override
  public String version() {
    return Version.LATEST.toString();
  }

  @Override
  public Run start(Work work) throws IOException {
    Deque<Closeable> opened = new ArrayDeque<>();
    try {
      Slice slice = prepare(work, work.operations(setup.documents()), opened);
      return new Run() {
        @Override
        public long slice(int round) throws IOException {
          return slice.run(round);
        }

        @Override
        public void close() throws IOException {
          IOUtils.close(opened);
        }
      };
    } catch (IOException | RuntimeException | Error e) {
      IOUtils.closeWhileHandlingException(opened);
      throw e;
    }
  }

  private static <T extends Closeable> T push(Deque<Closeable> opened, T resource) {
    opened.push(resource);
    return resource;
  }

  private Slice prepare(Work work, int count, Deque<Closeable> opened) throws IOException {
    Path written = setup.own().resolve("text");
    return switch (work) {
      case INDEXING -> {
        Index index = push(opened, index(push(opened, open(written))));
        yield round -> index.addAndCommit(count);
      }
      case REFRESH -> {
        Index index = push(opened, index(push(opened, open(made(written, this::makeText)))));
        yield round -> index.refresh(count);
      }
      case NEAREST -> {
        Path folder = made(setup.vectors(), plain -> vectors.index(plain, setup.vectorCount()));
        IndexSearcher searcher = searcher(folder, opened);
        yield round -> vectors.search(searcher, count, round);
      }
      case VECTOR_MERGE -> {
        Path folder =
            made(setup.toMerge(), plain -> vectors.indexToMerge(plain, setup.vectorCount()));
        yield round -> mergeClone(folder);
      }
      case SMALL_INDEXES -> {
        List<Directory> directories = new ArrayList<>();
        for (int index = 0; index < SMALL_INDEXES; index++) {
          directories.add(push(opened, open(setup.own().resolve("small" + index))));
        }
        yield round -> visit(directories, count, round);
      }
      default -> {
        IndexSearcher searcher = searcher(made(setup.text(), this::makeText), opened);
        Search search = Search.valueOf(work.name());
        yield round -> search.run(searcher, count, round);
      }
    };
  }

  private Directory open(Path folder) throws IOException {
    BufferPool pool = setup.pool();
    if (pool == null) {
      return new MMapDirectory(folder);
    }
    Directory pooled =
        new PooledDirectory(pool, folder, FileOptions.defaults().withDirectIo(setup.direct()));
    return setup.mapped().isEmpty()
        ? pooled
        : new FileSwitchDirectory(setup.mapped(), new MMapDirectory(folder), pooled, true);
  }

  /** A compound file would hide the kinds of file that are to be mapped. */
  private Index index(Directory directory) throws IOException {
    return new Index(directory, setup.mapped().isEmpty());
  }

  /** Makes an index on this side's directory, unless the folder has one. Returns the folder. */
  private Path made(Path folder, Maker maker) throws IOException {
    try (Directory directory = open(folder)) {
      if (!DirectoryReader.indexExists(directory)) {
        maker.make(directory);
      }
    }
    return folder;
  }

  private void makeText(Directory directory) throws IOException {
    try (Index index = index(directory)) {
      index.addAndCommit(setup.documents());
    }
  }

  /** Opens an index, and reads all of it first if it fits in the pool. */
  private IndexSearcher searcher(Path folder, Deque<Closeable> opened) throws IOException {
    Directory directory = push(opened, open(folder));
    DirectoryReader reader = push(opened, DirectoryReader.open(directory));
    long bytes = 0;
    for (String name : reader.getIndexCommit().getFileNames()) {
      bytes += directory.fileLength(name);
    }
    if (bytes < setup.poolBytes()) {
      for (LeafReaderContext leaf : reader.leaves()) {
        leaf.reader().checkIntegrity();
      }
    }
    IndexSearcher searcher = new IndexSearcher(reader);
    searcher.setQueryCache(null);
    return searcher;
  }

  private long mergeClone(Path source) throws IOException {
    Path clone = Files.createDirectories(setup.own().resolve("merged"));
    try (Directory directory = open(clone)) {
      for (String name : FSDirectory.listAll(source)) {
        Files.copy(source.resolve(name), clone.resolve(name));
      }
      return vectors.merge(directory);
    } finally {
      IOUtils.rm(clone);
    }
  }

  /** Goes round the indexes. To each it adds a few documents, commits, and searches with a new reader. */
  private long visit(List<Directory> directories, int count, int round) throws IOException {
    long digest = 0;
    for (int done = 0; done < count; done++) {
      Directory directory = directories.get(Math.floorMod(round * count + done, SMALL_INDEXES));
      try (Index index = index(directory)) {
        digest += index.addAndCommit(DOCUMENTS_A_VISIT);
      }
      try (DirectoryReader reader = DirectoryReader.open(directory)) {
        digest = 31 * digest + Search.TERM_AND_FETCH.run(new IndexSearcher(reader), 10, round);
      }
    }
    return digest;
  }
}
