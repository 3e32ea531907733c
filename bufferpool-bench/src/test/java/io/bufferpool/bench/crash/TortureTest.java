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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TortureTest {
  @Test
  void aThousandSeedsLoseNothing() {
    String line = ToolRun.of("torture", "--seeds", 1000).lines().get(0);
    assertTrue(
        line.matches(
            "simulated: 1000 seeds .*\\([1-9]\\d+ in recovery\\), [1-9]\\d+ checkpoint waits, [1-9]\\d+ transfers out of order.*"),
        line);
  }

  @Test
  void aSeedRepeatsExactly() throws IOException {
    for (long seed = 1; seed <= 30; seed++) {
      assertEquals(Simulation.run(seed), Simulation.run(seed), "seed " + seed);
    }
    assertNotEquals(Simulation.run(1).fingerprint(), Simulation.run(2).fingerprint());
  }

  @Test
  void killedProcessesLoseNothingAndLeaveNoFiles(@TempDir Path dir) {
    String line =
        ToolRun.of("torture", "--seeds", 0, "--kills", 2, "--dir", dir).lines().get(0);
    assertTrue(line.matches("real: 2 kills, [1-9]\\d* commits.*"), line);
    assertEquals(0, dir.toFile().list().length);
  }

  @Test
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
