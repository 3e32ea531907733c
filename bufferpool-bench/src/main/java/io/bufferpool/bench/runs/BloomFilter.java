package io.bufferpool.bench.runs;

import java.util.Collection;

/** Tells that a key is certainly absent, or that it may be present. About one absent key in 100 passes. */
final class BloomFilter {
  private static final int BITS_PER_KEY = 10;
  private static final int PROBES = 7;

  private final long[] words;

  BloomFilter(long[] words) {
    this.words = words;
  }

  static BloomFilter of(Collection<Long> keys) {
    BloomFilter filter =
        new BloomFilter(new long[(int) ((long) keys.size() * BITS_PER_KEY / Long.SIZE) + 1]);
    for (long key : keys) {
      for (int probe = 0; probe < PROBES; probe++) {
        long hash = hash(key, probe);
        filter.words[filter.wordOf(hash)] |= 1L << hash;
      }
    }
    return filter;
  }

  boolean mayContain(long key) {
    for (int probe = 0; probe < PROBES; probe++) {
      long hash = hash(key, probe);
      if ((words[wordOf(hash)] & (1L << hash)) == 0) {
        return false;
      }
    }
    return true;
  }

  long[] words() {
    return words;
  }

  /** A hash's high half chooses the word, and its lowest six bits choose the bit. */
  private int wordOf(long hash) {
    return (int) (((hash >>> 32) * words.length) >>> 32);
  }

  /** This is SplitMix64's mixing. It is part of the stored format. */
  private static long hash(long key, int probe) {
    long mixed = key + (probe + 1) * 0x9e37_79b9_7f4a_7c15L;
    mixed = (mixed ^ (mixed >>> 30)) * 0xbf58_476d_1ce4_e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d0_49bb_1331_11ebL;
    return mixed ^ (mixed >>> 31);
  }
}
