package io.bufferpool.loading;

import static io.bufferpool.testing.Failures.assertCausedBy;
import static io.bufferpool.testing.Pools.BRIEF;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Mode;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoadTest {
  @Test
  void aMissingPageIsLoadedOnceHoweverManyAsk() throws Exception {
    MemoryStore store = stamped(10);
    try (BufferPool pool = small(4).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store);
      List<Task<Long>> tasks = new ArrayList<>();
      for (int i = 0; i < 12; i++) {
        tasks.add(ask(file, Mode.values()[i % 3], 7).awaitParked());
      }
      gate.open();
      for (Task<Long> task : tasks) {
        assertEquals(stamp(7), task.join());
      }
      assertEquals(1, store.count(Op.READ));
      assertEquals(1, pool.stats().misses());
      assertEquals(3, freeFrames(pool));
    }
  }

  @Test
  void threadsRacingThroughAFileLoadEachPageOnce() throws Exception {
    MemoryStore store = stamped(3000);
    try (BufferPool pool = small(4096).build()) {
      PagedFile file = pool.open(store);
      Task.runAll(6, thread -> {
        try (PageCursor cursor = file.cursor()) {
          for (long page = 0; page < 3000; page++) {
            assertEquals(stamp(page), Mode.values()[thread % 3].firstLong(cursor, page));
          }
        }
      });
      assertEquals(3000, store.count(Op.READ));
      assertEquals(3000, pool.stats().misses());
      assertEquals(4096 - 3000, freeFrames(pool));
    }
  }

  @Test
  void aSlowLoadDelaysOnlyThoseWhoWaitForItsPage() throws Exception {
    MemoryStore store = stamped(10);
    try (BufferPool pool = small(2).build();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(store);
      Task<Long> slow = ask(file, Mode.READ, 0);
      gate.awaitArrivals(1);
      store.heal();
      try (PageCursor cursor = file.cursor()) {
        assertFalse(cursor.tryRead(0));
        assertFalse(cursor.tryWrite(0, BRIEF));
        for (long page = 1; page < 10; page++) {
          assertTrue(cursor.tryRead(page));
          assertEquals(stamp(page), cursor.getLong(0));
        }
      }
      gate.open();
      assertEquals(stamp(0), slow.join());
    }
  }

  enum Fault {
    IO,
    UNCHECKED,
    ERROR
  }

  @ParameterizedTest
  @EnumSource
  void failedReadsReleaseTheirWaitersAndFrames(Fault fault) throws Exception {
    MemoryStore store = stamped(10).transferAtMost(PAGE / 2);
    try (BufferPool pool = small(3).build()) {
      PagedFile file = pool.open(store);
      for (long page = 0; page < 10; page++) {
        List<Task<Long>> tasks = new ArrayList<>();
        try (Gate gate = new Gate()) {
          store.before(Op.READ, position -> {
            if (position % PAGE != 0) {
              gate.pass();
              switch (fault) {
                case IO -> throw new IOException("bad sector");
                case UNCHECKED -> throw new IllegalArgumentException("bad sector");
                case ERROR -> throw new InternalError("bad sector");
              }
            }
          });
          for (int i = 0; i < 3; i++) {
            tasks.add(ask(file, Mode.values()[(int) (page + i) % 3], page).awaitParked());
          }
        }
        for (Task<Long> task : tasks) {
          assertCausedBy("bad sector", task::join);
        }
        assertEquals(0, residentPages(file));
        assertEquals(3, freeFrames(pool));
      }
      store.heal();
      for (long page = 0; page < 10; page++) {
        assertEquals(stamp(page), get(file, page));
      }
      evictAll(pool);
    }
  }

  @Test
  void aWaiterLoadsThePageItselfWhenTheFirstReadFails() throws Exception {
    MemoryStore store = stamped(1);
    try (BufferPool pool = small(1).build();
        Gate gate = new Gate()) {
      PagedFile file = pool.open(store.before(Op.READ, position -> {
        gate.pass();
        store.heal();
        throw new IOException("once");
      }));
      Task<Long> loader = ask(file, Mode.READ, 0);
      gate.awaitArrivals(1);
      Task<Long> waiter = ask(file, Mode.READ, 0).awaitParked();
      gate.open();
      assertCausedBy("once", loader::join);
      assertEquals(stamp(0), waiter.join());
    }
  }

  @Test
  void shortReadsAndWritesAreContinued() throws IOException {
    MemoryStore store = stamped(3).transferAtMost(37);
    try (BufferPool pool = small(1).build();
        PageCursor page = pool.open(store).write(1)) {
      for (int offset = 0; offset < PAGE; offset += 8) {
        assertEquals(stamp(1) + offset, page.getLong(offset));
        page.putLong(offset, ~offset);
      }
    }
    for (int offset = 0; offset < PAGE; offset += 8) {
      assertEquals(~offset, store.longAt(PAGE + offset));
    }
  }

  @Test
  void aStoreThatMakesNoProgressFailsTheLoad() throws Exception {
    MemoryStore store = stamped(1).transferAtMost(0);
    try (BufferPool pool = small(1).timeout(BRIEF).build()) {
      PagedFile file = pool.open(store);
      assertThrows(IOException.class, ask(file, Mode.READ, 0)::join);
      store.transferAtMost(PAGE);
      assertEquals(stamp(0), get(file, 0));
    }
  }

  private static Task<Long> ask(PagedFile file, Mode mode, long page) {
    return Task.call(() -> {
      try (PageCursor cursor = file.cursor()) {
        return mode.firstLong(cursor, page);
      }
    });
  }
}
