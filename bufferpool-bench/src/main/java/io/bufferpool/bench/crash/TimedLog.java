package io.bufferpool.bench.crash;

import io.bufferpool.WriteAheadLog;
import java.io.IOException;
import java.util.SplittableRandom;

/**
 * Lets other threads in around the choice of a redo point, and makes a flush take simulated time. The time passes
 * before the flush and not in the log's store, since the log holds a lock of the JDK's there.
 */
record TimedLog(WriteAheadLog log, SplittableRandom random, long usualNanos)
    implements WriteAheadLog {
  @Override
  public long currentLsn() {
    long lsn = log.currentLsn();
    Crew.dawdle(random);
    return lsn;
  }

  @Override
  public long durableLsn() {
    return log.durableLsn();
  }

  @Override
  public void flushTo(long lsn) throws IOException {
    if (lsn > log.durableLsn()) {
      Crew.self().pause(random.nextLong(2 * usualNanos));
    }
    log.flushTo(lsn);
  }
}
