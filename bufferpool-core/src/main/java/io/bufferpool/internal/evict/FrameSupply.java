package io.bufferpool.internal.evict;

import io.bufferpool.internal.file.CachedFile;
import java.io.IOException;

/** Where a load gets its frames. */
public interface FrameSupply {
  /** Returns a frame that the caller then owns, or {@link Partition#NO_FRAME}. */
  long take(CachedFile file, long page, FrameSearch search) throws IOException;

  /** Is told by which step of its stream the next frame's page will have been used. */
  default void expectUseBy(long steps) {}
}
