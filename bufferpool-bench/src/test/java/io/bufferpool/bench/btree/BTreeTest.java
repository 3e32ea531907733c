package io.bufferpool.bench.btree;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.CorruptPageException;
import io.bufferpool.PageStore;
import io.bufferpool.bench.crash.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BTreeTest {
  private static final int THREADS = 4;

  private final SimulatedDisk disk = new SimulatedDisk(1, 128);

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.1})
  void agreesWithTreeMap(double chaos) throws IOException {
    TreeMap<Long, Long> model = new TreeMap<>();
    Random random = new Random(1);
    try (BTree tree = Trees.open(disk, Trees.pool(32).chaos(chaos, 1).leakDetection(chaos > 0));
        Session session = tree.session()) {
      for (long step = 0; step < 6000; step++) {
        long key = step % 97 == 0
            ? (random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE)
            : random.nextInt(3000) - 1500;
        switch (random.nextInt(6)) {
          case 0 -> assertEquals(model.get(key), Trees.number(session.get(key)));
          case 1 -> assertEquals(model.remove(key) != null, session.delete(key));
          case 2 -> {
            long last = Math.max(key, key + random.nextInt(60));
            int limit = random.nextInt(20);
            assertEquals(
                model.subMap(key, true, last, true).entrySet().stream()
                    .limit(limit)
                    .toList(),
                List.copyOf(Trees.scan(session, key, last, limit).entrySet()));
          }
          default -> {
            session.put(key, Trees.value(step));
            model.put(key, step);
          }
        }
      }
      assertEquals(0, tree.stats().heldPages());
    }
    try (BTree tree = Trees.open(disk, Trees.pool(32))) {
      assertEquals(model, Trees.contents(tree));
    }
  }

  @Test
  void scansCrossLeavesThatDeletesEmptied() throws IOException {
    try (BTree tree = Trees.open(disk, Trees.pool(32));
        Session session = tree.session()) {
      for (long key = 0; key <= 200; key++) {
        session.put(key, Trees.value(key));
      }
      for (long key = 1; key < 200; key++) {
        assertTrue(session.delete(key));
      }
      assertEquals(Map.of(200L, 200L), Trees.scan(session, 1, 500, 1));
    }
  }

  /** The keys of all threads share leaves, and rise together, so splits meet readers all the time. */
  @ParameterizedTest
  @CsvSource({"4096, 0", "48, 0", "48, 0.02"})
  void threadsLoseNoneOfEachOthersChanges(int frames, double chaos) throws Exception {
    TreeMap<Long, Long> expected = new TreeMap<>();
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (BTree tree = Trees.open(disk, Trees.pool(frames).chaos(chaos, 2))) {
      List<Callable<Map<Long, Long>>> work = new ArrayList<>();
      for (int id = 0; id < THREADS; id++) {
        int owner = id;
        work.add(() -> changeOwnKeys(tree, owner));
      }
      for (Future<Map<Long, Long>> model : threads.invokeAll(work)) {
        expected.putAll(model.get());
      }
      assertEquals(expected, Trees.contents(tree));
      tree.commit();
      tree.abandon();
    } finally {
      threads.shutdown();
    }
    disk.cutPower();
    try (BTree tree = Trees.open(disk, Trees.pool(frames))) {
      assertEquals(expected, Trees.contents(tree));
    }
  }

  private static Map<Long, Long> changeOwnKeys(BTree tree, int owner) throws IOException {
    TreeMap<Long, Long> model = new TreeMap<>();
    Random random = new Random(owner);
    try (Session session = tree.session()) {
      for (long step = 0; step < 2000; step++) {
        long key = (step / 4 + random.nextInt(8)) * THREADS + owner;
        assertEquals(model.get(key), Trees.number(session.get(key)));
        if (random.nextInt(5) == 0) {
          assertEquals(model.remove(key) != null, session.delete(key));
        } else {
          session.put(key, Trees.value(step));
          model.put(key, step);
        }
        TreeMap<Long, Long> seen = Trees.scan(session, key - 12, key + 12, 100);
        seen.keySet().removeIf(each -> each % THREADS != owner);
        assertEquals(model.subMap(key - 12, true, key + 12, true), seen);
        if (random.nextInt(400) == 0) {
          tree.checkpoint();
        }
      }
    }
    return model;
  }

  @Test
  void aDamagedPageIsReportedAndNotRead() throws IOException {
    Trees.open(disk, Trees.pool(32)).close();
    disk.open("data").write(ByteBuffer.wrap(new byte[] {1}), 100);
    assertThrows(CorruptPageException.class, () -> Trees.open(disk, Trees.pool(32)));
  }

  @Test
  void wrongSizesAreRefusedAndLoseNothing(@TempDir Path folder) throws IOException {
    try (BTree tree = open(folder, Trees.VALUE_BYTES);
        Session session = tree.session()) {
      session.put(1, Trees.value(7));
      assertThrows(IllegalArgumentException.class, () -> session.put(1, new byte[3]));
      assertThrows(IllegalArgumentException.class, () -> session.scan(0, 1, -1));
    }
    for (int valueBytes : new int[] {-1, 8, 115}) {
      String message = assertThrows(IllegalArgumentException.class, () -> open(folder, valueBytes))
          .getMessage();
      assertTrue(message.startsWith("valueBytes is " + valueBytes), message);
    }
    try (BTree tree = open(folder, Trees.VALUE_BYTES)) {
      assertEquals(Map.of(1L, 7L), Trees.contents(tree));
    }
  }

  @Test
  void recoveryWithAnotherPageSizeIsRefusedAndLosesNothing() throws IOException {
    try (BTree tree = Trees.open(disk, Trees.pool(32));
        Session session = tree.session()) {
      for (long key = 0; key < 5; key++) {
        session.put(key, Trees.value(key));
      }
      tree.checkpoint();
      session.delete(4);
      tree.commit();
      tree.abandon();
    }
    String refusal = assertThrows(
            IOException.class, () -> Trees.open(disk, Trees.pool(32).pageSize(1024)))
        .getMessage();
    assertTrue(refusal.contains("512"), refusal);
    try (BTree tree = Trees.open(disk, Trees.pool(32))) {
      assertEquals(Map.of(0L, 0L, 1L, 1L, 2L, 2L, 3L, 3L), Trees.contents(tree));
    }
  }

  private static BTree open(Path folder, int valueBytes) throws IOException {
    return BTree.open(
        Trees.pool(32),
        PageStore.open(folder.resolve("data")),
        PageStore.open(folder.resolve("log")),
        valueBytes);
  }
}
