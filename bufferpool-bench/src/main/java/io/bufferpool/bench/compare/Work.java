package io.bufferpool.bench.compare;

import io.bufferpool.bench.compare.HitContests.Mode;
import java.io.IOException;
import java.util.Locale;

/** The contests by name. */
enum Work {
  OPTIMISTIC,
  SHARED,
  WRITE,
  OPTIMISTIC_64,
  SHARED_64,
  WRITE_64,
  ONE_PAGE_OPTIMISTIC,
  ONE_PAGE_SHARED,
  NEIGHBOURS,
  MISSES,
  CLEAN_MISS,
  KEPT_MISS,
  SCAN,
  CHECKPOINT,
  DIRECT,
  DIRECT_SCAN,
  SLOW_READS,
  SLOW_CHECKPOINT,
  SLOW_WRITES,
  ZIPF_WRITES,
  FLUSH_COST,
  ZIPF,
  VARIANTS,
  PRELOADED,
  DESCENT,
  RISING,
  RISING_SHARED,
  NEW_CURSOR,
  MANY_THREADS,
  FALSE_SHARING,
  SHRINK,
  SMALL_FILES,
  BASELINE_OPTIMISTIC,
  BASELINE_SHARED,
  BASELINE_WRITE,
  BASELINE_MISSES,
  METADATA,
  LATENCY,
  SCALE_POOL,
  SCALE_MAPPED,
  START_UP;

  /** A contest cannot run on this machine, though the others can. */
  static final class Unavailable extends IOException {
    private static final long serialVersionUID = 1;

    Unavailable(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }

  /** Tells whether it needs ten times the memory, and so runs only when named. */
  boolean isLarge() {
    return compareTo(SCALE_POOL) >= 0;
  }

  /** Tells whether it compares two builds, and so runs only when named or when a baseline is given. */
  boolean hasBaseline() {
    return name().startsWith("BASELINE_");
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  void run(Stage stage, Results results) throws IOException {
    switch (this) {
      case OPTIMISTIC -> results.race(this, HitContests.large(stage, Mode.OPTIMISTIC));
      case SHARED -> results.race(this, HitContests.large(stage, Mode.SHARED));
      case WRITE -> results.race(this, HitContests.large(stage, Mode.WRITE));
      case OPTIMISTIC_64 -> results.race(this, HitContests.small(stage, Mode.OPTIMISTIC));
      case SHARED_64 -> results.race(this, HitContests.small(stage, Mode.SHARED));
      case WRITE_64 -> results.race(this, HitContests.small(stage, Mode.WRITE));
      case ONE_PAGE_OPTIMISTIC -> results.race(this, HitContests.onePage(stage, Mode.OPTIMISTIC));
      case ONE_PAGE_SHARED -> results.race(this, HitContests.onePage(stage, Mode.SHARED));
      case NEIGHBOURS -> results.race(this, HitContests.neighbours(stage));
      case MISSES -> results.race(this, IoContests.misses(stage));
      case CLEAN_MISS -> results.race(this, MissContests.besidePrototype(stage));
      case KEPT_MISS -> results.race(this, MissContests.besideKept(stage));
      case SCAN -> results.race(this, IoContests.scan(stage));
      case CHECKPOINT -> results.race(this, IoContests.checkpoint(stage));
      case DIRECT -> results.race(this, DeviceContests.reads(stage));
      case DIRECT_SCAN -> results.race(this, DeviceContests.scan(stage));
      case SLOW_READS -> results.race(this, SlowStoreContests.reads(stage));
      case SLOW_CHECKPOINT -> results.race(this, SlowStoreContests.checkpoints(stage));
      case SLOW_WRITES -> SlowWrites.measure(stage, results);
      case ZIPF_WRITES -> results.race(this, IoContests.zipfWrites(stage));
      case FLUSH_COST -> results.race(this, IoContests.flushCost(stage));
      case ZIPF -> results.race(this, HitContests.zipf(stage));
      case VARIANTS -> results.race(this, HitContests.variants(stage));
      case PRELOADED -> results.race(this, LookupContests.preloaded(stage));
      case DESCENT -> results.race(this, LookupContests.descent(stage));
      case RISING -> results.race(this, new RisingUsage(stage, /* shared= */ false).arms());
      case RISING_SHARED -> results.race(this, new RisingUsage(stage, /* shared= */ true).arms());
      case NEW_CURSOR -> results.race(this, LookupContests.newCursor(stage));
      case MANY_THREADS -> results.race(this, HitContests.manyThreads(stage));
      case FALSE_SHARING -> results.race(this, HitContests.falseSharing(stage));
      case SHRINK -> results.race(this, LifecycleContests.shrink(stage));
      case SMALL_FILES -> results.race(this, LifecycleContests.smallFiles(stage));
      case BASELINE_OPTIMISTIC -> results.race(this, BaselineContests.hits(stage, Mode.OPTIMISTIC));
      case BASELINE_SHARED -> results.race(this, BaselineContests.hits(stage, Mode.SHARED));
      case BASELINE_WRITE -> results.race(this, BaselineContests.hits(stage, Mode.WRITE));
      case BASELINE_MISSES -> results.race(this, BaselineContests.misses(stage));
      case METADATA -> Footprint.measure(stage, results);
      case LATENCY -> CheckpointLatency.measure(stage, results);
      case SCALE_POOL -> results.race(this, HitContests.scale(stage, false));
      case SCALE_MAPPED -> results.race(this, HitContests.scale(stage, true));
      case START_UP -> results.race(this, HitContests.startUp(stage));
    }
  }
}
