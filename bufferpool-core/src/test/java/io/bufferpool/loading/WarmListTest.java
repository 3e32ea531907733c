package io.bufferpool.loading;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Streams;
import io.bufferpool.testing.Warnings;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WarmListTest {
  @TempDir
  Path folder;

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void aSmallerPoolGetsTheHottestPagesOfAllFiles(Eviction eviction) throws Exception {
    Path list = folder.resolve("list");
    MemoryStore cold = stamped(200);
    MemoryStore mixed = stamped(200);
    try (BufferPool pool = small(600).eviction(eviction).build();
        PageCursor one = pool.open(cold).cursor();
        PageCursor other = pool.open(mixed).cursor()) {
      for (int page = 199; page >= 0; page--) {
        other.peek(page);
      }
      for (int page = 0; page < 200; page++) {
        one.peek(page);
      }
      for (int access = 0; access < 500; access++) {
        other.peek(150 + access % 50);
      }
      pool.saveResidentPages(list);
    }
    try (BufferPool pool = small(70).build()) {
      pool.open(cold.reopen());
      PageCursor cursor = pool.open(mixed.reopen()).cursor();
      assertEquals(70, pool.warmUp(list).get());
      assertTrue(LongStream.range(150, 200).allMatch(cursor::peekIfResident));
    }
  }

  @Test
  void aPipeIsRefusedAtOnce() throws Exception {
    Path list = folder.resolve("list");
    assumeTrue(Files.isDirectory(Path.of("/proc")));
    assertEquals(0, new ProcessBuilder("mkfifo", list.toString()).start().waitFor());
    try (BufferPool pool = small(8).build();
        Warnings warnings = new Warnings()) {
      assertEquals(0, Streams.finish(pool.warmUp(list)));
      assertTrue(warnings.take().toString().contains("not a regular file"));
    }
  }

  @Test
  void aDamagedListLargerThanTheHeapIsStreamed() throws Exception {
    Path list = folder.resolve("list");
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(list)))) {
      for (int word : new int[] {0x4250_524C, 1, PAGE, 1}) {
        out.writeInt(word);
      }
      out.writeUTF("table");
      out.writeInt(0);
      out.writeInt(Integer.MAX_VALUE);
      for (long page = 0; page < 4_000_000; page++) {
        out.writeLong(page);
      }
    }
    assertTrue(ChildJvm.run(WarmUp.class, List.of("-Xmx16m"), list).contains("it is cut short"));
  }

  static final class WarmUp {
    public static void main(String[] args) throws Exception {
      try (BufferPool pool = small(8).build()) {
        assertEquals(0, pool.warmUp(Path.of(args[0])).get());
      }
    }
  }
}
