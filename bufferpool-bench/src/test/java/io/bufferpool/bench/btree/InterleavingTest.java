package io.bufferpool.bench.btree;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.SimulatedDisk;
import io.bufferpool.bench.log.RedoLog;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Races that threads seldom meet, staged by stepping in at a cursor's calls. */
class InterleavingTest {
  private final SimulatedDisk disk = new SimulatedDisk(1, 64);
  private RedoLog log;
  private BufferPool pool;
  private PagedFile file;
  private Session other;

  @BeforeEach
  void openThePartsOfAnEmptyTree() throws IOException {
    Trees.open(disk, Trees.pool(64)).close();
    log = RedoLog.open(disk.open("log"));
    pool = Trees.pool(64).writeAheadLog(log).build();
    file = pool.open(
        disk.open("data"), FileOptions.defaults().withHook(PageHook.crc32c(Node.CHECKSUM)));
    other = new Session(file, new TreeLog(log, new RedoBound(pool, log)), Trees.VALUE_BYTES);
  }

  @AfterEach
  void closePool() throws IOException {
    pool.abandon();
  }

  @Test
  void aReaderFindsAKeyThatASplitMovedJustBeforeItReachedTheLeaf() throws IOException {
    putRange(1, 6);
    other.put(100, Trees.value(100));
    AtomicInteger peeks = new AtomicInteger();
    try (Session reader = sessionWith(cursor -> (proxy, method, args) -> {
      if (method.getName().equals("peek") && peeks.incrementAndGet() == 2) {
        putRange(7, 12);
      }
      return method.invoke(cursor, args);
    })) {
      assertEquals(100, Trees.number(reader.get(100)));
    }
  }

  @Test
  void aReaderFollowsNoPointerFromAPageThatChangedUnderIt() throws IOException {
    putRange(1, 6);
    AtomicInteger peeks = new AtomicInteger();
    try (Session reader = sessionWith(cursor -> (proxy, method, args) -> {
      if (method.getName().equals("peek")) {
        peeks.incrementAndGet();
      } else if (method.getName().equals("getLong") && peeks.get() == 1) {
        putRange(7, 12);
        return Long.MAX_VALUE; // What a torn read may give.
      }
      return method.invoke(cursor, args);
    })) {
      assertEquals(6, Trees.number(reader.get(6)));
    }
  }

  @Test
  void aScanStartsAgainIfTheRootGrewJustBeforeItWasHeld() throws IOException {
    putRange(1, 2);
    try (Session reader = sessionWith(cursor -> (proxy, method, args) -> {
      if (method.getName().equals("read") && file.pageCount() == 1) {
        putRange(3, 6);
      }
      return method.invoke(cursor, args);
    })) {
      assertEquals(Map.of(1L, 1L, 2L, 2L), Trees.scan(reader, 1, 2, 10));
    }
  }

  @Test
  void aChangeThatRacedWithACheckpointSurvivesATornPage() throws IOException {
    putRange(1, 1);
    long redoPoint = pool.checkpoint();
    AtomicInteger asked = new AtomicInteger();
    // The first answer is the one from just before that checkpoint.
    try (Session writer = sessionWith(cursor -> (proxy, method, args) ->
        method.getName().equals("needsFullImage") && asked.incrementAndGet() == 1
            ? Boolean.FALSE
            : method.invoke(cursor, args))) {
      writer.put(2, Trees.value(2));
    }
    log.setRedoPoint(redoPoint);
    log.flushTo(log.currentLsn());
    pool.abandon();
    disk.open("data").write(ByteBuffer.wrap(new byte[] {-1}), 100);
    try (BTree tree = Trees.open(disk, Trees.pool(64))) {
      assertEquals(Map.of(1L, 1L, 2L, 2L), Trees.contents(tree));
    }
  }

  @Test
  void aBatchFindsAKeyThatASplitMovedWhileItsLeafWasPreloaded() throws IOException {
    putRange(1, 6);
    other.put(100, Trees.value(100));
    try (Session reader = sessionWithStepBefore("preload", () -> putRange(7, 12))) {
      assertEquals(List.of(1L, 100L), Trees.getAll(reader, 1, 100));
    }
  }

  @Test
  void aBatchFollowsNoPointerFromAPageThatChangedUnderIt() throws IOException {
    putRange(1, 6);
    AtomicInteger peeks = new AtomicInteger();
    try (Session reader = sessionWith(cursor -> (proxy, method, args) -> {
      if (method.getName().equals("peek")) {
        peeks.incrementAndGet();
      } else if (method.getName().equals("getLong") && peeks.get() == 1) {
        putRange(7, 12);
        return Long.MAX_VALUE; // What a torn read may give.
      }
      return method.invoke(cursor, args);
    })) {
      assertEquals(List.of(6L), Trees.getAll(reader, 6));
    }
  }

  @Test
  void aBatchReturnsNoValueFromALeafThatChangedUnderIt() throws IOException {
    putRange(1, 3);
    try (Session reader = sessionWithStepBefore("getBytes", () -> other.delete(1))) {
      assertEquals(List.of(2L, 3L), Trees.getAll(reader, 2, 3));
    }
  }

  @Test
  void anUndisturbedBatchPreloadsItsLeavesTogetherAndDescendsOnce() throws IOException {
    putRange(1, 12);
    List<Long> preloaded = new ArrayList<>();
    List<Long> peeked = new ArrayList<>();
    try (Session reader = sessionWith(cursor -> (proxy, method, args) -> {
      if (method.getName().equals("preload") && preloaded.isEmpty()) {
        Arrays.stream((long[]) args[0], 0, (int) args[2]).forEach(preloaded::add);
      } else if (method.getName().equals("peek") && (long) args[0] != Node.ROOT) {
        peeked.add((long) args[0]);
      }
      return method.invoke(cursor, args);
    })) {
      assertEquals(List.of(12L, 1L, 6L), Trees.getAll(reader, 12, 1, 6));
    }
    assertEquals(3, preloaded.size());
    assertEquals(preloaded, peeked);
  }

  @Test
  void aReplaceFailsIfTheValueChangedJustAfterItWasCompared() throws IOException {
    putRange(1, 3);
    try (Session writer = sessionWithStepBefore("tryUpgrade", () -> other.put(2, Trees.value(7)))) {
      assertFalse(writer.replace(2, Trees.value(2), Trees.value(8)));
    }
    assertEquals(7, Trees.number(other.get(2)));
  }

  @Test
  void aReplaceSucceedsIfItsEntryOnlyMovedJustBeforeItWasCompared() throws IOException {
    putRange(1, 3);
    try (Session writer = sessionWithStepBefore("compareUnsigned", () -> other.delete(1))) {
      assertTrue(writer.replace(2, Trees.value(2), Trees.value(8)));
    }
    assertEquals(8, Trees.number(other.get(2)));
  }

  @Test
  void aReplaceThatFindsAnotherValueOnlyPeeks() throws IOException {
    putRange(1, 6);
    Set<String> calls = new HashSet<>();
    try (Session writer = sessionWith(cursor -> (proxy, method, args) -> {
      calls.add(method.getName());
      return method.invoke(cursor, args);
    })) {
      assertFalse(writer.replace(2, Trees.value(3), Trees.value(8)));
      assertEquals(
          Set.of("peek", "getShort", "getInt", "getLong", "compareUnsigned", "validate", "release"),
          calls);
    }
  }

  private interface Step {
    void run() throws IOException;
  }

  /** Returns a session that runs a step once, just before its first call of a cursor's method. */
  private Session sessionWithStepBefore(String name, Step step) {
    AtomicInteger calls = new AtomicInteger();
    return sessionWith(cursor -> (proxy, method, args) -> {
      if (method.getName().equals(name) && calls.incrementAndGet() == 1) {
        step.run();
      }
      return method.invoke(cursor, args);
    });
  }

  private void putRange(long first, long last) throws IOException {
    for (long key = first; key <= last; key++) {
      other.put(key, Trees.value(key));
    }
  }

  private interface Interposer {
    InvocationHandler around(PageCursor cursor);
  }

  private Session sessionWith(Interposer interposer) {
    PagedFile watched = proxy(
        PagedFile.class,
        (proxy, method, args) -> method.getName().equals("cursor")
            ? proxy(PageCursor.class, interposer.around(file.cursor()))
            : method.invoke(file, args));
    return new Session(watched, new TreeLog(log, new RedoBound(pool, log)), Trees.VALUE_BYTES);
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
