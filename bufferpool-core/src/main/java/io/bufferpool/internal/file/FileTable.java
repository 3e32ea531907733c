package io.bufferpool.internal.file;

import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.internal.io.IoSystem;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.table.FlatBudget;
import io.bufferpool.internal.table.Latches;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.ReaderSlots;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The open files by id, which is how a frame's descriptor names its file. */
public final class FileTable {
  private final FlatBudget budget;
  private final Promises promises;
  private final ReaderSlots slots;
  private final Frames frames;
  private final IoSystem io;
  private final Ledger ledger;
  private final HoldTracker holds;
  private final boolean hasLog;
  private final long timeoutNanos;
  private final BitSet usedIds = new BitSet();

  private long opened;
  private volatile AtomicReferenceArray<@Nullable CachedFile> files =
      new AtomicReferenceArray<>(16);

  public FileTable(
      FlatBudget budget,
      Promises promises,
      ReaderSlots slots,
      Frames frames,
      IoSystem io,
      Ledger ledger,
      HoldTracker holds,
      boolean hasLog,
      long timeoutNanos) {
    this.budget = budget;
    this.promises = promises;
    this.slots = slots;
    this.frames = frames;
    this.io = io;
    this.ledger = ledger;
    this.holds = holds;
    this.hasLog = hasLog;
    this.timeoutNanos = timeoutNanos;
    usedIds.set(Descriptors.NO_FILE);
  }

  public Promises promises() {
    return promises;
  }

  /** Returns the file that has an id now, or null. */
  public @Nullable CachedFile get(int id) {
    var current = files;
    return id < current.length() ? current.get(id) : null;
  }

  /**
   * Adds a file, with a copy for each further node if its options ask for that.
   *
   * @param nodes those that have partitions
   */
  public synchronized CachedFile add(
      PageStore store, long size, FileOptions options, @Nullable Group group, List<Integer> nodes) {
    List<Integer> homes = options.nodeCopies() && nodes.size() > 1
        ? nodes
        : List.of(options.node().orElse(-1));
    List<CachedFile> all = new ArrayList<>();
    try {
      for (int home : homes) {
        all.add(add(all.isEmpty() ? null : all.get(0), home, store, size, options, group));
      }
    } catch (RuntimeException | Error e) {
      all.forEach(this::remove);
      throw e;
    }
    all.get(0).setCopies(all);
    return all.get(0);
  }

  private CachedFile add(
      @Nullable CachedFile original,
      int home,
      PageStore store,
      long size,
      FileOptions options,
      @Nullable Group group) {
    int id = usedIds.nextClearBit(0);
    if (id == files.length()) {
      var larger = new AtomicReferenceArray<@Nullable CachedFile>(2 * id);
      for (int i = 0; i < id; i++) {
        larger.set(i, files.get(i));
      }
      files = larger;
    }
    Latches latches = new Latches(new PageTable(budget, frames.spanOf(0, 0).base()), slots);
    CachedFile file = new CachedFile(
        id,
        ++opened,
        original,
        home,
        store,
        size,
        options,
        group,
        latches,
        io,
        ledger,
        holds,
        frames.pageSize(),
        hasLog && !options.unlogged(),
        timeoutNanos);

    if (group != null) {
      group.join(file);
    }
    file.io().countDepth(1);
    files.set(id, file);
    usedIds.set(id);
    return file;
  }

  /** Returns the files that are open now, by id. */
  public List<CachedFile> list() {
    return IntStream.range(0, files.length())
        .mapToObj(this::get)
        .flatMap(Stream::ofNullable)
        .toList();
  }

  /** Forgets a file that has no resident pages, with its copies. */
  public synchronized void remove(CachedFile file) {
    file.copies().stream().skip(1).forEach(this::remove);
    file.io().countDepth(-1);
    promises.unkeep(file, 0, Long.MAX_VALUE);
    promises.removeFromSets(file, Long.MAX_VALUE);
    Group group = file.group();
    if (group != null) {
      group.leave(file);
    }
    files.set(file.id(), null);
    usedIds.clear(file.id());
    file.table().close();
  }
}
