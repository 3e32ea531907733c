package io.bufferpool.bench.doctor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.bench.ToolRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class WatchTest {
  private Process child;

  @AfterEach
  void endTheChild() throws InterruptedException {
    if (child != null) {
      child.destroyForcibly().waitFor();
    }
  }

  @Test
  void eachPoolOfAProcessGetsItsOwnSymptoms() throws IOException {
    start("-XX:+UsePerfData", "small", "capped", "well: \"a\"\n");
    String report = String.join("\n", watch().lines()) + "\n";
    assertTrue(report.matches("(?s).*descriptors +\\d+ open; the limit is \\d.*"), report);
    assertPool(report, "small", "Symptoms: 1", "the pool is too small", "advice(true)");
    assertPool(report, "capped", "Symptoms: 1", "at its maximum: tenant, \"a\"", "Raise");
    assertPool(report, "well: \"a\"?", "Symptoms: none\n");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void anUnlistedJvmIsReachedAndToldToNameItsPool() throws IOException {
    start("-XX:-UsePerfData");
    watch().assertRefused("build the pool with jmxName");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aProcessThatIsNoJvmIsLeftAlone() throws Exception {
    child = new ProcessBuilder("cat").start();
    watch().assertRefused("is not a JVM");
    assertTrue(child.isAlive());
    child.destroyForcibly().waitFor();
    watch().assertRefused("there is no process");
  }

  @Test
  void optionsOfTheOtherCheckAreRefused() {
    long pid = ProcessHandle.current().pid();
    ToolRun.of("doctor", "--seconds=1").assertRefused("give --pid too");
    ToolRun.of("doctor", "--pid", pid, "--pool-size=1G").assertRefused("leave it out");
    ToolRun.of("doctor", "--pid", pid, "--seconds=0").assertRefused("--seconds is 0");
  }

  private ToolRun watch() {
    return ToolRun.of("doctor", "--pid", child.pid(), "--seconds=1");
  }

  private static void assertPool(String report, String name, String... parts) {
    String[] halves = report.split("\nPool \\Q" + name + "\\E\n", -1);
    assertEquals(2, halves.length, report);
    for (String part : parts) {
      assertTrue(halves[1].split("\nPool ")[0].contains(part), part + " in " + report);
    }
  }

  /** Without {@code local.only}, the agent takes its sockets from the child's loopback factory. */
  private void start(String flag, String... pools) throws IOException {
    List<String> command = new ArrayList<>(List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        flag,
        "-XX:TieredStopAtLevel=1",
        "-Dcom.sun.management.jmxremote.local.only=false",
        "-Djava.rmi.server.hostname=127.0.0.1",
        "-cp",
        System.getProperty("java.class.path"),
        Patient.class.getName()));
    command.addAll(List.of(pools));
    child = new ProcessBuilder(command)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
    assertEquals("ready", child.inputReader().readLine());
  }
}
