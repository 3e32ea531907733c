package io.bufferpool.access;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("frames")
class ChaosTest {
  private record Sight(long page, long value, boolean valid) {
    boolean isWrong() {
      return value != stamp(page);
    }
  }

  private static List<Sight> peeks(double rate, long seed) throws IOException {
    List<Sight> sights = new ArrayList<>();
    try (BufferPool pool = small(16).chaos(rate, seed).build();
        PageCursor cursor = pool.open(stamped(8)).cursor()) {
      for (int i = 0; i < 1000; i++) {
        cursor.peek(i % 8);
        sights.add(new Sight(i % 8, cursor.getLong(0), cursor.validate()));
      }
    }
    return sights;
  }

  @Test
  void onlyAReaderThatForgetsToValidateIsMisled() throws IOException {
    assertTrue(peeks(0, 1).stream().allMatch(sight -> sight.valid() && !sight.isWrong()));
    List<Sight> sights = peeks(0.1, 1);
    assertTrue(sights.stream().anyMatch(Sight::isWrong));
    assertTrue(sights.stream().anyMatch(Sight::valid));
    assertFalse(sights.stream().anyMatch(sight -> sight.valid() && sight.isWrong()));
  }

  @Test
  void aRunOnOneThreadRepeatsFromItsSeed() throws IOException {
    assertEquals(peeks(0.2, 7), peeks(0.2, 7));
    assertNotEquals(peeks(0.2, 7), peeks(0.2, 8));
  }

  @ParameterizedTest
  @EnumSource
  void noUpdateIsLost(Eviction eviction) throws Exception {
    MemoryStore store = zeroed(8);
    try (BufferPool pool = small(16).eviction(eviction).chaos(0.3, 5).build()) {
      PagedFile file = pool.open(store);
      Task.runAll(3, thread -> {
        try (PageCursor cursor = file.cursor()) {
          for (int i = 0; i < 800; i++) {
            long seen;
            do {
              cursor.peek(i % 8);
              seen = cursor.getLong(0);
            } while (!cursor.tryUpgrade());
            cursor.putLong(0, seen + 1);
          }
        }
      });
      assertTrue(pool.stats().evictions() > 0, "pages go although all of them fit");
    }
    for (long page = 0; page < 8; page++) {
      assertEquals(300, store.longAt(page * PAGE));
    }
  }
}
