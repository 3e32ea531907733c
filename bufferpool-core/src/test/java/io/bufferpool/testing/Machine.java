package io.bufferpool.testing;

import io.bufferpool.BufferPool;
import io.bufferpool.FrameInfo;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * The real pool on simulated nodes, driven by one thread that says which node it is on. The local
 * share is counted exactly, from where the pool says that pages lie, and not from its samples.
 */
public final class Machine implements AutoCloseable {
  /** The start of a range of pages that the skewed load never touches. */
  public static final long TABLE = 1 << 20;

  public final BufferPool pool;
  public final PagedFile file;
  public int node;

  private final int nodes;
  private final PageCursor cursor;
  private final SplittableRandom random = new SplittableRandom(42);

  /** A store that does no work, and leaves a frame's bytes as they were. */
  public static PageStore emptyStore() {
    return new PageStore() {
      public long size() {
        return 1L << 50;
      }

      public int read(ByteBuffer target, long position) {
        return write(target, position);
      }

      public int write(ByteBuffer source, long position) {
        int count = source.remaining();
        source.position(source.limit());
        return count;
      }

      public void force() {}

      public void truncate(long size) {}

      public void close() {}
    };
  }

  public Machine(int nodes, BufferPool.Builder builder) throws IOException {
    this.nodes = nodes;
    pool = builder.pageSize(512).topology(Topology.simulated(nodes, () -> node)).build();
    file = pool.open(emptyStore());
    cursor = file.cursor();
  }

  public void access(long page) throws IOException {
    cursor.peek(page);
  }

  public long misses() {
    return file.stats().misses();
  }

  /** Reads the first pages of the table once, and returns the hit ratio. */
  public double pass(int pages) throws IOException {
    long before = misses();
    for (int page = 0; page < pages; page++) {
      access(TABLE + page);
    }
    return 1 - (double) (misses() - before) / pages;
  }

  /** Returns the number of the first pass with 99% hits, or one more than the limit. */
  public int passesUntilResident(int pages, int limit) throws IOException {
    int passes = 1;
    while (passes <= limit && pass(pages) < 0.99) {
      passes++;
    }
    return passes;
  }

  /** Returns the share of the table's first pages that lie on the current node. */
  public double tableShareHere(int pages) {
    return (double) pool.inspect()
            .filter(frame -> frame.page() >= TABLE && frame.node() == node)
            .count()
        / pages;
  }

  /**
   * Runs the skewed load, in which each of six ranges belongs to a node, and returns the hit ratio.
   * Node 0 has {@code weight} times the accesses and the range of another.
   */
  public double skewedLoad(int poolSizes, int weight) throws IOException {
    long before = misses();
    long accesses = (long) poolSizes * pool.frames();
    for (long done = 0; done < accesses; done++) {
      access(nextSkewed(weight));
    }
    node = 0;
    return 1 - (double) (misses() - before) / accesses;
  }

  /** Returns the share of the skewed load's hits that are local, as the pages lie now. */
  public double skewedLocalShare(int weight) {
    Map<Long, Integer> nodeOfPage =
        pool.inspect().collect(Collectors.toMap(FrameInfo::page, FrameInfo::node));
    long hits = 0;
    long local = 0;
    for (int draw = 0; draw < 200_000; draw++) {
      Integer holder = nodeOfPage.get(nextSkewed(weight));
      hits += holder == null ? 0 : 1;
      local += holder != null && holder == node ? 1 : 0;
    }
    node = 0;
    return (double) local / hits;
  }

  private long nextSkewed(int weight) {
    int owner = Math.max(0, random.nextInt(5 + weight) - (weight - 1));
    node = owner % nodes;
    double range = 2.0 * pool.frames() / 3 * (owner == 0 ? weight : 1);
    double u = random.nextDouble();
    return owner * (TABLE / 8) + (long) (range * u * u * u * u * u);
  }

  @Override
  public void close() throws IOException {
    pool.close();
  }
}
