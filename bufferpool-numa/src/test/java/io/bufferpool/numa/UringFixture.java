package io.bufferpool.numa;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.FrameInfo;
import io.bufferpool.IoMethod;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.probe.LockProbe;
import io.bufferpool.probe.ProcessIo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Pools that use io_uring on stamped files. After each test, all that they took from the kernel must be back. */
abstract class UringFixture {
  static final int PAGE = 4096;
  static final int PAGES = 1024;
  private static final int FADV_DONTNEED = 4;
  private static final int RWF_NOWAIT = 8;

  @TempDir
  Path folder;

  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
  private final List<BufferPool> pools = new ArrayList<>();
  private long ringsBefore;
  private long eventfdsBefore;
  private long mappingsBefore;

  @BeforeEach
  void needsUring() throws IOException {
    try (BufferPool pool = BufferPool.builder().frames(1).build()) {
      String refusals = pool.memory().fallbacks().toString();
      assumeFalse(refusals.matches(".*No io_uring.*(EPERM|ENOSYS|it needs).*"), refusals);
      assertEquals(IoMethod.IO_URING, pool.ioMethod(), refusals);
    }
    ringsBefore = ProcessIo.rings();
    eventfdsBefore = ProcessIo.eventfds();
    mappingsBefore = ProcessIo.ringMappings();
  }

  @AfterEach
  void descriptorsAndThreadsAreGivenBack() throws IOException {
    for (BufferPool pool : pools) {
      pool.close();
    }
    assertEquals(0, ProcessIo.descriptorsIn(folder), "descriptors");
    assertEquals(List.of(), threads.stream().filter(Thread::isAlive).toList());
    if (!pools.isEmpty()) {
      assertEquals(0, rings(), "rings");
      assertEquals(eventfdsBefore, ProcessIo.eventfds(), "eventfds");
      assertEquals(mappingsBefore, ProcessIo.ringMappings(), "mappings");
    }
  }

  long rings() throws IOException {
    return ProcessIo.rings() - ringsBefore;
  }

  /** Returns how many of the pools' threads drive a ring. */
  long drivers() {
    return threads.stream()
        .filter(thread -> Arrays.stream(thread.getStackTrace())
            .anyMatch(frame -> frame.getClassName().endsWith(".SharedRing")
                && frame.getMethodName().equals("drive")))
        .count();
  }

  BufferPool.Builder builder(int frames) {
    return BufferPool.builder()
        .pageSize(PAGE)
        .frames(frames)
        .ioMethod(IoMethod.IO_URING)
        .threadFactory(task -> {
          Thread thread = new Thread(task);
          thread.setDaemon(true);
          threads.add(thread);
          return thread;
        });
  }

  /** Builds a pool that is closed after the test. */
  BufferPool build(BufferPool.Builder builder) {
    BufferPool pool = builder.build();
    pools.add(pool);
    return pool;
  }

  static FileOptions options(boolean direct) {
    return FileOptions.defaults().withDirectIo(direct);
  }

  /** Makes a file whose pages have version 0. */
  Path stamped(String name, int pages) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(pages * PAGE).order(ByteOrder.LITTLE_ENDIAN);
    for (int page = 0; page < pages; page++) {
      bytes.putLong(page * PAGE, stamp(page, 0)).putLong((page + 1) * PAGE - 8, stamp(page, 0));
    }
    return Files.write(folder.resolve(name), bytes.array());
  }

  /** As {@link #stamped}, but the OS has none of it in its cache, so that even buffered reads need the ring. */
  Path cold(String name, int pages) throws IOException {
    Path path = stamped(name, pages);
    int descriptor = libc("open", path.toString(), 0);
    assertEquals(0, libc("fdatasync", descriptor));
    assertEquals(0, libc("posix_fadvise", descriptor, 0L, 0L, FADV_DONTNEED));
    assertEquals(0, libc("close", descriptor));
    return path;
  }

  /** Tells whether the folder's file system can read just what the OS has in its cache. A tmpfs cannot. */
  boolean hasCacheOnlyReads() throws IOException {
    int descriptor = libc("open", stamped("probe", 1).toString(), 0);
    try (Memory bytes = new Memory(PAGE)) {
      long[] vector = {Pointer.nativeValue(bytes), PAGE};
      return libc("preadv2", descriptor, vector, 1, 0L, RWF_NOWAIT) == PAGE;
    } finally {
      assertEquals(0, libc("close", descriptor));
    }
  }

  static int libc(String function, Object... arguments) {
    return Function.getFunction("c", function).invokeInt(arguments);
  }

  private static long stamp(long page, int version) {
    return (long) version << 32 | (page + 1);
  }

  static void write(PagedFile file, long[] pages, int version) throws IOException {
    for (long page : pages) {
      try (PageCursor cursor = file.write(page)) {
        cursor.putLong(0, stamp(page, version));
        cursor.putLong(PAGE - 8, stamp(page, version));
      }
    }
  }

  static void assertPage(PageCursor cursor, long page, int version) {
    assertEquals(stamp(page, version), cursor.getLong(0));
    assertEquals(stamp(page, version), cursor.getLong(PAGE - 8));
  }

  static void assertScan(PagedFile file, long[] pages, int version) throws IOException {
    try (PageScan scan = file.scan(pages)) {
      for (long page : pages) {
        assertTrue(scan.next());
        assertPage(scan, page, version);
      }
      assertFalse(scan.next());
    }
  }

  /** Checks a file without the pool. That drops the process's lock on it. */
  static void assertStored(Path path, long[] pages, int version) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.LITTLE_ENDIAN);
    for (long page : pages) {
      assertEquals(stamp(page, version), bytes.getLong((int) page * PAGE));
      assertEquals(stamp(page, version), bytes.getLong((int) (page + 1) * PAGE - 8));
    }
  }

  /** Returns the multiples of a step below {@link #PAGES}. With a step above 1, no two can share a transfer. */
  static long[] every(int step) {
    return LongStream.range(0, PAGES / step).map(index -> index * step).toArray();
  }

  static long[] shuffled(long[] pages, long seed) {
    List<Long> list = new ArrayList<>(Arrays.stream(pages).boxed().toList());
    Collections.shuffle(list, new Random(seed));
    return list.stream().mapToLong(Long::longValue).toArray();
  }

  static void assertNoFrameLost(BufferPool pool) {
    Checks.await(
        "a frame is lost or held",
        () -> pool.stats().transfersInFlight() == 0
            && pool.inspect().noneMatch(FrameInfo::held)
            && pool.stats().freeFrames() + pool.inspect().count() == pool.frames());
  }

  /** Asks another process whether each file is "locked" or "free". */
  static List<String> locksOn(Path... files) throws Exception {
    List<String> command = new ArrayList<>(List.of(
        System.getProperty("java.home") + "/bin/java",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        Path.of(LockProbe.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI())
            .toString(),
        LockProbe.class.getName()));
    Arrays.stream(files).forEach(file -> command.add(file.toString()));
    Process process = new ProcessBuilder(command).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, process.waitFor());
    return output.lines().toList();
  }

  interface Work {
    void run() throws Exception;
  }

  /** Runs work on a thread of its own, and waits for the thread to end. */
  static void onNewThread(Work work) throws Exception {
    FutureTask<Void> task = task(work);
    Thread thread = new Thread(task);
    thread.start();
    thread.join();
    task.get();
  }

  static FutureTask<Void> task(Work work) {
    return new FutureTask<>(() -> {
      work.run();
      return null;
    });
  }
}
