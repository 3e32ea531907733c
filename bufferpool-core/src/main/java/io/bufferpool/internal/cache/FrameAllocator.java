package io.bufferpool.internal.cache;

import io.bufferpool.Eviction;
import io.bufferpool.Placement;
import io.bufferpool.internal.cache.FrameSearch.Resort;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Balancer;
import io.bufferpool.internal.policy.EvictionHistory;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.PaddedCount;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Finds a frame for a missing page. The file's placement names a first partition; then come a free
 * frame there or near it, a victim of the partition that can best spare one, and any victim.
 */
public final class FrameAllocator implements FrameSupply {
  /**
   * Another partition lends a frame only if its pages are this many times older. A borrowed page
   * stays remote for long, so a low ratio buys few hits with many remote ones.
   */
  private static final int LENDER_AGE_RATIO = 5;

  /** Clock-sweep lets pages used once push out hot ones, which would then all end up remote. */
  private static final int CLOCK_SWEEP_LENDER_AGE_RATIO = 11;

  /** A miss gives up this many pages at most of a group whose maximum has been lowered. */
  private static final int MAX_FREED_AT_ONCE = 8;

  private final Partitions partitions;
  private final Residents residents;

  private final PageWriter writer;
  private final Balancer balancer;
  private final Placement poolPlacement;
  private volatile int frames;
  private final int lenderAgeRatio;
  private final PaddedCount[] dealt;
  private final FrameLine line = new FrameLine();

  public FrameAllocator(
      Partitions partitions,
      Residents residents,
      PageWriter writer,
      Eviction eviction,
      Placement poolPlacement) {
    this.poolPlacement = poolPlacement;
    this.lenderAgeRatio =
        eviction == Eviction.CLOCK_SWEEP ? CLOCK_SWEEP_LENDER_AGE_RATIO : LENDER_AGE_RATIO;
    this.partitions = partitions;
    this.residents = residents;

    this.writer = writer;
    this.frames = partitions.all().stream().mapToInt(Partition::frames).sum();
    this.balancer = new Balancer(partitions.all().size());
    this.dealt = new PaddedCount[partitions.all().size()];
    Arrays.setAll(dealt, index -> new PaddedCount());
  }

  /** Returns how many frames the pool has. */
  public int frames() {
    return frames;
  }

  /** Is told that the partitions have other sizes. */
  void resized() {
    frames = partitions.all().stream().mapToInt(Partition::frames).sum();
    residents.resized();
  }

  /** Returns the most frames that a file can have. */
  public int framesFor(CachedFile file) {
    Group group = file.group();
    return group == null ? frames : (int) Math.min(frames, group.maxPages());
  }

  /** Evicts the clean, unheld pages by which a group is over its maximum. */
  public void trim(Group group) {
    FrameSearch search = newSearchAhead(Resort.AWAITED_PAGES);
    for (long address;
        group.pages() > group.maxPages()
            && (address = search.takeFromGroup(group, false)) != Partition.NO_FRAME; ) {
      residents.free(address);
    }
  }

  /** Tells whether giving a page a frame would take its file's group past the maximum. A page that has been claimed counts already. */
  static boolean isOverMaximum(CachedFile file, long page) {
    Group group = file.group();
    return group != null
        && group.pages() + (PageState.isAbsent(file.table().state(page)) ? 1 : 0)
            > group.maxPages();
  }

  /** Frees frames of a group that is at its maximum. They go through the free lists, so that the placement still picks the page's partition. */
  private boolean makeRoomInGroup(CachedFile file, long page, FrameSearch search)
      throws IOException {
    search.start(file, null);
    for (int freed = 0; freed < MAX_FREED_AT_ONCE && isOverMaximum(file, page); freed++) {
      long address = search.takeFromGroup(Objects.requireNonNull(file.group()), true);
      if (address == Partition.NO_FRAME) {
        search.throwIfWriteFailed();
        return freed > 0;
      }
      residents.free(address);
    }
    return true;
  }

  /** Makes a search for a cursor's misses, which waits for at most the given time in each. */
  public FrameSearch newSearch(Deadline deadline) {
    return new FrameSearch(residents, writer, deadline, Resort.OTHERS_WRITES);
  }

  /** Makes a search for loads ahead, which never waits for a frame. It writes another file's page only to make room in a full group. */
  FrameSearch newSearchAhead(Resort last) {
    return new FrameSearch(residents, writer, new Deadline(0), last);
  }

  /** Returns a supply that places pages by another rule than their file's, unless that has a fixed node. */
  public FrameSupply placing(Placement placement) {
    return (file, page, search) -> take(file, page, placement, search);
  }

  /** Makes a ring for one scan. */
  public FrameRing newRing(int ringFrames) {
    return new FrameRing(this, residents, writer, ringFrames);
  }

  public Balancer balancer() {
    return balancer;
  }

  /**
   * Returns a frame that the caller then owns, or {@link Partition#NO_FRAME} at the deadline or
   * once the file is closing.
   */
  @Override
  public long take(CachedFile file, long page, FrameSearch search) throws IOException {
    return take(file, page, file.options().placement().orElse(poolPlacement), search);
  }

  /** As {@link #take}, by another placement than the file's, unless it has a fixed node. */
  long take(CachedFile file, long page, Placement wanted, FrameSearch search) throws IOException {
    if (isOverMaximum(file, page)
        && !makeRoomInGroup(file, page, search)
        && !search.mayPassMaximum()) {
      return Partition.NO_FRAME;
    }
    OptionalInt node = file.options().node();
    Placement placement = node.isPresent() ? Placement.LOCAL_ONLY : wanted;
    Partition first = firstChoice(
        placement, node.isPresent() ? partitions.sites().of(node.getAsInt()) : search.site());
    long address = line.isStarving()
        ? Partition.NO_FRAME
        : tryTake(file, page, placement, first, search, null);
    return address != Partition.NO_FRAME || search.isAhead()
        ? address
        : line.take(
            file,
            search.deadline(),
            beforeWrite -> tryTake(file, page, placement, first, search, beforeWrite));
  }

  /** Returns a frame near a partition for a page that must move, without waiting, or {@link Partition#NO_FRAME}. */
  long takeAnywhere(CachedFile file, Partition near) throws IOException {
    return tryTake(file, 0, Placement.INTERLEAVED, near, newSearch(new Deadline(1)), null);
  }

  private Partition firstChoice(Placement placement, Site site) {
    Partition home = partitions.home(site);
    return switch (placement) {
      case LOCAL_FIRST, LOCAL_ONLY -> home;
      case INTERLEAVED ->
        partitions.all().get((int) ((home.index() + dealt[home.index()].add(1)) % dealt.length));
      case BALANCED -> partitions.all().get(balancer.deal(home.index()));
    };
  }

  private long tryTake(
      CachedFile file,
      long page,
      Placement placement,
      Partition first,
      FrameSearch search,
      @Nullable Runnable beforeWrite)
      throws IOException {
    search.start(file, beforeWrite);
    Partition[] nearestFirst = partitions.byDistanceFrom(first);
    int allowed =
        placement == Placement.LOCAL_ONLY ? countOnNode(nearestFirst) : nearestFirst.length;
    long address = takeFree(nearestFirst, 0, allowed);
    if (address == Partition.NO_FRAME
        && allowed > 1
        && (placement == Placement.LOCAL_FIRST || placement == Placement.LOCAL_ONLY)) {
      long key = file.key(page);
      Partition lender = lender(key, nearestFirst, allowed);
      if (lender != null
          && (address = search.takeFrom(lender, Resort.FIRST)) != Partition.NO_FRAME) {
        first.evictor().returnedElsewhere(key);
        lender.evictor().expect(key);
      }
    }
    for (int index = 0; address == Partition.NO_FRAME && index < nearestFirst.length; index++) {
      if (index == allowed) {
        address = takeFree(nearestFirst, allowed, nearestFirst.length);
      }
      if (address == Partition.NO_FRAME) {
        address = search.takeFrom(nearestFirst[index], Resort.FIRST);
      }
    }
    if (address == Partition.NO_FRAME && search.allows(Resort.AWAITED_PAGES)) {
      address = takeAny(nearestFirst, search, Resort.AWAITED_PAGES);
    }
    if (address == Partition.NO_FRAME && search.allows(Resort.OTHERS_WRITES)) {
      address = takeAny(nearestFirst, search, Resort.OTHERS_WRITES);
    }
    if (address == Partition.NO_FRAME) {
      file.pollStores(); // The frames may be in flight.

      search.throwIfWriteFailed();
    }
    return address;
  }

  private static long takeAny(Partition[] nearestFirst, FrameSearch search, Resort resort) {
    long address = Partition.NO_FRAME;
    for (int index = 0; address == Partition.NO_FRAME && index < nearestFirst.length; index++) {
      address = search.takeFrom(nearestFirst[index], resort);
    }
    return address;
  }

  /**
   * A page that comes back soon after its eviction shows that its partition is too small. Returns
   * the partition with the oldest pages, if it would have kept the page and is much less busy.
   */
  private @Nullable Partition lender(long key, Partition[] nearestFirst, int allowed) {
    EvictionHistory history = residents.history();
    long timeAway = history.timeAway(key);
    if (timeAway == EvictionHistory.NOT_SEEN) {
      return null;
    }
    long toBeat = Math.max(timeAway, lenderAgeRatio * history.age(nearestFirst[0].index()));
    Partition oldest = null;
    for (int index = 1; index < allowed; index++) {
      long age = history.age(nearestFirst[index].index());
      if (age > toBeat) {
        toBeat = age;
        oldest = nearestFirst[index];
      }
    }
    return oldest;
  }

  /** Takes a free frame of the first in a range of partitions that has one. */
  public static long takeFree(Partition[] candidates, int from, int to) {
    long address = Partition.NO_FRAME;
    for (int index = from; address == Partition.NO_FRAME && index < to; index++) {
      address = candidates[index].takeFree();
    }
    return address;
  }

  private static int countOnNode(Partition[] nearestFirst) {
    int count = 1;
    while (count < nearestFirst.length && nearestFirst[count].node() == nearestFirst[0].node()) {
      count++;
    }
    return count;
  }
}
