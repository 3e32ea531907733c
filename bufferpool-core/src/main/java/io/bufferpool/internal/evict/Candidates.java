package io.bufferpool.internal.evict;

import io.bufferpool.MissCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.LongQueue;
import io.bufferpool.internal.table.PageState;
import java.util.function.LongConsumer;

/** The pages that a partition or a group offers to the {@link EvictionLoop}, in stages. Used by one thread. */
abstract class Candidates {
  /**
   * The most frames that the replacement rule looks at for one miss. With those for the new page's admission, a miss
   * stays within 4,096.
   */
  static final int MAX_INSPECTED = 4000;

  /** No evictor needs more laps than this to find an unheld frame. */
  static final int MAX_LAPS = 8;

  /** Every frame that waits caches nothing, so a batch is this small a part of the frames, and few frames get none. */
  private static final int BATCH_DIVISOR = 128;

  private static final int MIN_BATCH = 16;
  private static final int SMALL_CREDIT = 48;
  private static final int MAX_CREDIT = 256;

  /** Which pages are offered. */
  enum Stage {
    /** Earlier victims that have been written since. */
    CLEANED,
    /** The choices of the replacement rule. */
    RANKED,
    /** One lap of the unheld pages, whatever their usage, without those that were loaded ahead for a reader. */
    UNAWAITED,
    /** One lap of all unheld pages. */
    ANY
  }

  final FrameProbe probe;
  Stage stage = Stage.RANKED;

  /** How many more frames the replacement rule may look at. */
  int looksLeft;

  Candidates(FrameProbe probe) {
    this.probe = probe;
  }

  /** Begins the search of another miss. */
  final void restart() {
    looksLeft = MAX_INSPECTED;
  }

  /** Puts the probe on the stage's next page, or returns false at its end. */
  final boolean next() {
    if (stage == Stage.RANKED) {
      return looksLeft > 0 && nextVictim();
    }
    while (stage == Stage.CLEANED ? nextCleaned() : nextOfLap()) {
      if (stage == Stage.CLEANED ? isStillVictim() : isUnheld()) {
        return true;
      }
    }
    return false;
  }

  private boolean nextCleaned() {
    for (long address = cleaned().poll();
        address != LongQueue.NONE;
        address = cleaned().poll()) {
      if (probe.find(address) && isOwn()) {
        return true;
      }
    }
    return false;
  }

  private boolean isStillVictim() {
    return !PageState.isUnwritten(probe.state())
        && !probe.isAwaited()
        && probe.partition().evictor().isNearEviction(probe.usage());
  }

  private boolean isUnheld() {
    return !probe.isHeld() && (stage == Stage.ANY || !probe.isAwaited());
  }

  final boolean isLap() {
    return stage == Stage.UNAWAITED || stage == Stage.ANY;
  }

  /** Returns how many pages to evict at once. */
  final int batch() {
    int batch = Math.min(ReadyFrames.MAX_BATCH, frames() / BATCH_DIVISOR);
    return batch < MIN_BATCH ? 1 : batch;
  }

  /**
   * Returns how many of these pages one file may have on their way to its store. Each is evicted a little early. The
   * double-write file needs long batches, since each costs a force.
   */
  final int creditOf(CachedFile file) {
    int frames = frames();
    int plain = Math.max(Math.min(frames / 32, SMALL_CREDIT), frames / 64);
    return Math.min(MAX_CREDIT, file.isRepairable() ? frames / 5 : plain);
  }

  /** Returns what the next miss of an evicted page is put down to. */
  abstract MissCause cause();

  /** Returns how many frames there are to choose from. */
  abstract int frames();

  /** Tells whether the page under the probe is one of these. */
  abstract boolean isOwn();

  /** Puts the probe on the replacement rule's next choice, or returns false if it found none within its bound. */
  abstract boolean nextVictim();

  /** Puts the probe on the lap's next page. The lap is private, since threads that share a hand step over frames. */
  abstract boolean nextOfLap();

  abstract LongQueue cleaned();

  /** Returns what puts a frame among the {@link #cleaned}. */
  abstract LongConsumer whenWritten();

  /** Takes a frame that the loop has freed beyond the one that its caller needs. */
  abstract void spare(long address);
}
