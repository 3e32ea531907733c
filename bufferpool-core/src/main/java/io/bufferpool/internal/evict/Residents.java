package io.bufferpool.internal.evict;

import io.bufferpool.MissCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.FileTable;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Descriptors.Field;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.EvictionHistory;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.write.Writers;
import org.jspecify.annotations.Nullable;

/** Puts pages into frames and takes them out, keeping descriptors, evictors and counters in step. */
public final class Residents {

  private final Partitions partitions;
  private final FileTable files;
  private final Frames frames;
  private final Descriptors descriptors;
  private final Writers writers;
  private volatile EvictionHistory history;

  public Residents(
      Partitions partitions,
      FileTable files,
      Frames frames,
      Descriptors descriptors,
      Writers writers) {
    this.writers = writers;
    this.partitions = partitions;
    this.files = files;
    this.frames = frames;
    this.descriptors = descriptors;
    this.history = newHistory();
  }

  private EvictionHistory newHistory() {
    return new EvictionHistory(
        partitions.all().stream().mapToInt(Partition::frames).toArray());
  }

  /** Is told that the partitions have other sizes. */
  void resized() {
    history = newHistory();
  }

  public FrameProbe probe() {
    return new FrameProbe(files, frames, descriptors, partitions);
  }

  Writers writers() {
    return writers;
  }

  EvictionHistory history() {
    return history;
  }

  /** Makes a claimed page resident in a frame that the caller owns. It stays held exclusively. */
  public void install(CachedFile file, long page, long address, FrameSearch search) {
    descriptors.assign(address, file.id(), page, search.site().node());
    int usage = search.admit(partitions.of(address), address, file.key(page));
    install(file, page, address, partitions.home(search.site()), usage, false);
  }

  /** As {@link #install}, for a new page of a ring, of which the evictor should not hear. */
  public void installUnaccessed(CachedFile file, long page, long address, Site site) {
    descriptors.assign(address, file.id(), page, site.node());
    install(
        file,
        page,
        address,
        partitions.home(site),
        partitions.of(address).evictor().usageOf(Standing.UNPROVEN),
        true);
  }

  /** As {@link #install}, for a page that nobody has accessed yet. */
  public void installAhead(
      CachedFile file, long page, long address, int node, Partition home, Standing standing) {
    Partition partition = partitions.of(address);
    descriptors.assign(address, file.id(), page, node);
    int now = install(
        file,
        page,
        address,
        home,
        partition.evictor().usageOf(standing),
        standing != Standing.FAVOURED);
    // A page that nobody awaits is dated long ago, so that the evictor does not spare it.
    descriptors.set(
        address,
        Field.AHEAD_SINCE,
        (standing == Standing.AWAITED ? now : now - partition.frames()) | 1);
  }

  /** Returns the partition's time. */
  private int install(
      CachedFile file, long page, long address, Partition home, int usage, boolean untouched) {
    Partition partition = partitions.of(address);
    if (file.lsnOffset() >= 0) {
      descriptors.setLsn(address, Math.max(0, frames.getLong(address, file.lsnOffset())));
    }
    file.table().install(page, address, usage, untouched);
    partition.usageChanged(partition.frame(address), 0, usage);
    history.loaded(partition.index());
    enter(file, address, true);
    file.meter().count(partition.counters(), Counter.ALLOCATIONS, 1);
    if (partition.index() != home.index()) {
      file.meter().count(home.counters(), Counter.BORROWED, 1);
    }
    return partition.noteLoad();
  }

  /** Adds a frame to those of a file's group, or takes it out. */
  private void enter(CachedFile file, long address, boolean added) {
    Group group = file.group();
    if (group != null) {
      Partition partition = partitions.of(address);
      if (added) {
        group.addFrame(partition.index(), partition.frame(address));
      } else {
        group.removeFrame(partition.index(), partition.frame(address));
      }
    }
  }

  /** Tells the evictor of a hit on a page that had the given word a moment ago. A lost race loses it. */
  public void touch(CachedFile file, long page, long state, long address) {
    Partition partition = partitions.of(address);
    setUsage(
        file,
        page,
        state,
        afterHit(
            partition,
            partition.frame(address),
            PageState.usage(state),
            file.table().pendingHits(page)),
        address);
  }

  /** As {@link #touch}, for the first access to a page that was loaded ahead. */
  public void touchFirst(CachedFile file, long page, long state, long address, FrameSearch search) {
    search.setSite(partitions.sites().likely());
    setUsage(
        file, page, state, search.admit(partitions.of(address), address, file.key(page)), address);
  }

  /** Tells whether a page with this state was loaded ahead, and no scan has passed it since. */
  public boolean isUnused(CachedFile file, long page, long state) {
    return PageState.isResident(state)
        && PageState.isUntouched(state)
        && descriptors.get(file.table().address(page), Field.AHEAD_SINCE) != 0;
  }

  /**
   * Stops the evictor from sparing a page that was loaded ahead, with no access that it should know of.
   *
   * @param used whether a scan through a ring has read it, or else has ended without it
   */
  public void stopAwaiting(CachedFile file, long page, boolean used) {
    long state = file.table().state(page);
    long address = file.table().address(page);
    if (!PageState.isExclusive(state) && isUnused(file, page, state)) {
      Partition partition = partitions.of(address);
      int usage = partition.evictor().usageOf(Standing.UNPROVEN);
      if (file.table().trySetUsage(page, state, usage, false) != PageState.BUSY) {
        partition.usageChanged(partition.frame(address), PageState.usage(state), usage);
        int since = descriptors.get(address, Field.AHEAD_SINCE);
        descriptors.set(address, Field.AHEAD_SINCE, used ? 0 : (since - partition.frames()) | 1);
      }
    }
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
    if (!PageState.isDirty(state) && !file.isPinned(page) && file.latches().trySeize(page, state)) {
      drop(file, page);
    } else {
      long address = file.table().address(page);
      setUsage(
          file, page, state, partitions.of(address).evictor().usageOf(Standing.DOOMED), address);
    }
  }

  private void setUsage(CachedFile file, long page, long state, int usage, long address) {
    if (file.table().trySetUsage(page, state, usage, true) != PageState.BUSY) {
      Partition partition = partitions.of(address);
      partition.usageChanged(partition.frame(address), PageState.usage(state), usage);
    }
  }

  /**
   * Evicts a clean page if its state is still as found and nothing protects it. The caller then owns the frame.
   *
   * @param taker the group that wants the frame, if any
   */
  boolean tryEvict(FrameProbe victim, @Nullable Group taker, MissCause cause) {
    Group group = victim.file().group();
    Group losing = group == null || group.equals(taker) ? null : group;
    if (victim.file().isPinned(victim.page()) || (losing != null && !losing.tryLeave())) {
      return false;
    }
    try {
      if (!victim.trySeize()) {
        return false;
      }
      if (victim.file().isPinned(victim.page())) { // It was kept just now.
        victim.release();
        return false;
      }
      evict(victim, cause);
      return true;
    } finally {
      if (losing != null) {
        losing.left();
      }
    }
  }

  private void evict(FrameProbe victim, MissCause cause) {
    assert !PageState.isUnwritten(victim.state()) : "invariant 7: only a clean page is evicted";
    if (!PageState.isUntouched(victim.state())) {
      long key = victim.file().key(victim.page());
      history.evicted(key);
      victim.partition().evictor().evicted(key, victim.partition().note(victim.frame()));
    }
    remove(victim.file(), victim.page(), victim.address(), cause);
    victim.file().meter().count(victim.partition().counters(), Counter.EVICTIONS, 1);
  }

  /** Moves a seized page to a frame, and that frame's seized page, if it has one, the other way. */
  public void exchange(FrameProbe page, @Nullable FrameProbe other, long to) {
    long from = page.address();
    frames.exchange(from, to);
    descriptors.exchange(from, to);
    enter(page.file(), from, false);
    if (other != null) {
      enter(other.file(), to, false);
    }
    repoint(page, to);
    if (other != null) {
      repoint(other, from);
    }
  }

  private void repoint(FrameProbe page, long to) {
    page.file().table().setAddress(page.page(), to);
    enter(page.file(), to, true);
    Partition left = partitions.of(page.address());
    Partition joined = partitions.of(to);
    left.usageChanged(page.frame(), PageState.usage(page.state()), 0);
    joined.usageChanged(joined.frame(to), 0, PageState.usage(page.state()));
    if (!left.equals(joined)) {
      joined.setNote(joined.frame(to), 0); // Its times are those of another partition's clock.
    }
    if (PageState.isDirty(page.state())) {
      left.counters().add(Counter.DIRTY, -1);
      joined.counters().add(Counter.DIRTY, 1);
    }
  }

  /** Ends an exclusive hold under which the page was changed. */
  public void releaseChanged(CachedFile file, long page, long address, boolean keepShared) {

    file.dirty().add(page);
    long before = file.latches().releaseExclusive(page, true, keepShared);
    if (!PageState.isDirty(before)) {
      file.meter().countAt(address, Counter.DIRTY, 1);
      writers.dirtied(file, address);
    }
  }

  /** Takes an idle page out of its frame, dirty or not. The caller then owns the frame. */
  private void remove(CachedFile file, long page, long address, MissCause cause) {
    long last = file.remove(page, cause);
    Partition partition = partitions.of(address);
    partition.usageChanged(partition.frame(address), PageState.usage(last), 0);
    enter(file, address, false);
    if (PageState.isDirty(last)) {
      file.meter().count(partition.counters(), Counter.DIRTY, -1);
      file.dirty().settle(page);
    }
    if (PageState.isUntouched(last) && descriptors.get(address, Field.AHEAD_SINCE) != 0) {
      file.meter().count(partition.counters(), Counter.READ_AHEAD_UNUSED, 1);
    }
  }

  /** Takes an idle page out of its frame, dirty or not, and frees the frame. */
  public void drop(CachedFile file, long page) {
    long address = file.table().address(page);
    remove(file, page, address, MissCause.FIRST_TOUCH);
    free(address);
    file.meter().counters().add(Counter.DROPS, 1);
  }

  /** Stops keeping a range of pages, and lets the hands see their frames again. */
  public void unkeep(CachedFile file, long from, long to) {
    files.promises().unkeep(file, from, to);
    PageTable table = file.table();
    for (long page = table.nextPage(from);
        page != PageTable.NONE && page < to;
        page = table.nextPage(page + 1)) {
      long address = table.address(page);
      Partition partition = partitions.of(address);
      partition.kept().set(partition.frame(address), false);
    }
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
