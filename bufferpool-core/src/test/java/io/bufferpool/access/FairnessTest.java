package io.bufferpool.access;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Task;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nobody is starved: a starved call would end in a {@link PoolTimeoutException}. */
class FairnessTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 5000})
  void aWaitingWriterGoesBeforeLaterReaders(int earlierReads) throws Exception {
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(zeroed(1));
      Task<Void> writer;
      Task<Long> laterReader;
      try (PageCursor reader = file.read(0);
          PageCursor probe = file.cursor()) {
        for (int i = 0; i < earlierReads; i++) {
          reader.read(0);
        }
        writer = Task.run(() -> put(file, 0, 7)).awaitParked();
        assertFalse(probe.tryRead(0));
        laterReader = Task.call(() -> get(file, 0)).awaitParked();
      }
      writer.join();
      assertEquals(7, laterReader.join());
    }
  }

  @Test
  void writersGetPastReadersWhoseHoldsAlwaysOverlap() throws Exception {
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(zeroed(1));
      AtomicBoolean stop = new AtomicBoolean();
      AtomicLong reads = new AtomicLong();
      List<Task<Void>> readers = Task.start(2, thread -> {
        try (PageCursor left = file.cursor();
            PageCursor right = file.cursor()) {
          while (!stop.get()) {
            // Hand over hand: the page is let go only when a further hold is refused.
            left.read(0);
            while (!stop.get() && right.tryRead(0) && left.tryRead(0)) {
              reads.incrementAndGet();
            }
            left.release();
            right.release();
          }
        }
      });
      try {
        for (int i = 1; i <= 20; i++) {
          long seen = reads.get();
          Await.until("readers overlap", () -> reads.get() > seen);
          put(file, 0, i);
        }
      } finally {
        stop.set(true);
      }
      Task.joinAll(readers);
      assertEquals(20, get(file, 0));
    }
  }

  @Test
  void readersAndFlushesGetPastWritersThatNeverPause() throws Exception {
    MemoryStore store = zeroed(1);
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(store);
      AtomicBoolean stop = new AtomicBoolean();
      AtomicLong released = new AtomicLong();
      List<Task<Void>> writers = Task.start(3, thread -> {
        try (PageCursor page = file.cursor()) {
          while (!stop.get()) {
            page.write(0);
            long value = page.getLong(0) + 1;
            page.putLong(0, value);
            page.fill(8, PAGE - 16, (byte) value);
            page.putLong(PAGE - 8, value);
            page.release();
            released.accumulateAndGet(value, Math::max);
          }
        }
      });
      try {
        for (int i = 0; i < 20; i++) {
          long seen = released.get();
          Await.until("writers write", () -> released.get() > seen);
          assertTrue(get(file, 0) > seen);
          long beforeFlush = released.get();
          file.flush();
          assertTrue(store.longAt(0) >= beforeFlush);
          assertEquals(store.longAt(0), store.longAt(PAGE - 8), "one version was written");
        }
      } finally {
        stop.set(true);
      }
      Task.joinAll(writers);
    }
  }
}
