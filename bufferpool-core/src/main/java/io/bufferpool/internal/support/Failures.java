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

  @SuppressWarnings("ReferenceEquality")
  public void run(Step step) {
    try {
      step.run();
    } catch (IOException | RuntimeException | Error e) {
      if (first == null) {
        first = e;
      } else if (first != e) {
        first.addSuppressed(e);
      }
    }
  }

  public void rethrow() throws IOException {
    if (first instanceof IOException e) {
      throw e;
    }
    if (first instanceof RuntimeException e) {
      throw e;
    }
    if (first instanceof Error e) {
      throw e;
    }
  }
}
