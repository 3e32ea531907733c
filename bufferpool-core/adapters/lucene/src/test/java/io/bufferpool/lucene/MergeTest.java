package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.FilterIndexOutput;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.NIOFSDirectory;
import org.apache.lucene.util.BytesRef;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What merges cost themselves and the searches beside them, in counts of pages. */
@Tag("slow")
class MergeTest {
  private static final int PAGE = 8192;
  private static final int FRAMES = 4096;
  private static final int SEARCHED_PAGES = FRAMES * 3 / 4;
  private static final int SEARCH_EVERY_BYTES = 32 * PAGE;
  private static final int PAGES_A_SEARCH = 32;

  @TempDir
  Path folder;

  private final Random random = new Random(1);

  private static IndexWriter writer(Directory directory) throws IOException {
    return new IndexWriter(
        directory, new IndexWriterConfig().setMergeScheduler(new SerialMergeScheduler()));
  }

  private byte[] noise() {
    byte[] bytes = new byte[2000];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Searches of a file, whose hot pages take three quarters of the pool. They run on a thread of their own. */
  private static final class Searches implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Random random = new Random(2);
    private final PooledInput input;
    private long reads;
    private long hits;

    Searches(IndexInput input) {
      this.input = (PooledInput) input;
    }

    /** Reads some hot pages, each through a new slice as a search does, and waits for that. */
    void run(int pages) {
      CompletableFuture.runAsync(
              () -> random.ints(pages, 0, SEARCHED_PAGES).forEach(this::read), thread)
          .join();
    }

    void read(int page) {
      PooledInput slice = input.slice("page", (long) page * PAGE, PAGE);
      reads++;
      hits += slice.isLoaded().orElseThrow() ? 1 : 0;
      assertDoesNotThrow(() -> slice.readByte());
    }

    /** Returns the percentage of hits since the last call. */
    double takeHitRatio() {
      double ratio = 100.0 * hits / reads;
      reads = 0;
      hits = 0;
      return ratio;
    }

    @Override
    public void close() {
      thread.shutdown();
    }
  }

  /** Runs the searches in step with the writes, so that their number does not depend on the scheduler. */
  private static Directory withSearches(Directory directory, Searches searches) {
    return new FilterDirectory(directory) {
      @Override
      public IndexOutput createOutput(String name, IOContext context) throws IOException {
        return new FilterIndexOutput(name, name, in.createOutput(name, context)) {
          private long searchedUpTo;

          @Override
          public void writeBytes(byte[] bytes, int offset, int length) throws IOException {
            out.writeBytes(bytes, offset, length);
            for (; searchedUpTo < getFilePointer(); searchedUpTo += SEARCH_EVERY_BYTES) {
              searches.run(PAGES_A_SEARCH);
            }
          }
        };
      }
    };
  }

  /** The merge reads an index of one and a half times the pool's size twice, and writes as much again. */
  @ParameterizedTest
  @CsvSource({"ADAPTIVE,true", "ADAPTIVE,false", "CLOCK_SWEEP,true", "CLOCK_SWEEP,false"})
  void aMergeLeavesThePagesOfSearchesInAFullPool(Eviction eviction, boolean nearRealTime)
      throws IOException {
    try (Directory plain = new NIOFSDirectory(folder);
        IndexWriter writer = writer(plain)) {
      for (int id = 1; id <= 12_000; id++) {
        writer.addDocument(List.of(
            new StoredField("stored", noise()),
            new BinaryDocValuesField("value", new BytesRef(noise()))));
        if (id % 4000 == 0) {
          writer.flush();
        }
      }
    }
    Files.write(folder.resolve("searched"), new byte[2 * FRAMES * PAGE]);
    try (BufferPool pool = BufferPool.builder()
            .frames(FRAMES)
            .pageSize(PAGE)
            .eviction(eviction)
            .build();
        Directory directory = new PooledDirectory(pool, folder);
        IndexInput searched = directory.openInput("searched", IOContext.DEFAULT);
        Searches searches = new Searches(searched);
        IndexWriter writer = writer(withSearches(directory, searches));
        DirectoryReader reader = nearRealTime ? DirectoryReader.open(writer) : null) {
      IntStream.range(SEARCHED_PAGES, 2 * FRAMES).forEach(searches::read);
      searches.run(100 * SEARCHED_PAGES);
      searches.takeHitRatio();
      searches.run(2 * SEARCHED_PAGES);
      double alone = searches.takeHitRatio();

      writer.forceMerge(1);
      assertFalse(Merges.includeCaller());
      searches.run(SEARCHED_PAGES); // These pay for what the merge's last steps have evicted.
      double beside = searches.takeHitRatio();
      System.out.printf(
          "Searches hit %.1f%% alone and %.1f%% beside a merge: %s, nearRealTime=%s%n",
          alone, beside, eviction, reader != null);
      assertTrue(alone - beside <= 2, "alone=" + alone + ", beside=" + beside);
    }
  }

  @Test
  void aMergeOfVectorsReadsEachPageAFewTimes() throws IOException {
    try (Directory plain = new NIOFSDirectory(folder);
        IndexWriter writer = writer(plain)) {
      for (int id = 1; id <= 1000; id++) {
        float[] vector = new float[512];
        for (int index = 0; index < vector.length; index++) {
          vector[index] = random.nextFloat();
        }
        writer.addDocument(List.of(new KnnFloatVectorField("vector", vector)));
        if (id % 500 == 0) {
          writer.flush();
        }
      }
    }
    long bytes;
    try (Stream<Path> files = Files.list(folder)) {
      bytes = files.mapToLong(file -> file.toFile().length()).sum();
    }
    try (BufferPool pool = BufferPool.builder().frames(4096).pageSize(PAGE).build();
        Directory directory = new PooledDirectory(pool, folder);
        IndexWriter writer = writer(directory)) {
      writer.forceMerge(1);
      double reads = (double) pool.stats().misses() * PAGE / bytes;
      System.out.printf("A merge of vectors reads each page %.2f times%n", reads);
      assertTrue(reads <= 3, "reads=" + reads);
    }
  }
}
