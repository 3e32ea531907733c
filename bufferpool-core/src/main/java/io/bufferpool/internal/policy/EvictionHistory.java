package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The evidence on which a miss may leave its own partition: when a page was evicted, and how old
 * each partition's pages are. Time is counted in the pool's loads.
 *
 * <p>A partition's age is the time in which it took in as many pages as it has frames. Unlike the
 * time of a hand's lap, that means the same under every evictor.
 *
 * <p>Everything here is a hint, so races may lose an update.
 */
public final class EvictionHistory {
  /** What {@link #timeAway} returns for a page that was not evicted lately. */
  public static final long NOT_SEEN = Long.MAX_VALUE;

  private static final int SECTORS = 32;
  private static final int TIME_BITS = 16;

  /** Notes the time of each eviction. A pool of one partition has no use for it. */
  private final @Nullable GhostTable ghosts;

  private final long timeUnit;
  private final PaddedCount clock = new PaddedCount();
  private final Turnover[] turnovers;

  private static final class Turnover {
    final PaddedCount loads = new PaddedCount();
    final long[] sectorEndedAt;
    final int loadsPerSector;

    /** Loads reach the clock in steps, so that nodes seldom write its line. */
    final int loadsPerTick;

    volatile long oldestLoadAt;

    Turnover(int frames) {
      sectorEndedAt = new long[Math.min(SECTORS, frames)];
      loadsPerSector = frames / sectorEndedAt.length;
      loadsPerTick = Math.max(1, Math.min(16, frames / 256));
    }
  }

  public EvictionHistory(int[] framesByPartition) {
    long frames = Arrays.stream(framesByPartition).asLongStream().sum();
    ghosts = framesByPartition.length == 1
        ? null
        : new GhostTable(2 * frames, TIME_BITS, EvictionHistory::since);
    timeUnit = Math.max(1, frames / 1024);
    turnovers = Arrays.stream(framesByPartition).mapToObj(Turnover::new).toArray(Turnover[]::new);
  }

  public void loaded(int partition) {
    if (ghosts == null) {
      return;
    }
    Turnover turnover = turnovers[partition];
    long loads = turnover.loads.add(1);
    if (loads % turnover.loadsPerTick == 0) {
      clock.add(turnover.loadsPerTick);
    }
    if (loads % turnover.loadsPerSector == 0) {
      long[] endedAt = turnover.sectorEndedAt;
      int sector = (int) (loads / turnover.loadsPerSector % endedAt.length);
      turnover.oldestLoadAt = endedAt[sector];
      endedAt[sector] = clock.get();
    }
  }

  public void evicted(long key) {
    if (ghosts != null) {
      int now = (int) (clock.get() / timeUnit);
      ghosts.put(key, now, now);
    }
  }

  /** Returns how long ago a page was evicted, or {@link #NOT_SEEN}. */
  public long timeAway(long key) {
    int note = ghosts == null ? GhostTable.NONE : ghosts.take(key);
    return note == GhostTable.NONE
        ? NOT_SEEN
        : since(note, (int) (clock.get() / timeUnit)) * timeUnit;
  }

  private static int since(int time, int now) {
    return (now - time) & ((1 << TIME_BITS) - 1);
  }

  public long age(int partition) {
    return clock.get() - turnovers[partition].oldestLoadAt;
  }
}
