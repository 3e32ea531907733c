package io.bufferpool.bench.replay;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolStats;
import io.bufferpool.Topology;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.store.NoIoStore;
import io.bufferpool.bench.trace.Trace;
import java.io.IOException;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/** Replays through a real pool, with one reused cursor, and takes the result from its counters. */
record PoolPolicy(Eviction eviction, int partitions, Topology topology) implements Policy {
  private static final int PAGE_SIZE = 512;

  PoolPolicy(Eviction eviction, int partitions) {
    this(eviction, partitions, Topology.system());
  }

  @Override
  public String label() {
    return eviction.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public long hits(Trace trace, int frames, LongConsumer progress) throws IOException {
    return replay(trace, frames, progress).hits();
  }

  @Override
  public Counts replay(Trace trace, int frames, LongConsumer progress) throws IOException {
    try (BufferPool pool = build(frames);
        PagedFile file = pool.open(new NoIoStore((trace.highestPage() + 1) * PAGE_SIZE))) {
      try (PageCursor cursor = file.cursor()) {
        int access = 0;
        while (access < trace.length()) {
          int step = Math.min(PROGRESS_STEP, trace.length() - access);
          for (int end = access + step; access < end; access++) {
            if (trace.isWrite(access)) {
              cursor.write(trace.page(access));
              cursor.putByte(0, (byte) 1);
            } else {
              cursor.peek(trace.page(access));
            }
          }
          progress.accept(step);
        }
      }
      PoolStats stats = pool.stats();
      if (stats.hits() + stats.misses() != trace.length()) {
        throw new IllegalStateException("the pool counted " + stats.hits() + " hits and "
            + stats.misses() + " misses in " + trace.length() + " accesses");
      }
      return new Counts(stats.hits(), OptionalLong.of(stats.writes()));
    }
  }

  private BufferPool build(int frames) {
    try {
      return BufferPool.builder()
          .backgroundWriter(false) // Evicting ahead would make the result depend on timing.
          .pageSize(PAGE_SIZE)
          .frames(frames)
          .partitions(partitions)
          .topology(topology)
          .eviction(eviction)
          .build();
    } catch (IllegalArgumentException e) {
      throw new UserError("cannot build a pool of " + frames + " frames: " + e.getMessage(), e);
    }
  }
}
