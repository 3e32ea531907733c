package io.bufferpool.internal.file;

import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.Placement;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.table.DirectoryBudget;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.ReaderSlots;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The open files by id, which is how a frame's descriptor names its file. */
public final class FileTable {
  /** Flat directory slots for each frame: enough for files hundreds of times the pool's size. */
  private static final int DIRECTORY_SLOTS_PER_FRAME = 4;

  private static final int MIN_DIRECTORY_SLOTS = 1 << 15;

  /** A file of up to this many times the pool's size is never starved of slots by larger ones. */
  private static final long MODEST_FILE_POOLS = 8;

  private final Context context;
  private final DirectoryBudget directoryBudget;
  private final BitSet usedIds = new BitSet();
  private long opened;
  private volatile AtomicReferenceArray<@Nullable CachedFile> files =
      new AtomicReferenceArray<>(16);

  /** What all of a pool's files have in common. */
  public record Context(
      int pageShift,
      int frames,
      ReaderSlots slots,
      Ledger ledger,
      Placement placement,
      boolean hasLog,
      @Nullable HoldTracker holds) {}

  public FileTable(Context context) {
    this.context = context;
    // Twice, because a directory's length is rounded up to a power of two.
    this.directoryBudget = new DirectoryBudget(
        MIN_DIRECTORY_SLOTS + (long) context.frames() * DIRECTORY_SLOTS_PER_FRAME,
        (2 * MODEST_FILE_POOLS * context.frames()) >> PageTable.chunkShiftFor(context.pageShift()));
    usedIds.set(Descriptors.NO_FILE);
  }

  /** Returns the file that has an id now, or null. */
  public @Nullable CachedFile get(int id) {
    var current = files;
    return id < current.length() ? current.get(id) : null;
  }

  public synchronized CachedFile add(PageStore store, long size, FileOptions options) {
    int id = usedIds.nextClearBit(0);
    if (id == files.length()) {
      var larger = new AtomicReferenceArray<@Nullable CachedFile>(2 * id);
      for (int i = 0; i < id; i++) {
        larger.set(i, files.get(i));
      }
      files = larger;
    }
    PageTable table = new PageTable(PageTable.chunkShiftFor(context.pageShift()), directoryBudget);
    CachedFile file = new CachedFile(id, ++opened, store, size, options, table, context);
    files.set(id, file);
    usedIds.set(id);
    return file;
  }

  /** Forgets a file that has no resident pages. */
  public synchronized void remove(CachedFile file) {
    files.set(file.id(), null);
    usedIds.clear(file.id());
    file.table().close();
  }
}
