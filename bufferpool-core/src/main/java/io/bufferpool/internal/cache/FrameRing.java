package io.bufferpool.internal.cache;

import io.bufferpool.Placement;
import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.util.Arrays;

/**
 * The few frames that one scan reuses. A frame comes round again only while its page is still
 * untouched; one that anybody else has used is left to the pool,
 * and the ring takes another. The ring owns nothing, so it needs no closing. Used by one thread.
 */
public final class FrameRing {
  private final FrameAllocator source;
  private final Residents residents;
  private final PageWriter writer;
  private final FrameProbe probe;
  private final long[] addresses;

  private int last;

  public FrameRing(FrameAllocator source, Residents residents, PageWriter writer, int frames) {
    this.source = source;
    this.residents = residents;
    this.writer = writer;
    this.probe = residents.probe();
    this.addresses = new long[frames];

    Arrays.fill(addresses, Partition.NO_FRAME);
  }

  /** As {@link FrameAllocator#take}. */
  public long take(CachedFile file, long page, Site site, Deadline deadline) throws IOException {
    last = (last + 1) % addresses.length;
    if (!reclaim(file, deadline)) {
      addresses[last] = source.take(file, page, site, Placement.LOCAL_ONLY, deadline);
    }

    return addresses[last];
  }

  private boolean reclaim(CachedFile file, Deadline deadline) throws IOException {
    if (isStillOurs(file) && probe.isDirty()) {
      writer.tryWrite(file, probe.page(), addresses.length, WriteCause.RING, deadline);
    }
    if (!isStillOurs(file) || probe.isDirty() || !probe.trySeize()) {
      return false;
    }
    residents.evict(probe);
    return true;
  }

  private boolean isStillOurs(CachedFile file) {
    return addresses[last] != Partition.NO_FRAME
        && probe.find(addresses[last])
        && probe.file().equals(file)
        && PageState.isUntouched(probe.state());
  }
}
