package io.bufferpool.bench.compare;

import io.bufferpool.bench.cli.UserError;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs a work in a new JVM, which has this one's JDK, options and class path. */
final class Forks {
  private final List<String> command = new ArrayList<>();
  private final Consumer<String> notes;

  /**
   * Prepares the command line.
   *
   * @param arguments those of the tool, but for the work
   * @param notes takes what a JVM prints besides its table
   */
  Forks(Class<?> mainClass, List<String> arguments, Consumer<String> notes) {
    this.notes = notes;
    String classPath = System.getProperty("java.class.path");
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    // Only -jar applies the manifest, which opens the packages that Neo4j's page cache needs.
    command.addAll(
        classPath.endsWith(".jar") && !classPath.contains(File.pathSeparator)
            ? List.of("-jar", classPath)
            : List.of("--enable-native-access=ALL-UNNAMED", "-cp", classPath, mainClass.getName()));
    command.addAll(arguments);
    command.add("--csv");
  }

  /** Returns the rows of the work's table as lines of CSV. There are none if it was skipped. */
  List<String> run(Work work) throws IOException {
    List<String> whole = new ArrayList<>(command);
    whole.add(work.label());
    Process process = new ProcessBuilder(whole).redirectErrorStream(true).start();
    List<String> rows = new ArrayList<>();
    try (BufferedReader output = process.inputReader()) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(work.label() + ",")) {
          rows.add(line);
        } else if (!line.startsWith("work,")) {
          notes.accept(line);
        }
      }
    }
    int status = process.onExit().join().exitValue();
    if (status != 0) {
      throw new UserError("the JVM that ran " + work.label() + " exited with status " + status);
    }
    return rows;
  }
}
