package io.bufferpool.bench.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.bench.Main;
import io.bufferpool.bench.ToolRun;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JvmsTest {
  @Test
  void eachArmGetsTheMedianAndTheExtremesOfItsJvms() {
    List<Row> rows = JvmMedians.of(List.of(
            "scan,a,30.0,ns,1.50,0.10,9.00",
            "slow_writes,a,700.0,changes/s,,,",
            "scan,a,90.0,ns,1.10,0.10,9.00",
            "slow_writes,a,900.0,changes/s,,,",
            "scan,a,10.0,ns,1.20,0.10,9.00"))
        .rows();
    assertEquals(
        List.of("scan 30.0 10.0 90.0 1.20 1.10 1.50", "slow_writes 800.0 700.0 900.0"),
        rows.stream().map(JvmsTest::figures).toList());
  }

  @Test
  void aWorkRunsInNewJvms(@TempDir Path folder) {
    ToolRun run = ToolRun.of(
        "compare",
        "kept_miss",
        "--jvms=2",
        "--csv",
        "--size=4M",
        "--rounds=1",
        "--accesses=1000",
        "--dir=" + folder);
    assertEquals(
        List.of("arm", "none_kept", "85_percent_kept"),
        run.lines().stream().map(line -> line.split(",")[1]).toList());
    assertEquals(2, run.err().lines().filter("Running kept_miss"::equals).count(), run.err());
  }

  @Test
  void aJvmThatFailsIsReportedWithItsMessage() {
    List<String> notes = new ArrayList<>();
    Forks forks = new Forks(Main.class, List.of("compare", "--rounds=0"), notes::add);
    assertThrows(UserError.class, () -> forks.run(Work.SCAN));
    assertTrue(notes.toString().contains("--rounds is 0"), notes.toString());
  }

  @Test
  void noJvmsAreRefused() {
    ToolRun.of("compare", "--jvms=0").assertRefused("--jvms is 0");
  }

  private static String figures(Row row) {
    return String.join(
            " ",
            Stream.of(
                    "work", "value", "value_low", "value_high", "ratio", "ratio_low", "ratio_high")
                .map(row::get)
                .toList())
        .strip();
  }
}
