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

  /** The log's end at the latest open, or -1 before the first. Only records up to there can be left to redo. */
  private final AtomicLong inherited = new AtomicLong(-1);

  /** The last record that was redone, and whether redoing any of them again would need an image before it. */
  private final AtomicLong lastRedone = new AtomicLong();

  private volatile boolean redoneWithImages;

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

  /** Notes where the log ends as a logged file is opened. */
  void opened(CachedFile file) {
    file.setLsnAtOpen(currentLsn());
    inherited.accumulateAndGet(file.lsnAtOpen(), Math::max);
  }

  /** Is told of each record that is given to a page. One from before the file's open is being redone. */
  public void applied(CachedFile file, long lsn) {
    if (lsn > file.lsnAtOpen()) {
      endRecovery();
    } else {
      recovering = true;
      lastRedone.accumulateAndGet(lsn, Math::max);
      if (!file.isRepairable()) {
        redoneWithImages = true;
      }
    }
  }

  void endRecovery() {
    if (recovering) {
      recovering = false;
    }
  }

  /**
   * Returns the most that a step towards an LSN may return. A recovery vouches for no record past that LSN, and a redo
   * point must be the end of a record, which the pool knows only of those that were redone.
   */
  long recoveredUpTo(long lsn) {
    long end = inherited.get();
    if (!recovering || lsn >= (end < 0 ? currentLsn() : end)) {
      return Long.MAX_VALUE;
    }
    long last = lastRedone.get();
    return last > lsn || redoneWithImages ? UNKNOWN : last;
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
