package io.bufferpool.internal.cache;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.policy.Sweep;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One miss's search for a frame to take from its page. Used by one thread.
 *
 * <ol>
 *   <li>The evictor names a victim, within the bound on one miss's work.
 *   <li>If it is dirty, try to write it, never waiting for its latch, and look at it again.
 *   <li>Seize it by CAS on the word last seen, and remove it. If that fails, go back to 1.
 *   <li>At the bound, take the first unheld frame from the hand, whatever its usage.
 * </ol>
 *
 * <p>After a failed write it passes over that file's dirty pages, and keeps the failure for the caller.
 */
final class VictimSearch {
  /** Leaves room for step 4 and for the admission within 4,096 frames. */
  private static final int MAX_INSPECTED = 4000;

  /** No evictor needs more laps than this to find an unheld frame. */
  private static final int MAX_LAPS = 8;

  private static final long WRITE_PATIENCE_NANOS = 1_000_000_000;

  private final FrameProbe probe;
  private final Residents residents;
  private final PageWriter writer;
  private final Site site;
  private final Deadline deadline;
  private final Runnable beforeWrite;

  private @Nullable IOException writeFailure;
  private Set<CachedFile> unwritable = Set.of();

  VictimSearch(
      Residents residents, PageWriter writer, Site site, Deadline deadline, Runnable beforeWrite) {
    this.probe = residents.probe();
    this.residents = residents;
    this.writer = writer;
    this.site = site;
    this.deadline = deadline;
    this.beforeWrite = beforeWrite;
  }

  /** Evicts a page of a partition and returns its frame, or {@link Partition#NO_FRAME}. */
  long evictFrom(Partition target) {
    PartitionSweep sweep = new PartitionSweep(
        target, probe, (int) Math.min(MAX_INSPECTED, (long) MAX_LAPS * target.frames()));
    int frame = search(target, sweep);
    sweep.countClaims(site);
    target.noteEviction();
    if (frame == Evictor.NONE) {
      return Partition.NO_FRAME;
    }
    target.counters().record(Distribution.INSPECTED, sweep.inspected());
    return target.address(frame);
  }

  private int search(Partition target, Sweep sweep) {
    for (int frame; (frame = target.evictor().victim(sweep)) != Evictor.NONE; ) {
      if (evictInspected(sweep, frame)) {
        return frame;
      }
    }
    // A private lap, because threads that share the hand could each step over the one free frame.
    int frame = sweep.advance(target.hand());
    for (int step = 0; step < target.frames(); step++) {
      if (sweep.inspect(frame) != Sweep.SKIP && evictInspected(sweep, frame)) {
        return frame;
      }
      frame = frame + 1 == target.frames() ? 0 : frame + 1;
    }
    return deadline.isTry() ? takeAfterWrite(target, sweep) : Evictor.NONE;
  }

  /**
   * A try gets no second look, and should not fail because the pool itself is writing an unheld page.
   * It waits for that write as it would have for its own.
   */
  private int takeAfterWrite(Partition target, Sweep sweep) {
    Deadline patience = new Deadline(WRITE_PATIENCE_NANOS);
    for (int frame = 0; frame < target.frames(); frame++) {
      for (int look = 0; look < 2 && probe.find(target.address(frame)) && !probe.isHeld(); look++) {
        probe.awaitWrite(patience);
        if (sweep.inspect(frame) != Sweep.SKIP && evictInspected(sweep, frame)) {
          return frame;
        }
      }
    }
    return Evictor.NONE;
  }

  void throwIfWriteFailed() throws IOException {
    if (writeFailure != null) {
      throw writeFailure;
    }
  }

  private boolean evictInspected(Sweep sweep, int frame) {
    if (probe.isDirty() && !clean(sweep, frame)) {
      return false;
    }
    if (!probe.trySeize()) {
      return false;
    }
    residents.evict(probe);
    return true;
  }

  /** Writes the inspected page, and tells whether it is then clean and still unwanted. */
  private boolean clean(Sweep sweep, int frame) {
    if (unwritable.contains(probe.file())) {
      return false;
    }
    int usage = probe.usage();
    try {
      probe.file().durability().check();
      beforeWrite.run();
      writer.tryWrite(probe.file(), probe.page(), 1, WriteCause.EVICTION, deadline);
    } catch (PoolTimeoutException e) {
      return false;
    } catch (IOException | RuntimeException e) {
      unwritable = new HashSet<>(unwritable);
      unwritable.add(probe.file());
      writeFailure = new IOException(
          "No frame is free, and page " + probe.page() + " of " + probe.file()
              + " cannot be written to free one (" + e
              + "). It stays dirty until its store works or its file is closed",
          e);
      return false;
    }
    int now = sweep.inspect(frame);
    return now != Sweep.SKIP && now <= usage && !probe.isDirty();
  }
}
