package io.bufferpool.numa;

import static io.bufferpool.numa.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.internal.spi.PlatformProvider;
import io.bufferpool.probe.HalfwayFailures;
import io.bufferpool.probe.Probe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Starts JVMs in which JNA can and cannot load. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "bufferpool-numa needs Linux")
class LoadingTest {
  private static final String JNA = location(com.sun.jna.Native.class);
  private static final String LIBRARY = Stream.of(BufferPool.class, Libc.class)
          .map(LoadingTest::location)
          .collect(Collectors.joining(":"))
      + histogram();
  private static final String PROBE = location(Probe.class);

  @TempDir
  Path folder;

  private static String location(Class<?> type) {
    return Path.of(java.net.URI.create(
            type.getProtectionDomain().getCodeSource().getLocation().toString()))
        .toString();
  }

  private static String histogram() {
    return Stream.of(System.getProperty("java.class.path").split(":"))
        .filter(entry -> entry.contains("HdrHistogram"))
        .map(entry -> ":" + entry)
        .collect(Collectors.joining());
  }

  /** Runs the probe, which must read its page, and returns what it printed. */
  private String probe(String... options) throws Exception {
    String output = run(Probe.class, options);
    assertMentions(output, "value=7");
    return output;
  }

  private String run(Class<?> main, String... options) throws Exception {
    List<String> command = new ArrayList<>(
        List.of(System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(options));
    command.add(main.getName());
    Path log = folder.resolve("output");
    Process process = new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start();
    try {
      assertTrue(process.waitFor(2, TimeUnit.MINUTES), "the JVM did not end");
      assertEquals(0, process.exitValue(), Files.readString(log));
    } finally {
      process.destroyForcibly();
    }
    return Files.readString(log);
  }

  @Test
  void classPathNeedsOnlyNativeAccess() throws Exception {
    assertNative(
        probe("--enable-native-access=ALL-UNNAMED", "-cp", LIBRARY + ":" + JNA + ":" + PROBE));
  }

  @Test
  void modulePathNeedsOnlyNativeAccess() throws Exception {
    assertNative(probe(
        "--enable-native-access=com.sun.jna",
        "-p",
        LIBRARY + ":" + JNA,
        "--add-modules=io.bufferpool.core",
        "-cp",
        PROBE));
  }

  private static void assertNative(String output) {
    assertMentions(output, "_PAGES");
    assertFalse(output.contains("WARNING"), output);
  }

  @Test
  void missingJnaGivesThePortablePath() throws Exception {
    assertMentions(
        probe("-cp", LIBRARY + ":" + PROBE), "DIRECT_BUFFER", "put net.java.dev.jna:jna-jpms");
  }

  @Test
  void refusedUnpackingGivesThePortablePath() throws Exception {
    Path notAFolder = Files.createFile(folder.resolve("file"));
    assertMentions(
        probe(
            "-Djna.nosys=true",
            "-Djna.tmpdir=" + notAFolder,
            "-cp",
            LIBRARY + ":" + JNA + ":" + PROBE),
        "DIRECT_BUFFER",
        "-Djna.tmpdir");
  }

  @Test
  void deniedNativeAccessGivesThePortablePath() throws Exception {
    assumeTrue(Runtime.version().feature() >= 24, "native access can be denied from JDK 24");
    assertMentions(
        probe("--illegal-native-access=deny", "-cp", LIBRARY + ":" + JNA + ":" + PROBE),
        "DIRECT_BUFFER",
        "--enable-native-access=ALL-UNNAMED");
  }

  @Test
  void unknownArchitectureGivesThePortablePath() throws Exception {
    assertMentions(
        probe("-Dos.arch=mips", "-cp", LIBRARY + ":" + JNA + ":" + PROBE),
        "DIRECT_BUFFER",
        "os.arch=mips");
  }

  @Test
  void poolsThatFailHalfwayGiveBackTheirMemory() throws Exception {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(
        services.resolve(PlatformProvider.class.getName()), HalfwayFailures.class.getName());
    assertMentions(
        run(
            HalfwayFailures.class,
            "-Xmx32m",
            "-cp",
            String.join(":", folder.toString(), LIBRARY, JNA, PROBE)),
        "failures=100 segments=200 freed=true");
  }

  @Test
  void aMissingLoggingModuleIsNotBlamedOnJna() throws Exception {
    assertMentions(
        probe(
            "--limit-modules=java.base",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            LIBRARY + ":" + JNA + ":" + PROBE),
        "add the module java.logging");
  }
}
