package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.FrameInfo;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.Audit.Violation;
import java.io.IOException;

/** Checks that a pool which nobody calls any more has lost no frame and no latch. */
final class Leaks {
  private static final long FIRST_WAIT_NANOS = 100_000;
  private static final long LONGEST_WAIT_NANOS = 30_000_000_000L;

  private Leaks() {}

  /** Gives background work time to end, and then abandons the files. */
  static void check(BufferPool pool) throws IOException {
    for (long wait = FIRST_WAIT_NANOS; ; wait *= 2) {
      long unheld = pool.inspect().filter(frame -> !frame.held()).count();
      int free = pool.stats().freeFrames();
      if (free + unheld == pool.frames()) {
        break;
      } else if (wait > LONGEST_WAIT_NANOS) {
        throw new Violation("not every frame is free or has an unheld page: frames=" + pool.frames()
            + ", free=" + free + ", unheld=" + unheld + ", held="
            + pool.inspect().filter(FrameInfo::held).count());
      }
      Crew.self().pause(wait);
    }
    for (PagedFile file : pool.files()) {
      file.abandon(); // Times out on a page that is still loading or being written.
    }
    if (pool.stats().freeFrames() != pool.frames()) {
      throw new Violation("frames are missing after every file has closed: frames=" + pool.frames()
          + ", free=" + pool.stats().freeFrames());
    }
  }
}
