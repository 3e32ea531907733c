package io.bufferpool.pool;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.Placement;
import io.bufferpool.Ring;
import io.bufferpool.Topology;
import io.bufferpool.WriteAheadLog;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.PolledStore;
import io.bufferpool.testing.Streams;
import io.bufferpool.testing.Warnings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Threads mix every feature in a warm, full pool, while stores fail and interrupts arrive. Each page holds a counter at
 * both of its ends, and a model holds what each counter must be. From JDK 21 the threads are virtual.
 */
@Tag("frames")
class MixedLoadTest {
  private static final int PAGES = 96;
  private static final int LAST = PAGE - 8;
  private static final String INJECTED = "injected";

  private final List<MemoryStore> stores = List.of(zeroed(PAGES), zeroed(PAGES), zeroed(PAGES));
  private final List<PagedFile> files = new ArrayList<>();
  private final AtomicLongArray model = new AtomicLongArray(3 * PAGES);
  private final AtomicLong lsn = new AtomicLong();
  private final AtomicLong durable = new AtomicLong();
  private final AtomicInteger failuresMet = new AtomicInteger();
  private BufferPool pool;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void everyPageAgreesWithTheModel(int seed) throws Exception {
    Random faults = new Random(seed);
    pool = build(seed);
    files.add(pool.open(
        stores.get(0), FileOptions.defaults().withHook(PageHook.crc32c(16)).withLsnAt(24)));
    files.add(pool.open(
        new PolledStore(stores.get(1).transferAtMost(700)),
        FileOptions.defaults()
            .withIoDepth(4)
            .withGroup(pool.group("tenant", 8 * PAGE, 24 * PAGE))));
    files.add(pool.open(
        stores.get(2),
        FileOptions.defaults().withUnlogged(true).withPlacement(Placement.INTERLEAVED)));
    for (MemoryStore store : stores) {
      for (Op op : List.of(Op.READ, Op.WRITE)) {
        store.before(op, position -> {
          if (faults.nextInt(60) == 0) {
            throw new IOException(INJECTED);
          }
        });
      }
    }
    ExecutorService threads = newThreads();
    try (Warnings ignored = new Warnings()) {
      List<Future<?>> workers = new ArrayList<>();
      for (int index = 0; index < 5; index++) {
        Random random = new Random(seed * 100L + index);
        workers.add(threads.submit(() -> work(random)));
      }
      for (Future<?> worker : workers) {
        Streams.finish(worker);
      }
      stores.forEach(MemoryStore::heal);
      pool.checkpoint();
    } finally {
      threads.shutdown();
    }
    for (int cell = 0; cell < model.length(); cell++) {
      assertEquals(
          model.get(cell), stores.get(cell / PAGES).longAt((long) (cell % PAGES) * PAGE + LAST));
    }
    assertTrue(failuresMet.get() > 0 && pool.stats().evictions() > 0);
    for (PagedFile file : files) {
      file.close();
    }
    assertEquals(pool.frames(), pool.stats().freeFrames());
    pool.close();
  }

  private BufferPool build(int seed) {
    BufferPool.Builder builder = small(64)
        .maxCapacityBytes(200 * PAGE)
        .advice(seed == 4)
        .topology(Topology.simulated(2, () -> (int) (Thread.currentThread().getId() & 1)))
        .partitions(2)
        .eviction(Eviction.values()[seed % 3])
        .dirtyLimit(seed % 2 == 0 ? 0.9 : 1)
        .chaos(seed == 5 ? 0.05 : 0, seed)
        .errorListener(error -> {})
        .writeAheadLog(new WriteAheadLog() {
          public long currentLsn() {
            return lsn.get();
          }

          public long durableLsn() {
            return durable.get();
          }

          public void flushTo(long to) {
            durable.accumulateAndGet(to, Math::max);
          }
        });
    return (seed % 3 == 0 ? builder.doubleWrite(zeroed(0)) : builder).build();
  }

  private static ExecutorService newThreads() throws Exception {
    return Runtime.version().feature() < 21
        ? Executors.newCachedThreadPool()
        : (ExecutorService)
            Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  private Void work(Random random) throws Exception {
    for (int step = 0; step < 1500; step++) {
      int which = random.nextInt(files.size());
      boolean interrupted = random.nextInt(10) == 0;
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      try (PageCursor cursor = files.get(which).cursor()) {
        step(random, which, cursor, random.nextInt(1 + random.nextInt(PAGES)));
      } catch (IOException | CompletionException e) {
        if (!isInjected(e)) {
          throw e;
        }
        failuresMet.incrementAndGet();
      }
      assertEquals(interrupted, Thread.interrupted());
    }
    return null;
  }

  private static boolean isInjected(Throwable failure) {
    return failure != null
        && (INJECTED.equals(failure.getMessage()) || isInjected(failure.getCause()));
  }

  private void step(Random random, int which, PageCursor cursor, int page) throws IOException {
    PagedFile file = files.get(which);
    int end = Math.min(PAGES, page + random.nextInt(20));
    long[] list = random.longs(6, 0, PAGES).toArray();
    switch (random.nextInt(24)) {
      case 0, 1, 2, 3 -> {
        cursor.write(page);
        add(which, cursor);
      }
      case 4, 5 -> {
        cursor.read(page);
        check(which, cursor);
        if (cursor.tryUpgrade()) {
          add(which, cursor);
          cursor.downgrade();
          check(which, cursor);
        }
      }
      case 6 -> {
        if (cursor.tryWrite(page)) {
          add(which, cursor);
        }
      }
      case 7 -> scan(which, file.scan(page, end, Ring.values()[random.nextInt(3)]), false);
      case 8 -> scan(which, file.scan(list), false);
      case 9 -> scan(which, file.scanForWrite(page, end, Ring.values()[random.nextInt(3)]), true);
      case 15 -> scan(which, file.parallelScan(page, end).join(), false);
      case 16 -> {
        cursor.peek(page);
        cursor.upgrade();
        add(which, cursor);
      }
      case 10 -> file.prefetch(page, end);
      case 11 -> file.load(list).join();
      case 12 -> file.dontNeed(page);
      case 13 -> maintain(random, file);
      case 14 -> useScratchFile();
      default -> peek(which, cursor, page);
    }
  }

  private void maintain(Random random, PagedFile file) throws IOException {
    switch (random.nextInt(9)) {
      case 0 -> file.flush();
      case 2, 3 -> pool.resize((48L + random.nextInt(150)) * PAGE);
      case 4 -> pool.checkpointTo(lsn.get() - 50);
      case 5 -> file.copyTo(zeroed(0));
      case 6 -> {
        file.keep(0, 6);
        file.unkeep(random.nextInt(6), 6);
      }
      case 7 -> pool.group("tenant", 8 * PAGE, (16L + random.nextInt(40)) * PAGE);
      case 1 -> pool.checkpoint();
      default -> file.prewarm(Placement.LOCAL_FIRST);
    }
  }

  private void useScratchFile() throws IOException {
    PagedFile file = pool.open(zeroed(0), FileOptions.defaults().withUnlogged(true));
    try {
      FileChannel channel = file.channel();
      channel.write(ByteBuffer.wrap(new byte[] {1, 2}), 3 * PAGE - 1);
      file.truncate(3 * PAGE);
      try (PageCursor last = file.read(2)) {
        assertEquals(1, last.getByte(PAGE - 1));
      }
    } finally {
      file.abandon();
    }
  }

  private void peek(int which, PageCursor cursor, int page) throws IOException {
    long least = model.get(which * PAGES + page);
    cursor.peek(page);
    long first = cursor.getLong(0);
    long last = cursor.getLong(LAST);
    if (cursor.validate()) {
      assertEquals(first, last);
      assertTrue(least <= first && first <= model.get(which * PAGES + page));
    }
  }

  private void scan(int which, PageScan scan, boolean writing) throws IOException {
    try (scan) {
      while (scan.next()) {
        if (writing) {
          add(which, scan);
        } else {
          check(which, scan);
        }
      }
    }
  }

  private void check(int which, PageCursor held) {
    long expected = model.get(which * PAGES + (int) held.pageNumber());
    assertEquals(expected, held.getLong(0));
    assertEquals(expected, held.getLong(LAST));
  }

  private void add(int which, PageCursor held) {
    check(which, held);
    long value = model.incrementAndGet(which * PAGES + (int) held.pageNumber());
    held.putLong(0, value);
    held.putLong(LAST, value);
    held.setLsn(lsn.incrementAndGet());
  }
}
