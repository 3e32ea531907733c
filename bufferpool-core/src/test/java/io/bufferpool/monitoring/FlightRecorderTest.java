package io.bufferpool.monitoring;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.RecordingLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightRecorderTest {
  @TempDir
  Path folder;

  @Test
  void aRecordingHasIoCheckpointsAndFallbacks() throws IOException {
    Path dump = folder.resolve("pool.jfr");
    MemoryStore store = stamped(8);
    RecordingLog log = new RecordingLog();
    List<String> fallbacks;
    try (Recording recording = new Recording()) {
      recording.enable("io.bufferpool.SlowIo").withThreshold(Duration.ZERO);
      recording.enable("io.bufferpool.Checkpoint");
      recording.enable("io.bufferpool.Fallback");
      recording.start();
      try (BufferPool pool = BufferPool.builder()
          .frames(8)
          .pageSize(PAGE)
          .partitions(1)
          .hugetlbfs(folder)
          .backgroundWriter(false)
          .writeAheadLog(log)
          .build()) {
        fallbacks = pool.memory().fallbacks();
        PagedFile file = pool.open(store);
        log.change(file, 3);
        log.change(file, 4);
        pool.checkpoint();
        log.change(file, 3);
        log.beforeFlush = () -> {
          throw new IOException("the log is full");
        };
        assertThrows(IOException.class, pool::checkpoint);
        log.beforeFlush = () -> {};
        recording.stop();
      }
      recording.dump(dump);
    }
    List<RecordedEvent> events = RecordingFile.readAllEvents(dump);
    assertEquals(
        List.of(
            List.of("READ", store.toString(), 3L, 512L),
            List.of("READ", store.toString(), 4L, 512L),
            List.of("WRITE", store.toString(), 3L, 1024L),
            List.of("FORCE", store.toString(), -1L, 0L)),
        fields(events, "SlowIo", "operation", "file", "page", "bytes"));
    assertEquals(
        List.of(List.of(2L, 2L, true), List.of(3L, 0L, false)),
        fields(events, "Checkpoint", "redoLsn", "pages", "succeeded"));
    assertFalse(fallbacks.isEmpty());
    assertEquals(fallbacks.stream().map(List::of).toList(), fields(events, "Fallback", "reason"));
  }

  private static List<List<Object>> fields(
      List<RecordedEvent> events, String type, String... names) {
    return events.stream()
        .filter(event -> event.getEventType().getName().equals("io.bufferpool." + type))
        .filter(event ->
            event.getThread().getJavaThreadId() == Thread.currentThread().getId())
        .map(event ->
            Arrays.stream(names).map(name -> event.<Object>getValue(name)).toList())
        .toList();
  }
}
