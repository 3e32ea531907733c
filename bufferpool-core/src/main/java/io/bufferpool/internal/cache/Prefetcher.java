package io.bufferpool.internal.cache;

import io.bufferpool.Placement;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import java.util.Arrays;

/** Loads pages that the user names before they are needed. */
public final class Prefetcher {
  private static final System.Logger LOG = System.getLogger("io.bufferpool");

  private final RunLoader runs;
  private final FrameAllocator source;
  private final Partitions partitions;
  private final Workers workers;
  private final int frameCount;

  public Prefetcher(
      RunLoader runs,
      FrameAllocator source,
      Partitions partitions,
      Workers workers,
      int frameCount) {
    this.runs = runs;
    this.source = source;
    this.partitions = partitions;
    this.workers = workers;
    this.frameCount = frameCount;
  }

  /** Loads a range in the background, for the calling thread's node. */
  public void prefetch(CachedFile file, long from, long to) {
    Site site = partitions.sites().current();
    inBackground(
        file,
        () -> loadRange(file, from, bounded(from, to), site, source::take, Standing.UNPROVEN));
  }

  /** Loads pages, given in an array that it may keep, in the background. */
  public void prefetch(CachedFile file, long[] pages) {
    Site site = partitions.sites().current();
    inBackground(file, () -> {
      loadSorted(
          file,
          Arrays.stream(pages).sorted().distinct().limit(frameCount).toArray(),
          site,
          source::take);
    });
  }

  /** Loads a file from its start, and returns how many pages that took. */
  public long prewarm(CachedFile file, Placement placement) throws IOException {
    FrameSupply supply =
        (f, page, site, deadline) -> source.take(f, page, site, placement, deadline);
    return loadRange(
        file,
        0,
        bounded(0, file.pageCount()),
        partitions.sites().current(),
        supply,
        Standing.FAVOURED);
  }

  /** Loads pages that are given in order, adjacent ones together, and returns how many. */
  long loadSorted(CachedFile file, long[] pages, Site site, FrameSupply supply) throws IOException {
    long loaded = 0;
    for (int first = 0, last = 0; first < pages.length && !file.isClosing(); first = ++last) {
      while (last + 1 < pages.length && pages[last + 1] <= pages[last] + 1) {
        last++;
      }
      loaded += loadRange(file, pages[first], pages[last] + 1, site, supply, Standing.UNPROVEN);
    }
    return loaded;
  }

  private long loadRange(
      CachedFile file, long from, long to, Site site, FrameSupply supply, Standing standing)
      throws IOException {
    long loaded = 0;
    for (long page = from; page < to && file.mayHold(page); ) {
      boolean absent = PageState.isAbsent(file.table().state(page));
      int pages = absent ? runs.load(file, page, to, site, supply, standing) : 0;
      loaded += pages;
      page += Math.max(1, pages);
    }
    return loaded;
  }

  /** More than the pool holds would only evict itself. */
  private long bounded(long from, long to) {
    return from + Math.min(to - from, frameCount);
  }

  /** A prefetch is a hint: whoever asks for a page that failed meets the failure again. */
  private void inBackground(CachedFile file, Failures.Step load) {
    workers.offer(() -> {
      try {
        load.run();
      } catch (IOException | RuntimeException e) {
        LOG.log(System.Logger.Level.DEBUG, () -> "A prefetch of " + file + " failed", e);
      }
    });
  }

  public RunLoader runs() {
    return runs;
  }
}
