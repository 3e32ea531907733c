package io.bufferpool.bench.btree;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.bench.crash.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GetAllTest {
  private static final int THREADS = 4;

  private final SimulatedDisk disk = new SimulatedDisk(1, 128);

  /** The tree grows from one leaf to three levels, and the smallest pool is smaller than a batch. */
  @ParameterizedTest
  @CsvSource({"4096, 0", "16, 0", "48, 0.1"})
  void agreesWithAMap(int frames, double chaos) throws IOException {
    Map<Long, Long> model = new HashMap<>();
    Random random = new Random(frames);
    try (BTree tree = Trees.open(disk, Trees.pool(frames).chaos(chaos, 1));
        Session session = tree.session()) {
      for (long step = 0; step < 1200; step++) {
        if (step % 8 == 0) {
          long[] keys = new long[(int) (step / 8 % (2 * MultiGet.BATCH + 3))];
          Arrays.setAll(keys, index -> randomKey(random));
          assertEquals(
              Arrays.stream(keys).mapToObj(model::get).toList(), Trees.getAll(session, keys));
        }
        long key = randomKey(random);
        if (random.nextInt(5) == 0) {
          assertEquals(model.remove(key) != null, session.delete(key));
        } else {
          session.put(key, Trees.value(step));
          model.put(key, step);
        }
      }
      assertEquals(0, tree.stats().heldPages());
      assertEquals(frames < tree.pageCount(), tree.stats().evictions() > 0);
    }
  }

  private static long randomKey(Random random) {
    return switch (random.nextInt(100)) {
      case 0 -> Long.MIN_VALUE;
      case 1 -> Long.MAX_VALUE;
      default -> random.nextInt(800) - 400;
    };
  }

  /** The keys of all threads share leaves, and rise together, so splits meet batches all the time. */
  @ParameterizedTest
  @CsvSource({"4096, 0", "48, 0", "48, 0.02"})
  void eachThreadFindsItsOwnKeysWhileOthersSplitTheirLeaves(int frames, double chaos)
      throws Exception {
    try (BTree tree = Trees.open(disk, Trees.pool(frames).chaos(chaos, 2))) {
      List<Callable<Map<Long, Long>>> work = new ArrayList<>();
      for (int id = 0; id < THREADS; id++) {
        int owner = id;
        work.add(() -> changeAndGetOwnKeys(tree, owner));
      }
      Map<Long, Long> expected = new HashMap<>();
      Trees.together(work).forEach(expected::putAll);
      assertEquals(expected, Trees.contents(tree));
    }
  }

  private static Map<Long, Long> changeAndGetOwnKeys(BTree tree, int owner) throws IOException {
    Map<Long, Long> model = new HashMap<>();
    Random random = new Random(owner);
    try (Session session = tree.session()) {
      for (long step = 0; step < 600; step++) {
        long key = (step / 2 + random.nextInt(8)) * THREADS + owner;
        if (random.nextInt(5) == 0) {
          assertEquals(model.remove(key) != null, session.delete(key));
        } else {
          session.put(key, Trees.value(step));
          model.put(key, step);
        }
        long[] keys = random.longs(40, -30, 4).map(away -> key + away * THREADS).toArray();
        assertEquals(
            Arrays.stream(keys).mapToObj(model::get).toList(), Trees.getAll(session, keys));
      }
    }
    return model;
  }

  @Test
  void aRepeatedKeyGetsACopyOfItsOwn() throws IOException {
    try (BTree tree = Trees.open(disk, Trees.pool(32));
        Session session = tree.session()) {
      session.put(1, Trees.value(5));
      List<byte[]> values = session.getAll(1, 1);
      Arrays.fill(values.get(0), (byte) 0);
      assertEquals(5, Trees.number(values.get(1)));
    }
  }

  @Test
  void closingTheSessionPublishesTheHitsOfItsBatchesAndRefusesMore() throws IOException {
    try (BTree tree = Trees.open(disk, Trees.pool(32))) {
      long hits = tree.stats().hits();
      Session session = tree.session();
      assertTrue(session.getAll().isEmpty());
      session.getAll(1, 2, 3);
      session.close();
      assertEquals(hits + 3, tree.stats().hits());
      assertThrows(IllegalStateException.class, () -> session.getAll(1, 2, 3, 4));
    }
  }
}
