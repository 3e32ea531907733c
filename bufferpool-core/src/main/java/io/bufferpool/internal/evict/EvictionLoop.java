package io.bufferpool.internal.evict;

import io.bufferpool.MissCause;
import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.write.WriteBehind;
import io.bufferpool.internal.write.Writers;
import java.io.IOException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one way by which a page is evicted. It takes candidates, and finds each to be one of three things.
 *
 * <ul>
 *   <li><b>Protected:</b> it is kept, in a change set, or within its group's minimum. It stays.
 *   <li><b>In need of a write.</b> If its file has credit, the page goes to that file's writer, and comes back as a
 *       candidate when it is clean. If not, a miss writes its own file's page itself, and passes over any other.
 *   <li><b>Freed:</b> it is seized by a CAS on the state that was seen, and removed.
 * </ul>
 *
 * <p>So a miss calls no store but its own file's, unless the pool has no thread that would. Used by one thread.
 */
public final class EvictionLoop {
  /** After passing over so many victims it stops asking the replacement rule, which ages pages as it goes. */
  private static final int MAX_PASSED_OVER = 64;

  private static final int MAX_HANDED = 256;

  /** With less credit than this, handing its own file's victims over would cost a miss more than writing them. */
  private static final int MIN_CREDIT = 4;

  private final Residents residents;
  private final Writers writers;
  private final FrameProbe probe;

  /** The writer that has been handed pages and not yet started. */
  private @Nullable WriteBehind unstarted;

  // One attempt at a frame: whom it is for, and what has stood in its way.
  private @Nullable CachedFile own;
  private @Nullable Runnable beforeWrite;
  private boolean writing = true;
  private boolean urgent;
  private long urgentSince;
  private int handed;
  private boolean awaitsOwnWrite;
  private @Nullable CachedFile awaited;
  private @Nullable IOException failure;
  private Set<CachedFile> unwritable = Set.of();

  public EvictionLoop(Residents residents) {
    this.residents = residents;
    this.writers = residents.writers();
    this.probe = residents.probe();
  }

  public FrameProbe probe() {
    return probe;
  }

  /**
   * Begins one attempt at a frame.
   *
   * @param file the file that needs it, or null if no dirty page is to be written
   * @param hook runs before this thread makes a write
   */
  void start(@Nullable CachedFile file, @Nullable Runnable hook) {
    own = file;
    beforeWrite = hook;
    writing = file != null;
    urgent = false;
    handed = 0;
    awaitsOwnWrite = false;
    awaited = null;
    failure = null;
    unwritable = Set.of();
  }

  /** Says that the caller has no other hope, and has been waiting since a time. A failed write is then tried again. */
  void setUrgent(long since) {
    urgent = true;
    urgentSince = since;
    awaited = null; // The next lap decides afresh which writes are worth waiting for.
    awaitsOwnWrite = false;
  }

  /** Returns a file whose write would free a frame, if this attempt has met one. */
  @Nullable
  CachedFile awaited() {
    return awaited;
  }

  boolean awaitsOwnWrite() {
    return awaitsOwnWrite;
  }

  boolean hasOwnWriteFailed() {
    return unwritable.contains(Objects.requireNonNull(own));
  }

  /** Throws if a write that would have freed a frame has failed. */
  void throwIfWriteFailed() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  /**
   * Goes through candidates until it has a frame and has tried a batch of them, or they end.
   *
   * @param taker the group that wants the frame, whose own minimum is no protection
   * @param found a frame that the caller has already, or {@link Partition#NO_FRAME}
   * @return the first frame, which the caller then owns. Any others go to {@link Candidates#spare}.
   */
  long run(Candidates from, int batch, @Nullable Group taker, long found) {
    long frame = found;
    try {
      int tried = 0;
      int passedOver = 0;
      while ((frame == Partition.NO_FRAME || tried < batch)
          && (passedOver < MAX_PASSED_OVER || from.isLap())
          && from.next()) {
        tried++;
        boolean free = !probe.isProtectedFrom(taker);
        if (free && PageState.isUnwritten(probe.state())) {
          if (hand(from)) {
            continue;
          } else if (frame != Partition.NO_FRAME) {
            break;
          }
          free = writeIfOwn();
        }
        if (!free || !residents.tryEvict(probe, taker, from.cause())) {
          passedOver++;
        } else if (frame == Partition.NO_FRAME) {
          frame = probe.address();
        } else {
          from.spare(probe.address());
        }
      }
      startWriter();
      return frame;
    } catch (Throwable e) {
      if (frame != Partition.NO_FRAME) {
        residents.free(frame);
      }
      throw e;
    }
  }

  /**
   * Tries one candidate, and returns its frame if it is clean. A dirty one is handed over, so that as many writes stay
   * on their way as the caller will take pages that have been cleaned.
   */
  long tryOne(Candidates from, @Nullable Group taker) {
    if (!from.next() || probe.isProtectedFrom(taker)) {
      return Partition.NO_FRAME;
    } else if (PageState.isUnwritten(probe.state())) {
      hand(from);
      startWriter();
      return Partition.NO_FRAME;
    }
    return residents.tryEvict(probe, taker, from.cause()) ? probe.address() : Partition.NO_FRAME;
  }

  /**
   * Takes the page under the probe as the only candidate, and writes it on this thread if need be.
   *
   * @param runPages how many adjacent dirty pages may go with it
   * @return whether the caller now owns the frame
   */
  public boolean evictFound(@Nullable Group taker, int runPages, WriteCause cause)
      throws IOException {
    return !probe.isProtectedFrom(taker)
        && (!probe.isDirty() || write(runPages, cause))
        && residents.tryEvict(
            probe, taker, cause == WriteCause.RING ? MissCause.RING : MissCause.POOL_SIZE);
  }

  /** Hands the page to its file's writer, if that has credit, and tells whether it did. */
  private boolean hand(Candidates from) {
    CachedFile file = probe.file();
    WriteBehind writer = writers.of(file);
    boolean isOwn = file.equals(own);
    if (writer == null || !writing || !PageState.isWritable(probe.state())) {
      return false;
    }
    int credit = from.creditOf(file);
    // Without threads, the victims of a protected file still gather, and then share one force.
    boolean gathers = file.isRepairable() && !from.isLap();
    if ((isOwn && (from.isLap() || credit < MIN_CREDIT))
        || !(writers.areAvailable() || gathers)
        || handed >= MAX_HANDED
        || file.durability().hasFailed()
        || writer.has(probe.address())
        || (urgent && writer.failureSince(urgentSince) != null)
        || !writer.hand(
            probe.page(), probe.address(), Math.max(MIN_CREDIT, credit), from.whenWritten())) {
      return false;
    }
    if (!writer.equals(unstarted)) {
      startWriter();
      unstarted = writer;
    }
    if (!from.isLap()) {
      probe.setUsage(probe.partition().evictor().usageOf(Standing.LEAVING));
    }
    handed++;
    await(file);
    return true;
  }

  private void startWriter() {
    if (unstarted != null) {
      unstarted.start();
      unstarted = null;
    }
  }

  private void await(CachedFile file) {
    awaited = file;
    awaitsOwnWrite |= file.equals(own);
  }

  /**
   * Writes a page that could not be handed over, if that is this thread's business, and tells whether it may go now.
   */
  private boolean writeIfOwn() {
    CachedFile file = probe.file();
    WriteBehind writer = writers.of(file);
    if (writer == null || !writing || unwritable.contains(file)) {
      return false;
    }
    try {
      file.durability().check();
      if (PageState.isBeingWritten(probe.state())) {
        await(file);
        return false;
      } else if (file.equals(own)
          || (!writers.areAvailable() && !file.io().isWriting() && file.io().room() > 0)) {
        startWriter();
        if (beforeWrite != null) {
          beforeWrite.run();
        }
        return write(1, WriteCause.EVICTION);
      } else if (urgent) {
        Throwable cause = writer.failureSince(urgentSince);
        if (cause != null) {
          noteFailure(file, cause);
          return false;
        } else if (!file.equals(awaited)) {
          writer.urge();
        }
      }
      await(file);
    } catch (IOException | RuntimeException e) {
      noteFailure(file, e);
    }
    return false;
  }

  private void noteFailure(CachedFile file, Throwable cause) {
    unwritable = new HashSet<>(unwritable);
    unwritable.add(file);
    failure = new IOException(
        "No frame is free, and page " + probe.page() + " of " + file
            + " cannot be written to free one (" + cause
            + "). It stays dirty until its store works or its file is closed",
        cause);
  }

  /** Writes the page, and tells whether it is then clean and still as unwanted as it was. */
  private boolean write(int runPages, WriteCause cause) throws IOException {
    WriteBehind writer = writers.of(probe.file());
    int usage = probe.usage();
    boolean untouched = PageState.isUntouched(probe.state());
    if (writer != null) {
      writer.writeHere(probe.page(), runPages, cause);
    }
    return probe.findAgain()
        && !probe.isDirty()
        && probe.usage() <= usage
        && PageState.isUntouched(probe.state()) == untouched;
  }
}
