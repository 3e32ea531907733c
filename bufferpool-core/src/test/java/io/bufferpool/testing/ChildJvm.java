package io.bufferpool.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs a main class in a new JVM of the same version, on the class path of the tests. */
public final class ChildJvm {
  private ChildJvm() {}

  /** As {@link #runPlain}, with assertions on, and reaching frames in the same way as this JVM. */
  public static String run(Class<?> main, List<String> jvmOptions, Object... arguments)
      throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(List.of(
        "-ea", "-Dbufferpool.frameAccess=" + System.getProperty("bufferpool.frameAccess", "")));
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("--enable-native-access"))
        .forEach(options::add);
    options.addAll(jvmOptions);
    return runPlain(main, options, arguments);
  }

  /** Returns what the child printed, and fails with it unless the child ends by itself with 0. */
  public static String runPlain(Class<?> main, List<String> jvmOptions, Object... arguments)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile("bufferpool-child", ".log");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+ErrorFileToStderr", "-XX:-CreateCoredumpOnCrash"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    Process child = new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start();
    try {
      boolean ended = child.waitFor(2 * Await.LIMIT.toSeconds(), TimeUnit.SECONDS);
      String output = Files.readString(log);
      assertTrue(ended, () -> main.getName() + " hangs after printing:\n" + output);
      assertEquals(0, child.exitValue(), () -> main.getName() + " failed:\n" + output);
      return output;
    } finally {
      child.destroyForcibly().waitFor();
      Files.delete(log);
    }
  }
}
