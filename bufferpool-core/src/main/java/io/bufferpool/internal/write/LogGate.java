package io.bufferpool.internal.write;

import io.bufferpool.WriteAheadLog;
import io.bufferpool.internal.file.CachedFile;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The pool's side of the write-ahead log: log before data, and the two points that checkpoints move. Recovery starts at
 * the <em>redo point</em>. The <em>image point</em> is where the log ended when the last checkpoint began, and the
 * first change of a page after it needs an image.
 */
public final class LogGate {
  /** The LSN of a page that has had none since it was loaded. */
  public static final long UNKNOWN = 0;

  /** Stands for the image point while it is being chosen: no page's LSN is past it. */
  private static final long CHOOSING = Long.MAX_VALUE;

  private final @Nullable WriteAheadLog log;
  private volatile long imagePoint = UNKNOWN;

  /** The image point, but never CHOOSING. */
  private volatile long chosenPoint = UNKNOWN;

  private volatile long redoPoint = UNKNOWN;

  /** Whether the engine may have records left to redo. That ends with a whole checkpoint, or a change of its own. */
  private volatile boolean recovering = true;

  /** A point before every redone record that needs an image to be redone again. */
  private final AtomicLong beforeImages = new AtomicLong(Long.MAX_VALUE);

  public LogGate(@Nullable WriteAheadLog log) {
    this.log = log;
  }

  /** Returns once the log is durable up to an LSN. */
  public void pass(long lsn) throws IOException {
    if (log != null && lsn != UNKNOWN && lsn > log.durableLsn()) {
      log.flushTo(lsn);
      if (lsn > log.durableLsn() && lsn > log.currentLsn()) {
        throw new IOException(
            "A page's LSN must not be past the log's end: lsn=" + lsn + ", currentLsn="
                + log.currentLsn()
                + ". Pass setLsn the end of an appended record, and never restart a log below the"
                + " LSNs that its pages keep");
      }
    }
  }

  /** Returns once all that was logged so far is durable. */
  public void passAll() throws IOException {
    pass(currentLsn());
  }

  /** Returns the log's end, or 0 if there is no log. */
  public long currentLsn() {
    return log == null ? UNKNOWN : log.currentLsn();
  }

  /** Refuses a change to a page whose LSN the log has not reached, since redo would take its record for an old one. */
  public void checkMayChange(CachedFile file, long page, long lsn) {
    if (lsn > chosenPoint && lsn > currentLsn()) {
      throw new IllegalStateException(
          "Page " + page + " of " + file + " has an LSN past the log's end: lsn="
              + lsn + ", currentLsn=" + currentLsn()
              + ". Start the log at or after the greatest LSN that it ever had, or overwrite the page");
    }
  }

  /** Is told of a record that was in the log before its page was held, as one is that is being redone. */
  public void redone(CachedFile file, long lsn) {
    if (redoPoint == UNKNOWN || recovering) {
      recovering = true;
      if (!file.isRepairable() && lsn <= beforeImages.get()) {
        beforeImages.accumulateAndGet(lsn - 1, Math::min);
      }
    }
  }

  /** Is told of a new change or a whole checkpoint, after which nothing is left to redo. */
  public void endRecovery() {
    if (recovering) {
      recovering = false;
      beforeImages.set(Long.MAX_VALUE);
    }
  }

  /** Returns the most that a step towards an LSN may return. A recovery vouches for no record past that LSN. */
  long recoveredUpTo(long lsn) {
    return recovering ? Math.min(lsn, beforeImages.get()) : Long.MAX_VALUE;
  }

  public long redoPoint() {
    return redoPoint;
  }

  void setRedoPoint(long lsn) {
    redoPoint = lsn;
  }

  /** Tells whether the log needs an image with the next change of a page that has this LSN. */
  public boolean needsFullImage(CachedFile file, long lsn) {
    return file.isLogged() && !file.isRepairable() && lsn <= imagePoint(file);
  }

  /**
   * Returns a point from which redo will restore the next changes of a page that has this LSN. If the page has been
   * changed since the image point, those changes log no image. Redo must then start early enough to find the last one.
   */
  public long redoFrom(CachedFile file, long lsn) {
    long point = Math.max(chosenPoint, file.lsnAtOpen());
    return file.isRepairable() || lsn <= point ? currentLsn() : point;
  }

  /**
   * An LSN from before the open says nothing: after a step, the redo of that time may have had no image of its page.
   */
  private long imagePoint(CachedFile file) {
    return Math.max(imagePoint, file.lsnAtOpen());
  }

  /**
   * Takes the log's end as the image point. A writer that appends after that, and then asks {@link
   * #needsFullImage}, sees either CHOOSING or the new point. One checkpoint calls it at a time.
   */
  long raiseImagePoint() {
    long chosen = imagePoint;
    if (log != null) {
      imagePoint = CHOOSING;
      try {
        chosen = log.currentLsn();
      } finally {
        chosenPoint = chosen;
        imagePoint = chosen;
      }
    }
    return chosen;
  }
}
