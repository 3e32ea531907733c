package io.bufferpool.bench.replay;

import io.bufferpool.bench.trace.Trace;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One member of the family of synthetic loads. Its kind, variant and seed decide all its accesses and its pool sizes.
 *
 * <p>Each range that a load's main length is drawn from is cut into one part for each variant. Every seed therefore
 * has both short and long loads of every kind.
 */
record SyntheticLoad(LoadKind kind, int variant, long seed) {
  static final int VARIANTS = 4;

  /** A load runs at this many pool sizes, each twice the one before. */
  private static final int SIZES = 4;

  private static final int LEAST_FRAMES = 400;
  private static final int ACCESSES_PER_FRAME = 256;

  /** Returns every variant of every kind. */
  static List<SyntheticLoad> family(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<SyntheticLoad> loads = new ArrayList<>();
    for (LoadKind kind : LoadKind.values()) {
      for (int variant = 0; variant < VARIANTS; variant++) {
        loads.add(new SyntheticLoad(kind, variant, random.nextLong()));
      }
    }
    return loads;
  }

  String name() {
    return kind.name().toLowerCase(Locale.ROOT) + "_" + (variant + 1);
  }

  /** Returns the pool sizes in frames, smallest first. */
  int[] sizes() {
    return IntStream.range(0, SIZES).map(doublings -> unit() << doublings).toArray();
  }

  int accesses() {
    return ACCESSES_PER_FRAME * unit();
  }

  Trace trace() {
    SplittableRandom random = new SplittableRandom(seed);
    PageSource source = source(random);
    boolean writing = kind == LoadKind.WRITES || kind == LoadKind.MIXED_WRITES;
    double writeShare = writing ? random.nextDouble(0.05, 0.5) : 0;
    long[] pages = new long[accesses()];
    BitSet writes = new BitSet();
    for (int access = 0; access < pages.length; access++) {
      pages[access] = source.next();
      writes.set(access, random.nextDouble() < writeShare);
    }
    return Trace.of(pages, writes);
  }

  private PageSource source(SplittableRandom random) {
    double share = random.nextDouble(0.3, 0.9);
    return switch (kind) {
      case LOOP -> loop(random);
      case LOOP_PAIR ->
        loop(random).beside(PageSource.loop(anyLength(random, 0.5, 10)), random, share, 1);
      case LOOP_AND_LOOKUPS -> loop(random).beside(skewed(random), random, share, 1);
      case BURSTS -> loop(random).beside(skewed(random), random, share, anyLength(random, 0.2, 4));
      case SCAN ->
        PageSource.scan(1 + variant % 2)
            .beside(workingSet(random), random, share, anyLength(random, 0.002, 8));
      case LOOKUPS, WRITES ->
        PageSource.lookups(random, length(random, 8, 64), random.nextDouble(0.6, 1.2));
      case DRIFT -> drift(random);
      case JUMP -> PageSource.phases(anyLength(random, 16, 80), () -> workingSet(random));
      case RECENT -> recent(random);
      case LATEST ->
        PageSource.lookups(random, 32 * unit(), random.nextDouble(0.7, 1.2))
            .drifting(32 * unit(), 2 << variant);
      case QUEUE ->
        PageSource.queue(length(random, 0.1, 3)).beside(skewed(random), random, share, 1);
      case PHASES ->
        PageSource.phases(anyLength(random, 32, 80), () -> switch (random.nextInt(3)) {
          case 0 -> loop(random);
          case 1 -> skewed(random);
          default -> recent(random);
        });
      case MIXED_WRITES -> loop(random).beside(drift(random), random, share, 1);
    };
  }

  private PageSource loop(SplittableRandom random) {
    return PageSource.loop(length(random, 2, 10));
  }

  private PageSource skewed(SplittableRandom random) {
    return PageSource.lookups(random, anyLength(random, 8, 40), random.nextDouble(0.7, 1.2));
  }

  private PageSource workingSet(SplittableRandom random) {
    return PageSource.lookups(random, length(random, 0.7, 8), random.nextBoolean() ? 0 : 0.8);
  }

  private PageSource drift(SplittableRandom random) {
    int pages = length(random, 0.7, 8);
    return PageSource.lookups(random, pages, 0).drifting(pages, random.nextInt(3, 30));
  }

  private PageSource recent(SplittableRandom random) {
    return PageSource.recent(random, random.nextDouble(0.05, 0.5), length(random, 0.5, 12));
  }

  /** Draws a length from this variant's part of a range, which is given in multiples of the smallest pool. */
  private int length(SplittableRandom random, double least, double most) {
    return lengthAt((variant + random.nextDouble()) / VARIANTS, least, most);
  }

  /** Draws a length from the whole of such a range. */
  private int anyLength(SplittableRandom random, double least, double most) {
    return lengthAt(random.nextDouble(), least, most);
  }

  private int lengthAt(double position, double least, double most) {
    return (int) Math.ceil(unit() * least * StrictMath.pow(most / least, position));
  }

  /** Returns the frames of the smallest pool. */
  private int unit() {
    return LEAST_FRAMES + Math.floorMod(seed, LEAST_FRAMES);
  }
}
