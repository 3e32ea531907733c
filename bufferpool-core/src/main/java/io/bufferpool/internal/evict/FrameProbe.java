package io.bufferpool.internal.evict;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.FileTable;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Span;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.table.PageState;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows a frame back to its page's entry, and remembers what it found there. The descriptor is only a
 * hint, so the entry must point back at the frame; an update by CAS on the remembered state then proves
 * that it still does. Used by one thread.
 */
public final class FrameProbe {
  private final FileTable files;
  private final Frames frames;
  private final Descriptors descriptors;
  private final Partitions partitions;
  private @Nullable CachedFile file;
  private Partition partition;
  private int frame;
  private long address;
  private long page;
  private long state;

  /** Keeps the compiler from dropping the reads of a preload. */
  @SuppressWarnings("UnusedVariable")
  private long preloaded;

  FrameProbe(FileTable files, Frames frames, Descriptors descriptors, Partitions partitions) {
    this.frames = frames;
    this.partition = partitions.get(0);
    this.files = files;
    this.descriptors = descriptors;
    this.partitions = partitions;
  }

  /** Looks at the frame at an address, and tells whether a page is resident in it. */
  public boolean find(long frameAddress) {
    Span span = frames.spanOf(frameAddress);
    return find(partitions.get(span.partition()), span, span.frame(frameAddress));
  }

  /** As {@link #find(long)}, for a frame of a partition. */
  boolean find(Partition holder, int index) {
    return find(holder, holder.spanOf(index), index);
  }

  /** It stores a reference only if that changes, since each store costs a collector's barrier. */
  @SuppressWarnings("ReferenceEquality")
  private boolean find(Partition holder, Span span, int index) {
    if (partition != holder) {
      partition = holder;
    }
    frame = index;
    address = span.address(index);
    long descriptor = span.descriptor(address);
    CachedFile owner = files.get(descriptors.fileIdAt(descriptor));
    if (owner == null) {
      return false;
    }
    if (file != owner) {
      file = owner;
    }
    page = descriptors.pageAt(descriptor);
    state = owner.table().state(page);
    return PageState.isResident(state) && owner.table().address(page) == address;
  }

  /** Begins to fetch the entry of a frame's page. It does not move the probe. */
  void preload(Partition holder, int index) {
    long descriptor = holder.descriptor(index);
    CachedFile owner = files.get(descriptors.fileIdAt(descriptor));
    preloaded += owner == null ? 0 : owner.table().preload(descriptors.pageAt(descriptor));
  }

  /** Looks at the same frame again, and tells whether it still has the same page. */
  boolean findAgain() {
    CachedFile owner = file();
    long before = page;
    return find(partition, frame) && owner.equals(file) && page == before;
  }

  Partition partition() {
    return partition;
  }

  int frame() {
    return frame;
  }

  public CachedFile file() {
    return Objects.requireNonNull(file);
  }

  public long page() {
    return page;
  }

  public long state() {
    return state;
  }

  public long address() {
    return address;
  }

  public boolean isDirty() {
    return PageState.isDirty(state);
  }

  /** Tells whether the page was loaded ahead lately, for a reader who has yet to come. */
  boolean isAwaited() {
    int since =
        PageState.isUntouched(state) ? descriptors.get(address, Descriptors.Field.AHEAD_SINCE) : 0;
    return since != 0 && partition.isRecent(since);
  }

  /** Returns the page's usage, with the hits that are still pending. */
  public int usage() {
    int usage = PageState.usage(state);
    int hits = usage >= Evictor.SATURATED ? 0 : file().table().pendingHits(page);
    return hits == 0 ? usage : partition.evictor().afterHits(frame, usage, hits);
  }

  /** Sets the page's usage if its state is still as found, and tells the evictor. */
  boolean setUsage(int usage) {
    long update = file().table().trySetUsage(page, state, usage, false);
    if (update == PageState.BUSY) {
      return false;
    }
    partition.usageChanged(frame, PageState.usage(state), usage);
    state = update;
    return true;
  }

  /** Marks an unheld page as idle, unless it is already. */
  public boolean markIdle() {
    return file().table().tryMarkIdle(page, state);
  }

  public boolean isHeld() {
    return file().latches().isHeld(page, state, address);
  }

  /** Takes the page exclusively if its state is still as found, and it is neither held nor written. */
  public boolean trySeize() {
    return file().latches().trySeize(page, state);
  }

  /** Tells whether the page must stay: it is pinned, or its group is at its minimum and is not the taker. */
  boolean isProtectedFrom(@Nullable Group taker) {
    Group group = file().group();
    return file().isPinned(page) || (group != null && !group.equals(taker) && group.isAtMinimum());
  }

  /** Lets go of a seized page. */
  public void release() {
    file().latches().releaseExclusive(page);
  }
}
