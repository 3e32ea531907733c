package io.bufferpool.bench.ycsb;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.ToolRun;
import io.bufferpool.bench.btree.BTree;
import io.bufferpool.bench.btree.Session;
import io.bufferpool.bench.crash.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YcsbTest {
  @TempDir
  Path folder;

  @Test
  void runsEveryMixAtBothSizesAndLeavesNoFile() {
    List<String> lines = ToolRun.of(
            "ycsb", "--records", 10_000, "--millis", 20, "--csv", "--dir", folder)
        .lines();
    assertEquals(9, lines.size());
    for (int row = 0; row < 8; row++) {
      String[] cells = lines.get(row + 1).split(",");
      assertEquals(Mix.values()[row / 2].name(), cells[0]);
      int pages = Integer.parseInt(cells[2]);
      assertEquals(row % 2 == 0 ? 2 * pages : pages / 4, Integer.parseInt(cells[3]));
      if (row % 2 == 0) {
        assertEquals(0, Double.parseDouble(cells[7]), "misses in memory");
      }
      if (cells[0].equals("C")) {
        assertEquals("0", cells[8], "log bytes of reads");
      }
    }
    assertEquals(0, folder.toFile().list().length);
  }

  @Test
  void refusesBadOptions() {
    ToolRun.of("ycsb", "--records", 5).assertRefused("--records is 5");
    ToolRun.of("ycsb", "--threads", 0).assertRefused("--threads is 0");
    ToolRun.of("ycsb", "D").assertRefused("'D'");
    ToolRun.of("ycsb", "--dir", folder.resolve("missing")).assertRefused("--dir");
  }

  @Test
  void theAuditFindsMissingForeignAndUnwrittenValues() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(1, 512);
    try (BTree tree = BTree.open(
            BufferPool.builder().frames(16),
            disk.open("data"),
            disk.open("log"),
            Records.VALUE_BYTES);
        Session session = tree.session()) {
      Run run = new Run(tree, Mix.A, new Plan(1, 1, 1, 1, 0));
      assertAuditSays(run, "is missing");
      session.put(0, Records.value(1, Records.LOADED));
      assertAuditSays(run, "foreign");
      session.put(0, Records.value(0, 5));
      assertAuditSays(run, "lost an update");
      session.put(0, Records.value(0, Records.LOADED));
      run.audit();
    }
  }

  private static void assertAuditSays(Run run, String symptom) {
    String message = assertThrows(IllegalStateException.class, run::audit).getMessage();
    assertTrue(message.contains(symptom), message);
  }

  @Test
  void recordsAreDrawnByZipfsLaw() {
    int[] draws = new int[1000];
    Zipfian zipfian = new Zipfian(draws.length);
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 200_000; i++) {
      draws[zipfian.next(random)]++;
    }
    Arrays.sort(draws);
    for (int top : new int[] {1, 10, 100}) {
      double share = Arrays.stream(draws, 1000 - top, 1000).sum() / 200_000.0;
      assertEquals(weight(top) / weight(1000), share, 0.02);
    }
  }

  private static double weight(int ranks) {
    return IntStream.rangeClosed(1, ranks)
        .mapToDouble(rank -> Math.pow(rank, -0.99))
        .sum();
  }
}
