package io.bufferpool.bench.crash;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.IoMethod;
import io.bufferpool.bench.ToolRun;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TortureTest {
  @Test
  void theFirstSeedsLoseNothing() {
    assertNothingLost(Simulation.LARGE_EVERY);
  }

  @Test
  @Tag("slow")
  void aThousandSeedsLoseNothing() {
    assertNothingLost(1000);
  }

  private static void assertNothingLost(int seeds) {
    String line = ToolRun.of("torture", "--seeds", seeds).lines().get(0);
    String pattern =
        "simulated: " + seeds + " seeds .*\\(MANY in recovery\\), MANY changes beside checkpoints,"
            + " MANY transfers out of order, MANY evictions, MANY background writes,"
            + " [1-9]\\d* changes of names undone, MANY pages zeroed, .*nothing lost";
    assertTrue(line.matches(pattern.replace("MANY", "[1-9]\\d+")), line);
  }

  @Test
  void aSeedRepeatsExactly() throws Exception {
    assertRepeats(1, 9);
    assertNotEquals(Simulation.run(1).fingerprint(), Simulation.run(2).fingerprint());
  }

  @Test
  @Tag("slow")
  void manySeedsRepeatExactlyAlsoWithLargePools() throws Exception {
    assertRepeats(10, 2 * Simulation.LARGE_EVERY);
  }

  private static void assertRepeats(long first, long last) throws Exception {
    for (long seed = first; seed <= last; seed++) {
      assertEquals(Simulation.run(seed), Simulation.run(seed), "seed " + seed);
    }
  }

  @Test
  @Tag("slow")
  void killedProcessesLoseNothingAndLeaveNoFiles(@TempDir Path dir) {
    String line =
        ToolRun.of("torture", "--seeds", 0, "--kills", 2, "--dir", dir).lines().get(0);
    assertTrue(line.matches("real: 2 kills, [1-9]\\d* commits.*"), line);
    assertEquals(0, dir.toFile().list().length);
  }

  @Test
  @Tag("slow")
  void processesKilledUnderIoUringLoseNothing(@TempDir Path dir) throws IOException {
    try (BufferPool pool = BufferPool.builder().frames(1).build()) {
      assumeTrue(pool.ioMethod() == IoMethod.IO_URING, pool.memory().fallbacks().toString());
    }
    String line = ToolRun.of(
            "torture", "--seeds", 0, "--kills", 3, "--io", "IO_URING", "--direct", "--dir", dir)
        .lines()
        .get(0);
    assertTrue(
        line.matches(
            "real: 3 kills, [1-9]\\d* commits.*IO_URING, direct, [1-3] with a ring open, nothing lost"),
        line);
  }

  @Test
  void badOptionsAreRefused(@TempDir Path dir) {
    ToolRun.of("torture", "--seeds", 0).assertRefused("--seeds is 0");
    ToolRun.of("torture", "--kills", -1).assertRefused("--kills is -1");
    ToolRun.of("torture", "--kills", 1, "--dir", dir.resolve("none")).assertRefused("--dir is");
  }
}
