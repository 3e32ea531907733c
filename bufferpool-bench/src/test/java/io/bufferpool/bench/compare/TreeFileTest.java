package io.bufferpool.bench.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeFileTest {
  @ParameterizedTest
  @ValueSource(ints = {512, 529, 530, 531})
  void everyKeyLeadsToItsRow(int maxPages, @TempDir Path folder) throws IOException {
    TreeFile tree = new TreeFile(maxPages);
    Path path = Files.createFile(folder.resolve("tree"));
    tree.create(path);
    assertEquals((long) tree.pages() * DataFile.PAGE_SIZE, Files.size(path));
    try (MappedFile mapped = new MappedFile(path)) {
      for (long row = 0; row < tree.rows(); row++) {
        assertEquals(row, mapped.descend(new long[] {row * TreeFile.KEY_STEP}));
      }
    }
  }

  @Test
  void theTreeAlmostFillsEverySizeThatTheCommandTakes() {
    for (int maxPages = 512; maxPages <= 1 << 20; maxPages++) {
      int pages = new TreeFile(maxPages).pages();
      assertTrue(pages <= maxPages && pages >= 0.99 * maxPages, pages + " of " + maxPages);
    }
  }
}
