package io.bufferpool.internal.advice;

import io.bufferpool.Eviction;
import io.bufferpool.SizeAdvice;
import io.bufferpool.internal.cursor.PageSample;
import io.bufferpool.internal.support.Hashing;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/**
 * Estimates the misses of other sizes of pool. It picks pages by their hash, as SHARDS does (Waldspurger et al., FAST
 * 2015), and runs every access to them through the pool's own evictor at sizes that are scaled down by the same share.
 * One of those stands for the present size, and so calibrates the rest against the real misses.
 */
public final class Adviser implements PageSample {
  private static final int SAMPLED_FRAMES = 4096;
  private static final List<Double> FACTORS = List.of(0.5, 2.0, 4.0);

  private final long capacityBytes;
  private final long threshold;
  private final ReentrantLock lock = new ReentrantLock();

  // Guarded by the lock.
  private final Miniature present;
  private final List<Miniature> others;

  public Adviser(Eviction eviction, int frames, int pageSize) {
    int scaled = Math.min(frames, SAMPLED_FRAMES);
    capacityBytes = (long) frames * pageSize;
    threshold = ((long) scaled << Integer.SIZE) / frames;
    present = new Miniature(eviction, scaled);
    others = FACTORS.stream()
        .map(factor -> new Miniature(eviction, Math.max(1, (int) (factor * scaled))))
        .toList();
  }

  /** Tells whether a page is in the sample. The key is hashed again, since the evictors use its bits. */
  @Override
  public boolean samples(long key) {
    return Hashing.mix(key) >>> Integer.SIZE < threshold;
  }

  @Override
  public void access(long key) {
    lock.lock();
    try {
      present.access(key);
      others.forEach(other -> other.access(key));
    } finally {
      lock.unlock();
    }
  }

  /** Gives the estimates, from the real hits and misses since this was made. */
  public List<SizeAdvice> advice(long hits, long misses) {
    lock.lock();
    try {
      double perMiss = misses / (double) Math.max(1, hits + misses) / Math.max(1, present.misses());
      return IntStream.range(0, others.size())
          .mapToObj(index -> new SizeAdvice(
              (long) (FACTORS.get(index) * capacityBytes),
              Math.max(0, 1 - perMiss * others.get(index).misses())))
          .toList();
    } finally {
      lock.unlock();
    }
  }
}
