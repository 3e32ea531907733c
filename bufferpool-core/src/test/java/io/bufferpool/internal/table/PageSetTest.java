package io.bufferpool.internal.table;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.NavigableSet;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageSetTest {
  private static final long[] EDGES = {
    0, 64, 1 << 11, 1 << 17, 1 << 23, 1L << 31, 1L << 32, 1L << 54
  };

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 200})
  void agreesWithASortedSetAroundTheEdgesOfWordsLeavesAndNodes(int spread) {
    SplittableRandom random = new SplittableRandom(spread);
    PageSet set = new PageSet();
    NavigableSet<Long> model = new TreeSet<>();
    for (int step = 0; step < 20_000; step++) {
      long page = near(random, spread);
      if (random.nextInt(4) < (step / 2000 % 2 == 0 ? 3 : 1)) {
        set.add(page);
        model.add(page);
      } else {
        set.remove(page);
        model.remove(page);
      }
      long from = near(random, spread);
      assertEquals(Objects.requireNonNullElse(model.ceiling(from), PageTable.NONE), set.next(from));
    }
    for (long page : model) {
      assertEquals(page, set.next(0));
      set.remove(page);
    }
    assertEquals(PageTable.NONE, set.next(0));
  }

  private static long near(SplittableRandom random, int spread) {
    return Math.max(0, EDGES[random.nextInt(EDGES.length)] + random.nextInt(-spread, spread));
  }
}
