package io.bufferpool.remote;

import io.bufferpool.FileChangedException;
import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Fills a buffer from a store whose reads may be short, and checks that the store keeps its contract. */
final class Reads {
  /** No one request to a wrapped store is longer, which bounds the heap that a read takes. */
  static final int LARGEST = 16 << 20;

  private Reads() {}

  static void checkArguments(ByteBuffer target, long position) {
    if (position < 0) {
      throw new IllegalArgumentException("A position must not be negative: position=" + position);
    }
    if (target.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
  }

  /** Fills a buffer whose position is 0. */
  static void fully(PageStore store, ByteBuffer target, long position) throws IOException {
    while (target.hasRemaining()) {
      int before = target.position();
      int count = store.read(target, position + before);
      check(store, position + before, count, target.position() - before);
    }
  }

  /** Does the same with an asynchronous store. It never throws, and a failure is not wrapped. */
  static CompletableFuture<@Nullable Void> fullyAsync(
      PageStore store, ByteBuffer target, long position) {
    CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    resume(store, target, position, done);
    return done;
  }

  /** Loops over the steps that end at once, so that many short reads cannot overflow the stack. */
  @SuppressWarnings(
      "FutureReturnValueIgnored") // Every outcome reaches the future that was passed in.
  private static void resume(
      PageStore store, ByteBuffer target, long position, CompletableFuture<@Nullable Void> done) {
    try {
      while (target.hasRemaining()) {
        int before = target.position();
        CompletableFuture<Integer> step = store.readAsync(target, position + before);
        if (!step.isDone()) {
          step.whenComplete((count, error) -> {
            try {
              check(store, position + before, step.join(), target.position() - before);
              resume(store, target, position, done);
            } catch (Throwable e) {
              done.completeExceptionally(causeOf(e));
            }
          });
          return;
        }
        check(store, position + before, step.join(), target.position() - before);
      }
      done.complete(null);
    } catch (Throwable e) {
      done.completeExceptionally(causeOf(e));
    }
  }

  private static void check(PageStore store, long position, int count, int advanced)
      throws IOException {
    if (count == -1) {
      throw new FileChangedException(
          store + " ends before the size that it had: position=" + position);
    }
    if (count <= 0 || count != advanced) {
      throw new IOException(
          "PageStore.read must move at least one byte and advance the buffer by as many: returned="
              + count + ", advanced=" + advanced + ", position=" + position + ", store=" + store);
    }
  }

  /** Takes a future's wrapping off a failure. */
  static Throwable causeOf(Throwable error) {
    Throwable cause = error instanceof CompletionException || error instanceof ExecutionException
        ? Objects.requireNonNullElse(error.getCause(), error)
        : error;
    return cause instanceof CancellationException
        ? new IOException("The read was cancelled", cause)
        : cause;
  }
}
