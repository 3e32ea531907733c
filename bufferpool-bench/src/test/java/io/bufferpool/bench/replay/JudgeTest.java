package io.bufferpool.bench.replay;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.Eviction;
import io.bufferpool.bench.ToolRun;
import io.bufferpool.bench.report.Row;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgeTest {
  @Test
  void aGainInOneCaseDoesNotHideALossInAnother() {
    Regret regret = Regret.of(List.of(
        List.of(new Regret.Case("a@10", 50, 20), new Regret.Case("a@20", 47, 49)),
        List.of(new Regret.Case("b@10", 3, 9), new Regret.Case("b@20", 20, 20))));
    assertEquals(new Regret(6, "b@10", 2, 3, "a@20", 30), regret);
  }

  @Test
  void lruRegretsALoopThatDoesNotFitAndTheOptimumDoesNot() throws IOException {
    List<Row> rows = Judge.report(
            List.of(new SyntheticLoad(LoadKind.LOOP, 0, 1)),
            List.of(ReferencePolicy.LRU, ReferencePolicy.OPTIMUM))
        .rows();
    assertEquals(
        List.of("lru", "optimum"), rows.stream().map(row -> row.get("evictor")).toList());
    assertTrue(Double.parseDouble(rows.get(0).get("worst_regret")) > 50);
    assertEquals("loop_1@802", rows.get(0).get("worst_case"));
    assertEquals("0.00", rows.get(0).get("doubling_loss"));
    assertEquals("0.00", rows.get(1).get("worst_regret"));
  }

  @ParameterizedTest
  @CsvSource({
    "replay,either a TRACE or --family",
    "replay some.trace --family 1,either a TRACE or --family",
    "replay --family 1 --frames 100,--frames is for a trace",
    "replay --family 1 --html out.html,--html is for a trace",
    "replay --family one,--family"
  })
  void argumentsThatDoNotFitTogetherAreRefused(String arguments, String message) {
    ToolRun.of((Object[]) arguments.split(" ")).assertRefused(message);
  }

  @Test
  @Tag("slow")
  void theCommandReportsOnAWholeFamily() {
    var lines =
        ToolRun.of("replay", "--family", "1", "--evictors", "lru", "--csv").lines();
    assertEquals(
        "evictor,mean_hit_percent,mean_regret,worst_regret,worst_case,doubling_loss,doubling_case",
        lines.get(0));
    assertEquals(2, lines.size());
    assertTrue(lines.get(1).matches("lru(,[0-9.]+){3},\\w+@\\d+,0\\.00,"), lines.get(1));
  }

  /** One load of each kind, from a seed on which the rule was not tuned. */
  @Test
  void theDefaultEvictorStaysNearTheBestReference() throws IOException {
    assertWithinFloors(SyntheticLoad.family(11).stream()
        .filter(load -> load.variant() == load.kind().name().length() % SyntheticLoad.VARIANTS)
        .toList());
  }

  @Test
  @Tag("slow")
  void theDefaultEvictorStaysNearTheBestReferenceInAWholeFamily() throws IOException {
    assertWithinFloors(SyntheticLoad.family(12));
  }

  private static void assertWithinFloors(List<SyntheticLoad> loads) throws IOException {
    Policy adaptive = new PoolPolicy(Eviction.ADAPTIVE, 1);
    Regret regret = Judge.regrets(loads, List.of(adaptive)).get(adaptive);
    assertTrue(
        regret.worst() <= 5 && regret.mean() <= 0.5 && regret.doublingLoss() <= 0.5,
        regret::toString);
  }
}
