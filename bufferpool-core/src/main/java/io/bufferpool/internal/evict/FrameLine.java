package io.bufferpool.internal.evict;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.WaitLines;
import java.io.IOException;

/**
 * Where misses wait while every frame is held. Releasing a page wakes nobody, so the first in line
 * looks again at growing intervals. Newcomers may overtake it until it has waited a millisecond.
 */
final class FrameLine {
  private static final long THE_LINE = 0;

  private final WaitLines lines = new WaitLines();
  private volatile boolean starving;

  /** One look for a frame. */
  interface Attempt {
    /** Returns a frame or {@link Partition#NO_FRAME}, and runs {@code beforeWrite} before any I/O. */
    long take(Runnable beforeWrite) throws IOException;
  }

  /** Tells whether newcomers must join the line without a look of their own. */
  boolean isStarving() {
    return starving;
  }

  /** Returns a frame, or {@link Partition#NO_FRAME} at the deadline or once the file is closing. */
  long take(CachedFile file, Deadline deadline, Attempt attempt) throws IOException {
    long address = Partition.NO_FRAME;
    if (!deadline.isTry()) {
      file.meter().countHere(Counter.FRAME_WAITS, 1);
    }
    try (WaitLines.Place place = lines.place(THE_LINE, deadline)) {
      try {
        while (address == Partition.NO_FRAME
            && !deadline.hasPassed()
            && !file.extent().isClosing()) {
          if (!place.takeTurn()) {
            place.pause();
          } else if ((address = attempt.take(() -> leave(place))) == Partition.NO_FRAME
              && place
                  .takeTurn()) { // Also after a write of its own, which may have failed at once.
            starving = place.isStarving();
            place.pause();
          }
        }
        return address;
      } finally {
        leave(place);
      }
    }
  }

  /** Leaves the line, if in it. Nobody waits behind a thread that is waiting for a store. */
  private void leave(WaitLines.Place place) {
    if (place.isFirst()) {
      starving = false;
    }
    place.leave();
  }
}
