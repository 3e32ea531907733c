package io.bufferpool.internal.write;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The writes that one thread at a time begins for one file, and what came of them. */
class WriteBatch {
  private final CachedFile file;
  private final WriteCause cause;
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private boolean hasWritten;

  final StagedWrites stage;

  WriteBatch(CachedFile file, WriteCause cause) {
    this(file, cause, new StagedWrites());
  }

  WriteBatch(CachedFile file, WriteCause cause, StagedWrites stage) {
    this.stage = stage;
    this.file = file;
    this.cause = cause;
  }

  /** Is told, on any thread, of a frame whose page has been written and may be evicted now. */
  void written(long address) {}

  /** Is told of each failure as it comes, on any thread. */
  void failed(Throwable error) {}

  final CachedFile file() {
    return file;
  }

  final WriteCause cause() {
    return cause;
  }

  final void began() {
    inFlight.incrementAndGet();
  }

  final void ended(@Nullable Throwable error) {
    try {
      if (error != null) {
        failure.compareAndSet(null, error);
        failed(error);
      }
    } finally {
      inFlight.decrementAndGet();
    }
  }

  /** Tells whether no earlier call has been made. Only the batch's own thread asks. */
  final boolean isFirstWrite() {
    boolean first = !hasWritten;
    hasWritten = true;
    return first;
  }

  final int inFlight() {
    return inFlight.get();
  }

  final boolean hasFailed() {
    return failure.get() != null;
  }

  /** Returns the first failure and forgets it, so that the batch can be used again. */
  final @Nullable Throwable takeFailure() {
    return hasFailed() ? failure.getAndSet(null) : null;
  }

  /** Waits for the writes to end. */
  final void await() {
    if (inFlight() > 0) {
      file.io().await(() -> inFlight() == 0, Deadline.never());
    }
  }

  /** Waits for the writes to end, and throws the first failure. */
  final void finish() throws IOException {
    await();
    Failures.rethrow(takeFailure());
  }
}
