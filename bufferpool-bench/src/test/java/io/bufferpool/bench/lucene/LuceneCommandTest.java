package io.bufferpool.bench.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.bench.ToolRun;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LuceneCommandTest {
  @Test
  void everyWorkRunsOnBothSidesAndLeavesNoFile(@TempDir Path folder) {
    List<String> lines = ToolRun.of(
            "lucene", "--documents", 1000, "--rounds", 1, "--pool", "1M", "--dir", folder, "--csv")
        .lines();
    assertEquals(
        List.of(
            "work",
            "indexing",
            "term",
            "phrase",
            "sorted",
            "stored_fields",
            "term_and_fetch",
            "refresh"),
        lines.stream().map(line -> line.split(",")[0]).toList());
    assertTrue(lines.stream().allMatch(line -> line.split(",").length == 6));
    assertEquals(0, folder.toFile().list().length);
  }
}
