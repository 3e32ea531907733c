package io.bufferpool.remote;

/**
 * Chooses the slot that the next chunk goes in. It follows S3-FIFO (Yang and others, 2023). The caller locks.
 *
 * <p>A new chunk waits in the probation queue, which has a tenth of the slots, and moves to the main queue only if it
 * is used again. So a scan passes through probation alone. The hashes of the chunks that probation lost are kept as
 * ghosts, and a chunk that returns while it has one goes straight to the main queue.
 *
 * <p>While the main queue has room, it takes every chunk. The pool above absorbs repeated reads, so the tier may see
 * even the hottest chunk only once.
 */
final class SlotQueues {
  static final int NONE = -1;

  private static final byte FREE = 0;
  private static final byte PROBATION = 1;
  private static final byte MAIN = 2;
  private static final int QUEUES = 3;
  private static final int MAX_USES = 3;
  private static final int GHOSTS_PER_ROW = 8;

  /** One choice passes over at most so many used slots, which bounds the time under the caller's lock. */
  private static final int MAX_SPARED = 4096;

  private final int slots;
  private final int probationShare;

  /** Each queue is a ring of slots, through a head whose index follows those of the slots. */
  private final int[] next;

  private final int[] previous;
  private final int[] sizes = new int[QUEUES];
  private final byte[] queueOf;
  private final byte[] uses;

  /** Rows of fingerprints, each with its newest first. */
  private final int[] ghosts;

  SlotQueues(int slots) {
    this.slots = slots;
    probationShare = Math.max(1, slots / 10);
    next = new int[slots + QUEUES];
    previous = new int[slots + QUEUES];
    queueOf = new byte[slots];
    uses = new byte[slots];
    ghosts = new int[(slots / GHOSTS_PER_ROW + 1) * GHOSTS_PER_ROW];
    for (int head = slots; head < slots + QUEUES; head++) {
      next[head] = head;
      previous[head] = head;
    }
    for (int slot = 0; slot < slots; slot++) {
      append(FREE, slot);
    }
  }

  /** Takes a slot out of its queue, or returns {@link #NONE} if all are out. It may still hold a chunk. */
  int take() {
    for (int spared = 0; ; spared++) {
      byte queue = sizes[FREE] > 0
          ? FREE
          : sizes[PROBATION] >= probationShare || sizes[MAIN] == 0 ? PROBATION : MAIN;
      if (sizes[queue] == 0) {
        return NONE;
      }
      int slot = next[slots + queue];
      remove(slot);
      if (uses[slot] == 0 || spared == MAX_SPARED) {
        return slot;
      }
      uses[slot]--;
      append(MAIN, slot);
    }
  }

  /** Notes that the chunk with a hash has lost the slot that was just taken. */
  void evicted(int slot, long hash) {
    if (queueOf[slot] == PROBATION) {
      int row = rowOf(hash);
      System.arraycopy(ghosts, row, ghosts, row + 1, GHOSTS_PER_ROW - 1);
      ghosts[row] = fingerprint(hash);
    }
  }

  /** Queues a slot that has been filled. A trusted chunk skips probation. */
  void admit(int slot, long hash, boolean trusted) {
    uses[slot] = 0;
    append(
        trusted || sizes[MAIN] < slots - probationShare || hasGhost(hash) ? MAIN : PROBATION, slot);
  }

  void free(int slot) {
    uses[slot] = 0;
    append(FREE, slot);
  }

  /**
   * Queues an empty slot that the disk has failed. As a free slot it would be taken again at once, and one bad sector
   * would stop every write. So it waits for its turn in probation.
   */
  void rest(int slot) {
    uses[slot] = 0;
    append(PROBATION, slot);
  }

  void use(int slot) {
    uses[slot] = (byte) Math.min(MAX_USES, uses[slot] + 1);
  }

  void remove(int slot) {
    next[previous[slot]] = next[slot];
    previous[next[slot]] = previous[slot];
    sizes[queueOf[slot]]--;
  }

  private void append(byte queue, int slot) {
    int head = slots + queue;
    next[slot] = head;
    previous[slot] = previous[head];
    next[previous[head]] = slot;
    previous[head] = slot;
    queueOf[slot] = queue;
    sizes[queue]++;
  }

  private boolean hasGhost(long hash) {
    int row = rowOf(hash);
    for (int ghost = row; ghost < row + GHOSTS_PER_ROW; ghost++) {
      if (ghosts[ghost] == fingerprint(hash)) {
        return true;
      }
    }
    return false;
  }

  private int rowOf(long hash) {
    return (int) (((hash >>> 32) * (ghosts.length / GHOSTS_PER_ROW)) >>> 32) * GHOSTS_PER_ROW;
  }

  private static int fingerprint(long hash) {
    return (int) hash | 1;
  }
}
