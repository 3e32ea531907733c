package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.FileTable;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.EvictionHistory;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.StateWord;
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
    return new FrameProbe(files, descriptors);
  }

  EvictionHistory history() {
    return history;
  }

  /** Makes a claimed page resident in a frame that the caller owns. It stays held exclusively. */
  public void install(CachedFile file, long[] chunk, long page, long address, Site site) {
    install(
        file, chunk, page, address, site, StateWord.withUsage(0, admit(file, page, address, site)));
  }

  /** As {@link #install}, for a page that nobody has accessed yet. */
  public void installAhead(
      CachedFile file, long[] chunk, long page, long address, Site site, Standing standing) {
    long untouched = standing == Standing.FAVOURED ? 0 : StateWord.UNTOUCHED;
    int usage = partitions.of(address).evictor().usageOf(standing);
    install(file, chunk, page, address, site, StateWord.withUsage(untouched, usage));
  }

  private void install(
      CachedFile file, long[] chunk, long page, long address, Site site, long bits) {
    Partition partition = partitions.of(address);
    descriptors.assign(address, file.id(), page);
    descriptors.set(address, Descriptors.Field.STREAK_NODE, site.node());
    file.table().install(chunk, page, address, bits);
    partition.usageChanged(address, 0, StateWord.usage(bits));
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
  public void touch(CachedFile file, long[] chunk, long page, long state, long address) {
    Partition partition = partitions.of(address);
    int usage = (state & StateWord.UNTOUCHED) != 0
        ? admit(file, page, address, partitions.sites().likely())
        : partition.evictor().hit(partition.frame(address), StateWord.usage(state));
    setUsage(file, chunk, page, state, usage, address);
  }

  /** Frees a page's frame if it is clean and unheld, and else makes it the evictor's first choice. */
  public void dismiss(CachedFile file, long page) {
    long[] chunk = file.table().chunk(page);
    long state = chunk == null
        ? StateWord.ABSENT
        : StateWord.getVolatile(chunk, file.table().slot(page));
    if (chunk == null || !StateWord.isResident(state) || (state & StateWord.EXCLUSIVE) != 0) {
      return;
    }
    if ((state & StateWord.DIRTY) == 0 && file.latches().trySeize(chunk, page, state)) {
      drop(file, chunk, page);
    } else {
      long address = PageTable.address(chunk, file.table().slot(page));
      setUsage(
          file,
          chunk,
          page,
          state,
          partitions.of(address).evictor().usageOf(Standing.DOOMED),
          address);
    }
  }

  private void setUsage(
      CachedFile file, long[] chunk, long page, long state, int usage, long address) {
    long update = StateWord.withUsage(state & ~(StateWord.IDLE | StateWord.UNTOUCHED), usage);
    if (update != state && StateWord.compareAndSet(chunk, file.table().slot(page), state, update)) {
      partitions.of(address).usageChanged(address, StateWord.usage(state), usage);
    }
  }

  /** Takes a seized, clean page out of its frame to make room. The caller then owns the frame. */
  public void evict(FrameProbe victim) {
    if ((victim.state() & StateWord.UNTOUCHED) == 0) {
      long key = victim.file().key(victim.page());
      history.evicted(key);
      partitions.of(victim.address()).evictor().evicted(key, StateWord.usage(victim.state()));
    }
    long address = remove(victim.file(), victim.chunk(), victim.page());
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
    PageTable.setAddress(page.chunk(), page.file().table().slot(page.page()), to);
    Partition left = partitions.of(page.address());
    Partition joined = partitions.of(to);
    left.usageChanged(page.address(), StateWord.usage(page.state()), 0);
    joined.usageChanged(to, 0, StateWord.usage(page.state()));
    if ((page.state() & StateWord.DIRTY) != 0) {
      left.counters().add(Counter.DIRTY, -1);
      joined.counters().add(Counter.DIRTY, 1);
    }
  }

  /** Ends an exclusive hold under which the page was changed; {@code readers} is 0 or 1. */
  public void releaseChanged(CachedFile file, long[] chunk, long page, long address, int readers) {

    long before = file.latches().releaseExclusive(chunk, page, StateWord.DIRTY + readers);
    if ((before & StateWord.DIRTY) == 0) {
      file.countAt(address, Counter.DIRTY, 1);
      partitions.of(address).noteDirtied();
    }
  }

  /** Takes an idle page out of its frame, dirty or not. The caller then owns the frame. */
  private long remove(CachedFile file, long[] chunk, long page) {
    long address = PageTable.address(chunk, file.table().slot(page));
    long last = file.latches().remove(chunk, page);
    Partition partition = partitions.of(address);
    partition.usageChanged(address, StateWord.usage(last), 0);
    if ((last & StateWord.DIRTY) != 0) {
      file.count(partition.counters(), Counter.DIRTY, -1);
    }
    return address;
  }

  /** Takes an idle page out of its frame, dirty or not, and frees the frame. */
  public void drop(CachedFile file, long[] chunk, long page) {
    free(remove(file, chunk, page));
  }

  /** Frees a frame that the caller owns. */
  public void free(long address) {
    partitions.of(address).giveBack(address);
  }

  Partitions partitions() {
    return partitions;
  }
}
