package io.bufferpool.eviction;

import static io.bufferpool.testing.Failures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PagedFile;
import io.bufferpool.PartitionStats;
import io.bufferpool.testing.Pools;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Claiming hand positions in batches. */
class HandBatchTest {
  private static PartitionStats afterRandomReads(Eviction eviction, int batch) throws IOException {
    try (BufferPool pool = Pools.small(256).eviction(eviction).handBatch(batch).build()) {
      PagedFile file = pool.open(Pools.stamped(512));
      SplittableRandom random = new SplittableRandom(1);
      for (int access = 0; access < 10_000; access++) {
        int page = random.nextInt(512);
        assertEquals(Pools.stamp(page), Pools.get(file, page));
      }
      return pool.stats().partitions().get(0);
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void batchesCutClaimsAndKeepTheHitRatio(Eviction eviction) throws IOException {
    PartitionStats single = afterRandomReads(eviction, 1);
    PartitionStats batched = afterRandomReads(eviction, 16);
    assertTrue(single.handClaims() >= single.evictions());
    // An unbatched claim passes several frames too, under the evictors that know which are HOT.
    int gain = eviction == Eviction.CLOCK_SWEEP ? 10 : 5;
    assertTrue(
        batched.handClaims() > 0 && batched.handClaims() < single.handClaims() / gain,
        batched.handClaims() + " of " + single.handClaims());
    assertEquals(single.misses(), batched.misses(), single.misses() * 0.03);
  }

  @Test
  void batchesThatThreadsAbandonHideNoFrame() throws Exception {
    try (BufferPool pool = Pools.small(64).handBatch(255).build()) {
      PagedFile file = pool.open(Pools.stamped(1000));
      Task.runAll(8, thread -> {
        for (int page = thread; page < 1000; page += 8) {
          assertEquals(Pools.stamp(page), Pools.get(file, page));
        }
      });
      Pools.evictAll(pool);
      assertEquals(1000, file.stats().evictions());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 256})
  void aBatchOutOfRangeIsRefused(int batch) {
    assertRefused(
        IllegalArgumentException.class,
        () -> Pools.small(8).handBatch(batch),
        "handBatch=" + batch,
        255);
  }
}
