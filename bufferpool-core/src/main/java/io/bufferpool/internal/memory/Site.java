package io.bufferpool.internal.memory;

import io.bufferpool.internal.support.Host;

/** A node that threads run on, with the partitions that serve them. */
public final class Site {
  private final int index;
  private final int node;
  private final int[] homes;

  Site(int index, int node, int[] homes) {
    this.index = index;
    this.node = node;
    this.homes = homes;
  }

  /** Returns its place among the pool's sites. */
  public int index() {
    return index;
  }

  /** Returns the id of its node. */
  public int node() {
    return node;
  }

  /** Returns the calling thread's partition here, which is on the nearest node if this has none. */
  public int home() {
    return homes[homes.length == 1 ? 0 : Math.floorMod(Host.threadId(), homes.length)];
  }
}
