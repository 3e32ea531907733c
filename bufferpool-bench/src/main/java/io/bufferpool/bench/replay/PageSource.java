package io.bufferpool.bench.replay;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** An endless sequence of page numbers. Synthetic loads are put together from these. */
interface PageSource {
  /** Returns the page of the next access. */
  long next();

  /** Visits so many pages in order, again and again. */
  static PageSource loop(int pages) {
    return counted(access -> access % pages);
  }

  /** Visits new pages in order, each so many times in a row. */
  static PageSource scan(int touches) {
    return counted(access -> access / touches);
  }

  /** Visits each new page, and visits it once more when it is so many pages behind the newest. */
  static PageSource queue(int lag) {
    return counted(access -> access / 2 + (access % 2 == 0 ? lag : 0));
  }

  /** Picks from so many pages by Zipf's law, in which a skew of 0 favours none. Page 0 is the most popular. */
  static PageSource lookups(SplittableRandom random, int pages, double skew) {
    double[] cumulative = IntStream.rangeClosed(1, pages)
        .mapToDouble(rank -> StrictMath.pow(rank, -skew))
        .toArray();
    for (int page = 1; page < pages; page++) {
      cumulative[page] += cumulative[page - 1];
    }
    return () -> {
      int found = Arrays.binarySearch(cumulative, random.nextDouble(cumulative[pages - 1]));
      return found < 0 ? -found - 1 : found;
    };
  }

  /** Picks a new page, or else repeats an earlier access, whose age is exponential with the given mean. */
  static PageSource recent(SplittableRandom random, double newShare, int meanAge) {
    long[] history = new long[16 * meanAge];
    return counted(access -> {
      long age = 1 + (long) (-meanAge * StrictMath.log(1 - random.nextDouble()));
      boolean isNew = random.nextDouble() < newShare || age > Math.min(access, history.length);
      long page = isNew ? access : history[(int) ((access - age) % history.length)];
      history[(int) (access % history.length)] = page;
      return page;
    });
  }

  /** Replaces its source after every so many accesses. No two of the sources share a page. */
  static PageSource phases(int length, Supplier<PageSource> sources) {
    PageSource[] current = new PageSource[1];
    return counted(access -> {
      if (access % length == 0) {
        current[0] = sources.get();
      }
      return ((access / length) << Integer.SIZE) + current[0].next();
    });
  }

  /** Moves this source's pages on by one after every so many accesses. Its page 0 is always the newest. */
  default PageSource drifting(int pages, int accessesPerStep) {
    return counted(access -> pages + access / accessesPerStep - next());
  }

  /** Gives this source a share of the accesses, in bursts of the given length. The two share no page. */
  default PageSource beside(PageSource other, SplittableRandom random, double share, int burst) {
    boolean[] mine = new boolean[1];
    return counted(access -> {
      if (access % burst == 0) {
        mine[0] = random.nextDouble() < share;
      }
      return mine[0] ? 2 * next() : 2 * other.next() + 1;
    });
  }

  private static PageSource counted(LongUnaryOperator pageOfAccess) {
    long[] accesses = new long[1];
    return () -> pageOfAccess.applyAsLong(accesses[0]++);
  }
}
