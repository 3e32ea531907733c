package io.bufferpool.internal.support;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Runs steps that must all be tried, and keeps the first failure with the rest suppressed in it. */
public final class Failures {
  private @Nullable Throwable first;

  /** A step that may fail. */
  public interface Step {
    void run() throws IOException;
  }

  public void run(Step step) {
    try {
      step.run();
    } catch (Throwable e) {
      add(e);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void add(Throwable failure) {
    if (first == null) {
      first = failure;
    } else if (first != failure) {
      first.addSuppressed(failure);
    }
  }

  public void rethrow() throws IOException {
    rethrow(first);
  }

  /** Throws a failure, if there is one. It may have come from another thread. */
  public static void rethrow(@Nullable Throwable first) throws IOException {
    if (first instanceof IOException e) {
      throw e;
    }
    if (first instanceof RuntimeException e) {
      throw e;
    }
    if (first instanceof Error e) {
      throw e;
    }
    if (first != null) {
      throw new IOException(first);
    }
  }
}
