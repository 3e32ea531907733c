package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Copies of chosen kinds of file on each node of a simulated machine. */
class NodeCopiesTest {
  private static final int NODES = 4;
  private static final int PAGES = 10;
  private static final int LONGS = PAGES * 8192 / Long.BYTES;

  private volatile int node;

  private BufferPool pool() {
    return BufferPool.builder()
        .frames(1024)
        .partitions(NODES)
        .topology(Topology.simulated(NODES, () -> node))
        .build();
  }

  /** Writes a file, reads it through a clone on each node, and returns how many frames it then has. */
  private long framesOf(BufferPool pool, PooledDirectory directory, String name)
      throws IOException {
    try (IndexOutput output = directory.createOutput(name, IOContext.DEFAULT)) {
      for (int i = 0; i < LONGS; i++) {
        output.writeLong(i);
      }
    }
    try (IndexInput input = directory.openInput(name, IOContext.DEFAULT)) {
      for (node = 0; node < NODES; node++) {
        IndexInput clone = input.clone();
        for (int i = 0; i < LONGS; i++) {
          assertEquals(i, clone.readLong());
        }
      }
      node = 0;
      PagedFile file = pool.files().stream()
          .filter(open -> open.toString().contains(name))
          .findFirst()
          .orElseThrow();
      return file.residentPages();
    }
  }

  @Test
  void onlyTheChosenKindsAreCopied(@TempDir Path folder) throws IOException {
    try (BufferPool pool = pool();
        PooledDirectory directory = new PooledDirectory(pool, folder)) {
      directory.setNodeCopies(Set.of("tim"));
      assertEquals(NODES * PAGES, framesOf(pool, directory, "_0.tim"));
      assertEquals(PAGES, framesOf(pool, directory, "_0.fdt"));
      assertEquals(PAGES, framesOf(pool, directory, "segments_1"));
    }
  }

  @Test
  void theOptionCopiesEveryFileAndStillLetsThemBeWritten(@TempDir Path folder) throws IOException {
    try (BufferPool pool = pool();
        PooledDirectory directory =
            new PooledDirectory(pool, folder, FileOptions.defaults().withNodeCopies(true))) {
      assertEquals(NODES * PAGES, framesOf(pool, directory, "_0.cfs"));
    }
  }
}
