package io.bufferpool.bench.compare;

import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** The inputs of the contests: seeded positions of aligned longs, at random offsets in their pages. */
final class Positions {
  private static final double ZIPF_EXPONENT = 0.99;

  private Positions() {}

  static long[] uniform(long seed, int count, long firstPage, long pages) {
    SplittableRandom random = new SplittableRandom(seed);
    return LongStream.range(0, count)
        .map(index -> within(firstPage + random.nextLong(pages), random))
        .toArray();
  }

  /** Returns the position of each page's first long, in order. */
  static long[] firstLongs(long pages) {
    return LongStream.range(0, pages).map(page -> page * DataFile.PAGE_SIZE).toArray();
  }

  /** Returns one position in each page, in random order. */
  static long[] eachPageOnce(long seed, int pages) {
    SplittableRandom random = new SplittableRandom(seed);
    long[] positions = new long[pages];
    for (int page = 0; page < pages; page++) {
      int place = random.nextInt(page + 1);
      positions[page] = positions[place];
      positions[place] = within(page, random);
    }
    return positions;
  }

  /** Draws ranks from the continuous form of Zipf's law, and scatters them over the pages. */
  static long[] zipf(long seed, int count, long pages) {
    SplittableRandom random = new SplittableRandom(seed);
    double power = 1 - ZIPF_EXPONENT;
    double span = Math.pow(pages + 1.0, power) - 1;
    return LongStream.range(0, count)
        .map(index -> (long) Math.pow(1 + random.nextDouble() * span, 1 / power))
        .map(rank -> within(rank * 1_000_003 % pages, random))
        .toArray();
  }

  private static long within(long page, SplittableRandom random) {
    return page * DataFile.PAGE_SIZE
        + (long) random.nextInt(DataFile.PAGE_SIZE / Long.BYTES) * Long.BYTES;
  }
}
