package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.carrotsearch.randomizedtesting.ThreadFilter;
import com.carrotsearch.randomizedtesting.annotations.ThreadLeakFilters;
import io.bufferpool.BufferPool;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.tests.index.BaseDocValuesFormatTestCase;
import org.apache.lucene.tests.index.BaseKnnVectorsFormatTestCase;
import org.apache.lucene.tests.index.BasePostingsFormatTestCase;
import org.apache.lucene.tests.util.TestUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;

/** Lucene's own suites for its default formats, in a small pool. They are run from here so that they have a tag. */
@Tag("slow")
class FormatSuitesTest {
  /** The pool is older than the suite and outlives it, and so do its threads. */
  public static final class PoolThreads implements ThreadFilter {
    @Override
    public boolean reject(Thread thread) {
      return thread.getName().matches("bufferpool-\\d+-.*|JNA Cleaner");
    }
  }

  @ThreadLeakFilters(defaultFilters = true, filters = PoolThreads.class)
  public static class Vectors extends BaseKnnVectorsFormatTestCase {
    @Override
    protected Codec getCodec() {
      return TestUtil.getDefaultCodec();
    }

    /** The newest Lucene asks this. The default format stores floats, and needs no fallback. */
    protected boolean supportsFloatVectorFallback() {
      return false;
    }
  }

  @ThreadLeakFilters(defaultFilters = true, filters = PoolThreads.class)
  public static class DocValues extends BaseDocValuesFormatTestCase {
    @Override
    protected Codec getCodec() {
      return TestUtil.getDefaultCodec();
    }
  }

  @ThreadLeakFilters(defaultFilters = true, filters = PoolThreads.class)
  public static class Postings extends BasePostingsFormatTestCase {
    @Override
    protected Codec getCodec() {
      return TestUtil.getDefaultCodec();
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {Vectors.class, DocValues.class, Postings.class})
  void theSuitePassesOnAPool(Class<?> suite) throws IOException {
    try (BufferPool pool = BufferPool.builder().frames(128).pageSize(1024).build()) {
      SuiteDirectory.pool = pool;
      Result result = JUnitCore.runClasses(suite);
      assertAll(result.getFailures().stream()
          .map(failure -> () -> fail(failure.getTestHeader(), failure.getException())));
      assertTrue(pool.stats().misses() > 0, "The suite did not use the pool; set tests.directory");
      assertEquals(List.of(), pool.files());
    } finally {
      SuiteDirectory.pool = null;
    }
  }
}
