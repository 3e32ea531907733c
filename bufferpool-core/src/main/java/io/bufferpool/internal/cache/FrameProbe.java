package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.FileTable;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.support.Deadline;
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
  private final Descriptors descriptors;
  private final Partitions partitions;
  private @Nullable CachedFile file;
  private long address;
  private long page;
  private long state;

  FrameProbe(FileTable files, Descriptors descriptors, Partitions partitions) {
    this.files = files;
    this.descriptors = descriptors;
    this.partitions = partitions;
  }

  /** Looks at a frame, and tells whether a page is resident in it. */
  public boolean find(long address) {
    this.address = address;
    CachedFile owner = files.get(descriptors.fileId(address));
    if (owner == null) {
      return false;
    }
    file = owner;
    page = descriptors.page(address);
    state = owner.table().state(page);
    return PageState.isResident(state) && owner.table().address(page) == address;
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

  long address() {
    return address;
  }

  public boolean isDirty() {
    return PageState.isDirty(state);
  }

  /** Tells whether the page was loaded ahead lately, for a reader who has yet to come. */
  boolean isAwaited() {
    int since =
        PageState.isUntouched(state) ? descriptors.get(address, Descriptors.Field.AHEAD_SINCE) : 0;
    return since != 0 && partitions.of(address).isRecent(since);
  }

  /** Returns the page's usage, with the hits that are still pending. */
  public int usage() {
    int usage = PageState.usage(state);
    int hits = usage >= Evictor.SATURATED ? 0 : file().table().pendingHits(page);
    if (hits == 0) {
      return usage;
    }
    Partition partition = partitions.of(address);
    return partition.evictor().afterHits(partition.frame(address), usage, hits);
  }

  /** Sets the page's usage if its state is still as found, and tells the evictor. */
  boolean setUsage(int usage) {
    long update = file().table().trySetUsage(page, state, usage, false);
    if (update == PageState.BUSY) {
      return false;
    }
    partitions.of(address).usageChanged(address, PageState.usage(state), usage);
    state = update;
    return true;
  }

  /** Marks an unheld page as idle, unless it is already. */
  boolean markIdle() {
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

  void awaitWrite(Deadline deadline) {
    file().awaitWrite(page, deadline);
  }

  /** Lets go of a seized page. */
  void release() {
    file().latches().releaseExclusive(page);
  }
}
