package io.bufferpool.loading;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.Cached;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Warnings;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarmRestartTest {
  /** Pages 3 and 4 of "t" on node 0, and page 9 on node 1. Every release must read these bytes. */
  private static final byte[] VERSION_1 = HexFormat.of()
      .parseHex(String.join(
              "",
              "4250524c 00000001 00000200 00000002",
              "0001 74 00000000 00000002 0000000000000003 0000000000000004",
              "0001 74 00000001 00000001 0000000000000009",
              "9acbb9b0")
          .replace(" ", ""));

  private final Warnings warnings = new Warnings();
  private volatile int node;
  private Path list;

  @BeforeEach
  void nameTheList(@TempDir Path folder) {
    list = folder.resolve("resident");
  }

  @AfterEach
  void noOtherWarningCame() {
    warnings.close();
    assertEquals(List.of(), warnings.take());
  }

  private BufferPool twoNodes() {
    return small(256)
        .topology(Topology.simulated(2, () -> node))
        .partitions(2)
        .migration(false)
        .build();
  }

  private static PageStore named(String name, PageStore store) {
    return (PageStore) Proxy.newProxyInstance(
        PageStore.class.getClassLoader(),
        new Class<?>[] {PageStore.class},
        (proxy, method, arguments) ->
            method.getName().equals("toString") ? name : method.invoke(store, arguments));
  }

  private void assertSkipped(BufferPool pool, byte[] bytes, String reason) throws IOException {
    Files.write(list, bytes);
    assertEquals(0, pool.warmUp(list).join());
    List<String> logged = warnings.take();
    assertFalse(logged.isEmpty());
    for (String warning : logged) {
      assertTrue(warning.contains(list.toString()) && warning.contains(reason), warning);
    }
    assertEquals(pool.frames(), freeFrames(pool));
  }

  @Test
  void savesExactlyTheBytesOfVersion1() throws IOException {
    Files.writeString(list, "an older list");
    try (BufferPool pool = twoNodes()) {
      PagedFile file = pool.open(named("t", stamped(10)));
      get(file, 4);
      get(file, 3);
      node = 1;
      get(file, 9);
      pool.saveResidentPages(list);
    }
    assertArrayEquals(VERSION_1, Files.readAllBytes(list));
    assertArrayEquals(new String[] {"resident"}, list.getParent().toFile().list());
  }

  @Test
  void loadsVersion1InTheBackgroundOntoTheListedNodes() throws IOException {
    Files.write(list, VERSION_1);
    MemoryStore store = stamped(10);
    try (BufferPool pool = twoNodes();
        Gate gate = store.block(Op.READ)) {
      PagedFile file = pool.open(named("t", store));
      CompletableFuture<Long> loaded = pool.warmUp(list);
      gate.awaitArrivals(1);
      assertFalse(loaded.isDone());
      gate.open();
      assertEquals(3, loaded.join());
      assertEquals(Map.of(3L, 0, 4L, 0, 9L, 1), Cached.nodes(file, pool));
      assertEquals(stamp(4), get(file, 4));
      assertEquals(2, store.count(Op.READ));
    }
  }

  @Test
  void readsInSortedOrder() throws IOException {
    try (BufferPool pool = twoNodes()) {
      PagedFile file = pool.open(named("t", stamped(1000)));
      for (long page : new long[] {900, 5, 301, 300, 70}) {
        get(file, page);
      }
      pool.saveResidentPages(list);
    }
    List<Long> reads = new CopyOnWriteArrayList<>();
    try (BufferPool pool = twoNodes()) {
      pool.open(
          named("t", stamped(1000).before(Op.READ, at -> reads.add(at / PAGE))),
          FileOptions.defaults().withIoDepth(1));
      assertEquals(5, pool.warmUp(list).join());
    }
    assertEquals(List.of(5L, 70L, 300L, 900L), reads);
  }

  @Test
  void fileIsMatchedUnderAnotherNameInAPoolWithFewerNodes() throws IOException {
    Path table = Files.write(list.resolveSibling("table"), new byte[10 * PAGE]);
    node = 1;
    try (BufferPool pool = twoNodes()) {
      get(pool.open(table), 7);
      pool.saveResidentPages(list);
    }
    try (BufferPool pool = small(16).build()) {
      PagedFile file = pool.open(list.resolveSibling(".").resolve("table"));
      assertEquals(1, pool.warmUp(list).join());
      assertEquals(Map.of(7L, 0), Cached.nodes(file, pool));
    }
  }

  @Test
  void evictsNothing() throws IOException {
    Files.write(list, VERSION_1);
    try (BufferPool pool = small(2).build()) {
      PagedFile file = pool.open(named("t", stamped(10)));
      get(file, 0);
      assertEquals(1, pool.warmUp(list).join());
      assertEquals(Set.of(0L, 3L), Cached.nodes(file, pool).keySet());
    }
  }

  @Test
  void everyTruncationAndFlippedByteIsSkippedWithAWarning() throws IOException {
    try (BufferPool pool = twoNodes()) {
      pool.open(named("t", stamped(10)));
      for (int at = 0; at < VERSION_1.length; at++) {
        assertSkipped(pool, Arrays.copyOf(VERSION_1, at), "cut short");
        for (int mask : new int[] {0x01, 0x80, 0xFF}) {
          byte[] damaged = VERSION_1.clone();
          damaged[at] ^= (byte) mask;
          assertSkipped(pool, damaged, "all of it");
        }
      }
      assertSkipped(pool, Arrays.copyOf(VERSION_1, VERSION_1.length + 1), "checksum");
    }
  }

  @Test
  void staleListsAreSkippedWithTheReason() throws IOException {
    try (BufferPool pool = twoNodes()) {
      assertEquals(0, pool.warmUp(list).join());
      assertEquals(1, warnings.take().size());
      assertSkipped(pool, VERSION_1, "not open");
      pool.open(named("t", stamped(4)));
      assertSkipped(pool, VERSION_1, "shorter");
      byte[] newer = VERSION_1.clone();
      newer[7] = 2;
      assertSkipped(pool, newer, "version is 2");
    }
    try (BufferPool pool = small(16).pageSize(1024).build()) {
      pool.open(named("t", stamped(100)));
      assertSkipped(pool, VERSION_1, "page size is 512");
    }
  }

  @Test
  void failingStoreDoesNotStopAStart() throws IOException {
    try (BufferPool pool = twoNodes()) {
      pool.open(named("t", stamped(10).failing(Op.READ, "bad disk")));
      assertSkipped(pool, VERSION_1, "skips t");
    }
  }

  @Test
  void aCallbackOnTheLoadersThreadMayCloseThePool() throws Exception {
    MemoryStore store = stamped(4);
    BufferPool pool = small(4).build();
    PagedFile file = pool.open(store);
    get(file, 1);
    pool.saveResidentPages(list);
    file.dontNeed(1);
    try (Gate read = store.block(Op.READ)) {
      CompletableFuture<Void> closed =
          pool.warmUp(list).thenRun(() -> assertDoesNotThrow(pool::close));
      read.open();
      closed.get(Await.LIMIT.toSeconds(), TimeUnit.SECONDS);
    }
    assertTrue(store.isClosed());
  }

  @Test
  void savingWhereNoFileCanBeNamesThePath() throws IOException {
    try (BufferPool pool = small(4).build()) {
      for (Path path : List.of(list.resolve("below"), list.getParent(), list.getRoot())) {
        assertRefused(IOException.class, () -> pool.saveResidentPages(path), path + ":", "folder");
      }
    }
  }
}
