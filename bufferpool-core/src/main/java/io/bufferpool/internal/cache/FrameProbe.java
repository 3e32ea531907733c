package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.FileTable;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.LatchWait;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.StateWord;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows a frame back to its page's entry, and remembers what it found there. The descriptor is
 * only a hint, so the entry must point back at the frame; an update by CAS on the remembered word
 * then proves that it still does. Used by one thread.
 */
public final class FrameProbe {
  private static final long[] NO_CHUNK = new long[0];

  private final FileTable files;
  private final Descriptors descriptors;

  private @Nullable CachedFile file;
  private long[] chunk = NO_CHUNK;
  private long address;
  private long page;
  private int slot;
  private long state;

  FrameProbe(FileTable files, Descriptors descriptors) {
    this.files = files;
    this.descriptors = descriptors;
  }

  /** Looks at a frame, and tells whether a page is resident in it. */
  public boolean find(long address) {
    this.address = address;
    CachedFile owner = files.get(descriptors.fileId(address));
    page = descriptors.page(address);
    long[] entries = owner == null ? null : owner.table().chunk(page);
    if (owner == null || entries == null) {
      return false;
    }
    file = owner;
    chunk = entries;
    slot = owner.table().slot(page);
    state = StateWord.getVolatile(entries, slot);
    return StateWord.isResident(state) && PageTable.address(entries, slot) == address;
  }

  public CachedFile file() {
    return Objects.requireNonNull(file);
  }

  public long[] chunk() {
    return chunk;
  }

  public long page() {
    return page;
  }

  public long state() {
    return state;
  }

  /** Sets the page's usage if its word is still as found. */
  boolean setUsage(int usage) {
    return replace(StateWord.withUsage(state, usage));
  }

  /** Marks an unheld page as idle, unless it is already. */
  boolean markIdle() {
    return (state & (StateWord.IDLE | StateWord.EXCLUSIVE)) == 0 && replace(state | StateWord.IDLE);
  }

  long address() {
    return address;
  }

  public boolean isHeld() {
    return file().latches().isHeld(page, state, address);
  }

  /** Takes the page exclusively if its word is still as found, and it is neither held nor written. */
  public boolean trySeize() {
    return file().latches().trySeize(chunk, page, state);
  }

  void awaitWrite(Deadline deadline) {
    LatchWait.awaitWrite(chunk, slot, deadline);
  }

  /** Lets go of a seized page. */
  void release() {
    file().latches().releaseExclusive(chunk, page, 0);
  }

  private boolean replace(long update) {
    if (!StateWord.compareAndSet(chunk, slot, state, update)) {
      return false;
    }
    state = update;
    return true;
  }
}
