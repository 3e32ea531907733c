package io.bufferpool.internal.support;

/**
 * Makes a thread's stack overflow before the pool has taken anything, if it would otherwise do so halfway through.
 * Giving a page or frame back needs stack too, so no {@code finally} could be trusted with it. A store or hook may
 * still overflow, which fails its transfer like any error.
 */
public final class Stack {
  private static final int MISS_LEVELS = 56;
  private static final int TRANSFER_LEVELS = 128;

  /**
   * Whether one wide frame is a sure check. HotSpot's compiled code touches the stack for the frame that the
   * interpreter would need, in whole pages of memory, and x86-64 is where those are known to be small enough.
   */
  private static final boolean WIDE_FRAMES_COUNT =
      System.getProperty("os.arch", "").matches("amd64|x86_64")
          && System.getProperty("java.vm.name", "").endsWith("Server VM")
          && !System.getProperty("java.vm.version", "").contains("jvmci");

  private Stack() {}

  /** Throws {@link StackOverflowError} unless there is room for the pool's own calls in a plain miss. */
  public static void checkRoomForMiss() {
    if (WIDE_FRAMES_COUNT) {
      WideFrame.enter();
    } else {
      checkRoom(MISS_LEVELS);
    }
  }

  /** The same for a write or a batch of reads, whose calls go deeper and whose cost hides that of a longer check. */
  public static void checkRoomForTransfers() {
    checkRoom(TRANSFER_LEVELS);
  }

  private static void checkRoom(int levels) {
    if (descend(levels, 1, 2, 3, 4, 5, 6, 7, 8) == 0) {
      throw new AssertionError();
    }
  }

  /** The values stay live across the call, so that each level takes about a hundred bytes even when compiled. */
  private static long descend(
      int levels, long a, long b, long c, long d, long e, long f, long g, long h) {
    return levels == 0
        ? 1
        : descend(levels - 1, b, c, d, e, f, g, h, a + 1) | a | b | c | d | e | f | g | h;
  }
}
