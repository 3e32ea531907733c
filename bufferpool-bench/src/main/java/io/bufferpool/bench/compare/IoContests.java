package io.bufferpool.bench.compare;

import io.bufferpool.FileOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The contests that go to the OS. The first arm of each is the base of its ratios. */
final class IoContests {
  static final int FILE_TO_POOL = 16;
  private static final int READS_IN_A_TURN = 80;
  private static final int WRITES_IN_A_TURN = 20;
  private static final int FLUSHES = 1000;

  private IoContests() {}

  /** Random reads of a file 16 times the pool, of which about one in 16 hits. */
  static List<Arm> misses(Stage stage) throws IOException {
    int frames = stage.pages / FILE_TO_POOL;
    int count = missCount(stage);
    IntFunction<long[]> input = missInput(stage);
    List<Arm> arms = new ArrayList<>();
    Map<String, PageCache> caches = stage.caches(frames, stage.pages);
    caches.forEach((name, cache) -> arms.add(Arm.reading(name, input, cache::read)));

    PoolCache listed = stage.pool(frames, stage.pages, builder -> builder);
    arms.add(Arm.reading("listed_scan", input, listed::readListed));
    BareFile bare = stage.keep(new BareFile(stage.file(stage.pages)));
    ByteBuffer[] one = {BareFile.newBuffer(1)};
    ByteBuffer[] many =
        Stream.generate(() -> BareFile.newBuffer(1)).limit(frames).toArray(ByteBuffer[]::new);
    arms.add(Arm.reading("bare_read", input, positions -> bare.read(positions, one)));
    arms.add(Arm.reading(
        "bare_read_into_a_pools_worth", input, positions -> bare.read(positions, many)));

    PageCache pool = Objects.requireNonNull(caches.get(Stage.POOL));
    arms.add(onTwoThreads(Stage.POOL, stage, count, thread -> pool::read));
    ByteBuffer[][] own = {one, {BareFile.newBuffer(1)}};
    arms.add(onTwoThreads(
        "bare_read", stage, count, thread -> positions -> bare.read(positions, own[thread])));
    return arms;
  }

  static IntFunction<long[]> missInput(Stage stage) {
    return round -> Positions.uniform(round, missCount(stage), 0, stage.pages);
  }

  private static int missCount(Stage stage) {
    return Math.max(64, stage.accesses / 32);
  }

  /** Gives the time for each read of both threads together, on pages that no other arm has just read. */
  private static Arm onTwoThreads(
      String name, Stage stage, int count, IntFunction<Arm.Reading> reading) {
    return new Arm(
        name + "_2_threads",
        round -> Together.slowest(2, thread -> {
          long[] positions = Positions.uniform(-1 - 2L * round - thread, count, 0, stage.pages);
          return () -> Arm.timeReads(name, positions, reading.apply(thread)) / 2;
        }));
  }

  static List<Arm> scan(Stage stage) throws IOException {
    long pages = stage.pages;
    List<Arm> arms = new ArrayList<>();
    stage
        .caches(stage.pages / FILE_TO_POOL, pages)
        .forEach((name, cache) -> arms.add(Arm.scanning(name, cache, pages)));
    return arms;
  }

  static List<Arm> checkpoint(Stage stage) throws IOException {
    int pages = stage.pages / 8;
    PoolCache pool = stage.pool(Stage.framesFor(pages), pages, builder -> builder);
    long[] firstLongs =
        LongStream.range(0, pages).map(page -> page * DataFile.PAGE_SIZE).toArray();
    BareFile bare = stage.keep(new BareFile(stage.file(pages)));
    ByteBuffer contents = BareFile.newBuffer(pages);
    return List.of(
        new Arm(Stage.POOL, round -> {
          Arm.timeWrites(Stage.POOL, firstLongs, round, pool);
          return Arm.timeCheckpoint(Stage.POOL, pool.pool(), pages);
        }),
        new Arm("bare_write_and_force", round -> {
          for (long position : firstLongs) {
            contents.putLong((int) position, position + round);
          }
          long start = System.nanoTime();
          bare.writeAndForce(contents);
          long nanos = System.nanoTime() - start;
          Arm.check("bare", round, bare.readPage(0, BareFile.newBuffer(1)).getLong(0));
          return (double) nanos / pages;
        }));
  }

  /** Skewed accesses, a fifth of them writes, to a file four times the pool. */
  static List<Arm> zipfWrites(Stage stage) throws IOException {
    List<Arm> arms = new ArrayList<>();
    stage
        .caches(stage.pages / 4, stage.pages)
        .forEach((name, cache) -> arms.add(new Arm(
            name,
            round -> mixed(
                name, cache, Positions.zipf(round, stage.accesses / 2, stage.pages), round))));
    return arms;
  }

  private static double mixed(String name, PageCache cache, long[] positions, int round)
      throws IOException {
    int turn = READS_IN_A_TURN + WRITES_IN_A_TURN;
    int count = positions.length / turn * turn;
    long start = System.nanoTime();
    for (int first = 0; first < count; first += turn) {
      long[] reads = Arrays.copyOfRange(positions, first, first + READS_IN_A_TURN);
      Arm.check(name, Arrays.stream(reads).sum(), cache.read(reads));
      cache.write(
          Arrays.copyOfRange(positions, first + READS_IN_A_TURN, first + turn),
          (round + 1L) << DataFile.TAG_SHIFT);
    }
    return (double) (System.nanoTime() - start) / count;
  }

  /** Flushes of one changed page, in a file with few pages resident and in one with 100 times as many. */
  static List<Arm> flushCost(Stage stage) throws IOException {
    List<Arm> arms = new ArrayList<>();
    for (int times : new int[] {1, 100}) {
      int pages = stage.pages / 100 * times;
      PoolCache pool = Stage.load(
          stage.generated(Stage.framesFor(pages), pages, 0, FileOptions.defaults()), pages);
      arms.add(new Arm(times + "x_resident", round -> {
        long[] positions = Positions.uniform(round, FLUSHES, 0, pages);
        long written = pool.pool().stats().writes();
        long start = System.nanoTime();
        for (long position : positions) {
          pool.write(new long[] {position}, 0);
          pool.file().flush();
        }
        long nanos = System.nanoTime() - start;
        Arm.check("flushing", written + FLUSHES, pool.pool().stats().writes());
        return (double) nanos / FLUSHES;
      }));
    }
    return arms;
  }
}
