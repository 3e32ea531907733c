package io.bufferpool.bench.runs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.remote.ReadOnlyStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedRunTest {
  private final BufferPool pool = BufferPool.builder().frames(64).build();

  @AfterEach
  void closePool() throws IOException {
    pool.close();
  }

  private SortedRun open(byte[] bytes) throws IOException {
    return SortedRun.open(pool, new ReadOnlyStore() {
      @Override
      public long size() {
        return bytes.length;
      }

      @Override
      public int read(ByteBuffer target, long position) {
        int count = (int) Math.min(target.remaining(), bytes.length - position);
        target.put(bytes, (int) position, count);
        return count;
      }
    });
  }

  private static Map<Long, byte[]> entries(int count) {
    Random random = new Random(count);
    Map<Long, byte[]> entries = new TreeMap<>();
    for (int i = 0; i < count; i++) {
      byte[] value = new byte[i == 7 ? 100_000 : random.nextInt(200)];
      random.nextBytes(value);
      entries.put(i == 1 ? Long.MIN_VALUE : i == 2 ? Long.MAX_VALUE : random.nextLong(), value);
    }
    return entries;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 10, 10_000})
  void aRunHasItsEntriesAndNoOthers(int count) throws IOException {
    Map<Long, byte[]> entries = entries(count);
    try (SortedRun run = open(RunWriter.write(entries))) {
      for (Map.Entry<Long, byte[]> entry : entries.entrySet()) {
        assertArrayEquals(entry.getValue(), run.get(entry.getKey()));
      }
      for (long key = -5000; key < 5000; key++) {
        assertNull(run.get(key));
      }
      assertTrue(LongStream.range(0, 10_000).filter(run::mayContain).count() < 200);
    }
  }

  @Test
  void aBlockThatFitsThePoolIsDecodedOnce() throws IOException {
    Map<Long, byte[]> entries = entries(1000);
    List<Long> keys = new ArrayList<>(entries.keySet());
    Collections.shuffle(keys, new Random(1));
    try (SortedRun run = open(RunWriter.write(entries))) {
      for (long key : keys) {
        assertArrayEquals(entries.get(key), run.get(key));
      }
      assertEquals(run.blockCount(), run.blocks().stats().count());
    }
  }

  @Test
  void theNewestRunWins() throws IOException {
    try (SortedRun newer = open(RunWriter.write(Map.of(1L, new byte[] {2})));
        SortedRun older = open(RunWriter.write(Map.of(1L, new byte[] {1}, 2L, new byte[] {1})))) {
      assertArrayEquals(new byte[] {2}, SortedRun.get(List.of(newer, older), 1));
      assertArrayEquals(new byte[] {1}, SortedRun.get(List.of(newer, older), 2));
      assertNull(SortedRun.get(List.of(newer, older), 3));
    }
  }

  @Test
  void aDamagedBlockFailsOnlyItsKeys() throws IOException {
    Map<Long, byte[]> entries = entries(2000);
    byte[] bytes = RunWriter.write(entries);
    bytes[10_000] ^= 1;
    try (SortedRun run = open(bytes)) {
      assertThrows(IOException.class, () -> run.get(Long.MIN_VALUE));
      assertArrayEquals(entries.get(Long.MAX_VALUE), run.get(Long.MAX_VALUE));
    }
  }

  @Test
  void aDamagedOrMissingTailIsRefused() {
    byte[] bytes = RunWriter.write(entries(5));
    for (int back = 1; back <= 30; back++) {
      byte[] damaged = bytes.clone();
      damaged[bytes.length - back] ^= (byte) 0x81;
      assertThrows(IOException.class, () -> open(damaged), back + " from the end");
    }
    assertThrows(IOException.class, () -> open(Arrays.copyOf(bytes, bytes.length - 1)));
    assertThrows(IOException.class, () -> open(new byte[0]));
  }
}
