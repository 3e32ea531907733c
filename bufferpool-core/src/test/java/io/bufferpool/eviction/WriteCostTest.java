package io.bufferpool.eviction;

import static io.bufferpool.testing.Pools.small;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolStats;
import io.bufferpool.testing.Machine;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class WriteCostTest {
  private static final int PAGES = 40_000;

  // What the evictor of 0.1.0, which ignores dirtiness, does on this very load.
  private static final long WRITES_UNWEIGHED = 67_587;
  private static final double HITS_UNWEIGHED = 85.21;

  private final double[] cumulative =
      IntStream.rangeClosed(1, PAGES).mapToDouble(rank -> Math.pow(rank, -0.99)).toArray();
  private final Random random = new Random(1);

  @Test
  void weighingDirtyPagesSavesATenthOfTheWritesUnderZipf() throws IOException {
    Arrays.parallelPrefix(cumulative, Double::sum);
    try (BufferPool pool = small(PAGES / 4).backgroundWriter(false).build();
        PagedFile file = pool.open(Machine.emptyStore())) {
      run(file, 1_000_000);
      PoolStats before = pool.stats();
      run(file, 2_000_000);
      long writes = pool.stats().writes() - before.writes();
      double hits = 100 - (pool.stats().misses() - before.misses()) / 20_000.0;
      System.out.printf(">> %d writes, %.2f%% hits%n", writes, hits);
      assertTrue(writes <= 0.9 * WRITES_UNWEIGHED, writes + " writes");
      assertTrue(hits >= HITS_UNWEIGHED - 0.3, hits + "% hits");
    }
  }

  private void run(PagedFile file, int accesses) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      for (int access = 0; access < accesses; access++) {
        int found = Arrays.binarySearch(cumulative, random.nextDouble() * cumulative[PAGES - 1]);
        long page = (found < 0 ? -found - 1 : found) * 7919L % PAGES;
        if (random.nextInt(5) == 0) {
          cursor.write(page);
          cursor.putByte(0, (byte) 1);
        } else {
          cursor.peek(page);
        }
      }
    }
  }
}
