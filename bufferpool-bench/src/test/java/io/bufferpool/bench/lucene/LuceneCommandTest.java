package io.bufferpool.bench.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.ToolRun;
import io.bufferpool.bench.lucene.side.LuceneSide;
import io.bufferpool.lucene.PooledDirectory;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.store.Directory;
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
            "facets",
            "doc_values",
            "refresh",
            "nearest",
            "vector_merge",
            "small_indexes"),
        lines.stream().map(line -> line.split(",")[0]).toList());
    assertTrue(lines.stream().allMatch(line -> line.split(",").length == 6));
    assertEquals(0, folder.toFile().list().length);
  }

  @Test
  void aKeptIndexIsSearchedWithSomeKindsOfFileMapped(@TempDir Path folder) {
    Path kept = folder.resolve("kept");
    List<String> lines = ToolRun.of(
            "lucene",
            "--documents",
            1000,
            "--rounds",
            1,
            "--pool",
            "1M",
            "--dir",
            folder,
            "--csv",
            "--index",
            kept,
            "--mapped",
            "vec,dvd",
            "--works",
            "nearest,doc_values",
            "--vector-format",
            "Lucene99HnswScalarQuantizedVectorsFormat")
        .lines();
    assertEquals(
        List.of("work", "doc_values", "nearest"),
        lines.stream().map(line -> line.split(",")[0]).toList());
    assertTrue(Stream.of(kept.toFile().list()).anyMatch(name -> name.endsWith(".dvd")));
    assertTrue(
        Stream.of(kept.resolve("vectors").toFile().list()).anyMatch(name -> name.endsWith(".veq")));
  }

  @Test
  void eachSideHasItsOwnLuceneAndAdapterButSharesThePool() throws Exception {
    URL jar = Directory.class.getProtectionDomain().getCodeSource().getLocation();
    try (SideLoader one = new SideLoader(jar);
        SideLoader other = new SideLoader(jar)) {
      for (Class<?> type : List.of(Directory.class, PooledDirectory.class, LuceneSide.class)) {
        assertNotSame(type, one.loadClass(type.getName()));
        assertNotSame(other.loadClass(type.getName()), one.loadClass(type.getName()));
      }
      assertSame(BufferPool.class, one.loadClass(BufferPool.class.getName()));
    }
  }

  @Test
  void aWrongJarOrFormatIsNamedAndLeavesNoFile(@TempDir Path folder) {
    for (String option : List.of("--lucene", "--vector-format")) {
      ToolRun.of("lucene", "--pool", "1M", "--dir", folder, option, "missing")
          .assertRefused(option + " is missing; give");
      assertEquals(0, folder.toFile().list().length);
    }
  }
}
