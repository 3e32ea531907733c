package io.bufferpool.bench.remote;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.bench.ToolRun;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RemoteCommandTest {
  @TempDir
  Path folder;

  @Test
  void onlyTheColdPhaseReachesTheObjectStore() {
    ToolRun run = ToolRun.of(
        "remote", "--keys", 5000, "--lookups", 500, "--delay", 0, "--dir", folder, "--csv");
    List<String> busy = run.lines().stream()
        .skip(1)
        .map(line -> line.split(","))
        .filter(cells -> !cells[2].equals("0") && !(cells[0] + cells[1]).equals("colddisk"))
        .map(cells -> cells[0] + " " + cells[1])
        .toList();
    assertEquals(
        List.of(
            "cold pool",
            "cold decoder",
            "cold object store",
            "warm pool",
            "restarted pool",
            "restarted decoder",
            "restarted disk"),
        busy);
    assertTrue(run.err().contains("simulated"), run.err());
    assertEquals(0, folder.toFile().list().length);
  }

  @Test
  @Tag("slow")
  void theTargetsThatAreCountsOfTheTiersAreMet() {
    List<String> lines = ToolRun.of(
            "remote",
            "--targets",
            "--keys",
            20_000,
            "--lookups",
            500,
            "--rounds",
            1,
            "--delay",
            0,
            "--dir",
            folder,
            "--csv")
        .lines();
    assertTrue(lines.contains("requests for a cold lookup of one block,1.00,1"), lines.toString());
    assertTrue(lines.contains("requests after a restart,0.00,0"), lines.toString());
    assertEquals(0, folder.toFile().list().length);
  }

  @Test
  void badOptionsAreRefused() {
    ToolRun.of("remote", "--keys", 0).assertRefused("--keys");
    ToolRun.of("remote", "--bucket", "data", "--dir", folder).assertRefused("--endpoint");
    ToolRun.of("remote", "--bucket", "data", "--endpoint", "nonsense", "--dir", folder)
        .assertRefused("http://");
    ToolRun.of("remote", "--dir", folder.resolve("missing")).assertRefused("--dir");
    assertEquals(0, folder.toFile().list().length);
  }
}
