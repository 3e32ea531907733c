package io.bufferpool.internal.write;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Host;
import java.util.function.BooleanSupplier;

/** Holds a checkpoint to a rate, by pausing between its writes, when it holds no page. */
final class Pace {
  static final Pace UNLIMITED = new Pace(Long.MAX_VALUE, 0, () -> false);

  private static final long MAX_CREDIT_NANOS = 50_000_000;

  private final double nanosPerPage;
  private final BooleanSupplier hurried;
  private long dueAt = Host.nanoTime();

  /** Makes a pace that is given up whenever {@code hurried} is true. */
  Pace(long bytesPerSecond, int pageSize, BooleanSupplier hurried) {
    this.hurried = hurried;
    nanosPerPage = bytesPerSecond == Long.MAX_VALUE ? 0 : 1e9 * pageSize / bytesPerSecond;
  }

  /** Pauses until the pages are paid for, or their file is closing. */
  void wrote(int pages, CachedFile file) {
    if (nanosPerPage == 0 || pages == 0) {
      return;
    }
    // Time lost to a slow store or a held page is not made up in a burst.
    long now = Host.nanoTime();
    dueAt = now + Math.max(dueAt - now, -MAX_CREDIT_NANOS) + (long) (pages * nanosPerPage);
    Backoff.sleep(dueAt - now, () -> file.extent().isClosing() || hurried.getAsBoolean());
    if (hurried.getAsBoolean()) {
      dueAt = Host.nanoTime();
    }
  }
}
