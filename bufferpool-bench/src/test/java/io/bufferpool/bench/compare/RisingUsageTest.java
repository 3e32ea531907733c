package io.bufferpool.bench.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FrameInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RisingUsageTest {
  private static final int PAGES = 1024;

  @TempDir
  Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theTimedPassRaisesTheUsageOfEveryPage(boolean shared) throws IOException {
    try (Stage stage = new Stage(folder, List.of(), List.of(), PAGES, 1000)) {
      RisingUsage contest = new RisingUsage(stage, shared);
      for (int round = 0; round < 4; round++) {
        contest.prepare(0);
        assertEquals(Map.of("COOL count=0", (long) PAGES), states(contest.pool()));
        contest.timePass("rising", round);
        Map<String, Long> after = states(contest.pool());
        // A page just behind the evictor's hand goes to the top at its first hit.
        long byOne = after.getOrDefault("COOL count=1", 0L);
        assertEquals(PAGES, byOne + after.getOrDefault("COOL count=3", 0L), after.toString());
        assertTrue(byOne >= 0.9 * PAGES, after.toString());
        contest.arms().get(0).slice().run(round); // The arms take turns on one pool.
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theBaseFindsEveryPageAtTheTopAndLeavesItThere(boolean shared) throws IOException {
    try (Stage stage = new Stage(folder, List.of(), List.of(), PAGES, 1000)) {
      RisingUsage contest = new RisingUsage(stage, shared);
      for (int round = 0; round < 4; round++) {
        contest.prepare(RisingUsage.HITS_TO_TOP);
        assertEquals(Map.of("COOL count=3", (long) PAGES), states(contest.pool()));
        contest.timePass("at_top", round);
        assertEquals(Map.of("COOL count=3", (long) PAGES), states(contest.pool()));
        contest.arms().get(1).slice().run(round);
      }
    }
  }

  /** Returns how many pages are in each of the evictor's states. */
  private static Map<String, Long> states(BufferPool pool) {
    return pool.inspect()
        .collect(Collectors.groupingBy(FrameInfo::replacement, Collectors.counting()));
  }
}
