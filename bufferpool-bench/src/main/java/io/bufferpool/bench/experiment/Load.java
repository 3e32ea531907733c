package io.bufferpool.bench.experiment;

import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/** What the clients read. The data is eight tables, end to end, each a fifth of the pool. */
enum Load {
  /** Client n loops over table n mod 8, from a random page, and reads every cache line. */
  SCAN,
  /** Each client reads one word of a uniformly random page of any table. */
  LOOKUP,
  /**
   * The clients share each pass over four tables, which lie on all nodes, through one parallel
   * scan. They read every cache line.
   */
  PARALLEL_SCAN,
  /** All clients read every cache line of random pages of the same tenth of the pool's size. */
  ONE_FILE;

  private static final int TABLES = 8;
  private static final int TABLES_PER_POOL = 5;

  static long dataPages(int frames) {
    return (long) TABLES * (frames / TABLES_PER_POOL);
  }

  /** Returns the pages that one client reads, in order and without end. */
  LongSupplier pages(int client, int frames, SplittableRandom random) {
    if (this == LOOKUP || this == ONE_FILE) {
      long pages = this == LOOKUP ? dataPages(frames) : frames / 10;
      return () -> random.nextLong(pages);
    }
    int tablePages = frames / TABLES_PER_POOL;
    long first = (long) (client % TABLES) * tablePages;
    return new LongSupplier() {
      private int position = random.nextInt(tablePages);

      @Override
      public long getAsLong() {
        position = position + 1 == tablePages ? 0 : position + 1;
        return first + position;
      }
    };
  }
}
