package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.support.Deadline;
import java.io.IOException;

/** Where a load gets its frames. */
public interface FrameSupply {
  /** Returns a frame that the caller then owns, or {@link Partition#NO_FRAME}. */
  long take(CachedFile file, long page, Site site, Deadline deadline) throws IOException;
}
