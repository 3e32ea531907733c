package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * One side of a contest.
 *
 * @param slice does one round's work, checks its result, and returns nanoseconds for each operation
 */
record Arm(String name, Slice slice) {
  /** A short run. All arms get the same round number, and make the same input from it. */
  interface Slice {
    double run(int round) throws IOException;
  }

  /** Work on some positions, which gives a sum. */
  interface Reading {
    long sum(long[] positions) throws IOException;
  }

  /** Times reads, and checks their sum. */
  static Arm reading(String name, IntFunction<long[]> input, Reading reading) {
    return new Arm(name, round -> timeReads(name, input.apply(round), reading));
  }

  static double timeReads(String name, long[] positions, Reading reading) throws IOException {
    long start = System.nanoTime();
    long sum = reading.sum(positions);
    long nanos = System.nanoTime() - start;
    check(name, Arrays.stream(positions).sum(), sum);
    return (double) nanos / positions.length;
  }

  /** Times writes, and reads one in 64 of them back. */
  static Arm writing(String name, IntFunction<long[]> input, PageCache cache) {
    return new Arm(name, round -> timeWrites(name, input.apply(round), round, cache));
  }

  static double timeWrites(String name, long[] positions, int round, PageCache cache)
      throws IOException {
    long tag = (round + 1L) << DataFile.TAG_SHIFT;
    long start = System.nanoTime();
    cache.write(positions, tag);
    long nanos = System.nanoTime() - start;
    for (int index = 0; index < positions.length; index += 64) {
      check(name, positions[index] + tag, cache.get(positions[index]));
    }
    return (double) nanos / positions.length;
  }

  static void check(String name, long expected, long actual) {
    if (expected != actual) {
      throw new IllegalStateException(name + " gave " + actual + " in place of " + expected);
    }
  }

  /** Times a scan of a whole {@link DataFile}, and checks its sum. */
  static Arm scanning(String name, PageCache cache, long pages) {
    return new Arm(name, round -> {
      long start = System.nanoTime();
      long sum = cache.scan(pages);
      long nanos = System.nanoTime() - start;
      check(name, pages * (pages - 1) / 2 * DataFile.PAGE_SIZE, sum);
      return (double) nanos / pages;
    });
  }

  /** Times a checkpoint, and checks that it wrote the pool's dirty pages, of which there are so many. */
  static double timeCheckpoint(String name, BufferPool pool, int pages) throws IOException {
    long written = pool.stats().writes();
    long start = System.nanoTime();
    pool.checkpoint();
    long nanos = System.nanoTime() - start;
    check(name, written + pages, pool.stats().writes());
    return (double) nanos / pages;
  }
}
