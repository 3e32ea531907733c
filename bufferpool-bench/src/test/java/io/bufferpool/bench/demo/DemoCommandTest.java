package io.bufferpool.bench.demo;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.ToolRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoCommandTest {
  @TempDir
  Path folder;

  @Test
  void reportsChecksAndLeavesNoFile() {
    String out = String.join(
        "\n",
        ToolRun.of(
                "demo",
                "--pool-size=1M",
                "--partitions=2",
                "--placement=interleaved",
                "--seconds=1",
                "--dir",
                folder)
            .lines());
    for (String part : List.of(
        "Topology",
        "huge_mib",
        "evictions",
        "placing by INTERLEAVED",
        "local_percent",
        "borrowed",
        "optimistic read",
        "shared read",
        "exclusive write",
        "Streamed 512 pages through 128 frames",
        "all 512 pages are correct")) {
      assertTrue(out.contains(part), out);
    }
    assertArrayEquals(new String[0], folder.toFile().list());
  }

  @Test
  void aMissingFolderIsOneLine() {
    ToolRun.of("demo", "--dir", folder.resolve("absent")).assertRefused("give --dir a folder");
  }

  @ParameterizedTest
  @CsvSource({
    "--pool-size=big,is not a size",
    "--pool-size=1,--pool-size",
    "--file-size=0,--file-size is 0",
    "--readers=-1,--readers is -1",
    "--seconds=0,--seconds is 0"
  })
  void aBadOptionIsOneLineAndLeavesNoFile(String option, String message) {
    ToolRun.of("demo", option, "--dir", folder).assertRefused(message);
    assertArrayEquals(new String[0], folder.toFile().list());
  }

  @ParameterizedTest
  @CsvSource({"0,page 2 has version 9", "504,page 2 has foreign bytes at offset 504"})
  void theCheckFindsAChangedWord(int offset, String message) throws IOException {
    try (var pool = BufferPool.builder().pageSize(512).frames(8).build();
        var file = pool.open(folder.resolve("f"))) {
      var pages = new StampedPages(4, 512);
      pages.create(file);
      pages.checkAll(file);
      try (var cursor = file.write(2)) {
        cursor.putLong(offset, 9);
      }
      assertTrue(assertThrows(IOException.class, () -> pages.checkAll(file))
          .getMessage()
          .contains(message));
    }
  }
}
