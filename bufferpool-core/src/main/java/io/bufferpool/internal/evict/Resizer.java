package io.bufferpool.internal.evict;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.file.Promises;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.PartitionPlan;
import io.bufferpool.internal.support.Deadline;
import java.io.IOException;
import java.util.List;

/**
 * Changes the number of a pool's frames, and gives each partition its share. To grow, {@link Frames} first reuses
 * memory that it gave back, and then allocates segments. To shrink, a {@link Drain} empties the frames past each
 * partition's new end. If anything fails, every partition keeps its old size. One thread uses it at a time.
 */
public final class Resizer {
  private final PartitionPlan plan;
  private final int mostFrames;
  private final Frames frames;
  private final Residents residents;
  private final FrameAllocator allocator;
  private final long timeoutNanos;

  public Resizer(
      PartitionPlan plan,
      int mostFrames,
      Frames frames,
      Residents residents,
      FrameAllocator allocator,
      long timeoutNanos) {
    this.plan = plan;
    this.mostFrames = mostFrames;
    this.frames = frames;
    this.residents = residents;
    this.allocator = allocator;

    this.timeoutNanos = timeoutNanos;
  }

  /** Gives the pool a size, or throws and leaves it the old one. */
  public void resize(long bytes) throws IOException {
    long wanted = bytes / frames.pageSize();
    if (wanted < plan.partitions() || wanted > mostFrames) {
      throw new IllegalArgumentException(
          "A pool's size is from a page for each partition up to its maxCapacityBytes: bytes="
              + bytes + ", least=" + (long) plan.partitions() * frames.pageSize() + ", most="
              + (long) mostFrames * frames.pageSize());
    }
    List<Partition> partitions = residents.partitions().all();
    int[] before = partitions.stream().mapToInt(Partition::frames).toArray();
    int oldFrames = allocator.frames();
    int[] after = oneWay(before, plan.shares((int) wanted), wanted > oldFrames);
    if (wanted == oldFrames) {
      return;
    }
    Promises promises = residents.files().promises();
    promises.setFrames(Math.min(wanted, oldFrames));
    boolean done = false;
    try {
      if (wanted > oldFrames) {
        frames.grow(after, plan.mostShares(mostFrames));
      }
      setSizes(after);
      Deadline deadline = new Deadline(timeoutNanos);
      for (Partition partition : partitions) {
        if (!partition.isDrained()) {
          new Drain(partition, before[partition.index()], residents, allocator).run(deadline);
        }
      }
      done = true;
    } catch (PoolTimeoutException e) {
      throw (PoolTimeoutException)
          new PoolTimeoutException("The pool could not shrink, and keeps its size of "
                  + (long) oldFrames * frames.pageSize() + " bytes (" + oldFrames + " frames). "
                  + e.getMessage())
              .initCause(e);
    } finally {
      if (!done) {
        setSizes(before);
      }
      promises.setFrames(done ? wanted : oldFrames);
    }
    partitions.forEach(Partition::forgetRetired);
    frames.shrink(after);
  }

  /**
   * Rounding could shrink one partition while the pool grows, or grow one while it shrinks. Such a partition keeps its
   * size, and the others make up the difference.
   */
  private static int[] oneWay(int[] before, int[] shares, boolean growing) {
    int sign = growing ? 1 : -1;
    int owed = 0;
    for (int index = 0; index < shares.length; index++) {
      int against = Math.max(0, sign * (before[index] - shares[index]));
      owed += against;
      shares[index] += sign * against;
    }
    for (int index = 0; index < shares.length; index++) {
      int paid = Math.min(owed, sign * (shares[index] - before[index]));
      owed -= paid;
      shares[index] -= sign * paid;
    }
    return shares;
  }

  private void setSizes(int[] sizes) {
    for (Partition partition : residents.partitions().all()) {
      if (partition.frames() != sizes[partition.index()]) {
        partition.resize(sizes[partition.index()]);
      }
    }
    allocator.resized();
  }
}
