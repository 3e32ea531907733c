package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import io.bufferpool.Demand;
import io.bufferpool.FileOptions;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The contests in which every page is resident. The first arm of each is the base of its ratios. */
final class HitContests {
  private static final int SMALL_PAGES = 64;
  private static final int MANY_THREADS = 64;
  private static final int SCALE = 10;
  private static final VarHandle WORDS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** The three access modes. */
  enum Mode {
    OPTIMISTIC,
    SHARED,
    WRITE;

    Arm arm(String name, IntFunction<long[]> input, PageCache cache) {
      return switch (this) {
        case OPTIMISTIC -> Arm.reading(name, input, cache::read);
        case SHARED -> Arm.reading(name, input, cache::readShared);
        case WRITE -> Arm.writing(name, input, cache);
      };
    }
  }

  private HitContests() {}

  static List<Arm> large(Stage stage, Mode mode) throws IOException {
    return resident(
        stage,
        mode,
        stage.pages,
        round -> Positions.uniform(round, stage.accesses, 0, stage.pages));
  }

  static List<Arm> small(Stage stage, Mode mode) throws IOException {
    return resident(
        stage,
        mode,
        SMALL_PAGES,
        round -> Positions.uniform(round, stage.accesses, 0, SMALL_PAGES));
  }

  static List<Arm> zipf(Stage stage) throws IOException {
    return resident(
        stage,
        Mode.OPTIMISTIC,
        stage.pages,
        round -> Positions.zipf(round, stage.accesses, stage.pages));
  }

  private static List<Arm> resident(Stage stage, Mode mode, int pages, IntFunction<long[]> input)
      throws IOException {
    Map<String, PageCache> caches = stage.resident(pages);
    // Writes to a mapping would set the kernel's write-back going under the other arms.
    if (mode != Mode.WRITE) {
      caches.put("mapped", Stage.load(stage.keep(new MappedFile(stage.file(pages))), pages));
    }
    List<Arm> arms = new ArrayList<>();
    caches.forEach((name, cache) -> arms.add(mode.arm(name, input, cache)));
    return arms;
  }

  /** The pool's own variants, with the peers for scale. */
  static List<Arm> variants(Stage stage) throws IOException {
    int frames = Stage.framesFor(stage.pages);
    IntFunction<long[]> input = round -> Positions.uniform(round, stage.accesses, 0, stage.pages);
    List<Arm> arms = new ArrayList<>();
    for (Map.Entry<String, PageCache> cache : stage.caches(frames, stage.pages).entrySet()) {
      arms.add(Arm.reading(cache.getKey(), input, Stage.load(cache.getValue(), stage.pages)::read));
      if (cache.getValue() instanceof PoolCache pool) {
        arms.add(Arm.reading("new_cursor_each_read", input, pool::readWithNewCursors));
      }
    }
    PoolCache plain = stage.pool(frames, stage.pages, builder -> builder.hugePages(Demand.OFF));
    arms.add(Arm.reading("huge_pages_off", input, Stage.load(plain, stage.pages)::read));
    return arms;
  }

  static List<Arm> onePage(Stage stage, Mode mode) throws IOException {
    PoolCache pool = smallPool(stage);
    Arm.Reading reading = mode == Mode.SHARED ? pool::readShared : pool::read;
    IntFunction<Arm.Slice> onThreads = threads -> round -> Together.slowest(threads, thread -> {
      long[] positions = Positions.uniform(round, 2 * stage.accesses, 0, 1);
      return () -> Arm.timeReads(Stage.POOL, positions, reading);
    });
    return List.of(
        new Arm("one_thread", onThreads.apply(1)), new Arm("two_threads", onThreads.apply(2)));
  }

  static List<Arm> neighbours(Stage stage) throws IOException {
    int pages = 16 * SMALL_PAGES;
    PoolCache pool =
        Stage.load(stage.pool(Stage.framesFor(pages), pages, builder -> builder), pages);
    IntFunction<Arm.Slice> apart = distance -> round -> Together.slowest(2, thread -> {
      long[] positions =
          Positions.uniform(round, 2 * stage.accesses, round % 256 + (long) thread * distance, 1);
      return () -> Arm.timeWrites(Stage.POOL, positions, round, pool);
    });
    return List.of(
        new Arm("distant_pages", apart.apply(pages / 2)),
        new Arm("neighbouring_pages", apart.apply(1)));
  }

  /** Nine reads to a write on a few pages, so that threads are descheduled while they hold one. */
  static List<Arm> manyThreads(Stage stage) throws IOException {
    List<Arm> arms = new ArrayList<>();
    stage.caches(Stage.framesFor(SMALL_PAGES), SMALL_PAGES).forEach((name, cache) -> {
      for (int threads : new int[] {2, MANY_THREADS}) {
        arms.add(new Arm(
            name + "_" + threads + "_threads",
            round -> mixed(cache, threads, 8 * stage.accesses, round)));
      }
    });
    return arms;
  }

  /** Returns the wall time for each access of all the threads together. */
  private static double mixed(PageCache cache, int threads, int accesses, int round)
      throws IOException {
    int turns = Math.max(1, accesses / threads / 1000);
    AtomicLong firstStart = new AtomicLong(Long.MAX_VALUE);
    Together.slowest(threads, thread -> {
      long[] reads = Positions.uniform((long) round * threads + thread, 900, 0, SMALL_PAGES);
      long[] writes = Arrays.copyOf(reads, 100);
      long expected = Arrays.stream(reads).sum();
      return () -> {
        firstStart.accumulateAndGet(System.nanoTime(), Math::min);
        for (int turn = 0; turn < turns; turn++) {
          Arm.check("mixed", expected, cache.readShared(reads));
          cache.write(writes, (round + 1L) << DataFile.TAG_SHIFT);
        }
        return 0;
      };
    });
    return (System.nanoTime() - firstStart.get()) / (1000.0 * turns * threads);
  }

  /** Two sizes of one cache. The pool and the mapping take turns, so that each has the memory. */
  static List<Arm> scale(Stage stage, boolean mapped) throws IOException {
    List<Arm> arms = new ArrayList<>();
    for (int times : new int[] {1, SCALE}) {
      int pages = stage.pages * times;
      PageCache cache = mapped
          ? stage.keep(new MappedFile(stage.file(pages)))
          : stage.generated(Stage.framesFor(pages), pages, 0, FileOptions.defaults());
      arms.add(Arm.reading(
          times + "x",
          round -> Positions.uniform(round, stage.accesses, 0, pages),
          Stage.load(cache, pages)::read));
    }
    return arms;
  }

  /** Gives the time for each frame, which is the same at both sizes if start-up is linear. */
  static List<Arm> startUp(Stage stage) {
    return IntStream.of(1, SCALE)
        .mapToObj(times -> new Arm(times + "x", round -> {
          long start = System.nanoTime();
          try (BufferPool pool =
              BufferPool.builder().frames(stage.pages * times).build()) {
            return (double) (System.nanoTime() - start) / pool.frames();
          }
        }))
        .toList();
  }

  /** No pool: two threads each latch and unlatch a word of their own, so many bytes apart. */
  static List<Arm> falseSharing(Stage stage) {
    ByteBuffer memory = ByteBuffer.allocateDirect(8192).alignedSlice(4096);
    return IntStream.of(256, 64, 16)
        .mapToObj(apart -> new Arm(
            apart + "_bytes_apart",
            round -> Together.slowest(
                2, thread -> () -> latchLoop(memory, thread * apart, stage.accesses))))
        .toList();
  }

  private static double latchLoop(ByteBuffer memory, int offset, int times) {
    long first = (long) WORDS.getVolatile(memory, offset);
    long start = System.nanoTime();
    for (long word = first; word < first + 2L * times; word += 2) {
      WORDS.compareAndSet(memory, offset, word, word + 1);
      WORDS.compareAndSet(memory, offset, word + 1, word + 2);
    }
    long nanos = System.nanoTime() - start;
    Arm.check("latching", first + 2L * times, (long) WORDS.getVolatile(memory, offset));
    return (double) nanos / times;
  }

  private static PoolCache smallPool(Stage stage) throws IOException {
    return Stage.load(
        stage.pool(Stage.framesFor(SMALL_PAGES), SMALL_PAGES, builder -> builder), SMALL_PAGES);
  }
}
