package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The contest between hits that must raise their page's usage and hits that find it at its top.
 *
 * <p>Both arms use one pool. Before each timed pass they close its file and load a new one, of whose
 * pages the evictor remembers nothing. The pool is overfilled once at the start, because a pool
 * that is filling for the first time admits most pages as HOT. After that it admits them as COOL,
 * as a pool that is evicting does.
 */
final class RisingUsage {
  static final int HITS_TO_TOP = 16;

  /** More than the last-level cache that one core can use on most processors. */
  private static final long MAX_SWEEP_BYTES = 128 << 20;

  private static final int LONGS_IN_A_LINE = 8;

  private final BufferPool pool;
  private final int pages;
  private final boolean shared;
  private final long[] sweep;
  private PoolCache cache;

  RisingUsage(Stage stage, boolean shared) throws IOException {
    this.pages = stage.pages;
    this.shared = shared;
    this.pool = stage.keep(BufferPool.builder().frames(Stage.framesFor(pages)).build());
    long sweepBytes = Math.min(MAX_SWEEP_BYTES, (long) pages * DataFile.PAGE_SIZE);
    this.sweep = new long[(int) (sweepBytes / Long.BYTES)];
    this.cache = loadNewFile(pool, 2 * pool.frames());
  }

  /** Returns the arms, of which the first is the base of the ratios. */
  List<Arm> arms() {
    return List.of(arm("at_top", HITS_TO_TOP), arm("rising", 0));
  }

  BufferPool pool() {
    return pool;
  }

  private Arm arm(String name, int earlierHits) {
    return new Arm(name, round -> {
      prepare(earlierHits);
      return timePass(name, round);
    });
  }

  /** Leaves every page resident, and hit so many times since it was loaded. */
  void prepare(int hits) throws IOException {
    cache.file().close();
    cache = loadNewFile(pool, pages);
    long[] firstLongs = Positions.firstLongs(pages);
    for (int pass = 0; pass < hits; pass++) {
      Arm.timeReads("raising", firstLongs, cache::read);
    }
    levelProcessorCaches();
  }

  /** Times one visit to each page, in random order, and checks that all were hits. */
  double timePass(String name, int round) throws IOException {
    long[] positions = Positions.eachPageOnce(round, pages);
    long misses = pool.stats().misses();
    double nanos = Arm.timeReads(name, positions, shared ? cache::readShared : cache::read);
    Arm.check(name + "'s count of misses", misses, pool.stats().misses());
    return nanos;
  }

  private static PoolCache loadNewFile(BufferPool pool, int pages) throws IOException {
    PoolCache loaded = new PoolCache(pool, pool.open(DataFile.generated(pages, 0)));
    Arm.timeReads("loading", Positions.firstLongs(pages), loaded::read);
    return loaded;
  }

  /**
   * Pushes out what the preparation left in the processor's caches, and then brings the page table
   * back, as it would be in a busy pool. A preload does that without counting as a hit.
   */
  private void levelProcessorCaches() {
    for (int index = 0; index < sweep.length; index += LONGS_IN_A_LINE) {
      sweep[index]++;
    }
    PagedFile file = cache.file();
    try (PageCursor cursor = file.cursor()) {
      cursor.preload(LongStream.range(0, pages).toArray(), new int[pages], pages);
    }
  }
}
