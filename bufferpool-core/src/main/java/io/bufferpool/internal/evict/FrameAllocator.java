package io.bufferpool.internal.evict;

import io.bufferpool.Eviction;
import io.bufferpool.Placement;
import io.bufferpool.internal.evict.FrameSearch.Resort;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Balancer;
import io.bufferpool.internal.policy.EvictionHistory;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.PaddedCount;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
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
  private static final int LENDER_AGE_RATIO = 7;

  /** Clock-sweep lets pages used once push out hot ones, which would then all end up remote. */
  private static final int CLOCK_SWEEP_LENDER_AGE_RATIO = 11;

  private static final long GROUP_RETRY_NANOS = 4_000_000;

  /** A miss gives up this many pages at most of a group whose maximum has been lowered. */
  private static final int MAX_FREED_AT_ONCE = 8;

  /** A try, and a group below its minimum, wait this long for another file's write before they do without. */
  private static final long BRIEF_WAIT_NANOS = 100_000_000;

  private final Partitions partitions;
  private final Residents residents;

  private final Balancer balancer;
  private final Placement poolPlacement;
  private volatile int frames;
  private final int lenderAgeRatio;
  private final PaddedCount[] dealt;
  private final FrameLine line = new FrameLine();

  public FrameAllocator(
      Partitions partitions, Residents residents, Eviction eviction, Placement poolPlacement) {
    this.lenderAgeRatio =
        eviction == Eviction.CLOCK_SWEEP ? CLOCK_SWEEP_LENDER_AGE_RATIO : LENDER_AGE_RATIO;

    this.poolPlacement = poolPlacement;
    this.partitions = partitions;
    this.residents = residents;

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

  /** Returns how many frames no promise or change set has. */
  public int unreservedFrames() {
    return (int) Math.max(1, frames - residents.files().promises().reserved());
  }

  /** Evicts the clean, unheld pages by which a group is over its maximum. */
  public void trim(Group group) {
    FrameSearch search = newSearch(new Deadline(0), Resort.AWAITED_PAGES);
    search.loop().start(null, null);
    for (boolean evicted = true; evicted && group.pages() > group.maxPages(); ) {
      evicted = search.evictFrom(group, /* inBatch= */ false);
    }
  }

  /**
   * Tells whether giving a page a frame would take its file's group past the maximum. A page that has been claimed
   * counts already.
   */
  public static boolean isOverMaximum(CachedFile file, long page) {
    Group group = file.group();
    return group != null
        && group.pages() + (PageState.isAbsent(file.table().state(page)) ? 1 : 0)
            > group.maxPages();
  }

  /**
   * Frees frames of a group that is at its maximum, and tells whether the page then fits. It waits for the file's own
   * writes, and never for another's.
   */
  private boolean makeRoomInGroup(CachedFile file, long page, FrameSearch search)
      throws IOException {
    Group group = Objects.requireNonNull(file.group());
    int claims = PageState.isAbsent(file.table().state(page)) ? 0 : 1;
    group.countAwaitingRoom(claims);
    try {
      return evictUntilItFits(file, page, group, search);
    } finally {
      group.countAwaitingRoom(-claims);
    }
  }

  private boolean evictUntilItFits(CachedFile file, long page, Group group, FrameSearch search)
      throws IOException {
    for (int freed = 0; isOverMaximum(file, page); ) {
      long seen = file.io().progress();
      search.loop().start(file, null);
      if (freed < MAX_FREED_AT_ONCE && search.evictFrom(group, /* inBatch= */ freed == 0)) {
        freed++;
      } else if (freed > 0 && group.residentPages() < group.maxPages()) {
        return false; // Only the claims of other misses are over, and those make their own room.
      } else {
        if (search.loop().hasOwnWriteFailed()) {
          search.loop().throwIfWriteFailed();
        }
        if (!search.loop().awaitsOwnWrite()
            || search.deadline().hasPassed()
            || file.extent().isClosing()) {
          return false;
        }
        file.io().await(() -> file.io().progress() != seen, new Deadline(GROUP_RETRY_NANOS));
      }
    }
    return true;
  }

  /** Makes a search, which waits until the deadline only if it may go to the last resort. */
  public FrameSearch newSearch(Deadline deadline, Resort last) {
    return new FrameSearch(residents, deadline, last);
  }

  /** Returns a supply that places pages by another rule than their file's, unless that has a fixed node. */
  public FrameSupply placing(Placement placement) {
    return (file, page, search) -> take(file, page, placement, search);
  }

  /** Makes a ring for one scan. */
  public FrameRing newRing(int ringFrames) {
    return new FrameRing(this, ringFrames);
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
    return take(file, page, file.placement(poolPlacement), search);
  }

  /** As {@link #take}, by another placement than the file's, unless it has a fixed node. */
  long take(CachedFile file, long page, Placement wanted, FrameSearch search) throws IOException {
    if (isOverMaximum(file, page)
        && !makeRoomInGroup(file, page, search)
        && !search.allows(Resort.LAST)) {
      return Partition.NO_FRAME;
    }
    int node = file.homeNode();
    Placement placement =
        node < 0 || wanted == Placement.LOCAL_ONLY ? wanted : file.placement(wanted);
    Partition first =
        firstChoice(placement, node < 0 ? search.site() : partitions.sites().of(node));
    long address = Partition.NO_FRAME;
    if (line.isStarving()) {
      search.loop().start(file, null); // It gets no look before those that are waiting.
    } else {
      address = tryTake(file, page, placement, first, search, null);
    }
    if (address != Partition.NO_FRAME) {
      return address;
    } else if (search.allows(Resort.LAST)) {
      return new Wait(file, page, placement, first, search).take();
    }
    if (search.awaited() == null) {
      search.loop().throwIfWriteFailed();
    }
    return Partition.NO_FRAME;
  }

  /** A miss that has found every page held, protected, or on its way to a store. */
  private final class Wait implements FrameLine.Attempt {
    private final CachedFile file;
    private final long page;
    private final Placement placement;
    private final Partition first;
    private final FrameSearch search;
    private final long since = Host.nanoTime();
    private final Deadline brief = new Deadline(BRIEF_WAIT_NANOS);

    Wait(CachedFile file, long page, Placement placement, Partition first, FrameSearch search) {
      this.file = file;
      this.page = page;
      this.placement = placement;
      this.first = first;
      this.search = search;
    }

    long take() throws IOException {
      Deadline deadline = search.deadline();
      long address = line.isStarving() ? Partition.NO_FRAME : lastResort();
      Group group = file.group();
      // A try would otherwise fail though nobody holds a page.
      boolean awaitsWrite = deadline.isTry() && search.awaited() != null;
      if (address == Partition.NO_FRAME && group != null && group.minPages() > 0) {
        // Nobody ahead of it in the line could use the group's own pages, so it does not wait long
        // behind them.
        if (group.pages() <= group.minPages() && (awaitsWrite || !deadline.isTry())) {
          address = line.take(
              file, awaitsWrite || deadline.outlasts(BRIEF_WAIT_NANOS) ? brief : deadline, this);
        }
        address = address != Partition.NO_FRAME ? address : takeBelowMinimum();
      }
      return address != Partition.NO_FRAME
          ? address
          : line.take(file, awaitsWrite ? brief : deadline, this);
    }

    @Override
    public long take(Runnable beforeWrite) throws IOException {
      long address = tryTake(file, page, placement, first, search, beforeWrite);
      return address != Partition.NO_FRAME ? address : lastResort();
    }

    /**
     * A group that is below its minimum grows, and replaces its own pages only if no write is about to free a frame.
     */
    private long lastResort() throws IOException {
      search.loop().setUrgent(since);
      long address = takeAny(first, search, null);
      CachedFile awaited = search.awaited();
      Group group = file.group();
      if (address == Partition.NO_FRAME && group != null && group.minPages() > 0) {
        long writes = awaited == null ? 0 : awaited.key(awaited.io().writesEnded());
        if (awaited == null || writes == group.awaitedInVain() || brief.hasPassed()) {
          group.setAwaitedInVain(writes);
          address = takeBelowMinimum();
        }
      }
      if (address == Partition.NO_FRAME && awaited == null) {
        search.loop().throwIfWriteFailed();
      }
      return address;
    }

    private long takeBelowMinimum() {
      Group group = file.group();
      return group == null || group.minPages() == 0
          ? Partition.NO_FRAME
          : takeAny(first, search, group);
    }
  }

  /** Returns a frame near a partition for a page that must move, without waiting, or {@link Partition#NO_FRAME}. */
  long takeAnywhere(CachedFile file, Partition near) {
    FrameSearch search = newSearch(new Deadline(0), Resort.AWAITED_PAGES);
    return tryTake(file, 0, Placement.INTERLEAVED, near, search, null);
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
      @Nullable Runnable beforeWrite) {
    Partition[] nearestFirst = partitions.byDistanceFrom(first);
    int allowed =
        placement == Placement.LOCAL_ONLY ? countOnNode(nearestFirst) : nearestFirst.length;
    long address = takeFree(nearestFirst, 0, allowed);
    if (address != Partition.NO_FRAME) {
      return address;
    }
    Partition lender =
        allowed > 1 && (placement == Placement.LOCAL_FIRST || placement == Placement.LOCAL_ONLY)
            ? lender(file.key(page), nearestFirst, allowed)
            : null;
    if (lender == null && (address = first.takeReady()) != Partition.NO_FRAME) {
      return address;
    }
    search.loop().start(file, beforeWrite);
    if (lender != null) {
      address = search.takeFrom(lender);
    }
    for (int index = 0; address == Partition.NO_FRAME && index < nearestFirst.length; index++) {
      if (index == allowed) {
        address = takeFree(nearestFirst, allowed, nearestFirst.length);
      }
      if (address == Partition.NO_FRAME) {
        address = search.takeFrom(nearestFirst[index]);
      }
    }
    return address == Partition.NO_FRAME && search.allows(Resort.AWAITED_PAGES)
        ? takeAny(first, search, null)
        : address;
  }

  private long takeAny(Partition first, FrameSearch search, @Nullable Group taker) {
    Partition[] nearestFirst = partitions.byDistanceFrom(first);
    long address = Partition.NO_FRAME;
    for (int index = 0; address == Partition.NO_FRAME && index < nearestFirst.length; index++) {
      address = search.takeAnyFrom(nearestFirst[index], taker);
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
    // The evictor that gave the page up learns of its return, and the next one of its past.
    Evictor next = (oldest == null ? nearestFirst[0] : oldest).evictor();
    for (int index = 0; index < allowed && !nearestFirst[index].evictor().passOn(key, next); ) {
      index++;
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
