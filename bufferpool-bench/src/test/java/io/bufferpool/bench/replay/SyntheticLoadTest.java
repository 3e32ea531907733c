package io.bufferpool.bench.replay;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.bench.trace.Trace;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SyntheticLoadTest {
  private final SplittableRandom random = new SplittableRandom(1);

  private static long[] pages(Trace trace) {
    return IntStream.range(0, trace.length()).mapToLong(trace::page).toArray();
  }

  private static long[] first(int accesses, PageSource source) {
    return LongStream.generate(source::next).limit(accesses).toArray();
  }

  @Test
  void aFamilyHasAtLeast200CasesAtSizesThatDouble() {
    List<SyntheticLoad> family = SyntheticLoad.family(1);
    assertTrue(family.stream().mapToInt(load -> load.sizes().length).sum() >= 200);
    assertEquals(
        family.size(), family.stream().map(SyntheticLoad::name).distinct().count());
    for (SyntheticLoad load : family) {
      int least = load.sizes()[0];
      assertArrayEquals(new int[] {least, 2 * least, 4 * least, 8 * least}, load.sizes());
    }
    assertEquals(family, SyntheticLoad.family(1));
    assertNotEquals(family, SyntheticLoad.family(2));
  }

  @ParameterizedTest
  @EnumSource(LoadKind.class)
  void theSeedDecidesTheAccesses(LoadKind kind) {
    Trace trace = new SyntheticLoad(kind, 1, -7).trace();
    assertArrayEquals(pages(trace), pages(new SyntheticLoad(kind, 1, -7).trace()));
    assertFalse(Arrays.equals(pages(trace), pages(new SyntheticLoad(kind, 1, 393).trace())));
    assertEquals(kind.name().endsWith("WRITES"), trace.writes() > 0);
  }

  @Test
  void loopsRangeFromHalfThePoolToManyTimesIt() {
    var ratios = SyntheticLoad.family(1).stream()
        .filter(load -> load.kind() == LoadKind.LOOP)
        .flatMapToDouble(load -> {
          double pages = load.trace().distinctPages();
          return Arrays.stream(load.sizes()).mapToDouble(frames -> pages / frames);
        })
        .summaryStatistics();
    assertTrue(ratios.getMin() <= 0.5 && ratios.getMax() > 6, ratios.toString());
  }

  @Test
  void theOrderedSourcesVisitThePagesThatTheyPromise() {
    assertArrayEquals(new long[] {0, 1, 2, 0, 1}, first(5, PageSource.loop(3)));
    assertArrayEquals(new long[] {0, 0, 1, 1, 2}, first(5, PageSource.scan(2)));
    assertArrayEquals(new long[] {2, 0, 3, 1, 4, 2}, first(6, PageSource.queue(2)));
    assertArrayEquals(new long[] {2, 1, 3, 2}, first(4, PageSource.loop(2).drifting(2, 2)));
  }

  @Test
  void sourcesThatAreJoinedShareNoPage() {
    PageSource pair = PageSource.loop(3).beside(PageSource.loop(4), random, 0.5, 2);
    assertEquals(7, Arrays.stream(first(200, pair)).distinct().count());
    PageSource phases = PageSource.phases(10, () -> PageSource.loop(3));
    assertEquals(12, Arrays.stream(first(40, phases)).distinct().count());
  }

  @Test
  void lookupsFollowZipfsLaw() {
    long[] pages = first(11_000, PageSource.lookups(random, 3, 1));
    assertEquals(6000, Arrays.stream(pages).filter(page -> page == 0).count(), 200);
    assertEquals(2000, Arrays.stream(pages).filter(page -> page == 2).count(), 200);
  }

  @Test
  void aRecentLoadHasItsShareOfNewPages() {
    long[] pages = first(10_000, PageSource.recent(random, 0.3, 20));
    assertEquals(3000, Arrays.stream(pages).distinct().count(), 200);
  }
}
