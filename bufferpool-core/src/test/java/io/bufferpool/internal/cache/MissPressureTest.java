package io.bufferpool.internal.cache;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissPressureTest {
  private long hits;
  private long dirtyPages;

  @ParameterizedTest
  @CsvSource({
    "2, 1, 0, true",
    "2, 2, 0, false",
    "2, 2, 1, true",
    "8, 7, 0, true",
    "8, 8, 0, false",
    "1, 1, 0, true",
    "0, 1, 0, true",
    "1, 2, 0, false"
  })
  void cleanPagesAreEvictedAheadOnlyForOneThreadOrOnASpareProcessor(
      int processors, int threads, int dirty, boolean expected) {
    dirtyPages = dirty;
    assertEquals(expected, verdict(pressure(processors), threads, 0));
  }

  @Test
  void rareMissesAreNotWorthItEvenWithDirtyPages() {
    dirtyPages = 1;
    MissPressure pressure = pressure(8);
    assertTrue(verdict(pressure, 1, MissPressure.HITS_PER_MISS - 1));
    assertFalse(verdict(pressure, 1, MissPressure.HITS_PER_MISS));
    assertTrue(verdict(pressure, 1, 0));
  }

  @Test
  void aCrowdThatHasLeftIsForgotten() {
    MissPressure pressure = pressure(2);
    assertFalse(verdict(pressure, 2, 0));
    assertTrue(verdict(pressure, 1, 0));
  }

  private MissPressure pressure(int processors) {
    return new MissPressure(processors, () -> hits, () -> dirtyPages);
  }

  private boolean verdict(MissPressure pressure, int threads, int hitsPerMiss) {
    for (int miss = 0; miss < MissPressure.MISSES_PER_LOOK; miss++) {
      hits += hitsPerMiss;
      pressure.noteMiss(1000 + miss % threads);
    }
    return pressure.isWorthEvictingAhead();
  }
}
