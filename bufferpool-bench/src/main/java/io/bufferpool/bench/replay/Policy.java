package io.bufferpool.bench.replay;

import io.bufferpool.bench.trace.Trace;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/** A replacement rule that a trace can be replayed through. */
interface Policy {
  /** Accesses between two reports of progress. */
  int PROGRESS_STEP = 1 << 16;

  /** Returns its name on the command line and in reports. */
  String label();

  /**
   * Replays a whole trace from a cold start, and returns the number of hits.
   *
   * @param progress is given counts of accesses as they are done
   */
  long hits(Trace trace, int frames, LongConsumer progress) throws IOException;

  /** What a replay gave. The pages written are those that were dirty at their eviction, if the rule knows of that. */
  record Counts(long hits, OptionalLong pagesWritten) {}

  /** As {@link #hits}, with the writes too. */
  default Counts replay(Trace trace, int frames, LongConsumer progress) throws IOException {
    return new Counts(hits(trace, frames, progress), OptionalLong.empty());
  }
}
