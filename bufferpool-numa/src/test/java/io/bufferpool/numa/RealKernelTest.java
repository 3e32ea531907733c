package io.bufferpool.numa;

import static io.bufferpool.Demand.OFF;
import static io.bufferpool.Demand.PREFERRED;
import static io.bufferpool.numa.Checks.collectUntil;
import static io.bufferpool.numa.FakeMachine.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.MemoryReport.Backing;
import io.bufferpool.MemoryReport.SegmentInfo;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.internal.spi.KernelFiles;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import io.bufferpool.probe.NumberedStore;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real pool on the kernel that runs the tests. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "bufferpool-numa needs Linux")
class RealKernelTest {
  private static final KernelFiles FILES = new KernelFiles(Path.of("/"));

  private static long status(String key) {
    return KernelFiles.bytes(FILES.text("proc/self/status"), key);
  }

  private static long resident() {
    return status("RssAnon") + status("HugetlbPages");
  }

  private static Libc libc() throws IOException {
    return JnaLibc.load(Architecture.of(System.getProperty("os.arch")));
  }

  private static void assumePolicyCalls() throws IOException {
    try {
      libc().threadPolicy();
    } catch (ErrnoException e) {
      assumeTrue(false, "this machine forbids memory policies: " + e.getMessage());
    }
  }

  @ParameterizedTest
  @CsvSource({"PREFERRED, prefer:", "REQUIRED, bind:"})
  void eachSegmentReportsItsOwnPolicyAndPages(Demand binding, String policy) throws IOException {
    assumePolicyCalls();
    try (BufferPool pool = BufferPool.builder()
        .capacityBytes(32 * MIB)
        .partitions(4)
        .binding(binding)
        .build()) {
      assertEquals(4, pool.memory().segments().size());
      for (SegmentInfo segment : pool.memory().segments()) {
        assertEquals(policy + segment.node(), segment.policy());
        assertEquals(
            segment.bytes(),
            segment.bytesByNode().values().stream().mapToLong(n -> n).sum());
      }
    }
  }

  @Test
  void framesLieInHugePagesUnlessThatIsOff() throws IOException {
    String setting = FILES.text(FakeMachine.THP + "enabled");
    assumeTrue(
        !setting.isEmpty() && !setting.contains("[never]"), "no transparent huge pages here");
    try (BufferPool huge =
            BufferPool.builder().capacityBytes(32 * MIB).partitions(1).build();
        BufferPool base =
            BufferPool.builder().capacityBytes(32 * MIB).hugePages(OFF).build()) {
      assertEquals(Backing.BASE_PAGES, base.memory().segments().get(0).backing());
      SegmentInfo segment = huge.memory().segments().get(0);
      assumeTrue(
          segment.hugeBytes() > 0
              || KernelFiles.bytes(FILES.text("proc/meminfo"), "MemFree") > 1L << 30,
          "memory is too full for huge pages");
      assertTrue(
          segment.hugeBytes() > 0 && segment.hugeBytes() <= segment.bytes(),
          huge.memory().toString());
    }
  }

  @Test
  @Tag("slow")
  void poolPastTwoGibibytesHoldsEveryPage() throws IOException {
    assumeTrue(
        KernelFiles.bytes(FILES.text("proc/meminfo"), "MemAvailable") > 5L << 30,
        "needs 5 GiB of free memory");
    int pages = (int) (2100L * MIB / NumberedStore.PAGE);
    try (BufferPool pool = BufferPool.builder().frames(pages).partitions(1).build();
        PagedFile file = pool.open(new NumberedStore(pages))) {
      try (PageCursor cursor = file.cursor()) {
        for (int i = 0; i < 2 * pages; i++) {
          cursor.read(i % pages);
          assertEquals(i % pages + 1, cursor.getLong(NumberedStore.PAGE - 8));
        }
      }
      assertEquals(pages, pool.stats().misses());
    }
  }

  @Test
  void libcAgreesWithTheKernelsFiles() throws Exception {
    assumePolicyCalls();
    Libc libc = libc();
    SysfsTopology topology = new SysfsTopology(libc, FILES);
    BitSet cpus = topology.cpusOf(topology.currentNode());
    cpus.clear(0, cpus.length() - 1);
    var pinned = new java.util.concurrent.FutureTask<>(() -> {
      libc.pin(cpus);
      return libc.currentCpu();
    });
    new Thread(pinned).start();
    assertEquals(cpus.length() - 1, pinned.get());

    Mapping mapping = Mapping.guarded(libc, libc.pageSize(), libc.pageSize());
    try {
      assertEquals(
          ErrnoException.EFAULT,
          assertThrows(ErrnoException.class, () -> libc.touch(mapping.base())).errno());
      libc.touch(mapping.address());
      Set<Integer> nodes =
          new ProcessMaps(FILES).location(mapping.address()).bytesByNode().keySet();
      assertEquals(1, nodes.size());
      assertEquals(
          ByteBuffer.allocate(mapping.length()), libc.wrap(mapping.address(), mapping.length()));
      try {
        assertEquals(nodes, Set.of(libc.nodesOf(new long[] {mapping.address()})[0]));
      } catch (ErrnoException e) {
        assumeTrue(e.errno() != ErrnoException.EPERM, "this machine forbids move_pages");
        throw e;
      }
    } finally {
      mapping.unmap(libc);
    }
  }

  @Test
  void viewOfAViewOutlivesItsReleasedSegment() throws IOException {
    Platform platform = new LinuxPlatformProvider().load();
    int node = platform.topology().currentNode();
    Segment segment = platform.allocate(new SegmentRequest(0, node, 4 * MIB, OFF, PREFERRED));
    ByteBuffer view = segment.buffer().slice(4096, 8192).slice(8, 8).putLong(0, 42);
    segment.release();
    var gone = new java.lang.ref.WeakReference<>(segment);
    segment = null;
    collectUntil("the segment stayed reachable", () -> gone.get() == null);
    System.gc();
    assertEquals(0, view.getLong(0));
    assertEquals(7, view.putLong(0, 7).getLong(0));
  }

  @Test
  void closingUnderCompiledOptimisticReadersEndsThemWithExceptions() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      for (int round = 0; round < 10; round++) {
        BufferPool pool = BufferPool.builder().capacityBytes(4 * MIB).build();
        PagedFile file = pool.open(new NumberedStore(256));
        CountDownLatch warm = new CountDownLatch(2);
        List<Future<?>> readers = List.of(
            threads.submit(() -> readForever(file, warm)),
            threads.submit(() -> readForever(file, warm)));
        warm.await();
        pool.close();
        System.gc();
        for (Future<?> reader : readers) {
          Throwable end = assertThrows(ExecutionException.class, reader::get).getCause();
          assertInstanceOf(IllegalStateException.class, end);
        }
      }
    } finally {
      threads.shutdown();
    }
  }

  private static Void readForever(PagedFile file, CountDownLatch warm) throws IOException {
    try (PageCursor cursor = file.cursor()) {
      for (long i = 0; ; i++) {
        cursor.peek(i & 255);
        long sum = 0;
        for (int at = 0; at < NumberedStore.PAGE; at += 512) {
          sum += cursor.getLong(at);
        }
        if (cursor.validate()) {
          assertEquals(16 * ((i & 255) + 1), sum);
        }
        if (i == 200_000) {
          warm.countDown();
        }
      }
    } finally {
      warm.countDown();
    }
  }

  @Test
  @Tag("slow")
  void hundredsOfPoolsGiveBackMemoryAndMappings() throws IOException {
    BufferPool.builder().capacityBytes(4 * MIB).build().close();
    System.gc();
    long residentBefore = resident();
    long addressesBefore = status("VmSize");
    long mappingsBefore = FILES.text("proc/self/maps").lines().count();
    List<BufferPool> closed = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      try (BufferPool pool =
              BufferPool.builder().capacityBytes(8 * MIB).partitions(2).build();
          PagedFile file = pool.open(new NumberedStore(4));
          PageCursor page = file.read(3)) {
        assertEquals(4, page.getLong(0));
        closed.add(pool);
      }
    }
    assertTrue(resident() < residentBefore + 400 * MIB, "closed pools kept their 1,600 MiB");
    Reference.reachabilityFence(closed);
    closed.clear();
    collectUntil("addresses stayed mapped", () -> status("VmSize") < addressesBefore + 800 * MIB);
    collectUntil(
        "mappings stayed",
        () -> FILES.text("proc/self/maps").lines().count() < mappingsBefore + 100);
  }

  @Test
  void noThreadOfThePoolsOutlivesIt() throws Exception {
    BufferPool.builder().frames(16).build().close();
    assertEquals(
        List.of(),
        Thread.getAllStackTraces().keySet().stream()
            .map(Thread::getName)
            .filter(name -> name.startsWith("bufferpool"))
            .toList());
  }

  @Test
  void aResizeTakesAndReturnsRealMemory(@TempDir Path folder) throws Exception {
    assumePolicyCalls();
    long mebibyte = 1 << 20;
    try (BufferPool pool = BufferPool.builder()
            .capacityBytes(64 * mebibyte)
            .maxCapacityBytes(1L << 40)
            .build();
        PagedFile file = pool.open(folder.resolve("table"))) {
      for (long size : new long[] {64, 128, 16, 160, 32}) {
        pool.resize(size * mebibyte);
        assertEquals(
            size * mebibyte,
            pool.memory().segments().stream()
                .flatMap(segment -> segment.bytesByNode().values().stream())
                .mapToLong(Long::longValue)
                .sum(),
            14.0 * mebibyte);
        try (PageCursor page = file.cursor()) {
          for (int added = 0; added < 3000; added++) {
            long number = page.allocate();
            page.putLong(0, number);
          }
        }
        try (PageScan scan = file.scan(0, file.pageCount(), Ring.NEVER)) {
          while (scan.next()) {
            assertEquals(scan.pageNumber(), scan.getLong(0));
          }
        }
      }
    }
  }
}
