package io.bufferpool.bench.ycsb;

import io.bufferpool.bench.btree.BTree;
import io.bufferpool.bench.btree.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import org.HdrHistogram.Histogram;

/** One thread's operations. It checks all that it reads, and remembers what it wrote. */
final class Client {
  private static final int MAX_SCAN = 100;

  /** For each loaded record, the stamp of this client's last update, if it made one. */
  final long[] lastStamps;

  final List<Long> insertedKeys = new ArrayList<>();

  private final BTree tree;
  private final Mix mix;
  private final Plan plan;
  private final Zipfian zipfian;
  private final SplittableRandom random;
  private final int id;
  private long writes;
  private long mostRedoBytes;

  Client(BTree tree, Mix mix, Plan plan, Zipfian zipfian, int id) {
    this.tree = tree;
    this.mix = mix;
    this.plan = plan;
    this.zipfian = zipfian;
    this.id = id;
    this.random = new SplittableRandom(id);
    this.lastStamps = new long[plan.records()];
  }

  /** Runs at least one operation, and more until a time. Returns their latencies in nanoseconds. */
  Histogram runUntil(long endNanos) throws IOException {
    Histogram latencies = new Histogram(3);
    mostRedoBytes = 0;
    try (Session session = tree.session()) {
      long now = System.nanoTime();
      do {
        long start = now;
        operate(session);
        now = System.nanoTime();
        latencies.recordValue(now - start);
      } while (now - endNanos < 0);
    }
    return latencies;
  }

  /** Returns the most log to redo that it saw in its last run. It looks after each write. */
  long mostRedoBytes() {
    return mostRedoBytes;
  }

  private void operate(Session session) throws IOException {
    int record = zipfian.next(random);
    if (random.nextInt(100) < mix.writePercent) {
      write(session, record);
    } else if (mix == Mix.E) {
      scan(session, record, 1 + random.nextInt(MAX_SCAN));
    } else {
      long key = Records.key(record);
      long stamp = Records.check(key, session.get(key));
      boolean older = stamp == Records.LOADED || stamp % plan.threads() == id;
      if (older && stamp != lastStamps[record]) {
        throw Records.wrong(key, "has a value that its reader had replaced");
      }
    }
  }

  private void write(Session session, int record) throws IOException {
    long stamp = ++writes * plan.threads() + id; // No two writes share one.
    if (mix == Mix.E) {
      long key = Records.key(random.nextInt(plan.records())) + stamp;
      session.put(key, Records.value(key, stamp));
      insertedKeys.add(key);
    } else {
      long key = Records.key(record);
      session.put(key, Records.value(key, stamp));
      lastStamps[record] = stamp;
    }
    mostRedoBytes = Math.max(mostRedoBytes, tree.redoBytes());
    if (writes % plan.commitEvery() == 0) {
      tree.commit();
    }
  }

  private void scan(Session session, int first, int limit) throws IOException {
    NavigableMap<Long, byte[]> entries = session.scan(Records.key(first), Long.MAX_VALUE, limit);
    int expected = first;
    for (Map.Entry<Long, byte[]> entry : entries.entrySet()) {
      long key = entry.getKey();
      if (Records.check(key, entry.getValue()) == Records.LOADED
          && key != Records.key(expected++)) {
        throw Records.wrong(key, "is out of place in a scan");
      }
    }
    if (entries.size() < limit && expected < plan.records()) {
      throw Records.wrong(Records.key(expected), "is missing from a scan");
    }
  }
}
