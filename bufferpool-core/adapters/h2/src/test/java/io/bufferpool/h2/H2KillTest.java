package io.bufferpool.h2;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.h2.api.ErrorCode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs SIGKILL")
@Tag("slow")
class H2KillTest {
  private static final int COMMITS_FOR_FOUR_POOLS =
      4 * Orders.POOL_BYTES / (Orders.ROWS_A_COMMIT * Orders.ROW_BYTES) + 1;

  @TempDir
  Path folder;

  @Test
  void plainH2FindsEveryAcknowledgedCommitAfterEachKill() throws Exception {
    String database = folder.resolve("shop").toString();
    int found = 0;
    for (int round = 0; round < 2; round++) {
      int acknowledged = runAndKill(database, found + COMMITS_FOR_FOUR_POOLS);
      try (var db = Orders.connect(database + ";IFEXISTS=TRUE")) {
        found = Orders.check(db);
      }
      assertTrue(
          found == acknowledged || found == acknowledged + 1,
          "found " + found + " commits of " + acknowledged);
    }
  }

  /** Returns the last commit that the child reported. */
  private int runAndKill(String database, int commits) throws Exception {
    Path errors = folder.resolve("errors.txt");
    Process child = new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            Orders.class.getName(),
            database)
        .redirectError(errors.toFile())
        .start();
    // Ends the reading below if the child hangs.
    child
        .onExit()
        .orTimeout(2, TimeUnit.MINUTES)
        .whenComplete((done, late) -> child.toHandle().destroyForcibly());
    int acknowledged = 0;
    long evictions = 0;
    try (var reports = child.inputReader()) {
      for (String line; (line = reports.readLine()) != null; ) {
        acknowledged = Integer.parseInt(line.split(" ")[0]);
        evictions = Long.parseLong(line.split(" ")[1]);
        if (acknowledged == commits - COMMITS_FOR_FOUR_POOLS + 1) {
          var refused = assertThrows(
              SQLException.class, () -> Orders.connect(database + ";TRACE_LEVEL_FILE=0"));
          assertEquals(ErrorCode.DATABASE_ALREADY_OPEN_1, refused.getErrorCode());
        } else if (acknowledged == commits) {
          child.toHandle().destroyForcibly(); // Unlike the process's own, it leaves the pipe open.
        }
      }
    } finally {
      child.destroyForcibly().waitFor();
    }
    assertTrue(acknowledged >= commits, Files.readString(errors));
    assertEquals(128 + 9, child.exitValue(), Files.readString(errors));
    assertTrue(
        evictions > Orders.POOL_BYTES / 8192,
        "the pool must have turned over: evictions=" + evictions);
    return acknowledged;
  }
}
