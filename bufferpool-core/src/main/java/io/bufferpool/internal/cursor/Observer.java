package io.bufferpool.internal.cursor;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.HoldTracker;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Everything that must see each access: the recording of a trace, leak detection, and the test mode. */
public final class Observer {
  private final @Nullable HoldTracker holds;
  private final @Nullable Chaos chaos;
  private final AtomicReference<@Nullable TraceRecorder> recorder = new AtomicReference<>();

  /** Sees only its sample of pages, which are kept off the hit path one by one. */
  private volatile @Nullable PageSample sample;

  public Observer(@Nullable HoldTracker holds, @Nullable Chaos chaos) {
    this.holds = holds;
    this.chaos = chaos;
  }

  public void setSample(PageSample value) {
    sample = value;
  }

  /** Tells whether the page with a key is in the sample. */
  public boolean isSampled(long key) {
    PageSample sampling = sample;
    return sampling != null && sampling.samples(key);
  }

  boolean isOn() {
    return holds != null || chaos != null || recorder.get() != null;
  }

  /**
   * Starts a recording, and returns what ends it. One thread calls this at a time.
   *
   * @param refresh refreshes every entrance of the pool
   */
  public Closeable record(Path trace, boolean markWrites, Runnable refresh) throws IOException {
    if (recorder.get() != null) {
      throw new IllegalStateException(
          "A pool records one trace at a time; close that recording first");
    }
    TraceRecorder started = new TraceRecorder(trace, markWrites);
    recorder.set(started);
    refresh.run();
    return () -> {
      if (recorder.compareAndSet(started, null)) {
        refresh.run();
      }
      started.close();
    };
  }

  /** Ends the recording, if one is under way. */
  public void close() throws IOException {
    TraceRecorder recording = recorder.get();
    if (recording != null) {
      recording.close();
    }
  }

  void beforeMove() {
    if (chaos != null && chaos.strikes()) {
      chaos.evictAny();
    }
  }

  void arrived(Cursor cursor) {
    TraceRecorder recording = recorder.get();
    if (recording != null) {
      recording.record(cursor.entrance.file, cursor.page, cursor.mode == Cursor.EXCLUSIVE);
    }
    PageSample sampling = sample;
    CachedFile file = cursor.entrance.file;
    if (sampling != null && cursor.promotes() && sampling.samples(file.key(cursor.page))) {
      file.table().divertNextHit(cursor.page, cursor.mode == Cursor.EXCLUSIVE);
      sampling.access(file.key(cursor.page));
    }
    held(cursor);
    if (chaos != null && spoils(cursor)) {
      cursor.address = chaos.garbage();
    }
  }

  /** Lets the test mode make a peek stale, and tells whether it did. */
  boolean spoils(Cursor cursor) {
    boolean spoilt = chaos != null && cursor.mode == Cursor.PEEKING && chaos.strikes();
    if (spoilt) {
      SlowPath.markStale(cursor);
    }
    return spoilt;
  }

  void held(Cursor cursor) {
    if (holds != null && cursor.isHolding()) {
      holds.taken(cursor, cursor.entrance.file, cursor.page);
    }
  }

  void released(Cursor cursor) {
    if (holds != null) {
      holds.released(cursor);
    }
  }
}
