package io.bufferpool.bench.btree;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.crash.SimulatedDisk;
import io.bufferpool.bench.log.RedoLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One thread and no background writer, so that a seed replays a failure. */
class BTreeCrashTest {
  /** A put, or a delete if the number is null. */
  private record Change(long key, Long number) {
    void applyTo(TreeMap<Long, Long> map) {
      map.compute(key, (unused, old) -> number);
    }
  }

  private final TreeMap<Long, Long> committed = new TreeMap<>();
  private final List<Change> uncommitted = new ArrayList<>();

  /** 0 for images, 1 for images with LSNs in the pages, and 2 for a double-write file. */
  private int mode;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("btree.seeds", 60));
  }

  private BTree open(SimulatedDisk disk) throws IOException {
    try {
      return mode == 0
          ? Trees.open(disk, pool())
          : BTree.openWithLsns(
              mode == 2 ? pool().doubleWrite(disk.open("double")) : pool(),
              disk.open("data"),
              disk.open("log"),
              Trees.VALUE_BYTES);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("slow")
  void recoveryKeepsEveryCommitAndAPrefixOfTheRest(long seed) throws IOException {
    Random random = new Random(seed);
    mode = (int) (seed % 3);
    SimulatedDisk disk = new SimulatedDisk(seed, 64);
    for (int crash = 0; crash < 6; crash++) {
      runUntilFailure(disk, random, 1 + random.nextInt(600));
      runUntilFailure(disk, random, 0);
    }
    try (BTree tree = open(disk)) {
      checkRecovered(tree);
    }
    assertFalse(committed.isEmpty());
  }

  @Test
  void aLogThatEndsAnywhereLeavesNoHalfOfASplit() throws IOException {
    for (long kept = 0, written = 1; kept < written; kept += 100) {
      SimulatedDisk disk = new SimulatedDisk(1, 64);
      committed.clear();
      long start;
      try (BTree tree = Trees.open(disk, pool());
          Session session = tree.session()) {
        start = tree.logBytes();
        for (long key = 0; key < 5; key++) {
          session.put(key, Trees.value(key));
          uncommitted.add(new Change(key, key));
        }
        tree.commit();
        written = tree.logBytes() - start;
        tree.abandon();
      }
      disk.open("log").truncate(start + kept);
      try (BTree tree = Trees.open(disk, pool())) {
        checkRecovered(tree);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aBackupBesideAWriterRestoresAPrefixOfItsChanges(int chosen) throws Exception {
    mode = chosen;
    SimulatedDisk copy = new SimulatedDisk(2, 64);
    AtomicLong made = new AtomicLong();
    long before;
    try (BTree tree = open(new SimulatedDisk(1, 64))) {
      tree.boundRedo(20_000);
      AtomicBoolean done = new AtomicBoolean();
      FutureTask<Void> writer = new FutureTask<>(() -> {
        try (Session session = tree.session()) {
          for (long step = 0; !done.get(); made.set(++step)) {
            session.put(step * 37 % 500, Trees.value(step));
          }
        }
        return null;
      });
      new Thread(writer).start();
      while (made.get() < 1000 && !writer.isDone()) {
        Thread.yield();
      }
      before = made.get();
      try {
        tree.backUp(copy.open("data"), copy.open("log"));
      } finally {
        done.set(true);
        writer.get();
      }
    }
    copy.cutPower();
    try (BTree restored = open(copy)) {
      TreeMap<Long, Long> found = Trees.contents(restored);
      long last = Collections.max(found.values());
      assertTrue(last >= before - 1);
      LongStream.rangeClosed(0, last).forEach(step -> committed.put(step * 37 % 500, step));
      assertEquals(committed, found);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void writersCannotOutrunTheBoundOnTheLogToRedo(int chosen) throws Exception {
    mode = chosen;
    long bound = 20_000;
    SimulatedDisk disk = new SimulatedDisk(1, 64);
    AtomicLong most = new AtomicLong();
    try (BTree tree = open(disk)) {
      assertThrows(IllegalArgumentException.class, () -> tree.boundRedo(-1));
      tree.boundRedo(bound);
      List<Callable<Void>> writers = new ArrayList<>();
      for (int id = 0; id < 3; id++) {
        long key = id * 1000L;
        writers.add(() -> {
          try (Session session = tree.session()) {
            for (long step = 0; step < 5000; step++) {
              session.put(key, Trees.value(step));
              most.accumulateAndGet(tree.redoBytes(), Math::max);
            }
          }
          return null;
        });
        committed.put(key, 4999L);
      }
      Trees.together(writers);
      assertTrue(tree.logBytes() > 10 * bound, "the log must pass its bound many times");
      assertTrue(most.get() <= 2 * bound, most + " bytes were left to redo");
      tree.commit();
      tree.abandon();
    }
    disk.cutPower();
    try (RedoLog log = RedoLog.open(disk.open("log"))) {
      assertTrue(log.currentLsn() - log.redoPoint() <= 2 * bound);
    }
    try (BTree tree = open(disk)) {
      checkRecovered(tree);
    }
  }

  @Test
  void aTreeIsOpenedOnlyInTheWayThatItWasMade() throws IOException {
    SimulatedDisk plain = new SimulatedDisk(1, 64);
    SimulatedDisk withLsns = new SimulatedDisk(1, 64);
    open(plain).close();
    mode = 1;
    open(withLsns).close();
    assertThrows(IllegalArgumentException.class, () -> open(plain));
    assertThrows(IllegalArgumentException.class, () -> Trees.open(withLsns, pool()));
    assertThrows(
        IllegalArgumentException.class,
        () -> Trees.open(plain, pool().doubleWrite(plain.open("double"))));
  }

  /** Fails the nth operation after recovery, or for 0 an early one, which may be within it. */
  private void runUntilFailure(SimulatedDisk disk, Random random, int nth) throws IOException {
    if (nth == 0) {
      disk.failAt(1 + random.nextInt(100), true);
    }
    BTree tree = null;
    try {
      tree = open(disk);
      checkRecovered(tree);
      if (nth > 0) {
        disk.failAt(nth, true);
      }
      change(tree, random);
    } catch (IOException e) {
      assertTrue(disk.hasFailed(), e::toString);
    }
    if (tree != null) {
      tree.abandon();
    }
    if (random.nextInt(4) == 0) {
      disk.heal();
    } else {
      disk.cutPower();
    }
  }

  private void change(BTree tree, Random random) throws IOException {
    try (Session session = tree.session()) {
      for (int step = 0; step < 100_000; step++) {
        Change change =
            new Change(random.nextInt(400), random.nextInt(4) == 0 ? null : random.nextLong());
        if (change.number() == null) {
          session.delete(change.key());
        } else {
          session.put(change.key(), Trees.value(change.number()));
        }
        uncommitted.add(change);
        if (random.nextInt(10) == 0) {
          tree.commit();
          uncommitted.forEach(each -> each.applyTo(committed));
          uncommitted.clear();
        } else if (random.nextInt(40) == 0) {
          tree.checkpoint();
        } else if (random.nextInt(20) == 0) {
          tree.boundRedo(2000);
          assertTrue(tree.redoBytes() <= 2000);
          if (random.nextInt(4) > 0) {
            tree.boundRedo(Long.MAX_VALUE);
          }
        }
      }
    }
    fail("the disk's failure was never reported");
  }

  private void checkRecovered(BTree tree) throws IOException {
    TreeMap<Long, Long> found = Trees.contents(tree);
    for (int i = 0; i < uncommitted.size() && !committed.equals(found); i++) {
      uncommitted.get(i).applyTo(committed);
    }
    uncommitted.clear();
    assertEquals(committed, found);
  }

  private static BufferPool.Builder pool() {
    return Trees.pool(16).backgroundWriter(false);
  }
}
