package io.bufferpool.internal.migrate;

import io.bufferpool.Placement;
import io.bufferpool.internal.evict.FrameProbe;
import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.evict.Partitions;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Descriptors.Field;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.table.PageState;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves a page to the partition that uses it: into a free frame, or by trading frames with a colder
 * page. A trade evicts nothing, so migration never costs a miss.
 *
 * <p>A page that the evictor would give up is colder. But with no misses the evictor ages nothing,
 * so a leading hand also sets an idle mark, which any hit clears, and a trailing hand
 * takes a page whose mark has lasted.
 *
 * <p>It waits for nothing: it seizes both pages or gives up, so it skips any that is held or being
 * written. Releasing them changes their versions, which sends optimistic readers back.
 */
public final class Migrator {
  /** The rate limit: one migration for this many of a partition's samples, so for about 256 hits. */
  private static final int SAMPLES_PER_MIGRATION = 4;

  private static final int BURST = 64;
  private static final int STEPS_PER_ATTEMPT = 8;

  /** Colder is idle for a quarter of the time between the page's samples: about 16 of its hits. */
  private static final int GAP_PER_IDLE_TIME = 4;

  private final Partitions partitions;
  private final Descriptors descriptors;
  private final Residents residents;
  private final Placement placement;

  /** Tells of the pages, by key, whose idle marks are the adviser's and say nothing of their use. */
  private final LongPredicate sampled;

  private final Intake[] intakes;

  /** One partition's hands and credit. Guarded by its lock. */
  private static final class Intake {
    final ReentrantLock lock = new ReentrantLock();
    long leading;
    long trailing;
    int credit;
    long creditedAt;
  }

  public Migrator(
      Partitions partitions,
      Descriptors descriptors,
      Residents residents,
      Placement placement,
      LongPredicate sampled) {
    this.sampled = sampled;
    this.placement = placement;
    this.partitions = partitions;
    this.descriptors = descriptors;
    this.residents = residents;
    this.intakes = new Intake[partitions.all().size()];
    Arrays.setAll(intakes, index -> new Intake());
  }

  /** Tells whether a file's pages may migrate, which those that are placed on purpose may not. */
  boolean moves(CachedFile file) {
    Placement own = file.placement(placement);
    return (own == Placement.LOCAL_FIRST || own == Placement.LOCAL_ONLY)
        && file.options().node().isEmpty();
  }

  /**
   * Tries to move a frame's page to a partition.
   *
   * @param now the samples so far of the partition's node
   * @param gap how many of those lie between two samples of this page
   */
  void tryMigrate(long from, Partition target, long now, int gap) {
    Intake intake = intakes[target.index()];
    if (!intake.lock.tryLock()) {
      return;
    }
    try {
      long earned = Math.max(0, now - intake.creditedAt); // A descheduled caller's time is stale.
      intake.credit = (int) Math.min(BURST * SAMPLES_PER_MIGRATION, intake.credit + earned);
      intake.creditedAt += earned;
      if (intake.credit >= SAMPLES_PER_MIGRATION && migrate(from, target, intake, (int) now, gap)) {
        intake.credit -= SAMPLES_PER_MIGRATION;
      }
    } finally {
      intake.lock.unlock();
    }
  }

  private boolean migrate(long from, Partition target, Intake intake, int now, int gap) {
    FrameProbe page = residents.probe();
    if (!page.find(from) || !moves(page.file()) || page.isHeld()) {
      return false;
    }
    long to = target.takeFree();
    FrameProbe colder = null;
    if (to == Partition.NO_FRAME) {
      colder = findColder(target, intake, now, gap / GAP_PER_IDLE_TIME);
      if (colder == null || !colder.trySeize()) {
        return false;
      }
      to = colder.address();
    }
    boolean seized = page.trySeize();
    try {
      if (seized) {
        residents.exchange(page, colder, to);
        page.file().meter().count(target.counters(), Counter.MIGRATIONS, 1);
      }
      return seized;
    } finally {
      if (colder == null) {
        residents.free(seized ? from : to);
      } else {
        colder.release();
      }
      if (seized) {
        page.release();
      }
    }
  }

  private @Nullable FrameProbe findColder(Partition target, Intake intake, int now, int idleTime) {
    FrameProbe probe = residents.probe();
    int frames = target.frames();
    for (int step = 0;
        step < STEPS_PER_ATTEMPT && intake.leading - intake.trailing < frames;
        step++) {
      long address = target.address((int) (intake.leading++ % frames));
      if (!probe.find(address) || !moves(probe.file())) {
        continue;
      }
      int usage = probe.usage();
      if (target.evictor().isEvictable(usage)
          && !target.evictor().isFresh(target.frame(address), usage)) {
        return probe;
      }
      if (probe.markIdle()) {
        descriptors.set(address, Field.IDLE_SINCE, now);
      }
    }
    for (int step = 0; step < STEPS_PER_ATTEMPT && intake.trailing < intake.leading; step++) {
      long address = target.address((int) (intake.trailing % frames));
      boolean movable = probe.find(address) && moves(probe.file());
      boolean idle = movable
          && PageState.isIdle(probe.state())
          && !sampled.test(probe.file().key(probe.page()));
      if (idle && Math.abs(now - descriptors.get(address, Field.IDLE_SINCE)) < idleTime) {
        return null; // Too soon to tell, and the marks after it are younger still.
      }
      intake.trailing++;
      if (idle || (movable && isUsedFromElsewhere(address))) {
        return probe;
      }
    }
    return null;
  }

  private boolean isUsedFromElsewhere(long address) {
    int node = Sampler.dominatingNode(descriptors, address);
    return node >= 0 && node != partitions.of(address).node();
  }
}
