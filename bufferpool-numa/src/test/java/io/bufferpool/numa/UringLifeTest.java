package io.bufferpool.numa;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.probe.ProcessIo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files, pools and threads end while io_uring has their transfers. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "io_uring needs Linux")
class UringLifeTest extends UringFixture {
  @ParameterizedTest(name = "{0}, direct={1}")
  @CsvSource({
    "close,false",
    "close,true",
    "truncate,false",
    "truncate,true",
    "delete,false",
    "delete,true",
    "closePool,true"
  })
  void endOfAFileWaitsForItsReadsInFlight(String end, boolean direct) throws Exception {
    BufferPool pool = build(builder(PAGES));
    CompletableFuture<Void> gate = new CompletableFuture<>();
    Queue<Thread> stopped = new ConcurrentLinkedQueue<>();
    PageHook stopsCollectors = new PageHook() {
      @Override
      public boolean afterRead(long page, ByteBuffer bytes) {
        if (!stopped.isEmpty() || pool.stats().transfersInFlight() > 0) {
          stopped.add(Thread.currentThread());
          gate.join();
        }
        return true;
      }

      @Override
      public void beforeWrite(long page, ByteBuffer copy) {}
    };
    Path path = cold("table", PAGES);
    PagedFile file = pool.open(path, options(direct).withHook(stopsCollectors));
    FutureTask<Void> ending = task(() -> end(end, pool, file));
    CompletableFuture<Void> load =
        file.load(Arrays.stream(every(2)).filter(page -> page >= 3).toArray());
    try {
      Checks.await("no read in flight", () -> !stopped.isEmpty());
      Thread thread = new Thread(ending);
      thread.start();
      Checks.await(
          "it neither waits nor ends",
          // It may collect a read itself, and then waits in the hook.
          () -> thread.getState() == Thread.State.TIMED_WAITING
              || stopped.contains(thread)
              || ending.isDone());
      assertFalse(ending.isDone());
      assertEquals(1, rings());
    } finally {
      gate.complete(null);
    }
    ending.get();
    Checks.await("the load never ends", load::isDone);
    assertEquals(!end.equals("delete"), Files.exists(path));
    if (end.equals("truncate")) {
      assertEquals(3 * PAGE, Files.size(path));
      assertScan(file, new long[] {0, 1, 2}, 0);
      assertEquals(List.of("locked"), locksOn(path));
    } else {
      assertEquals(0, ProcessIo.descriptorsIn(folder));
    }
    assertEquals(end.equals("closePool") ? 0 : 1, rings());
    if (!end.equals("closePool")) {
      assertNoFrameLost(pool);
    }
  }

  @ParameterizedTest(name = "{0}, direct={1}")
  @CsvSource({
    "close,false",
    "close,true",
    "truncate,false",
    "truncate,true",
    "delete,true",
    "abandon,true"
  })
  void noLateTransferTouchesAReusedFrameOrACutFile(String end, boolean direct) throws Exception {
    BufferPool pool = build(builder(256).dirtyLimit(0.05));
    PagedFile other = pool.open(stamped("other", PAGES));
    write(other, every(8), 7);
    for (int round = 0; round < 8; round++) {
      Path path = cold("table", PAGES);
      PagedFile file = pool.open(path, options(direct));
      long[] changed = shuffled(every(16), round);
      write(file, changed, 1);
      file.prefetch(shuffled(every(3), round));
      Checks.await("nothing is read ahead", () -> file.stats().pagesReadAhead() > 0);
      end(end, pool, file);
      assertScan(other, every(8), 7);
      file.close();
      if (end.equals("close")) {
        assertStored(path, changed, 1);
      } else if (end.equals("truncate")) {
        assertEquals(3 * PAGE, Files.size(path));
      }
    }
    assertNoFrameLost(pool);
  }

  private static void end(String how, BufferPool pool, PagedFile file) throws IOException {
    switch (how) {
      case "close" -> file.close();
      case "truncate" -> file.truncate(3 * PAGE);
      case "delete" -> file.delete();
      case "abandon" -> file.abandon();
      default -> pool.close();
    }
  }

  @ParameterizedTest(name = "direct={0}")
  @ValueSource(booleans = {false, true})
  void readsOutliveTheThreadThatSubmittedThem(boolean direct) throws Exception {
    BufferPool pool = build(builder(256));
    Path path = cold("table", PAGES);
    PagedFile file = pool.open(path, options(direct));
    for (int round = 0; round < 30; round++) {
      long[] pages = shuffled(every(1), round);
      onNewThread(() -> {
        try (PageScan scan = file.scan(pages)) {
          for (int step = 0; step < 20; step++) {
            assertTrue(scan.next());
          }
        }
      });
      // A plain read waits on the page and collects no results, so the pool must do that by itself.
      for (int index = 20; index < 60; index++) {
        try (PageCursor cursor = file.read(pages[index])) {
          assertPage(cursor, pages[index], 0);
        }
      }
    }
    assertTrue(ProcessIo.ringResults() > 0);
    assertNoFrameLost(pool);
    assertEquals(List.of("locked"), locksOn(path));
  }

  @ParameterizedTest(name = "direct={0}")
  @ValueSource(booleans = {false, true})
  void interruptsFailNoTransferAndAreKept(boolean direct) throws Exception {
    Path path = cold("table", PAGES);
    PagedFile file = build(builder(256)).open(path, options(direct));
    FutureTask<Void> work = task(() -> {
      Thread.currentThread().interrupt();
      assertScan(file, shuffled(every(2), 1), 0);
      write(file, every(2), 1);
      file.flush();
      assertScan(file, shuffled(every(2), 2), 1);
      assertTrue(Thread.interrupted());
    });
    onNewThread(work::run);
    work.get();

    FutureTask<Void> pestered = task(() -> {
      write(file, every(2), 2);
      file.flush();
      assertScan(file, shuffled(every(2), 3), 2);
    });
    Thread thread = new Thread(pestered);
    thread.start();
    Checks.await("the work never ends", () -> {
      thread.interrupt();
      return pestered.isDone();
    });
    pestered.get();
    assertEquals(List.of("locked"), locksOn(path));
    assertStored(path, every(2), 2);
  }

  @ParameterizedTest(name = "direct={0}")
  @ValueSource(booleans = {false, true})
  void virtualThreadsScanAndFlushInAPoolOfVirtualThreads(boolean direct) throws Exception {
    assumeTrue(Runtime.version().feature() >= 21, "virtual threads need JDK 21");
    ThreadFactory virtual = (ThreadFactory) Class.forName("java.lang.Thread$Builder")
        .getMethod("factory")
        .invoke(Thread.class.getMethod("ofVirtual").invoke(null));
    BufferPool pool = build(builder(256).threadFactory(virtual));
    Path path = cold("table", PAGES);
    PagedFile file = pool.open(path, options(direct));
    List<FutureTask<Void>> tasks = new ArrayList<>();
    for (int index = 0; index < 32; index++) {
      int offset = index;
      long[] own = Arrays.stream(every(32)).map(page -> page + offset).toArray();
      tasks.add(task(() -> {
        assertScan(file, own, 0);
        write(file, own, 1);
        file.flush();
        file.load(own).get();
        assertScan(file, own, 1);
      }));
    }
    tasks.forEach(task -> virtual.newThread(task).start());
    for (FutureTask<Void> task : tasks) {
      task.get();
    }
    assertTrue(ProcessIo.ringResults() > 0);
    assertNoFrameLost(pool);
    assertEquals(List.of("locked"), locksOn(path));
    assertStored(path, every(1), 1);
  }

  @Test
  void nameThatNowBelongsToAnotherFileMixesNoPagesAndDropsNoLock() throws Exception {
    BufferPool pool = build(builder(256));
    Path name = stamped("table", PAGES);
    PagedFile moved = pool.open(name);
    Path newName = Files.move(name, folder.resolve("moved"));
    pool.open(Files.write(name, new byte[PAGES * PAGE]));
    assertScan(moved, shuffled(every(2), 1), 0);
    assertEquals(0, rings());
    assertEquals(List.of("locked", "locked"), locksOn(name, newName));
  }

  @Test
  void ringAndLockFollowARenameAndOutlastASecondHandle() throws Exception {
    BufferPool pool = build(builder(256));
    PagedFile file = pool.open(stamped("draft", PAGES));
    Path path = folder.resolve("table");
    file.rename(path);
    try (PagedFile second = pool.open(path)) {
      assertScan(second, shuffled(every(2), 1), 0);
    }
    assertEquals(1, rings());
    assertEquals(List.of("locked"), locksOn(path));
  }

  @Test
  void readOnlyFileGetsARingAndKeepsWritersOut() throws Exception {
    Path path = stamped("table", PAGES);
    PagedFile file = build(builder(256)).open(path, options(true).withReadOnly(true));
    assertScan(file, shuffled(every(2), 1), 0);
    assertEquals(1, rings());
    assertEquals(List.of("locked"), locksOn(path));
  }
}
