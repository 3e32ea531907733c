package io.bufferpool.internal.pool;

import io.bufferpool.FrameInfo;
import io.bufferpool.PoolStats;
import io.bufferpool.internal.evict.FrameProbe;
import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Descriptors.Field;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.policy.Balancer;
import io.bufferpool.internal.stats.PoolSnapshot;
import io.bufferpool.internal.table.PageState;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a pool's state for its users. It takes no latch and counts as no access. */
final class Inspector {
  private final Frames frames;
  private final Descriptors descriptors;
  private final Residents residents;
  private final Balancer balancer;

  Inspector(Frames frames, Residents residents, Balancer balancer) {
    this.frames = frames;
    this.descriptors = new Descriptors(frames);
    this.residents = residents;
    this.balancer = balancer;
  }

  PoolStats stats() {

    return new PoolSnapshot(residents.partitions().all().stream()
        .map(partition ->
            partition.snapshot(balancer.weightsOf(partition.index()), () -> heldPages(partition)))
        .toList());
  }

  private long heldPages(Partition partition) {
    FrameProbe probe = residents.probe();
    try {
      return IntStream.range(0, partition.frames())
          .filter(frame -> probe.find(partition.address(frame)) && probe.isHeld())
          .count();
    } catch (IllegalStateException e) {
      return 0; // The pool has closed.
    }
  }

  Stream<FrameInfo> frames() {
    frames.checkOpen();
    return residents.partitions().all().stream()
        .flatMap(partition -> IntStream.range(0, partition.frames())
            .boxed()
            .flatMap(frame -> describe(partition, frame)));
  }

  private Stream<FrameInfo> describe(Partition partition, int frame) {
    long address = partition.address(frame);
    FrameProbe probe = residents.probe();
    if (!probe.find(address)) {
      return Stream.empty();
    }
    return Stream.of(new FrameInfo(
        partition.index(),
        frame,
        partition.node(),
        probe.file().toString(),
        probe.page(),
        PageState.isUnwritten(probe.state()),
        probe.isHeld(),
        partition.evictor().describe(probe.usage()),
        descriptors.get(address, Field.LOCAL_SAMPLES),
        descriptors.get(address, Field.REMOTE_SAMPLES)));
  }
}
