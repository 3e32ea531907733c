package io.bufferpool.bench.crash;

import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** What outlasts a {@link Life}: the disk, the path at which its folder lies, and the model of the {@link Shelf}. */
final class Site {
  /** Which files the pool opens by path. It gets the others as stores. */
  enum Layout {
    /** None, and there is no shelf. */
    STORES,
    /** The double-write file and the shelf. */
    MIXED,
    /** The ledger's files as well. */
    PATHS
  }

  private static final String[] HOMES = {"/simulated/one", "/simulated/two", "/simulated/one/deeper"
  };

  final SimulatedDisk disk;
  final Layout layout;

  /** What the shelf holds after each of its records, by LSN. */
  final NavigableMap<Long, long[]> shelfHistory = new TreeMap<>();

  /** Whether the life that comes next is the last, which must audit everything and so meets no failure of the disk. */
  boolean lastLife;

  private int home;

  Site(SimulatedDisk disk, Layout layout) {
    this.disk = disk;
    this.layout = layout;
  }

  /** Tells whether a name on the disk is that of a file with checksummed pages. */
  static boolean hasPages(String name) {
    return name.contains(Ledger.DATA) || name.contains(Shelf.NAME);
  }

  String home() {
    return HOMES[home];
  }

  /**
   * Ends a life, mostly with a power cut, and may then move the whole folder.
   *
   * @param zeroes whether pages with unforced writes may turn to zeros, which only double-write promises to repair
   */
  void crash(SplittableRandom random, boolean zeroes) {
    if (random.nextInt(4) == 0) {
      disk.heal();
    } else {
      disk.cutPower(name -> zeroes && hasPages(name) ? Setup.PAGE_SIZE : 0);
    }
    if (random.nextBoolean()) {
      home = random.nextInt(HOMES.length);
    }
  }
}
