package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.PoolStats;
import io.bufferpool.bench.crash.Audit.Violation;

/**
 * Dirty pages stay within the limit, plus the pages that writers hold at once, plus a second limit's worth if there are
 * several files.
 */
final class DirtyRule {
  private final BufferPool pool;
  private final double share;
  private final int writersHold;
  private final Ceiling ceiling = new Ceiling();

  DirtyRule(BufferPool pool, double share, int writersHold) {
    this.pool = pool;
    this.share = share;
    this.writersHold = writersHold;
  }

  void check() {
    if (share == 1) {
      return;
    }
    PoolStats stats = pool.stats();
    long limit = stats.partitions().stream()
        .mapToLong(partition -> (long) Math.ceil(share * partition.frames()))
        .sum();
    int files = pool.files().size();
    if (!ceiling.allows(stats.dirtyPages(), files > 1 ? 2 * limit : limit, writersHold)) {
      throw new Violation("the pool passed its dirty limit: dirty=" + stats.dirtyPages()
          + ", limit=" + limit + ", files=" + files + ", writers hold=" + writersHold);
    }
  }
}
