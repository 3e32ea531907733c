package io.bufferpool.bench.btree;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.crash.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Trees with four values to a leaf, so that a few hundred keys make three levels. */
final class Trees {
  static final int VALUE_BYTES = 104;

  private Trees() {}

  static BufferPool.Builder pool(int frames) {
    return BufferPool.builder().pageSize(512).frames(frames);
  }

  static BTree open(SimulatedDisk disk, BufferPool.Builder pool) throws IOException {
    return BTree.open(pool, disk.open("data"), disk.open("log"), VALUE_BYTES);
  }

  static byte[] value(long number) {
    ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES);
    while (value.hasRemaining()) {
      value.putLong(number);
    }
    return value.array();
  }

  /** Returns the number that a value repeats, or null for null. */
  static Long number(byte[] value) {
    if (value == null) {
      return null;
    }
    long number = ByteBuffer.wrap(value).getLong();
    assertArrayEquals(value(number), value, "torn value");
    return number;
  }

  static List<Long> getAll(Session session, long... keys) throws IOException {
    return session.getAll(keys).stream().map(Trees::number).toList();
  }

  /** Runs the tasks on a thread each, and returns their results in order. */
  static <T> List<T> together(List<Callable<T>> tasks) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(tasks.size());
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(tasks)) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }

  static TreeMap<Long, Long> scan(Session session, long first, long last, int limit)
      throws IOException {
    TreeMap<Long, Long> numbers = new TreeMap<>();
    session.scan(first, last, limit).forEach((key, value) -> numbers.put(key, number(value)));
    return numbers;
  }

  /** Returns all entries along the leaves, having checked that the inner nodes lead to each. */
  static TreeMap<Long, Long> contents(BTree tree) throws IOException {
    try (Session session = tree.session()) {
      TreeMap<Long, Long> all = scan(session, Long.MIN_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE);
      for (long key : all.keySet()) {
        assertEquals(all.get(key), number(session.get(key)), "key " + key);
      }
      return all;
    }
  }
}
