package io.bufferpool.monitoring;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.SizeAdvice;
import io.bufferpool.testing.Machine;
import io.bufferpool.testing.Mode;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class AdviceTest {
  private static double run(BufferPool pool) throws IOException {
    Random random = new Random(1);
    try (PagedFile file = pool.open(Machine.emptyStore());
        PageCursor cursor = file.cursor()) {
      for (int access = 0; access < 600_000; access++) {
        long page = (long) (100_000 * Math.pow(random.nextDouble(), 5));
        Mode.values()[access % 3].move(cursor, page);
      }
    }
    return pool.stats().hits() / 600_000.0;
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void itIsCloseToWhatPoolsOfThoseSizesDo(Eviction eviction) throws IOException {
    List<SizeAdvice> advice;
    try (BufferPool pool =
        small(10_000).eviction(eviction).backgroundWriter(false).advice(true).build()) {
      run(pool);
      advice = pool.advice();
      pool.resize(1000 * PAGE);
      assertEquals(500 * PAGE, pool.advice().get(0).capacityBytes());
    }
    assertEquals(
        List.of(5000L, 20_000L, 40_000L),
        advice.stream().map(each -> each.capacityBytes() / PAGE).toList());
    for (SizeAdvice each : advice) {
      try (BufferPool pool = small(1)
          .capacityBytes(each.capacityBytes())
          .eviction(eviction)
          .backgroundWriter(false)
          .build()) {
        assertEquals(run(pool), each.hitRatio(), 0.02);
        assertEquals(List.of(), pool.advice());
      }
    }
  }
}
