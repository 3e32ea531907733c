package io.bufferpool.bench.h2;

import io.bufferpool.BufferPool;
import java.io.Closeable;

/** Forwards to {@link io.bufferpool.h2.PooledFilePath}, which new programs should use. */
public final class PooledFilePath extends io.bufferpool.h2.PooledFilePath {
  /** For H2. Programs call {@link #mount}. */
  public PooledFilePath() {}

  /** As {@link io.bufferpool.h2.PooledFilePath#mount}. */
  public static Closeable mount(BufferPool pool) {
    return io.bufferpool.h2.PooledFilePath.mount(pool);
  }
}
