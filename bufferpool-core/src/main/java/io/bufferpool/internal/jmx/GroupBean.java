package io.bufferpool.internal.jmx;

import io.bufferpool.FileGroup;
import io.bufferpool.FileGroupMXBean;
import io.bufferpool.MissCause;
import java.util.Map;

/** A group in JMX. */
final class GroupBean implements FileGroupMXBean {
  private final FileGroup group;

  GroupBean(FileGroup group) {
    this.group = group;
  }

  @Override
  public long getMinBytes() {
    return group.minBytes();
  }

  @Override
  public long getMaxBytes() {
    return group.maxBytes();
  }

  @Override
  public long getResidentPages() {
    return group.residentPages();
  }

  @Override
  public long getDirtyPages() {
    return group.stats().dirtyPages();
  }

  @Override
  public long getHits() {
    return group.stats().hits();
  }

  @Override
  public long getMisses() {
    return group.stats().misses();
  }

  @Override
  public long getEvictions() {
    return group.stats().evictions();
  }

  @Override
  public long getWrites() {
    return group.stats().writes();
  }

  @Override
  public Map<String, Long> getMissesByCause() {
    return PoolBean.byName(MissCause.values(), group.stats()::misses);
  }

  @Override
  public Map<String, Long> getMedianLatencyNanos() {
    return PoolBean.latencies(group.stats(), 50);
  }

  @Override
  public Map<String, Long> getP99LatencyNanos() {
    return PoolBean.latencies(group.stats(), 99);
  }

  @Override
  public void setLimits(long minBytes, long maxBytes) {
    group.setLimits(minBytes, maxBytes);
  }
}
