package io.bufferpool.eviction;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Failures;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Holds;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Pools;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class FrameShortageTest {
  @Test
  void aWaitingMissIsNotStarvedByAThreadThatKeepsTakingTheOnlyFrame() throws Exception {
    try (BufferPool pool = Pools.small(1).build();
        PagedFile file = pool.open(Pools.stamped(1 << 20));
        PageCursor greedy = file.read(1)) {
      Task<Long> waiter = Task.call(() -> Pools.get(file, 0)).awaitParked();
      for (long page = 2; !waiter.isDone(); page++) {
        LockSupport.parkNanos(3_000_000); // The hold is long, and the gap after it is tiny.
        greedy.read(page);
      }
      assertEquals(Pools.stamp(0), waiter.join());
    }
  }

  @Test
  void aSlowVictimWriteHoldsUpNoOtherWaitingMiss() throws Exception {
    MemoryStore store = Pools.stamped(8);
    try (BufferPool pool = Pools.small(2).build();
        PagedFile file = pool.open(store);
        Holds holds = new Holds();
        Gate writes = store.block(Op.WRITE)) {
      PageCursor dirty = holds.add(file.write(0));
      PageCursor clean = holds.add(file.read(1));
      dirty.putLong(0, 7);
      Task<Long> first = Task.call(() -> Pools.get(file, 2)).awaitParked();
      dirty.release();
      writes.awaitArrivals(1);
      Task<Long> second = Task.call(() -> Pools.get(file, 3)).awaitParked();
      clean.release();
      assertEquals(Pools.stamp(3), second.join());
      writes.open();
      assertEquals(Pools.stamp(2), first.join());
    }
  }

  @Test
  void anUnwritablePageFailsNoMissOfAHealthyFile() throws Exception {
    MemoryStore bad = Pools.zeroed(1);
    try (BufferPool pool = Pools.small(16).build();
        PagedFile stuck = pool.open(bad);
        PagedFile healthy = pool.open(Pools.zeroed(200))) {
      Pools.put(stuck, 0, 7);
      bad.failing(Op.WRITE, "disk full");
      for (int page = 0; page < 200; page++) {
        Pools.put(healthy, page, page);
      }
      bad.heal();
    }
    assertEquals(7, bad.longAt(0));
  }

  @Test
  void aFileWhoseForceFailedGainsNoFrames() throws Exception {
    MemoryStore bad = Pools.zeroed(4).failing(Op.FORCE, "lost");
    try (BufferPool pool = Pools.small(4).build()) {
      PagedFile file = pool.open(bad);
      Pools.put(file, 0, 7);
      assertThrows(IOException.class, file::flush);
      Failures.assertCausedBy("lost", () -> file.write(1));
      Failures.assertCausedBy("lost", file::allocate);
      assertEquals(3, Pools.freeFrames(pool));
      Failures.assertCausedBy("lost", file::close);
    }
  }
}
