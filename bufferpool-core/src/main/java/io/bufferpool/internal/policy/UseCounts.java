package io.bufferpool.internal.policy;

/**
 * Estimates how often each page has been used lately, whether or not it is resident. It is a count-min sketch: a page has four counters of 0 to 15 in one block of 64 bytes, and
 * the least of them is its estimate. Blocks are halved in turn, so that old uses fade with no pause.
 *
 * <p>Threads use it without a lock. A race can lose a use, which is only a hint.
 */
final class UseCounts {
  private static final int BLOCK_WORDS = 8;
  private static final int WORDS_PER_FRAME = 3;
  private static final int MAX_BLOCKS = 1 << 27;
  private static final int COUNTERS = 4;
  private static final int MOST = 15;
  private static final long HALVED = 0x7777_7777_7777_7777L;

  /** So every counter is halved once in seven and a half uses for each frame. */
  private static final int USES_PER_HALVING = 20;

  private final long[] words;
  private final int blocks;
  private int uses;
  private int nextToHalve;

  UseCounts(int frames) {
    blocks = (int) Math.max(1, Math.min(MAX_BLOCKS, (long) frames * WORDS_PER_FRAME / BLOCK_WORDS));
    words = new long[blocks * BLOCK_WORDS];
  }

  int get(long key) {
    int first = firstWord(key);
    int least = MOST;
    for (int counter = 0; counter < COUNTERS; counter++) {
      least =
          Math.min(least, (int) (words[word(first, key, counter)] >>> shift(key, counter)) & MOST);
    }
    return least;
  }

  /** Counts a use, and returns the new estimate. Only the least counters rise, which keeps other pages' estimates closer. */
  int add(long key) {
    int least = get(key);
    int first = firstWord(key);
    for (int counter = 0; counter < COUNTERS && least < MOST; counter++) {
      int at = word(first, key, counter);
      long word = words[at];
      if (((int) (word >>> shift(key, counter)) & MOST) == least) {
        words[at] = word + (1L << shift(key, counter));
      }
    }
    if (++uses >= USES_PER_HALVING) {
      uses = 0;
      halveNext();
    }
    return least + 1;
  }

  private void halveNext() {
    int block = nextToHalve;
    nextToHalve = (block + 1) % blocks;
    for (int at = block * BLOCK_WORDS; at < (block + 1) * BLOCK_WORDS; at++) {
      words[at] = (words[at] >>> 1) & HALVED;
    }
  }

  private int firstWord(long key) {
    return (int) (((key >>> Integer.SIZE) * blocks) >>> Integer.SIZE) * BLOCK_WORDS;
  }

  /** Each counter has two words of the block to itself, and five bits of the key pick its place there. */
  private static int word(int first, long key, int counter) {
    return first + 2 * counter + ((int) (key >>> (5 * counter + 4)) & 1);
  }

  private static int shift(long key, int counter) {
    return ((int) (key >>> (5 * counter)) & MOST) << 2;
  }
}
