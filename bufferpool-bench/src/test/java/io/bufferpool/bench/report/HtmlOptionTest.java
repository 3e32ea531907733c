package io.bufferpool.bench.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.bench.ToolRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class HtmlOptionTest {
  private static final String ACCESSES = "1\n2\n3\n1\n2\n4\n1\n".repeat(20);

  @TempDir
  Path folder;

  private Path trace;
  private Path page;

  @BeforeEach
  void writeTrace() throws IOException {
    trace = Files.writeString(folder.resolve("a.trace"), ACCESSES);
    page = folder.resolve("page.html");
  }

  @Test
  void replayTabulatesAndChartsTheFiguresOfItsCsv() throws IOException {
    for (String[] row : run("replay", trace, "--frames=2,3", "--evictors=lru,optimum")) {
      assertPoint(row[1], row[0], row[4], "", "");
    }
  }

  @Test
  @Tag("slow")
  void aSimulatedExperimentChartsCountsAndSaysSoOnEachChart() throws IOException {
    for (String[] row : run(
        "experiment",
        "--simulate=2",
        "--frames=2048",
        "--rounds=2",
        "--clients=2",
        "--loads=lookup",
        "--arms=local_first,local_only")) {
      assertPoint(row[3], row[2], row[4], "", "");
      assertPoint("miss_ratio", row[3], row[6], row[7], row[8]);
      assertPoint("node 1", row[3], row[row.length - 1], "", "");
    }
    assertEquals(
        List.of(
            "Misses against clients: lookup (simulated)",
            "Miss ratio: lookup, 2 clients (simulated)",
            "Pages by node: lookup, 2 clients (simulated)"),
        found(Files.readString(page), "<figcaption>(.*?)<"));
  }

  @Test
  @Tag("slow")
  void aTimedExperimentChartsThroughput() throws IOException {
    String[] row = run(
            "experiment",
            "--time",
            "--rounds=1",
            "--millis=5",
            "--clients=1",
            "--loads=lookup",
            "--arms=hot_cool",
            "--dir=" + folder)
        .get(0);
    assertPoint("hot_cool", "1", row[4], "", "");
    assertTrue(Files.readString(page).contains("Throughput against clients: lookup"));
  }

  @Test
  void compareChartsRatiosAndPercentiles() throws IOException {
    for (String[] row : run(
        "compare",
        "shared_64",
        "latency",
        "--size=4M",
        "--rounds=3",
        "--accesses=1000",
        "--dir=" + folder)) {
      if (row[0].equals("latency")) {
        assertPoint(row[1].split("_p")[0], row[1].split("_p")[1], row[2], "", "");
      } else {
        assertPoint(row[0], row[1], row[4], row[5], row[6]);
      }
    }
  }

  @Test
  void thePageHoldsTheChartLibraryWithItsLicenceAndLinksToNothing() throws IOException {
    run("replay", trace, "--frames=2", "--evictors=lru");
    String html = Files.readString(page);
    assertTrue(html.contains(".echarts={}"));
    String markup = html.substring(0, html.indexOf("<script>"));
    assertTrue(markup.contains("The Apache Software Foundation"));
    assertTrue(markup.contains("TERMS AND CONDITIONS"));
    assertEquals(List.of(), found(markup, "(src=|href=|url\\(|@import)"));
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "its file names cannot hold markup")
  void aFileNameFullOfMarkupStaysText() throws IOException {
    Path named = folder.resolve("</title></script><script>x()</script><!--\"&amp;%s<b>");
    Files.createDirectories(named.getParent());
    run("replay", Files.move(trace, named), "--frames=2", "--evictors=lru");
    String html = Files.readString(page);
    assertTrue(html.contains("&lt;/title&gt;&lt;/script&gt;&lt;script&gt;x()&lt;/script&gt;"
        + "&lt;!--&quot;&amp;amp;%s&lt;b&gt;: 140 accesses"));
    assertEquals(2, found(html, "(</script)").size());
    assertEquals(1, found(html, "(</title)").size());
  }

  @Test
  void anUnwritableFileIsRefusedBeforeTheRun() {
    Path lost = folder.resolve("missing/page.html");
    ToolRun.of("replay", trace, "--html", lost).assertRefused("no such folder");
    ToolRun.of("experiment", "--html", folder).assertRefused("is a folder");
    ToolRun.of("compare", "--html", trace.resolve("page.html")).assertRefused("cannot be written");
  }

  @Test
  void aReadOnlyFileIsRefusedBeforeTheRun() throws IOException {
    assumeTrue(Files.createFile(page).toFile().setReadOnly(), "no read-only files here");
    assumeFalse(Files.isWritable(page), "this user can write read-only files");
    ToolRun.of("replay", trace, "--html", page).assertRefused("permission denied");
  }

  @Test
  void theTraceIsRefusedUnderAnyName() throws IOException {
    for (Path name : List.of(trace, folder.resolve("./a.trace"), Files.createLink(page, trace))) {
      ToolRun.of("replay", trace, "--html", name).assertRefused("would overwrite");
    }
    assertEquals(ACCESSES, Files.readString(trace));
  }

  @Test
  void aFailedRunMakesNoPageAndSparesAnOldOne() throws IOException {
    Path missing = folder.resolve("missing.trace");
    ToolRun.of("replay", missing, "--html", page).assertRefused("missing.trace");
    assertFalse(Files.exists(page));
    Files.writeString(page, "old");
    ToolRun.of("replay", missing, "--html", page).assertRefused("missing.trace");
    assertEquals("old", Files.readString(page));
  }

  /** Asserts that the page's table is the CSV of the same run, and returns the rows. */
  private List<String[]> run(Object... command) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of(command));
    arguments.addAll(List.of("--csv", "--html", page));
    List<String> csv = ToolRun.of(arguments.toArray()).lines();
    assertTrue(csv.size() > 1);
    assertEquals(
        csv,
        found(Files.readString(page), "<tr>(.*)</tr>").stream()
            .map(row -> String.join(",", found(row.replace(",", ""), ">([^<]*)</t[dh]")))
            .toList());
    return csv.stream().skip(1).map(line -> line.split(",", -1)).toList();
  }

  private void assertPoint(Object... fields) throws IOException {
    String point = "series='%s' data-key='%s' data-value='%s' data-low='%s' data-high='%s'"
        .formatted(fields)
        .replace('\'', '"');
    assertTrue(Files.readString(page).contains(point), point);
  }

  private static List<String> found(String text, String regex) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
