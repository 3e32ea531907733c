package io.bufferpool.internal.evict;

import io.bufferpool.internal.evict.Candidates.Stage;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.support.Deadline;
import org.jspecify.annotations.Nullable;

/**
 * One thread's search for a frame. It takes a partition's or a group's {@link Candidates} through their stages. A
 * cursor or a stream keeps one for all its loads, so that a miss allocates nothing.
 */
public final class FrameSearch {
  private static final int MAX_INSPECTED_TO_ADMIT = 64;

  /** What a search will put up with, in the order of trying. */
  public enum Resort {
    FIRST,
    /** Taking a page that was loaded ahead for a reader. */
    AWAITED_PAGES,
    /** Waiting, passing its group's maximum, and replacing its group's pages below the minimum. */
    LAST
  }

  private final Residents residents;
  private final EvictionLoop loop;
  private final PartitionSweep sweep;
  private final PartitionCandidates inPartition;
  private final Deadline deadline;
  private final boolean batches;
  private @Nullable GroupCandidates inGroup;

  /** The last resort that it may try. Pages that nobody waits for yet are worth only the first. */
  private Resort last;

  private Site site;

  FrameSearch(Residents residents, Deadline deadline, Resort last) {
    this.residents = residents;
    this.loop = new EvictionLoop(residents);
    this.sweep = new PartitionSweep(loop.probe(), residents.writers());
    this.inPartition = new PartitionCandidates(loop.probe(), sweep, residents.partitions());
    this.batches = residents.writers().isEnabled();
    this.deadline = deadline;
    this.last = last;
    this.site = residents.partitions().sites().likely();
  }

  public Deadline deadline() {
    return deadline;
  }

  EvictionLoop loop() {
    return loop;
  }

  /** Returns a file whose write would have freed a frame for the last attempt. */
  public @Nullable CachedFile awaited() {
    return loop.awaited();
  }

  public void setLast(Resort resort) {
    last = resort;
  }

  boolean allows(Resort resort) {
    return resort.compareTo(last) <= 0;
  }

  /** Returns where the thread runs that the frames are for. */
  public Site site() {
    return site;
  }

  @SuppressWarnings("ReferenceEquality")
  public void setSite(Site where) {
    if (site != where) {
      site = where;
    }
  }

  /** Returns the usage of a page at its first access. */
  int admit(Partition partition, long address, long key) {
    sweep.start(partition);
    sweep.allow(MAX_INSPECTED_TO_ADMIT);
    int usage = partition.evictor().admit(partition.frame(address), key, sweep);
    sweep.end(site.node());
    return usage;
  }

  /** Returns a frame of a partition that the caller then owns, or {@link Partition#NO_FRAME}. */
  long takeFrom(Partition target) {
    long address = target.takeReady();
    if (address != Partition.NO_FRAME || target.isPassedOver()) {
      return address;
    }
    sweep.start(target);
    inPartition.restart();
    int batch = batches ? inPartition.of(target, Stage.CLEANED).batch() : 1;
    boolean filling = batch > 1 && target.ready().tryBeginFill();
    try {
      int wanted = filling ? batch : 1;
      if (batch == 1 && !target.cleaned().isEmpty()) {
        address = loop.tryOne(inPartition.of(target, Stage.RANKED), null);
      }
      boolean behindHand = filling;
      if (address == Partition.NO_FRAME) {
        address = loop.run(inPartition.of(target, Stage.CLEANED), wanted, null, address);
        behindHand |= address != Partition.NO_FRAME;
      }
      if (filling || address == Partition.NO_FRAME) {
        sweep.preloadVictims(wanted - 1);
        address = loop.run(inPartition.of(target, Stage.RANKED), wanted, null, address);
      }
      if (address == Partition.NO_FRAME) {
        behindHand = false;
        address = loop.run(inPartition.of(target, Stage.UNAWAITED), 1, null, address);
      }
      target.hand().noteReused(behindHand ? target.frame(address) : Evictor.NONE);
    } finally {
      if (filling) {
        target.ready().endFill();
      }
      sweep.end(site.node());
    }
    if (address == Partition.NO_FRAME
        && (sweep.metProtected() || target.kept().count() > 0)
        && residents.partitions().count() > 1) {
      target.passOver();
    }
    return address;
  }

  /** As {@link #takeFrom}, but it takes any unheld page. */
  long takeAnyFrom(Partition target, @Nullable Group taker) {
    sweep.start(target);
    long address = loop.run(inPartition.of(target, Stage.ANY), 1, taker, Partition.NO_FRAME);
    sweep.end(site.node());
    return address != Partition.NO_FRAME ? address : target.takeReady();
  }

  /**
   * Evicts some of a group's own pages, and tells whether it could. Their frames go to the free lists, so that the
   * placement still picks the partition of the next page.
   */
  boolean evictFrom(Group group, boolean inBatch) {
    GroupCandidates pages = inGroup;
    if (pages == null || !pages.isOf(group)) {
      pages = new GroupCandidates(loop.probe(), residents, group);
      inGroup = pages;
    }
    pages.restart();
    int batch = batches && inBatch ? pages.batch() : 1;
    long address = batch == 1 && !group.cleaned().isEmpty()
        ? loop.tryOne(pages.at(Stage.RANKED), group)
        : Partition.NO_FRAME;
    if (address == Partition.NO_FRAME) {
      address = loop.run(pages.at(Stage.CLEANED), batch, group, address);
    }
    if (batch > 1 || address == Partition.NO_FRAME) {
      address = loop.run(pages.at(Stage.RANKED), batch, group, address);
    }
    if (address == Partition.NO_FRAME) {
      address = loop.run(pages.at(Stage.UNAWAITED), 1, group, address);
    }
    if (address == Partition.NO_FRAME && allows(Resort.AWAITED_PAGES)) {
      address = loop.run(pages.at(Stage.ANY), 1, group, address);
    }
    if (address != Partition.NO_FRAME) {
      residents.free(address);
    }
    return address != Partition.NO_FRAME;
  }
}
