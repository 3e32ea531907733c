package io.bufferpool.internal.jmx;

import io.bufferpool.FileGroup;
import io.bufferpool.FileGroupMXBean;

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
}
