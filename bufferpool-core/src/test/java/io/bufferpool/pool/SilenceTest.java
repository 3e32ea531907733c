package io.bufferpool.pool;

import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Warnings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("frames")
class SilenceTest {
  @TempDir
  Path folder;

  @Test
  void thePoolSpeaksOnlyThroughItsLogger() throws Exception {
    assertEquals(
        "warned",
        ChildJvm.runPlain(Child.class, List.of("-XX:TieredStopAtLevel=1"), folder)
            .replaceAll("(?m)^Picked up .*\\R", ""));
  }

  /** Lives through fallbacks, a failed write and a warning, with the logger off the console. */
  static final class Child {
    public static void main(String[] arguments) throws IOException {
      Path folder = Path.of(arguments[0]);
      try (Warnings warnings = new Warnings();
          BufferPool pool = BufferPool.builder().frames(8).hugetlbfs(folder).build()) {
        PagedFile file = pool.open(folder.resolve("table"));
        for (int page = 0; page < 32; page++) {
          file.allocate().close();
        }
        pool.checkpoint();
        MemoryStore store = zeroed(0).failing(Op.WRITE, "the disk is full");
        PagedFile failing = pool.open(store);
        failing.allocate().close();
        assertThrows(IOException.class, failing::flush);
        store.heal();
        pool.warmUp(folder.resolve("missing")).join();
        System.out.print(warnings.take().isEmpty() ? "silent" : "warned");
      }
    }
  }
}
