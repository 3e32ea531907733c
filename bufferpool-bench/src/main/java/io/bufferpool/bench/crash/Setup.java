package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.Placement;
import io.bufferpool.Topology;
import java.util.SplittableRandom;

/**
 * What a seed picks for one life: the pool's settings, and how much work it gets. What it does not name is the pool's
 * default.
 */
final class Setup {
  static final int PAGE_SIZE = 512;

  /** Only a partition with this many frames evicts in batches. */
  static final int LARGE_FRAMES = 2048;

  /** Stands for a file whose depth is not set. */
  static final int NO_DEPTH = Integer.MAX_VALUE;

  /** The threads that read the ledger, that take checkpoints, and that use each zone of scratch files. */
  static final int READERS = 1;

  static final int KEEPERS = 2;
  static final int SCRATCH_THREADS = 2;

  private static final long[] USUAL_NANOS = {5_000, 5_000, 100_000, 100_000, 1_000_000, 20_000_000};

  final boolean large;
  final int scratchZones;
  final int frames;
  final int leastFrames;
  final int mostFrames;

  /** How many frames each zone may promise to a minimum and to kept pages. */
  final int budget;

  /** The share of frames that may be dirty, or 1. */
  final double dirtyLimit;

  final int nodes;
  private final SplittableRandom random;

  Setup(SplittableRandom random, Script script, boolean large) {
    this.random = random;
    this.large = large;
    nodes = random.nextInt(large ? 4 : 2) == 0 ? 2 : 1;
    scratchZones = random.nextInt(3);
    int zones = 1 + scratchZones;
    // With fewer frames than this, the threads could hold them all and wait for each other.
    int held = ledgerHolds(script) + scratchZones * SCRATCH_THREADS + Shelf.HOLDS;
    boolean promises = random.nextBoolean();
    if (large) {
      frames = nodes * LARGE_FRAMES + random.nextInt(256);
      budget = promises ? random.nextInt(frames * 5 / 6 / zones) : 0;
    } else {
      budget = promises ? random.nextInt(1, 12) : 0;
      frames = held + zones * budget + random.nextInt(random.nextInt(4) == 0 ? 40 : 6);
    }
    leastFrames = large ? frames - frames / 32 : held + zones * budget;
    mostFrames = frames + (large ? 256 : 24);
    dirtyLimit = random.nextInt(3) == 0 ? random.nextDouble(0.02, large ? 0.2 : 0.4) : 1;
  }

  /** Returns the most pages of the ledger that are held at once. A keeper holds one while it makes a backup. */
  static int ledgerHolds(Script script) {
    return script.writers() * Script.MAX_HELD + READERS + KEEPERS;
  }

  /** Returns a builder on which half of all lives leave the evictor and the placement alone. */
  BufferPool.Builder builder() {
    BufferPool.Builder builder = BufferPool.builder()
        .pageSize(PAGE_SIZE)
        .frames(frames)
        .maxCapacityBytes((long) mostFrames * PAGE_SIZE)
        .topology(Topology.simulated(nodes, () -> (int) (Crew.self().number() % nodes)))
        .partitions(nodes)
        .dirtyLimit(dirtyLimit);
    if (random.nextBoolean()) {
      builder.eviction(pick(Eviction.values())).placement(pick(Placement.values()));
    }
    return builder;
  }

  private <T> T pick(T[] values) {
    return values[random.nextInt(values.length)];
  }

  /** Picks how long a store usually takes. A large pool would outlast its timeout on the slowest. */
  long nextUsualNanos() {
    return USUAL_NANOS[random.nextInt(USUAL_NANOS.length - (large ? 1 : 0))];
  }

  int nextDepth() {
    return random.nextBoolean() ? NO_DEPTH : random.nextInt(1, large ? 16 : 5);
  }

  /** Picks how many steps a thread takes. Slow writes take long to fall a whole dirty limit behind. */
  int nextSteps() {
    return large ? random.nextInt(200, 600) : random.nextInt(dirtyLimit < 1 ? 48 : 24);
  }

  /** Picks which operation of the disk fails, so that some lives end before it. */
  int nextFailure() {
    return random.nextInt(1, large ? 12_000 : 600);
  }

  int nextScratchPages() {
    return large ? random.nextInt(frames / 2, frames * 3 / 2) : random.nextInt(4, 2 * frames);
  }
}
