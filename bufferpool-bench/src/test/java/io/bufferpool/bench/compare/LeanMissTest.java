package io.bufferpool.bench.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class LeanMissTest {
  private static final int FRAMES = 64;
  private static final int PAGES = 1024;

  private final LeanMiss cache =
      new LeanMiss(DataFile.generated(PAGES, 0), PAGES, BareFile.newBuffer(FRAMES));

  @Test
  void itReturnsTheStoresBytesWhileItEvicts() throws IOException {
    long[] positions = Positions.uniform(1, 5000, 0, PAGES);
    assertEquals(Arrays.stream(positions).sum(), cache.read(positions));
    assertTrue(cache.misses() > PAGES && cache.misses() < positions.length);
  }

  @Test
  void pagesThatFitMissOnceEach() throws IOException {
    for (int pass = 0; pass < 3; pass++) {
      cache.read(Positions.firstLongs(FRAMES - 1));
      assertEquals(FRAMES - 1, cache.misses());
    }
  }
}
