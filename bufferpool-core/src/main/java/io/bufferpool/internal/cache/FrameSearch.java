package io.bufferpool.internal.cache;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One thread's search for a frame. A cursor or a stream keeps one and uses it for each of its loads, so that a miss
 * allocates nothing.
 *
 * <ol>
 *   <li>Take a frame that the reclaimer has made ready.
 *   <li>Else the evictor names a victim, within the bound on one miss's work. At the bound, take the first unheld frame
 *       from the hand, whatever its usage.
 *   <li>If the victim is a dirty page of the same file, write it, never waiting for its latch, and look at it again. Leave
 *       another file's to the reclaimer, since that file's store may be slow.
 *   <li>Seize it by CAS on the state last seen, and remove it. If that fails, go back to 2.
 * </ol>
 *
 * <p>Only if no partition has a frame on those terms does it take an awaited page, and after that write another file's. After
 * a failed write it passes over that file's dirty pages, and keeps the failure for the caller.
 */
public final class FrameSearch {
  /** Leaves room for the last step and for the admission within 4,096 frames. */
  private static final int MAX_INSPECTED = 4000;

  private static final int MAX_INSPECTED_TO_ADMIT = 64;

  /** No evictor needs more laps than this to find an unheld frame. */
  private static final int MAX_LAPS = 8;

  /** After passing over so many dirty victims it stops asking the evictor, which ages pages as it goes. */
  private static final int MAX_PASSED_OVER = 64;

  /** With the victim itself, these fill one batch of the double-write file. */
  private static final int MAX_NEXT_VICTIMS = 255;

  private static final long WRITE_PATIENCE_NANOS = 1_000_000_000;

  /** What a search will put up with, in the order of trying. */
  enum Resort {
    FIRST,
    AWAITED_PAGES,
    OTHERS_WRITES
  }

  private final Residents residents;
  private final PageWriter writer;
  private final FrameProbe probe;
  private final PartitionSweep sweep;
  private final Deadline deadline;

  /** The last resort that it may try. Pages that nobody waits for yet are worth only the first. */
  private final Resort last;

  private Site site;
  private @Nullable CachedFile file;
  private @Nullable Runnable beforeWrite;
  private int passedOver;
  private boolean metStalledStore;
  private boolean followsReads;
  private @Nullable IOException writeFailure;
  private Set<CachedFile> unwritable = Set.of();

  FrameSearch(Residents residents, PageWriter writer, Deadline deadline, Resort last) {
    this.residents = residents;
    this.writer = writer;
    this.probe = residents.probe();
    this.sweep = new PartitionSweep(probe, residents.partitions().all().get(0));
    this.deadline = deadline;
    this.last = last;
    this.site = residents.partitions().sites().likely();
  }

  public Deadline deadline() {
    return deadline;
  }

  boolean isAhead() {
    return last != Resort.OTHERS_WRITES;
  }

  boolean allows(Resort resort) {
    return resort.compareTo(last) <= 0;
  }

  /** Returns where the thread runs that the frames are for. */
  Site site() {
    return site;
  }

  void setSite(Site where) {
    site = where;
  }

  /** Is told, before each attempt of a stream, whether the file has earlier reads ahead in flight. */
  void setFollowsReads(boolean inFlight) {
    followsReads = inFlight;
  }

  /** Begins one attempt at a frame for a file's page. It will run {@code hook} before any write. */
  void start(CachedFile owner, @Nullable Runnable hook) {
    file = owner;
    beforeWrite = hook;
    writeFailure = null;
    unwritable = Set.of();
  }

  /** Returns the usage of a page at its first access. */
  int admit(Partition partition, long key) {
    sweep.start(partition, MAX_INSPECTED_TO_ADMIT);
    int usage = partition.evictor().admit(key, sweep);
    sweep.countClaims(site.node());
    return usage;
  }

  /** Returns a frame of a partition that the caller then owns, or {@link Partition#NO_FRAME}. */
  long takeFrom(Partition target, Resort resort) {
    long address = target.ready().take();
    target.hand().noteReused(address == Partition.NO_FRAME ? Evictor.NONE : target.frame(address));
    if (address == Partition.NO_FRAME && (resort != Resort.FIRST || !target.isPassedOver())) {
      startSweep(sweep, target);
      int frame = search(target, resort);
      sweep.countClaims(site.node());
      if (frame != Evictor.NONE) {
        target.counters().record(Distribution.INSPECTED, sweep.inspected());
        address = target.address(frame);
      } else if (resort == Resort.FIRST
          && sweep.metProtected()
          && residents.partitions().all().size() > 1) {
        target.passOver();
      }
    }
    Reclaimer reclaimer = target.reclaimer();
    if (reclaimer != null) {
      reclaimer.frameTaken();
    }
    return address;
  }

  /**
   * Evicts one of its own pages for a group that is over its maximum, by a clock over the group's frames alone. Returns a frame that the caller then owns, or {@link Partition#NO_FRAME}.
   *
   * <p>If the clock finds none, one more lap takes a page of any usage, and a last one also waits for writes in flight. No lap writes to another file's stalled store, or waits for it.
   *
   * @param writing whether it may write a dirty page
   */
  long takeFromGroup(Group own, boolean writing) {
    int pages = own.pages();
    long looks = Math.min(MAX_INSPECTED, (long) MAX_LAPS * pages);
    metStalledStore = false;
    for (long look = 0; look < looks + 2L * pages; look++) {
      long next = own.nextFrame();
      if (next == PageTable.NONE) {
        break;
      }
      Partition target = residents.partitions().all().get((int) (next >>> Integer.SIZE));
      boolean lastLap = look >= looks + pages;
      startSweep(sweep, target);
      if (lastLap && writing && probe.find(target.address((int) next))) {
        if (!isAhead()) {
          awaitWriteUnlessItStalls();
        }
        metStalledStore |= isInAnotherStalledStore();
      }
      if (!sweep.isAvailable((int) next)
          || !own.equals(probe.file().group())
          || probe.isProtectedFrom(own)
          || (probe.isDirty() && isInAnotherStalledStore())
          || (probe.isAwaited() && !(lastLap && allows(Resort.AWAITED_PAGES)))) {
        continue;
      }
      if (look < looks && !target.evictor().isNearEviction(probe.usage())) {
        probe.setUsage(target.evictor().aged(probe.usage()));
      } else if ((!probe.isDirty()
              || (writing && !unwritable.contains(probe.file()) && clean(target, (int) next)))
          && residents.tryEvict(probe, own)) {
        return probe.address();
      }
    }
    return Partition.NO_FRAME;
  }

  /**
   * Tells whether a file's page may pass its group's maximum, now that {@link #takeFromGroup} has found nothing. A miss always may. A
   * load that insists may only if a stalled store is in its way, and with one page of its file at a time, which its next page then replaces.
   */
  boolean mayPassMaximum() {
    return !isAhead() || (metStalledStore && allows(Resort.AWAITED_PAGES) && !followsReads);
  }

  private void awaitWriteUnlessItStalls() {
    CachedFile owner = probe.file();
    owner
        .io()
        .await(
            () -> !PageState.isBeingWritten(owner.table().state(probe.page()))
                || isInAnotherStalledStore(),
            deadline);
  }

  private boolean isInAnotherStalledStore() {
    return !probe.file().equals(file) && WriteBehind.hasStalled(probe.file());
  }

  /** Begins the sweep for one victim. */
  static void startSweep(PartitionSweep sweep, Partition target) {
    sweep.start(target, (int) Math.min(MAX_INSPECTED, (long) MAX_LAPS * target.frames()));
  }

  private int search(Partition target, Resort resort) {
    passedOver = 0;
    while (resort == Resort.FIRST && passedOver < MAX_PASSED_OVER) {
      int victim = target.evictor().victim(sweep);
      if (victim == Evictor.NONE) {
        break;
      } else if (evictInspected(target, victim, resort)) {
        return victim;
      }
    }
    // A private lap, because threads that share the hand could each step over the one free frame.
    int frame = sweep.advance(target.hand());
    for (int step = 0; step < target.frames(); step++) {
      if (sweep.isAvailable(frame)
          && (resort != Resort.FIRST || !probe.isAwaited())
          && evictInspected(target, frame, resort)) {
        return frame;
      }
      frame = frame + 1 >= target.frames() ? 0 : frame + 1;
    }
    return resort == Resort.OTHERS_WRITES && deadline.isTry()
        ? takeAfterWrite(target)
        : Evictor.NONE;
  }

  /**
   * {@code tryRead} searches for a frame only once. If the only candidates are being written, wait for one, or the call
   * would fail though nobody holds a page.
   */
  private int takeAfterWrite(Partition target) {
    Deadline patience = new Deadline(WRITE_PATIENCE_NANOS);
    for (int frame = 0; frame < target.frames(); frame++) {
      long address = target.address(frame);
      for (int look = 0; look < 2 && probe.find(address) && !probe.isHeld(); look++) {
        probe.awaitWrite(patience);
        if (probe.isDirty() && !probe.file().equals(file)) {
          // Another file's page is written only while that file's store is quiet.
          Backoff.until(
              () -> !probe.find(address)
                  || !PageState.isUnwritten(probe.state())
                  || WriteBehind.isQuiet(probe.file()),
              patience);
        }

        if (sweep.isAvailable(frame) && evictInspected(target, frame, Resort.OTHERS_WRITES)) {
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

  private boolean evictInspected(Partition target, int frame, Resort resort) {
    // A group that is below its minimum grows, and replaces its own pages only as a last resort.

    Group group = resort == Resort.OTHERS_WRITES && file != null ? file.group() : null;
    return !probe.isProtectedFrom(group)
        && (!probe.isDirty() || (mayWrite(target, resort) && clean(target, frame)))
        && residents.tryEvict(probe, group);
  }

  /** Without a reclaimer nobody else would write another file's page, so the miss must. */
  private boolean mayWrite(Partition target, Resort resort) {
    Reclaimer reclaimer = target.reclaimer();
    if (reclaimer == null
        || probe.file().equals(file)
        || (resort == Resort.OTHERS_WRITES && WriteBehind.isQuiet(probe.file()))) {
      return !unwritable.contains(probe.file());
    }
    if (++passedOver <= MAX_PASSED_OVER && resort == Resort.FIRST) {
      reclaimer.passedOver(probe);
    }
    return false;
  }

  /** Writes the inspected page, and tells whether it is then clean and still unwanted. */
  private boolean clean(Partition target, int frame) {
    int usage = probe.usage();
    try {
      probe.file().durability().check();
      if (beforeWrite != null) {
        beforeWrite.run();
      }
      if (probe.file().isRepairable()) {
        writer.tryWriteEach(probe.file(), withNextVictims(target, frame), WriteCause.EVICTION);
        target.evictor().waitedForForce();
      } else {
        writer.tryWrite(probe.file(), probe.page(), 1, WriteCause.EVICTION);
      }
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
    return sweep.isAvailable(frame) && probe.usage() <= usage && !probe.isDirty();
  }

  /** Each write through the double-write file costs a force, so the same file's next dirty victims go with the inspected one. */
  private long[] withNextVictims(Partition target, int frame) {
    FrameProbe next = residents.probe();
    LongStream.Builder pages = LongStream.builder().add(probe.page());
    for (int step = 1, found = 0;
        step < Math.min(target.frames(), MAX_INSPECTED / 2) && found < MAX_NEXT_VICTIMS;
        step++) {
      if (next.find(target.address((frame + step) % target.frames()))
          && next.file().equals(probe.file())
          && PageState.isWritable(next.state())
          && target.evictor().isEvictable(next.usage())) {
        pages.add(next.page());
        found++;
      }
    }
    return pages.build().toArray();
  }
}
