package io.bufferpool.bench.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the examples of the README and the docs to the API. docs/testing.md has the conventions. */
@Tag("slow")
class DocExamplesTest {
  private static final Path ROOT = Path.of("..");
  private static final ExampleCompiler COMPILER = new ExampleCompiler();

  @TempDir
  Path folder;

  @AfterAll
  static void closeCompiler() throws IOException {
    COMPILER.close();
  }

  static List<Example> examples() throws IOException {
    List<Example> examples = new ArrayList<>(examplesIn(ROOT.resolve("README.md")));
    assertTrue(!examples.isEmpty(), "The README has no example");
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      for (Path page : docs.filter(p -> p.toString().endsWith(".md")).sorted().toList()) {
        examples.addAll(examplesIn(page));
      }
    }
    return examples;
  }

  private static List<Example> examplesIn(Path page) throws IOException {
    return Example.in(ROOT.relativize(page).toString(), Files.readAllLines(page));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("examples")
  void exampleCompilesAndRuns(Example example) throws Exception {
    compileAndRun(example);
  }

  @Test
  void compileErrorNamesThePageAndLine() {
    String message = failureOf("import java.util.List;\nfile.noSuchMethod();");
    assertTrue(message.startsWith("page.md:4: "), message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file.read(999);",
        "static void read(PagedFile table) throws IOException { table.read(999); }",
        "class A { public static void main(String[] a) throws IOException { file.read(999); } }"
      })
  void exampleThatThrowsFails(String code) {
    String message = failureOf(code);
    assertTrue(message.contains("999") && message.contains("(Block.java:3)"), message);
  }

  private String failureOf(String code) {
    List<String> page = ("# Title\n```java\n" + code + "\n```").lines().toList();
    Example example = Example.in("page.md", page).get(0);
    return assertThrows(AssertionError.class, () -> compileAndRun(example)).getMessage();
  }

  /** Takes a JVM for each example, because only a new process has a working folder of its own. */
  private void compileAndRun(Example example) throws Exception {
    COMPILER.compile(example, folder);
    Path output = folder.resolve("example.out");
    boolean logged =
        example.code().stream().anyMatch(Pattern.compile("\\blog\\.").asPredicate());
    Process process = new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-ea",
            "-Xmx256m",
            "-Daws.disableEc2Metadata=true",
            "-XX:MaxDirectMemorySize=2g",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            folder + File.pathSeparator + System.getProperty("java.class.path"),
            ExampleScope.class.getName(),
            String.valueOf(logged))
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(output.toFile())
        .start();
    try {
      int status = process.waitFor();
      assertEquals(0, status, example + " failed:\n" + Files.readString(output));
    } finally {
      process.destroyForcibly();
    }
  }
}
