package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.carrotsearch.randomizedtesting.ThreadFilter;
import com.carrotsearch.randomizedtesting.annotations.ThreadLeakFilters;
import io.bufferpool.BufferPool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.lucene.store.Directory;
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
}
