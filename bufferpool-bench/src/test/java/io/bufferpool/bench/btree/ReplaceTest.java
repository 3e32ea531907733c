package io.bufferpool.bench.btree;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.bench.crash.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplaceTest {
  private static final int THREADS = 4;
  private static final int KEYS = 400;

  private final SimulatedDisk disk = new SimulatedDisk(1, 128);

  @ParameterizedTest
  @CsvSource({"4096, 0", "16, 0", "32, 0.1"})
  void agreesWithAMapAlsoAfterACrash(int frames, double chaos) throws IOException {
    Map<Long, Long> model = new HashMap<>();
    Random random = new Random(frames);
    try (BTree tree = Trees.open(disk, Trees.pool(frames).chaos(chaos, 1));
        Session session = tree.session()) {
      for (int step = 0; step < 4000; step++) {
        long key = random.nextInt(KEYS) - KEYS / 2;
        long expected = random.nextInt(3) - 1;
        long number = random.nextInt(3) - 1;
        switch (random.nextInt(8)) {
          case 0 -> assertEquals(model.remove(key) != null, session.delete(key));
          case 1, 2 -> {
            session.put(key, Trees.value(number));
            model.put(key, number);
          }
          default ->
            assertEquals(
                model.replace(key, expected, number),
                session.replace(key, Trees.value(expected), Trees.value(number)));
        }
      }
      assertEquals(0, tree.stats().heldPages());
      tree.commit();
      tree.abandon();
    }
    disk.cutPower();
    try (BTree tree = Trees.open(disk, Trees.pool(32))) {
      assertEquals(model, Trees.contents(tree));
    }
  }

  @ParameterizedTest
  @CsvSource({"4096, 0", "48, 0", "48, 0.02"})
  void threadsThatRaiseSharedCountersLoseNoStep(int frames, double chaos) throws Exception {
    try (BTree tree = Trees.open(disk, Trees.pool(frames).chaos(chaos, 2));
        Session session = tree.session()) {
      Map<Long, Long> expected = new HashMap<>();
      for (long counter = 0; counter < 4; counter++) {
        session.put(counter * KEYS, Trees.value(0));
      }
      List<Callable<Map<Long, Long>>> work = new ArrayList<>();
      for (int id = 0; id < THREADS; id++) {
        int seed = id;
        work.add(() -> raiseCounters(tree, seed));
      }
      for (Map<Long, Long> steps : Trees.together(work)) {
        steps.forEach((key, count) -> expected.merge(key, count, Long::sum));
      }
      Map<Long, Long> counters = Trees.contents(tree);
      counters.keySet().removeIf(key -> key % KEYS != 0);
      assertEquals(expected, counters);
    }
  }

  /** Also puts keys between the counters, so that their leaves split. Returns its steps on each. */
  private static Map<Long, Long> raiseCounters(BTree tree, int seed) throws IOException {
    Map<Long, Long> steps = new HashMap<>();
    Random random = new Random(seed);
    try (Session session = tree.session()) {
      for (int step = 0; step < 1000; step++) {
        long key = (long) random.nextInt(4) * KEYS;
        long seen = Trees.number(session.get(key));
        if (session.replace(key, Trees.value(seen), Trees.value(seen + 1))) {
          steps.merge(key, 1L, Long::sum);
        }
        session.put(key - 1 - random.nextInt(KEYS - 1), Trees.value(step));
      }
    }
    return steps;
  }

  @Test
  void aDifferenceInAnyByteOrAWrongSizeChangesAndLogsNothing() throws IOException {
    try (BTree tree = Trees.open(disk, Trees.pool(32));
        Session session = tree.session()) {
      byte[] stored = Trees.value(7);
      session.put(1, stored);
      long logBytes = tree.logBytes();
      for (int index = 0; index < stored.length; index++) {
        byte[] expected = stored.clone();
        expected[index]--;
        assertFalse(session.replace(1, expected, Trees.value(8)));
      }
      assertFalse(session.replace(0, stored, Trees.value(8)));
      assertThrows(IllegalArgumentException.class, () -> session.replace(1, new byte[3], stored));
      assertThrows(IllegalArgumentException.class, () -> session.replace(1, stored, new byte[3]));
      assertEquals(logBytes, tree.logBytes());
      assertEquals(Map.of(1L, 7L), Trees.contents(tree));
    }
  }
}
