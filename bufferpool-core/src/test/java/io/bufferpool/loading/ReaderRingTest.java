package io.bufferpool.loading;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.ByteReader;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A reader uses its ring only while it streams, whatever it was told. */
class ReaderRingTest {
  private final BufferPool pool = small(4096).build();

  @AfterEach
  void close() throws IOException {
    pool.close();
  }

  private static void read(ByteReader reader, LongStream pages) throws IOException {
    for (long page : pages.toArray()) {
      assertEquals(stamp(page), reader.getLong(page * PAGE));
    }
  }

  private static long pagesRead(PagedFile file) {
    return file.residentPages() + file.stats().evictions();
  }

  @Test
  void aReaderThatJumpsAboutReadsEachPageOnce() throws IOException {
    PagedFile file = pool.open(stamped(1000));
    read(file.reader(Ring.ALWAYS), new SplittableRandom(1).longs(50_000, 0, 1000));
    assertEquals(1000, pagesRead(file));
  }

  @Test
  void aReaderThatGoesRoundAgainKeepsItsPages() throws IOException {
    PagedFile file = pool.open(stamped(1000));
    read(file.reader(Ring.ALWAYS), LongStream.range(0, 10_000).map(step -> step % 1000));
    assertTrue(pagesRead(file) <= 2000, pagesRead(file) + " pages");
    assertEquals(1000, file.residentPages());
  }

  @Test
  void aStreamKeepsToItsRingAfterAFooterAndThroughShortStepsBack() throws IOException {
    PagedFile file = pool.open(stamped(20_000));
    ByteReader reader = file.reader(Ring.ALWAYS);
    read(reader, LongStream.of(19_999));
    for (int pass = 0; pass < 2; pass++) {
      read(reader, LongStream.range(2, 19_000).flatMap(page -> LongStream.of(page, page - 2)));
    }
    assertTrue(file.residentPages() < 1200, file.residentPages() + " pages");
    assertTrue(pagesRead(file) < 2 * 20_000, pagesRead(file) + " pages");
  }
}
