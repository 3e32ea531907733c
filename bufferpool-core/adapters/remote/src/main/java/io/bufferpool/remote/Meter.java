package io.bufferpool.remote;

import java.util.concurrent.atomic.LongAdder;

/** Adds up a {@link ReadStats} from many threads. A start is a reading of {@link System#nanoTime}. */
final class Meter {
  private final LongAdder count = new LongAdder();
  private final LongAdder failures = new LongAdder();
  private final LongAdder bytes = new LongAdder();
  private final LongAdder nanos = new LongAdder();

  void succeeded(long start, long delivered) {
    bytes.add(delivered);
    ended(start);
  }

  void failed(long start) {
    failures.increment();
    ended(start);
  }

  private void ended(long start) {
    count.increment();
    nanos.add(System.nanoTime() - start);
  }

  ReadStats snapshot() {
    return new ReadStats(count.sum(), failures.sum(), bytes.sum(), nanos.sum());
  }
}
