package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.FileTable;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.EvictionHistory;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.table.PageState;
import org.jspecify.annotations.Nullable;

/** Puts pages into frames and takes them out, keeping descriptors, evictors and counters in step. */
public final class Residents {
  private static final int MAX_INSPECTED_TO_ADMIT = 64;

  private final Partitions partitions;
  private final FileTable files;
  private final Frames frames;
  private final Descriptors descriptors;
  private final EvictionHistory history;

  public Residents(Partitions partitions, FileTable files, Frames frames, Descriptors descriptors) {
    this.partitions = partitions;
    this.files = files;
    this.frames = frames;
    this.descriptors = descriptors;
    this.history = new EvictionHistory(
        partitions.all().stream().mapToInt(Partition::frames).toArray());
  }

  public FrameProbe probe() {
    return new FrameProbe(files, descriptors, partitions);
  }

  EvictionHistory history() {
    return history;
  }

  /** Makes a claimed page resident in a frame that the caller owns. It stays held exclusively. */
  public void install(CachedFile file, long page, long address, Site site) {
    install(file, page, address, site, admit(file, page, address, site), false);
  }

  /** As {@link #install}, for a page that nobody has accessed yet. */
  public void installAhead(CachedFile file, long page, long address, Site site, Standing standing) {

    int usage = partitions.of(address).evictor().usageOf(standing);
    install(file, page, address, site, usage, standing != Standing.FAVOURED);
  }

  private void install(
      CachedFile file, long page, long address, Site site, int usage, boolean untouched) {
    Partition partition = partitions.of(address);
    descriptors.assign(address, file.id(), page);
    descriptors.set(address, Descriptors.Field.STREAK_NODE, site.node());
    file.table().install(page, address, usage, untouched);
    partition.usageChanged(address, 0, usage);
    history.loaded(partition.index());
    file.count(partition.counters(), Counter.ALLOCATIONS, 1);
    if (partition.index() != site.home()) {
      file.count(partitions.home(site).counters(), Counter.BORROWED, 1);
    }
  }

  private int admit(CachedFile file, long page, long address, Site site) {
    Partition partition = partitions.of(address);
    PartitionSweep sweep = new PartitionSweep(partition, probe(), MAX_INSPECTED_TO_ADMIT);
    int usage = partition.evictor().admit(file.key(page), sweep);
    sweep.countClaims(site);
    return usage;
  }

  /** Tells the evictor of a hit on a page that had the given word a moment ago. A lost race loses it. */
  public void touch(CachedFile file, long page, long state, long address) {
    Partition partition = partitions.of(address);
    int usage = PageState.isUntouched(state)
        ? admit(file, page, address, partitions.sites().likely())
        : afterHit(
            partition,
            partition.frame(address),
            PageState.usage(state),
            file.table().pendingHits(page));
    setUsage(file, page, state, usage, address);
  }

  private static int afterHit(Partition partition, int frame, int usage, int pendingHits) {
    return partition.evictor().hit(frame, partition.evictor().afterHits(frame, usage, pendingHits));
  }

  /** Frees a page's frame if it is clean and unheld, and else makes it the evictor's first choice. */
  public void dismiss(CachedFile file, long page) {
    long state = file.table().state(page);
    if (!PageState.isResident(state) || PageState.isExclusive(state)) {
      return;
    }
    if (!PageState.isDirty(state) && file.latches().trySeize(page, state)) {
      drop(file, page);
    } else {
      long address = file.table().address(page);
      setUsage(
          file, page, state, partitions.of(address).evictor().usageOf(Standing.DOOMED), address);
    }
  }

  private void setUsage(CachedFile file, long page, long state, int usage, long address) {
    if (file.table().trySetUsage(page, state, usage, true) != PageState.BUSY) {
      partitions.of(address).usageChanged(address, PageState.usage(state), usage);
    }
  }

  /** Takes a seized, clean page out of its frame to make room. The caller then owns the frame. */
  public void evict(FrameProbe victim) {
    assert !PageState.isUnwritten(victim.state()) : "invariant 7: only a clean page is evicted";
    if (!PageState.isUntouched(victim.state())) {
      long key = victim.file().key(victim.page());
      history.evicted(key);
      partitions.of(victim.address()).evictor().evicted(key, victim.usage());
    }
    long address = remove(victim.file(), victim.page());
    victim.file().countAt(address, Counter.EVICTIONS, 1);
  }

  /** Moves a seized page to a frame, and that frame's seized page, if it has one, the other way. */
  void exchange(FrameProbe page, @Nullable FrameProbe other, long to) {
    long from = page.address();
    frames.exchange(from, to);
    descriptors.exchange(from, to);
    repoint(page, to);
    if (other != null) {
      repoint(other, from);
    }
  }

  private void repoint(FrameProbe page, long to) {
    page.file().table().setAddress(page.page(), to);
    Partition left = partitions.of(page.address());
    Partition joined = partitions.of(to);
    left.usageChanged(page.address(), PageState.usage(page.state()), 0);
    joined.usageChanged(to, 0, PageState.usage(page.state()));
    if (PageState.isDirty(page.state())) {
      left.counters().add(Counter.DIRTY, -1);
      joined.counters().add(Counter.DIRTY, 1);
    }
  }

  /** Ends an exclusive hold under which the page was changed. */
  public void releaseChanged(CachedFile file, long page, long address, boolean keepShared) {

    long before = file.latches().releaseExclusive(page, true, keepShared);
    if (!PageState.isDirty(before)) {
      file.countAt(address, Counter.DIRTY, 1);
      partitions.of(address).noteDirtied();
    }
  }

  /** Takes an idle page out of its frame, dirty or not. The caller then owns the frame. */
  private long remove(CachedFile file, long page) {
    long address = file.table().address(page);
    long last = file.latches().remove(page);
    Partition partition = partitions.of(address);
    partition.usageChanged(address, PageState.usage(last), 0);
    if (PageState.isDirty(last)) {
      file.count(partition.counters(), Counter.DIRTY, -1);
    }
    return address;
  }

  /** Takes an idle page out of its frame, dirty or not, and frees the frame. */
  public void drop(CachedFile file, long page) {
    free(remove(file, page));
  }

  /** Frees a frame that the caller owns. */
  public void free(long address) {
    assert !probe().find(address) : "invariant 2: a free frame is named by no entry";
    partitions.of(address).giveBack(address);
  }

  public Partitions partitions() {
    return partitions;
  }

  /** Zeroes a page that the caller holds exclusively. */
  public void zero(CachedFile file, long page) {
    frames.zero(file.table().address(page));
  }

  public FileTable files() {
    return files;
  }
}
