package io.bufferpool.bench.experiment;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.MemoryReport;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import io.bufferpool.bench.ToolRun;
import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExperimentTest {
  @TempDir
  Path folder;

  @Test
  @Tag("slow")
  void simulatedNodesGiveLabelledCountsForEveryArm() {
    var rows = csv("--simulate=6", "--frames=6144", "--loads=scan", "--clients=1", "--rounds=1");
    assertEquals(3 + Placement.values().length + Eviction.values().length, rows.size());
    for (var row : rows.values()) {
      assertEquals("simulated", row.get("mode"));
      assertFalse(row.containsKey("pages_per_second"));
    }
    // The table has 1,228 pages, and a partition 1,024 frames, so 204 miss in every pass.
    double localOnlyMisses = Double.parseDouble(rows.get("local_only").get("miss_percent"));
    assertTrue(localOnlyMisses >= 100.0 * 204 / 1228, localOnlyMisses + "% missed");
    for (int node = 0; node < 6; node++) {
      assertEquals(node == 0 ? "1024" : "0", rows.get("local_only").get("node" + node + "_pages"));
    }
    assertEquals("", rows.get("local_only").get("miss_ratio"));
    assertEquals("0.00", rows.get("local_first").get("miss_percent"));
    assertEquals("1024", rows.get("local_first").get("node0_pages"));
    assertEquals(100.0 / 6, Double.parseDouble(rows.get("interleaved").get("local_percent")), 5);
  }

  @Test
  void copiesMakeAFileThatAllNodesReadLocal() {
    var rows = csv(
        "--simulate=4",
        "--frames=4100",
        "--loads=one_file",
        "--clients=4",
        "--rounds=1",
        "--arms=local_first,node_copies");
    assertEquals(25, Double.parseDouble(rows.get("local_first").get("local_percent")), 10);
    assertTrue(Double.parseDouble(rows.get("node_copies").get("local_percent")) >= 95);
    long withoutCopies = 0;
    for (int node = 0; node < 4; node++) {
      assertEquals("410", rows.get("node_copies").get("node" + node + "_pages"));
      withoutCopies += Long.parseLong(rows.get("local_first").get("node" + node + "_pages"));
    }
    assertEquals(410, withoutCopies);
  }

  @Test
  void timingOnOneNodeIsLabelledAndLeavesNoFile() {
    assumeTrue(Topology.system().nodes().size() == 1, "this machine has several nodes");
    var rows = csv(
        "--time",
        "--frames=1024",
        "--loads=lookup",
        "--clients=2",
        "--rounds=1",
        "--millis=10",
        "--arms=one_partition,batched_hand",
        "--dir=" + folder);
    assertEquals("not_numa", rows.get("batched_hand").get("mode"));
    assertTrue(rows.get("batched_hand").containsKey("pages_per_second"));
    assertTrue(Double.parseDouble(rows.get("batched_hand").get("claims_per_1k"))
        < Double.parseDouble(rows.get("one_partition").get("claims_per_1k")));
    assertArrayEquals(new String[0], folder.toFile().list());
    ToolRun.of("experiment", "--time", "--arms=balanced").assertRefused("needs several nodes");
  }

  @Test
  void armsRotateAndRatiosPairRunsOfOneRound() throws IOException {
    var arms = Arm.all().subList(0, 2);
    var order = new ArrayList<Integer>();
    long[][] speeds = {{100, 200, 400}, {300, 100, 800}};
    try (var pool = BufferPool.builder().frames(8).build()) {
      var outcomes = new Experiment(List.of(Load.SCAN), List.of(1), arms, 3).run((trial, seed) -> {
        int arm = arms.indexOf(trial.arm());
        order.add(arm);
        return new Outcome(speeds[arm][(int) seed], 1, pool.stats(), pool.stats(), Map.of());
      });
      assertEquals(List.of(0, 1, 1, 0, 0, 1), order);
      var text = new StringWriter();
      ExperimentTable.of("", Mode.NUMA, List.of(), arms.get(0), outcomes)
          .printText(new PrintWriter(text));
      assertTrue(
          text.toString().replaceAll(" +", " ").contains("local_first 300 233.3 2.000 0.500 3.000"),
          text::toString);
    }
  }

  @Test
  void aFeatureThatIsOffStopsTheRun() {
    assertStopped("batched_hand", builder -> builder.handBatch(1), "batched hand = true");
    assertStopped("local_first", builder -> builder.handBatch(8), "batched hand = false");
    assertStopped("local_first", builder -> builder.partitions(1), "nodes with a partition");
    assertStopped("one_partition", builder -> builder.partitions(2), "partitions = 1");
    assertStopped("local_first", builder -> builder.sampling(false), "sampling");
    assertStopped("local_first", builder -> builder.migration(false), "migration");
    assertStopped("hot_cool", builder -> builder.eviction(Eviction.CLOCK_SWEEP), "evictor");
    for (var wanted : Placement.values()) {
      var other = Placement.values()[(wanted.ordinal() + 1) % Placement.values().length];
      assertStopped(Arm.nameOf(wanted), builder -> builder.placement(other), "shows " + other);
    }
  }

  @Test
  void memoryOnTheWrongNodeStopsTheRun() {
    Function<Map<Integer, Long>, MemoryReport> report = bytes -> new MemoryReport(
        List.of(new MemoryReport.SegmentInfo(
            0, 1, 100, MemoryReport.Backing.BASE_PAGES, 0, "default", bytes)),
        List.of());
    var arm = Arm.all().get(1);
    FeatureCheck.checkMemory(arm, report.apply(Map.of(1, 100L)));
    assertThrows(
        UserError.class, () -> FeatureCheck.checkMemory(arm, report.apply(Map.of(0, 50L, 1, 50L))));
    assertThrows(UserError.class, () -> FeatureCheck.checkMemory(arm, report.apply(Map.of())));
  }

  @ParameterizedTest
  @CsvSource({
    "--arms=lru,is not an arm",
    "--clients=0,--clients is 0",
    "--rounds=0,--rounds is 0",
    "--frames=2047,give a value from 2048",
    "--time,not both"
  })
  void aBadOptionIsOneLine(String option, String message) {
    ToolRun.of("experiment", "--simulate=2", option).assertRefused(message);
  }

  private static void assertStopped(String name, Consumer<BufferPool.Builder> change, String text) {
    var arm =
        Arm.all().stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    var builder = arm.builder(2048).pageSize(512).topology(Topology.simulated(2, () -> 0));
    change.accept(builder);
    var error = assertThrows(UserError.class, () -> {
      try (var pool = builder.build()) {
        FeatureCheck.check(arm, pool, builder);
      }
    });
    assertTrue(error.getMessage().contains(text), error.getMessage());
  }

  /** Returns the cells by arm and heading. */
  private static Map<String, Map<String, String>> csv(String... options) {
    var lines = ToolRun.of(
            Stream.concat(Stream.of("experiment", "--csv"), Stream.of(options)).toArray())
        .lines();
    String[] headings = lines.get(0).split(",");
    var rows = new HashMap<String, Map<String, String>>();
    for (String line : lines.subList(1, lines.size())) {
      String[] cells = line.split(",", -1);
      var row = new HashMap<String, String>();
      for (int i = 0; i < headings.length; i++) {
        row.put(headings[i], cells[i]);
      }
      rows.put(row.get("arm"), row);
    }
    return rows;
  }
}
