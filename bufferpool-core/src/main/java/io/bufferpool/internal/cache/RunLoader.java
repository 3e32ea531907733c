package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.Staging;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Loads adjacent pages in one read, before anyone asks for them. It waits for no page and no frame.
 *
 * <ol>
 *   <li>Claim each entry and get its frame, until a page is present or no frame can be had at once.
 *   <li>Read: straight into the frames if they are adjacent too, else through a staging buffer.
 *   <li>Install each page as untouched, and release it.
 * </ol>
 *
 * <p>On any failure the frames that are left are freed and their claims removed.
 */
public final class RunLoader {
  private static final int MAX_RUN_BYTES = 128 << 10;

  /** A run takes at most this part of the pool. */
  private static final int POOL_DIVISOR = 16;

  private final Frames frames;
  private final Residents residents;
  private final Staging buffers;
  private final int pageSize;
  private final int maxPages;
  private final long timeoutNanos;

  public RunLoader(
      Frames frames, Residents residents, int pageSize, int frameCount, long timeoutNanos) {
    this.frames = frames;
    this.residents = residents;
    this.pageSize = pageSize;
    this.timeoutNanos = timeoutNanos;
    this.maxPages = Math.max(1, Math.min(MAX_RUN_BYTES / pageSize, frameCount / POOL_DIVISOR));
    this.buffers = Staging.forRuns(maxPages * pageSize);
  }

  /** Returns the most pages that one read takes. */
  public int maxPages() {
    return maxPages;
  }

  /** Loads pages from {@code first}, short of {@code end}, and returns how many. */
  public int load(
      CachedFile file, long first, long end, Site site, FrameSupply supply, Standing standing)
      throws IOException {
    file.durability().check();
    long[] addresses = new long[(int) Math.max(0, Math.min(maxPages, end - first))];
    Arrays.fill(addresses, Partition.NO_FRAME);
    Deadline noWait = new Deadline(0);
    int claimed = 0;
    int done = 0;
    try {
      int pages = 0;
      while (pages < addresses.length && file.mayHold(first + pages) && file.claim(first + pages)) {
        claimed++;
        if (!file.mayHold(first + pages)
            || (addresses[pages] = supply.take(file, first + pages, site, noWait))
                == Partition.NO_FRAME) {
          break;
        }
        pages++;
      }
      if (pages > 0) {
        read(file, first, addresses, pages);
      }
      while (done < pages) {
        long page = first + done;

        residents.installAhead(file, page, addresses[done], site, standing);
        done++;
        file.latches().releaseExclusive(page);
      }
      file.count(residents.partitions().home(site).counters(), Counter.READ_AHEAD, pages);
      return pages;
    } finally {
      for (; done < claimed; done++) {
        if (addresses[done] != Partition.NO_FRAME) {
          residents.free(addresses[done]);
        }
        file.latches().remove(first + done);
      }
    }
  }

  private void read(CachedFile file, long first, long[] addresses, int pages) throws IOException {
    if (areAdjacent(addresses, pages)) {
      file.read(first, frames.view(addresses[0], pages));
      return;
    }
    ByteBuffer buffer = buffers.take(new Deadline(timeoutNanos));
    try {
      file.read(first, buffer.limit(pages * pageSize));
      for (int index = 0; index < pages; index++) {
        frames.copyIn(addresses[index], buffer, index * pageSize);
      }
    } finally {
      buffers.giveBack(buffer);
    }
  }

  private boolean areAdjacent(long[] addresses, int pages) {
    for (int index = 1; index < pages; index++) {
      if (addresses[index] != addresses[index - 1] + pageSize) {
        return false;
      }
    }
    return true; // Descriptors lie between any two segments' frames.
  }

  /** Gives its buffers up. No load may be in flight. */
  public void close() {
    buffers.close();
  }
}
