package io.bufferpool.internal.write;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The writes that one thread has begun for one file, and what came of them. */
public final class WriteBatch {
  private final CachedFile file;
  private final WriteCause cause;
  private final Consumer<Throwable> onFailure;
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private boolean hasWritten;

  // Its own thread's: the writes that are copied, and wait to go to the double-write file together.
  final List<PageWriter.Write> staged = new ArrayList<>();
  int stagedPages;

  /**
   * Makes an empty batch.
   *
   * @param onFailure is told of each failure as it comes, on any thread
   */
  public WriteBatch(CachedFile file, WriteCause cause, Consumer<Throwable> onFailure) {
    this.file = file;
    this.cause = cause;
    this.onFailure = onFailure;
  }

  WriteBatch(CachedFile file, WriteCause cause) {
    this(file, cause, error -> {});
  }

  CachedFile file() {
    return file;
  }

  WriteCause cause() {
    return cause;
  }

  void began() {
    inFlight.incrementAndGet();
  }

  void ended(@Nullable Throwable error) {
    try {
      if (error != null) {
        failure.compareAndSet(null, error);
        onFailure.accept(error);
      }
    } finally {
      inFlight.decrementAndGet();
    }
  }

  /** Tells whether no earlier call has been made. Only the batch's own thread asks. */
  boolean isFirstWrite() {
    boolean first = !hasWritten;
    hasWritten = true;
    return first;
  }

  boolean isIdle() {
    return inFlight.get() == 0;
  }

  public boolean hasFailed() {
    return failure.get() != null;
  }

  /** Waits for the writes to end, and returns false at the deadline. */
  public boolean await(Deadline deadline) {
    return file.io().await(this::isIdle, deadline);
  }

  /** Waits for the writes to end, and throws the first failure. */
  void finish() throws IOException {
    if (!isIdle()) {
      await(Deadline.never());
    }
    Failures.rethrow(failure.get());
  }
}
