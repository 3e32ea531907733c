package io.bufferpool.internal.evict;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Empties the frames past the size of a partition that has shrunk. It ranks all pages by their usage, and finds the
 * lowest rank for which there is still room. Pages of that rank or higher move to the remaining frames, in place of
 * colder ones. The rest are evicted. It goes round until every such frame is retired, since pages may be held or in
 * flight.
 */
final class Drain {
  private static final int RANKS = 17;
  private static final int PROTECTED = RANKS - 1;
  private static final int WRITE_RUN = 32;

  /** Waiting for a page bars new holds on it, so each wait is short. */
  private static final long WAIT_NANOS = 5_000_000;

  private final Partition partition;
  private final int end;
  private final Residents residents;
  private final FrameAllocator allocator;
  private final EvictionLoop evicting;
  private final EvictionLoop makingRoom;
  private final FrameProbe page;
  private final FrameProbe colder;
  private int nextColder;
  private @Nullable CachedFile stuckFile;
  private long stuckPage;

  /** Takes a partition that had {@code end} frames. */
  Drain(Partition partition, int end, Residents residents, FrameAllocator allocator) {

    this.partition = partition;
    this.end = end;
    this.residents = residents;

    this.allocator = allocator;
    this.evicting = new EvictionLoop(residents);
    this.makingRoom = new EvictionLoop(residents);
    this.page = evicting.probe();
    this.colder = makingRoom.probe();
  }

  /** Runs to the end, or throws if it has waited for the timeout. */
  void run(Deadline deadline) throws IOException {
    int cutOff = cutOff();
    for (int frame = partition.frames(); frame < end; frame++) {
      if (page.find(partition.address(frame)) && rank(page) > cutOff) {
        empty(frame, cutOff + 1);
      }
    }
    nextColder = 0;
    try (Backoff backoff = new Backoff(deadline)) {
      for (boolean first = true; ; first = false) {
        for (long ready = partition.ready().take();
            ready != Partition.NO_FRAME;
            ready = partition.ready().take()) {
          residents.free(ready);
        }
        for (int frame = partition.frames();
            frame < end && (first || !deadline.hasPassed());
            frame++) {
          if (page.find(partition.address(frame))) {
            if (!first) {
              awaitHolders();
            }
            if (page.find(partition.address(frame))
                && !empty(frame, rank(page) < cutOff ? 0 : Math.min(rank(page), cutOff + 1))) {
              stuckFile = page.file();
              stuckPage = page.page();
            }
          }
        }
        if (partition.isDrained()) {
          return;
        } else if (deadline.hasPassed()) {
          throw stuckFile != null
              ? stuckFile.timeout(stuckPage, deadline)
              : deadline.timeout("a load to end", "Find the store that is stuck");
        }

        backoff.pause();
      }
    }
  }

  private static int rank(FrameProbe probe) {
    return probe.isProtectedFrom(null)
        ? PROTECTED
        : PageState.isUntouched(probe.state()) ? 0 : probe.usage();
  }

  /** Returns the lowest rank of which any pages can stay. */
  private int cutOff() {
    int[] counts = new int[RANKS];
    for (int frame = 0; frame < end; frame++) {
      if (page.find(partition.address(frame))) {
        counts[rank(page)]++;
      }
    }
    int rank = PROTECTED;
    for (int room = partition.frames() - counts[rank]; rank > 0 && room > 0; room -= counts[rank]) {
      rank--;
    }
    return rank;
  }

  /** Lets the present holders of the page finish, though others keep coming. */
  private void awaitHolders() {
    if (PageState.isResident(
        page.file().acquire(page.page(), Access.SEIZE, new Deadline(WAIT_NANOS)))) {
      page.release();
    }
  }

  /**
   * Moves or evicts a frame's page, and tells whether it could.
   *
   * @param above it may take the place of a page whose rank is below this
   */
  private boolean empty(int frame, int above) throws IOException {
    long from = partition.address(frame);
    if (page.isHeld()) {
      return false;
    }
    long to = above > 0 || rank(page) == 0 ? partition.takeFree() : Partition.NO_FRAME;
    while (to == Partition.NO_FRAME && above > 0 && nextColder < partition.frames()) {
      if (colder.find(partition.address(nextColder++))
          && rank(colder) < above
          && evict(makingRoom)) {
        to = colder.address();
      }
    }
    if (to == Partition.NO_FRAME && rank(page) == PROTECTED) {
      to = allocator.takeAnywhere(page.file(), partition);
    }
    boolean emptied = page.find(from) && (to == Partition.NO_FRAME ? evict(evicting) : move(to));
    if (emptied || to != Partition.NO_FRAME) {
      residents.free(emptied ? from : to);
    }
    return emptied;
  }

  private boolean move(long to) {
    if (!page.trySeize()) {
      return false;
    }
    try {
      residents.exchange(page, null, to);
    } finally {
      page.release();
    }
    return true;
  }

  private static boolean evict(EvictionLoop loop) throws IOException {
    return loop.evictFound(null, WRITE_RUN, WriteCause.EVICTION);
  }
}
