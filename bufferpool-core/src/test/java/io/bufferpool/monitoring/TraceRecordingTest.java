package io.bufferpool.monitoring;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TraceRecordingTest {
  @TempDir
  Path folder;

  private static List<Long> read(Path trace) throws IOException {
    return Files.readAllLines(trace).stream().map(Long::valueOf).toList();
  }

  @ParameterizedTest
  @EnumSource
  void recordsHotHitsAndMissesOnlyWhileItIsOn(Mode mode) throws IOException {
    Path trace = folder.resolve("trace");
    try (BufferPool pool = small(16).build();
        PageCursor cursor = pool.open(stamped(10)).cursor()) {
      for (int hit = 0; hit < 100; hit++) {
        mode.firstLong(cursor, 1);
      }
      try (Closeable recording = pool.recordTrace(trace)) {
        for (long page : new long[] {1, 1, 7, 1, 7}) {
          assertEquals(stamp(page), mode.firstLong(cursor, page));
        }
      }
      mode.firstLong(cursor, 2);
    }
    assertEquals(List.of(1L, 1L, 7L, 1L, 7L), read(trace));
  }

  @Test
  void coversLaterFilesScansAndNewPagesUntilThePoolCloses() throws IOException {
    Path trace = folder.resolve("trace");
    try (BufferPool pool = small(256).build()) {
      pool.recordTrace(trace);
      PagedFile second = pool.open(stamped(10));
      PagedFile first = pool.open(stamped(10));
      second.prewarm(Placement.LOCAL_FIRST);
      try (PageScan scan = first.scan(4, 10)) {
        assertTrue(scan.next() && scan.next());
      }
      get(second, 3);
      first.allocate().close();
    }
    assertEquals(List.of(4L, 5L, (1L << 40) + 3, 10L), read(trace));
  }

  @Test
  void concurrentAccessesAreEachRecordedOnce() throws Exception {
    Path trace = folder.resolve("trace");
    try (BufferPool pool = small(16).build();
        Closeable recording = pool.recordTrace(trace)) {
      PagedFile file = pool.open(stamped(300));
      Task.runAll(3, index -> {
        for (int access = 0; access < 2000; access++) {
          get(file, 100 * index);
        }
      });
    }
    assertEquals(
        Map.of(0L, 2000L, 100L, 2000L, 200L, 2000L),
        read(trace).stream().collect(Collectors.groupingBy(page -> page, Collectors.counting())));
  }

  @Test
  void oneRecordingRunsAtATimeAndAnOldOneCannotEndIt() throws IOException {
    Path trace = folder.resolve("trace");
    try (BufferPool pool = small(16).build()) {
      assertThrows(IOException.class, () -> pool.recordTrace(folder.resolve("missing/trace")));
      Closeable old = pool.recordTrace(folder.resolve("old"));
      assertRefused(IllegalStateException.class, () -> pool.recordTrace(trace), "one trace");
      old.close();
      pool.recordTrace(trace);
      old.close();
      get(pool.open(stamped(10)), 6);
    }
    assertEquals(List.of(6L), read(trace));
  }
}
