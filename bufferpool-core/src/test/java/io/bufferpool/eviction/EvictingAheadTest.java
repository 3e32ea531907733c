package io.bufferpool.eviction;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static io.bufferpool.testing.Streams.change;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.RecordingLog;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EvictingAheadTest {
  /** The smallest partition that evicts ahead. */
  private static final int FRAMES = 2048;

  private static final int PAGES = 4 * FRAMES;

  @Test
  void aTryWaitsForTheWritesOfAFileWhoseDirtyPageIsItsOnlyVictim() throws Exception {
    MemoryStore store = zeroed(3);
    try (BufferPool pool = small(2).build();
        PageCursor cursor = pool.open(zeroed(1)).cursor();
        Gate gate = store.block(MemoryStore.Op.WRITE)) {
      PagedFile other = pool.open(store);
      change(other, new long[] {0});
      Task<Void> flush = Task.run(other::flush);
      gate.awaitArrivals(1);
      change(other, new long[] {2});
      try (PageCursor held = other.read(0)) {
        Task<Boolean> attempt = Task.call(() -> cursor.tryRead(0)).awaitParked();
        gate.open();
        assertTrue(attempt.join(), "only page " + held.pageNumber() + " is held");
      }
      flush.join();
    }
  }

  @ParameterizedTest
  @EnumSource(Eviction.class)
  void evictingAheadBesideCheckpointsLosesNoChangeAndNoFrameAndKeepsTheLogFirst(Eviction eviction)
      throws Exception {
    RecordingLog log = new RecordingLog();
    MemoryStore store = zeroed(PAGES);
    List<Object> faults = new CopyOnWriteArrayList<>();
    PageHook logFirst = new PageHook() {
      @Override
      public void beforeWrite(long page, ByteBuffer bytes) {
        if (bytes.getLong(0) > log.durableLsn()) {
          faults.add("page " + page + " went before its log record");
        }
      }

      @Override
      public boolean afterRead(long page, ByteBuffer bytes) {
        return true;
      }
    };
    long[] expected = new long[PAGES];
    try (BufferPool pool = small(FRAMES)
        .eviction(eviction)
        .writeAheadLog(log)
        .errorListener(faults::add)
        .build()) {
      PagedFile file =
          pool.open(store, FileOptions.defaults().withHook(logFirst).withIoDepth(4));
      Task.runAll(2, thread -> {
        SplittableRandom random = new SplittableRandom(thread);
        for (int step = 1; step <= 4000; step++) {
          int page = 2 * random.nextInt(PAGES / 2) + thread;
          try (PageCursor cursor = file.write(page)) {
            assertEquals(expected[page], cursor.getLong(0));
            if (step % 3 == 0) {
              expected[page] = log.change(cursor);
            }
          }
          if (step % 1500 == 0) {
            pool.checkpoint();
          }
        }
      });
      SplittableRandom random = new SplittableRandom(2);
      Await.until("frames are made ready", () -> {
        assertDoesNotThrow(() -> get(file, random.nextInt(PAGES)));
        return freeFrames(pool) > 0;
      });
      evictAll(pool);
    }
    assertEquals(List.of(), faults);
    assertArrayEquals(
        expected,
        LongStream.range(0, PAGES).map(page -> store.longAt(page * PAGE)).toArray());
  }

  @Test
  void aShrinkTakesBackTheFramesThatAreReady() throws IOException {
    try (BufferPool pool = small(FRAMES)
        .eviction(Eviction.CLOCK_SWEEP)
        .timeout(Duration.ofSeconds(5))
        .build()) {
      PagedFile file = pool.open(zeroed(PAGES));
      for (int page = 0; page < FRAMES + FRAMES / 2 || freeFrames(pool) == 0; page++) {
        get(file, page);
      }
      pool.resize(16 * PAGE);
      evictAll(pool);
    }
  }
}
