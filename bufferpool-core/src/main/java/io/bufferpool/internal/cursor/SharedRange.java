package io.bufferpool.internal.cursor;

import io.bufferpool.PageScan;
import io.bufferpool.ParallelScan;
import io.bufferpool.internal.evict.Partitions;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.load.Pages;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Deals the pages of a parallel scan to its workers. It sorts the resident ones by node once, at the start, so that
 * each page is dealt once wherever it moves.
 */
public final class SharedRange implements ParallelScan {
  /** Small, so that workers end together and few pages are visited from afar. */
  private static final int RESIDENT_BATCH = 16;

  private static final int MIN_RUN = 16;
  private static final int MAX_RUN = 1024;
  private static final int RUNS = 64;

  private final Supplier<Entrance> entrances;
  private final Partitions partitions;
  private final long count;
  private final long end;
  private final long[] resident;

  // Guarded by this.
  private final Map<Integer, Queue<Pages>> byNode = new TreeMap<>();
  private final Queue<Pages> givenBack = new ArrayDeque<>();
  private long nextAbsent;
  private int nextResident;

  /** Makes one whose workers each get their entrance from a supplier, on their own threads. */
  public SharedRange(Supplier<Entrance> entrances, Partitions partitions, long from, long to) {
    this.entrances = entrances;
    this.partitions = partitions;
    this.count = to - from;
    this.end = to;
    this.nextAbsent = from;
    CachedFile file = entrances.get().file;
    PageTable table = file.table();
    boolean everywhere = file.options().nodeCopies() && file.homeNode() >= 0;
    LongStream.Builder all = LongStream.builder();
    Map<Integer, LongStream.Builder> lists = new TreeMap<>();
    for (long page = table.nextPage(from);
        page != PageTable.NONE && page < to && !everywhere;
        page = table.nextPage(page + 1)) {
      if (PageState.isResident(table.state(page))) {
        all.add(page);
        lists
            .computeIfAbsent(
                partitions.of(table.address(page)).node(), node -> LongStream.builder())
            .add(page);
      }
    }
    resident = all.build().toArray();
    lists.forEach((node, list) -> {
      long[] pages = list.build().toArray();
      Queue<Pages> batches = new ArrayDeque<>();
      for (int first = 0; first < pages.length; first += RESIDENT_BATCH) {
        batches.add(Pages.list(
            Arrays.copyOfRange(pages, first, Math.min(pages.length, first + RESIDENT_BATCH))));
      }
      byNode.put(node, batches);
    });
  }

  @Override
  public PageScan join() {
    Entrance entrance = entrances.get();
    entrance.checkOpen();
    return new Scan(entrance, this, count);
  }

  /** Returns the calling thread's next pages, or null if none are left. */
  @Nullable
  Pages take() {
    return take(partitions.nodeOfCaller());
  }

  private synchronized @Nullable Pages take(int node) {
    Queue<Pages> own = byNode.get(node);
    if (own != null && !own.isEmpty()) {
      return own.remove();
    }
    while (nextResident < resident.length && resident[nextResident] == nextAbsent) {
      nextResident++;
      nextAbsent++;
    }
    if (nextAbsent < end) {
      long first = nextAbsent;
      nextAbsent = Math.min(
          first + Math.max(MIN_RUN, Math.min(MAX_RUN, count / RUNS)),
          nextResident < resident.length ? resident[nextResident] : end);
      return Pages.range(first, nextAbsent);
    }
    return givenBack.isEmpty()
        ? byNode.values().stream()
            .max(Comparator.comparingInt(Queue::size))
            .map(Queue::poll)
            .orElse(null)
        : givenBack.remove();
  }

  synchronized void giveBack(Pages pages) {
    givenBack.add(pages);
  }
}
