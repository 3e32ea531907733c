package io.bufferpool.internal.cache;

import io.bufferpool.PoolExhaustedException;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import java.io.IOException;

/**
 * The miss path.
 *
 * <ol>
 *   <li>Claim the page's entry. Whoever loses that race waits on the entry, so there is one load.
 *   <li>Check that the page is still inside the file, and the file open.
 *   <li>Get a frame, and read into it.
 *   <li>Install the frame, held exclusively.
 * </ol>
 *
 * <p>On any failure the frame is freed and the claim removed, and a waiter tries in its turn.
 */
public final class PageLoader {
  private static final long AT_END = -1;

  private final Frames frames;
  private final Partitions partitions;
  private final FrameAllocator source;
  private final Residents residents;

  public PageLoader(
      Frames frames, Partitions partitions, FrameAllocator source, Residents residents) {
    this.frames = frames;
    this.partitions = partitions;
    this.source = source;
    this.residents = residents;
  }

  /**
   * Loads an absent page, and leaves it held exclusively. Returns false if the
   * caller should look again: another thread came first, or the page may not be held any more.
   *
   * @param read false to zero the frame instead; the caller must then mark the page dirty
   * @throws PoolExhaustedException if no frame was found by the deadline
   */
  public boolean load(CachedFile file, long page, boolean read, Deadline deadline)
      throws IOException {
    Site site = partitions.sites().current();
    if (!file.claim(page)) {
      return false;
    }
    long address = Partition.NO_FRAME;
    boolean installed = false;
    try {
      if (!file.mayHold(page)) {
        return false;
      }
      address = takeFrame(file, page, site, source::take, deadline);
      if (read) {
        file.read(page, frames.view(address, 1));
      } else {
        frames.zero(address);
      }
      residents.install(file, page, address, site);
      installed = true;
      file.count(partitions.home(site).counters(), Counter.MISSES, read ? 1 : 0);
      return true;
    } finally {
      if (!installed) {
        if (address != Partition.NO_FRAME) {
          residents.free(address);
        }
        file.latches().remove(page);
      }
    }
  }

  /**
   * Adds a zeroed page at the end, held exclusively, and returns its number.
   *
   * @param accessed whether the evictor should count this as an access
   */
  public long allocate(CachedFile file, FrameSupply supply, boolean accessed, Deadline deadline)
      throws IOException {
    return grow(file, AT_END, 0, supply, accessed, deadline);
  }

  /**
   * Grows the file to a length that ends in a page, which is then zeroed and held exclusively.
   * Returns false, having done nothing, if the file has that page already.
   */
  public boolean extend(CachedFile file, long page, long length, Deadline deadline)
      throws IOException {
    return grow(file, page, length, source::take, true, deadline) == page;
  }

  /** The frame comes first, so that a failure leaves the file as it was. */
  private long grow(
      CachedFile file,
      long wanted,
      long length,
      FrameSupply supply,
      boolean accessed,
      Deadline deadline)
      throws IOException {
    Site site = partitions.sites().current();
    long address = takeFrame(file, Math.max(wanted, file.pageCount()), site, supply, deadline);
    boolean installed = false;
    try {
      frames.zero(address);
      deadline.lock(file.shapeLock(), "another change of the file's length");
      try {
        long page = wanted == AT_END ? file.pageCount() : wanted;
        if (page < file.pageCount()) {
          return AT_END;
        }
        claimPastEnd(file, page, deadline);
        if (accessed) {
          residents.install(file, page, address, site);
        } else {
          residents.installAhead(file, page, address, site, Standing.UNPROVEN);
        }
        installed = true;
        file.grow(wanted == AT_END ? file.endOf(page) : length);
        return page;
      } finally {
        file.shapeLock().unlock();
      }
    } finally {
      if (!installed && !frames.isClosed()) {
        residents.free(address);
      }
    }
  }

  private static void claimPastEnd(CachedFile file, long page, Deadline deadline)
      throws IOException {
    if (file.isClosing()) {
      throw file.closed();
    }
    file.checkAddressable(page);

    // A load that raced with a truncation can have this entry for a moment, and then backs off.
    if (!Backoff.until(() -> file.claim(page), deadline)) {
      throw file.timeout(page, deadline);
    }
  }

  private long takeFrame(
      CachedFile file, long page, Site site, FrameSupply supply, Deadline deadline)
      throws IOException {
    file.durability().check(); // A file that can never be written must not gain frames.
    long address = supply.take(file, page, site, deadline);
    if (address != Partition.NO_FRAME) {
      return address;
    }
    if (file.isClosing()) {
      throw file.closed();
    }
    throw file.exhausted(page, deadline, source.frames());
  }
}
