package io.bufferpool.files;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.ChangeSet;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.OddFileSystem;
import io.bufferpool.testing.Pools;
import io.bufferpool.testing.Task;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A handle does only what it was opened for, and ends whole. */
class HandleRightsTest {
  private static final FileOptions READING = FileOptions.defaults().withReadOnly(true);

  @TempDir
  Path folder;

  @Test
  void aReadersAbandonClosesOnlyThatReader() throws IOException {
    MemoryStore store = zeroed(1);
    try (BufferPool pool = small(8).build();
        PagedFile writer = pool.open(store)) {
      put(writer, 0, 7);
      PagedFile reader = pool.open(store, READING);
      reader.abandon();
      assertThrows(IllegalStateException.class, reader::cursor);
    }
    assertEquals(7, store.longAt(0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void growthThatWaitedForAFrameFailsOnceItsHandleHasClosed(boolean allocating) throws Exception {
    try (BufferPool pool = small(1).build()) {
      MemoryStore store = zeroed(0);
      PagedFile writer = pool.open(store);
      PagedFile reader = pool.open(store, READING);
      PageCursor cursor = writer.cursor();
      Task<Void> growth;
      try (PageCursor held = pool.open(stamped(1)).read(0)) {
        growth = Task.run(allocating ? cursor::allocate : () -> cursor.writeOrExtend(0))
            .awaitParked();
        writer.close();
        assertEquals(0, held.pageNumber());
      }
      assertThrows(IllegalStateException.class, growth::join);
      assertEquals(0, reader.size());
      assertEquals(1, Pools.freeFrames(pool));
    }
  }

  @Test
  void aCopyEndsAtACutEvenIfTheFileGrowsAgain() throws Exception {
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(stamped(2000))) {
      Task.runAll(2, thread -> {
        for (int round = 0; round < 300; round++) {
          if (thread == 0) {
            MemoryStore copy = zeroed(0);
            file.copyTo(copy);
            assertEquals(Pools.stamp(0), copy.longAt(0));
          } else {
            file.truncate(PAGE);
            try (PageCursor page = file.cursor()) {
              page.writeOrExtend(40);
            }
          }
        }
      });
    }
  }

  @Test
  void aForgottenChangeSetGivesItsShareBackWhenItsFileCloses() throws IOException {
    try (BufferPool pool = small(32).build()) {
      List<ChangeSet> forgotten = new ArrayList<>();
      for (int round = 0; round < 3; round++) {
        try (PagedFile file = pool.open(zeroed(5))) {
          forgotten.add(fill(pool, file));
        }
      }
      for (ChangeSet set : forgotten) {
        set.close();
      }
      fill(pool, pool.open(zeroed(5))).close();
    }
  }

  /** Adds pages to a new set up to the pool's limit, which it checks. */
  private static ChangeSet fill(BufferPool pool, PagedFile file) throws IOException {
    ChangeSet set = pool.changeSet();
    try (PageCursor page = file.cursor()) {
      for (int number = 0; number < 4; number++) {
        page.write(number);
        set.add(page);
      }
      page.write(4);
      assertThrows(PoolExhaustedException.class, () -> set.add(page));
    }
    return set;
  }

  @Test
  void aCommitIsRefusedOnceItsFileHasFailed() throws IOException {
    MemoryStore store = zeroed(2);
    BufferPool pool = small(32).build();
    PagedFile file = pool.open(store);
    put(file, 0, 1);
    ChangeSet set = pool.changeSet();
    try (PageCursor page = file.write(0)) {
      set.add(page);
    }
    for (int attempt = 0; attempt < 20; attempt++) { // Each makes the page hotter.
      assertThrows(
          IOException.class,
          () -> set.commit(pages -> {
            throw new IOException("log full");
          }));
    }
    store.failing(MemoryStore.Op.FORCE, "gone");
    assertThrows(IOException.class, file::flush);
    put(pool.open(zeroed(1)), 0, 1);
    assertThrows(IOException.class, () -> set.commit(pages -> 1));
    pool.abandon();
  }

  @Test
  void aFolderThatStallsHoldsUpNoOtherOpenAndNobodyUsesItsNewNameSooner() throws Exception {
    OddFileSystem system = new OddFileSystem();
    Path slow = system.wrap(folder.resolve("slow"));
    try (BufferPool pool = small(8).build();
        Gate gate = new Gate()) {
      system.beforeFolderForce = each -> gate.pass();
      Task<PagedFile> creator = Task.call(() -> pool.open(slow));
      gate.awaitArrivals(1);
      Task<PagedFile> second = Task.call(() -> pool.open(slow)).awaitParked();
      Task.call(() -> pool.open(folder.resolve("other"))).join();
      assertFalse(second.isDone());
      gate.open();
      Task.joinAll(List.of(creator, second));
      assertEquals(2, pool.files().size());
    }
  }
}
