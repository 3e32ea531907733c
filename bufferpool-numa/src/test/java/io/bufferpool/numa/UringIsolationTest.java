package io.bufferpool.numa;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.StringArray;
import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.probe.ProcessIo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads and files share a pool's ring, and none of them holds up another. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "io_uring needs Linux")
class UringIsolationTest extends UringFixture {
  private static final int DEPTH = 32;
  private static final int O_CLOEXEC = 0x80000;

  /**
   * A file whose requests stay in the kernel, because an empty pipe has taken the place of the ring's descriptor. When
   * the pipe is closed they end with no bytes, and the pool repeats them through the store.
   */
  private final class Stuck implements AutoCloseable {
    final PagedFile file;
    private int writeEnd;

    Stuck(BufferPool pool, String name, int pages, FileOptions options) throws Exception {
      Path path = stamped(name, pages);
      file = pool.open(path, options);
      List<Integer> before = ProcessIo.descriptorsOf(path);
      file.load(new long[] {1, 3}).get();
      List<Integer> added = ProcessIo.descriptorsOf(path);
      added.removeAll(before);
      assertEquals(1, added.size());
      int[] ends = new int[2];
      assertEquals(0, libc("pipe2", ends, O_CLOEXEC));
      assertEquals(added.get(0), libc("dup3", ends[0], added.get(0), O_CLOEXEC));
      assertEquals(0, libc("close", ends[0]));
      writeEnd = ends[1];
    }

    void release() {
      if (writeEnd >= 0) {
        assertEquals(0, libc("close", writeEnd));
        writeEnd = -1;
      }
    }

    @Override
    public void close() {
      release();
    }
  }

  /** The count is exact only while no request ends. */
  private static long inKernel() {
    try {
      return ProcessIo.ringRequests() - ProcessIo.ringResults();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static FutureTask<Void> start(Work work) {
    FutureTask<Void> task = task(work);
    new Thread(task).start();
    return task;
  }

  private static void finish(String complaint, FutureTask<Void> task) throws Exception {
    Checks.await(complaint, task::isDone);
    task.get();
  }

  private static void assertReads(PagedFile file, long[] pages) throws IOException {
    for (long page : pages) {
      try (PageCursor cursor = file.read(page)) {
        assertPage(cursor, page, 0);
      }
    }
  }

  /** It has many rounds, because reads are likely but not sure to be in flight when their thread blocks. */
  @ParameterizedTest(name = "direct={0}")
  @ValueSource(booleans = {false, true})
  void readsEndWhileTheThreadThatBeganThemIsBlockedInTheKernel(boolean direct) throws Exception {
    BufferPool pool = build(builder(PAGES));
    Path fifo = folder.resolve("fifo");
    assertEquals(0, libc("mkfifo", fifo.toString(), 0600));
    for (int round = 0; round < 20; round++) {
      long[] pages = shuffled(every(8), round);
      try (PagedFile file = pool.open(cold("table" + round, PAGES), options(direct))) {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        FutureTask<Void> reader = start(() -> {
          begun.get();
          assertReads(file, pages);
        });
        FutureTask<Void> scanner = start(() -> {
          try (PageScan scan = file.scan(pages)) {
            blockOn(fifo, () -> {
              assertTrue(scan.next() && scan.next());
              begun.complete(null);
            });
          }
        });
        try {
          finish("the reader waits for the scanner", reader);
          assertFalse(scanner.isDone());
        } finally {
          Files.newOutputStream(fifo).close();
          scanner.get();
        }
      }
    }
    assertTrue(ProcessIo.ringResults() > 0);
  }

  /**
   * Does some work and then sleeps as in an fsync, deaf to io_uring, until somebody opens a FIFO to write. The parent
   * in posix_spawn sleeps in that way while its child opens files.
   */
  private static void blockOn(Path fifo, Work first) throws Exception {
    try (Memory actions = new Memory(512)) {
      int[] child = new int[1];
      Pointer arguments = new StringArray(new String[] {"true"});
      Pointer environment = new StringArray(new String[0]);
      assertEquals(0, libc("posix_spawn_file_actions_init", actions));
      assertEquals(0, libc("posix_spawn_file_actions_addopen", actions, 0, fifo.toString(), 0, 0));
      try {
        first.run();
      } finally {
        assertEquals(0, libc("posix_spawnp", child, "true", actions, null, arguments, environment));
        assertEquals(child[0], libc("waitpid", child[0], null, 0));
        libc("posix_spawn_file_actions_destroy", actions);
      }
    }
  }

  @ParameterizedTest(name = "direct={0}")
  @ValueSource(booleans = {false, true})
  void stuckFileKeepsToItsDepthAndHoldsUpNoOtherFile(boolean direct) throws Exception {
    BufferPool pool = build(builder(4 * PAGES));
    try (Stuck stuck = new Stuck(pool, "stuck", PAGES, options(direct))) {
      CompletableFuture<Void> load = stuck.file.load(every(2));
      int withBacklog = direct ? 2 * DEPTH : DEPTH;
      Checks.await("too few reads", () -> stuck.file.stats().transfersInFlight() == withBacklog);
      assertOtherFileUsesTheRing(pool);
      assertEquals(DEPTH, inKernel());
      assertEquals(withBacklog, stuck.file.stats().transfersInFlight());
      assertFalse(load.isDone());
      stuck.release();
      load.get();
      assertReads(stuck.file, every(2));
    }
    assertNoFrameLost(pool);
  }

  @Test
  void depthThatTheUserSetHasNoBacklog() throws Exception {
    BufferPool pool = build(builder(4 * PAGES));
    try (Stuck stuck = new Stuck(pool, "stuck", PAGES, options(true).withIoDepth(5))) {
      CompletableFuture<Void> load = stuck.file.load(every(2));
      Checks.await("too few reads", () -> inKernel() == 5);
      assertOtherFileUsesTheRing(pool);
      assertEquals(5, stuck.file.stats().transfersInFlight());
      stuck.release();
      load.get();
    }
  }

  @Test
  void stuckFileOfAnyDepthLeavesHalfOfTheRing() throws Exception {
    BufferPool pool = build(builder(16 * PAGES));
    try (Stuck stuck = new Stuck(pool, "stuck", 4 * PAGES, options(true).withIoDepth(1024))) {
      CompletableFuture<Void> load =
          stuck.file.load(LongStream.range(0, 2 * PAGES).map(page -> 2 * page).toArray());
      Checks.await("too few reads", () -> inKernel() >= 512);
      assertOtherFileUsesTheRing(pool);
      assertEquals(512, inKernel());
      stuck.release();
      load.get();
    }
    assertNoFrameLost(pool);
  }

  @Test
  void manyStuckFilesHaveOneDriverAndABoundedNumberOfRequests() throws Exception {
    BufferPool pool = build(builder(16 * PAGES));
    List<Stuck> files = new ArrayList<>();
    List<CompletableFuture<Void>> loads = new ArrayList<>();
    long[] pages = Arrays.copyOf(every(2), DEPTH);
    try {
      for (int index = 0; index < 40; index++) {
        files.add(new Stuck(pool, "stuck" + index + "-", 2 * DEPTH, options(true)));
      }
      for (Stuck stuck : files) {
        loads.add(stuck.file.load(pages));
      }
      Checks.await("the ring is not nearly full", () -> inKernel() > 1024 - DEPTH);
      PagedFile other = pool.open(stamped("other", PAGES), options(true));
      finish("the scan waits for other files", start(() -> assertScan(other, every(2), 0)));
      assertTrue(inKernel() <= 1024);
      assertEquals(1, rings());
      assertEquals(1, drivers());
    } finally {
      files.forEach(Stuck::release);
    }
    for (CompletableFuture<Void> load : loads) {
      load.get();
    }
    assertNoFrameLost(pool);
  }

  private void assertOtherFileUsesTheRing(BufferPool pool) throws Exception {
    PagedFile other = pool.open(stamped("other", PAGES), options(true));
    long before = ProcessIo.ringResults();
    finish("the scan waits for another file", start(() -> {
      assertScan(other, shuffled(every(2), 1), 0);
    }));
    assertTrue(ProcessIo.ringResults() - before > PAGES / 4);
    assertEquals(1, rings());
  }

  @ParameterizedTest(name = "abandon={0}")
  @ValueSource(booleans = {false, true})
  void poolKeepsItsMemoryUntilTheKernelHasEndedItsReads(boolean abandon) throws Exception {
    BufferPool pool = build(builder(PAGES));
    try (Stuck stuck = new Stuck(pool, "stuck", PAGES, options(true))) {
      stuck.file.prefetch(every(2));
      Checks.await("too few reads", () -> inKernel() == DEPTH);
      FutureTask<Void> end = task(abandon ? pool::abandon : pool::close);
      Thread thread = new Thread(end);
      thread.start();
      Checks.await(
          "the end neither waits nor returns",
          () -> end.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
      assertFalse(end.isDone());
      assertEquals(DEPTH, inKernel());
      stuck.release();
      end.get();
    }
    assertEquals(0, rings());
  }

  @Test
  void eachFileSystemHasARingOfItsOwn() throws Exception {
    Path memory = Path.of("/dev/shm");
    assumeTrue(Files.isWritable(memory)
        && !Files.getAttribute(memory, "unix:dev").equals(Files.getAttribute(folder, "unix:dev")));
    BufferPool pool = build(builder(PAGES));
    assertScan(pool.open(stamped("first", PAGES)), every(2), 0);
    assertScan(pool.open(stamped("second", PAGES)), every(2), 0);
    assertEquals(1, rings());
    Path far = Files.createTempFile(memory, "bufferpool", null);
    try (PagedFile file = pool.open(Files.write(far, Files.readAllBytes(stamped("far", PAGES))))) {
      assertScan(file, every(2), 0);
      assertEquals(2, rings());
    } finally {
      Files.delete(far);
    }
  }

  @Test
  void hooksThatBlockHoldUpNoOtherFileAndKeepNoSlot() throws Exception {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    AtomicInteger stopped = new AtomicInteger();
    PageHook stops = new PageHook() {
      @Override
      public boolean afterRead(long page, ByteBuffer bytes) {
        stopped.incrementAndGet();
        gate.join();
        return true;
      }

      @Override
      public void beforeWrite(long page, ByteBuffer copy) {}
    };
    BufferPool pool = build(builder(16 * PAGES));
    List<CompletableFuture<Void>> loads = new ArrayList<>();
    try {
      for (int index = 0; index < 8; index++) {
        loads.add(pool.open(
                stamped("stuck" + index, PAGES), options(true).withIoDepth(256).withHook(stops))
            .load(every(2)));
        Checks.await("no hook runs", () -> stopped.get() >= loads.size());
      }
      assertOtherFileUsesTheRing(pool);
      Checks.await("the driver stays, though the kernel has nothing", () -> drivers() == 0);
    } finally {
      gate.complete(null);
    }
    for (CompletableFuture<Void> load : loads) {
      load.get();
    }
    assertNoFrameLost(pool);
  }

  @Test
  void readsThatNobodyWaitsForEndAndThenTheDriverDoes() throws Exception {
    BufferPool pool = build(builder(PAGES));
    PagedFile file = pool.open(stamped("table", PAGES), options(true));
    for (int round = 0; round < 8; round++) {
      try (PageScan scan = file.scan(shuffled(every(1), round))) {
        assertTrue(scan.next() && scan.next());
      }
      assertNoFrameLost(pool);
      Checks.await("the driver stays in an idle pool", () -> drivers() == 0);
    }
    assertTrue(ProcessIo.ringResults() > 0);
  }
}
