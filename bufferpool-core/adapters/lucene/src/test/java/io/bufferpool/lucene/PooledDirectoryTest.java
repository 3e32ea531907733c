package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.carrotsearch.randomizedtesting.ThreadFilter;
import com.carrotsearch.randomizedtesting.annotations.ThreadLeakFilters;
import io.bufferpool.BufferPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.tests.store.BaseDirectoryTestCase;

/** Lucene's own suite for directories. */
@ThreadLeakFilters(defaultFilters = true, filters = PooledDirectoryTest.JnaCleaner.class)
public class PooledDirectoryTest extends BaseDirectoryTestCase {
  /** JNA ends this thread by itself, half a minute after its last use. */
  public static final class JnaCleaner implements ThreadFilter {
    @Override
    public boolean reject(Thread thread) {
      return thread.getName().equals("JNA Cleaner");
    }
  }

  private BufferPool pool;

  BufferPool.Builder settings() {
    return BufferPool.builder().frames(512);
  }

  @Override
  public void setUp() throws Exception {
    super.setUp();
    pool = settings().build();
  }

  @Override
  public void tearDown() throws Exception {
    try (BufferPool closing = pool) {
      assertEquals(List.of(), closing.files());
    }
    super.tearDown();
  }

  @Override
  protected Directory getDirectory(Path path) throws IOException {
    return new PooledDirectory(pool, path);
  }

  /** Overrides a test of Lucene 10's, which expects that only {@code MMapDirectory} can tell what is loaded. */
  public void testIsLoaded() throws IOException {
    assertLoadedOnceRead(0);
  }

  /** Overrides a test of Lucene 10's for the same reason. */
  public void testIsLoadedOnSlice() throws IOException {
    assertLoadedOnceRead(1 + random().nextInt(1024));
  }

  private void assertLoadedOnceRead(int offset) throws IOException {
    byte[] bytes = new byte[2048];
    Path folder = createTempDir();
    Files.write(folder.resolve("file"), bytes);
    try (Directory directory = getDirectory(folder);
        PooledInput whole = (PooledInput) directory.openInput("file", IOContext.DEFAULT)) {
      PooledInput input = offset == 0 ? whole : whole.slice("part", offset, bytes.length - offset);
      assertEquals(Optional.of(false), input.isLoaded());
      input.readBytes(bytes, 0, bytes.length - offset);
      assertEquals(Optional.of(true), input.isLoaded());
    }
  }
}
