package io.bufferpool.internal.stats;

import io.bufferpool.internal.support.Host;

/** Counts what happens to one file, both for the file and for the partition concerned. */
public final class FileMeter {
  private final Ledger ledger;
  private final Counters counters;

  public FileMeter(Ledger ledger, int pageSize) {
    this.ledger = ledger;
    this.counters = new Counters(1, pageSize); // Coarser than a partition's, since files are many.
  }

  public Counters counters() {
    return counters;
  }

  /** Counts something for this file and for a partition. */
  public void count(Counters partition, Counter counter, long delta) {
    counters.add(counter, delta);
    partition.add(counter, delta);
  }

  /** Counts something for this file and for the partition of a frame. */
  public void countAt(long address, Counter counter, long delta) {
    count(ledger.at(address), counter, delta);
  }

  /** Counts something for this file and for the calling thread's partition. */
  public void countHere(Counter counter, long delta) {
    count(ledger.here(), counter, delta);
  }

  /** Records a latency for this file and for the calling thread's partition. */
  public void recordSince(Distribution kind, long startNanos) {
    long nanos = Host.nanoTime() - startNanos;
    counters.record(kind, nanos);
    ledger.here().record(kind, nanos);
  }

  /** Returns how many of its pages are cached. Two counts are read in turn, so it may be a moment out of date. */
  public long residentPages() {
    long gone = counters.get(Counter.EVICTIONS) + counters.get(Counter.DROPS);
    return counters.get(Counter.ALLOCATIONS) - gone;
  }
}
