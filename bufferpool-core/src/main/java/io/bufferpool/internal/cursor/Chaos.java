package io.bufferpool.internal.cursor;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.evict.EvictionLoop;
import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.memory.DirectBuffers;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.support.Hashing;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The test mode: makes the rare events that engines must survive common. It loses no data. */
public final class Chaos {
  private static final byte GARBAGE = (byte) 0xA5;

  private final Frames frames;
  private final Residents residents;
  private final double rate;
  private final AtomicLong draws;

  public Chaos(Frames frames, Residents residents, double rate, long seed) {
    this.frames = frames;
    this.residents = residents;

    this.rate = rate;
    this.draws = new AtomicLong(Hashing.mix(seed));
  }

  boolean strikes() {
    return (draw() >>> 10) * 0x1.0p-53 < rate;
  }

  /**
   * Returns an address whose bytes stand in for those of a torn read: any frame's, and mostly out of
   * step, so that its fields make no sense. Descriptors follow the last frame, so it stays in bounds.
   */
  long garbage() {
    return anyFrame() + draw() % Long.BYTES;
  }

  private long anyFrame() {
    List<Partition> partitions = residents.partitions().all();
    Partition partition = partitions.get((int) (draw() % partitions.size()));
    return partition.address((int) (draw() % partition.frames()));
  }

  /** Evicts a frame's page unless it is in use, and spoils the frame for those who still peek at it. */
  void evictAny() {
    long address = anyFrame();
    EvictionLoop loop = new EvictionLoop(residents);
    try {
      if (loop.probe().find(address) && loop.evictFound(null, 1, WriteCause.EVICTION)) {
        DirectBuffers.fill(frames.view(address, 1), 0, frames.pageSize(), GARBAGE);
        residents.free(address);
      }
    } catch (IOException e) {
      // The page stays dirty, and whoever really needs it written meets the error.
    }
  }

  private long draw() {
    return Hashing.mix(draws.incrementAndGet()) >>> 1;
  }
}
