package io.bufferpool.internal.migrate;

import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.evict.Partitions;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Descriptors.Field;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.PaddedCount;
import io.bufferpool.internal.table.PageState;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Looks at about one hit in 64 to learn which node uses which page, and asks for the migration of a
 * page that one remote node dominates.
 *
 * <p>A page's descriptor keeps the node of its latest samples and how many came from it in a row.
 * Each change of node lengthens the streak that counts as dominance, so a page that all nodes use
 * soon stops qualifying. These are hints, and races may lose an update.
 */
public final class Sampler {

  private static final int SHORTEST_STREAK = 2;
  private static final int STREAK_PER_CHANGE = 3;
  private static final int MAX_CHANGES = 4;

  /** After a streak this long, earlier changes of node are forgotten. */
  private static final int SETTLED_STREAK = 24;

  private final Partitions partitions;
  private final Descriptors descriptors;
  private final @Nullable Migrator migrator;

  /** Each site's samples so far. */
  private final PaddedCount[] clocks;

  public Sampler(Partitions partitions, Descriptors descriptors, @Nullable Migrator migrator) {
    this.partitions = partitions;
    this.descriptors = descriptors;
    this.migrator = migrator;
    this.clocks = new PaddedCount[partitions.sites().count()];
    Arrays.setAll(clocks, index -> new PaddedCount());
  }

  /** Samples an access that is about to be made, and may move its page. False if it will miss. */
  public boolean sample(CachedFile file, long page) {
    if (!PageState.isResident(file.table().state(page))) {
      return false;
    }
    long address = file.table().address(page);
    Site site = partitions.sites().current();
    Partition holder = partitions.of(address);
    boolean local = holder.node() == site.node();
    file.meter()
        .count(holder.counters(), local ? Counter.LOCAL_SAMPLES : Counter.REMOTE_SAMPLES, 1);
    increment(address, local ? Field.LOCAL_SAMPLES : Field.REMOTE_SAMPLES, Integer.MAX_VALUE);
    long now = clocks[site.index()].add(1);
    int streak = extendStreak(address, site.node(), (int) now);
    if (!local
        && migrator != null
        && migrator.moves(file)
        && partitions.home(site).node() == site.node()
        && dominatingNode(descriptors, address) == site.node()) {
      int gap =
          ((int) now - descriptors.get(address, Field.STREAK_START)) / Math.max(1, streak - 1);
      migrator.tryMigrate(address, partitions.home(site), now, gap);
    }
    return true;
  }

  /** Returns the node that dominates the use of a frame's page, or -1. */
  static int dominatingNode(Descriptors descriptors, long address) {
    int needed = SHORTEST_STREAK + STREAK_PER_CHANGE * descriptors.get(address, Field.NODE_CHANGES);
    return descriptors.get(address, Field.STREAK) >= needed
        ? descriptors.get(address, Field.STREAK_NODE)
        : -1;
  }

  private int extendStreak(long address, int node, int now) {
    if (descriptors.get(address, Field.STREAK_NODE) != node) {
      descriptors.set(address, Field.STREAK_NODE, node);
      descriptors.set(address, Field.STREAK, 0);
      increment(address, Field.NODE_CHANGES, MAX_CHANGES);
    }
    int streak = increment(address, Field.STREAK, Integer.MAX_VALUE);
    if (streak == 1) {
      descriptors.set(address, Field.STREAK_START, now);
    } else if (streak == SETTLED_STREAK) {
      descriptors.set(address, Field.NODE_CHANGES, 0);
    }
    return streak;
  }

  private int increment(long address, Field field, int limit) {
    int value = Math.min(descriptors.get(address, field), limit - 1) + 1;
    descriptors.set(address, field, value);
    return value;
  }
}
