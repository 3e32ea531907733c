package io.bufferpool.remote;

import static io.bufferpool.remote.SlotQueues.NONE;
import static io.bufferpool.remote.TierFiles.CHUNK;
import static io.bufferpool.remote.TierFiles.SECTORS;

import io.bufferpool.remote.TierFiles.Label;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * Knows which chunk each slot holds. It is a hash table in arrays, which are allocated once and bound the heap.
 *
 * <p>Its monitor guards everything, and is never held during I/O. A writer reserves a slot, which takes it out of the
 * table and the queues, fills it, and publishes it. A reader holds nothing while it reads. It notes the slot's stamp,
 * which changes whenever a chunk leaves the slot, and trusts the bytes only if the stamp is the same afterwards.
 */
final class ChunkIndex {
  /** The heap that this class and its queues take for each slot. */
  static final int BYTES_PER_SLOT = 68;

  /** The number of the chunk that holds an object's size. */
  static final long SIZE_CHUNK = -1;

  private static final long NO_CHUNK = Long.MIN_VALUE;

  private final long[] highs;
  private final long[] lows;
  private final long[] chunks;
  private final int[] checksums;
  private final int[] buckets;
  private final int[] chain;

  /** How far into each chunk reads have come. A scan reads a chunk in pieces, and that is not a second use. */
  private final char[] readUpTo;

  private final AtomicIntegerArray stamps;
  private final SlotQueues queues;
  private int held;
  private long evictions;

  /** Chunks that follow each other in an object and on the disk, with their stamps and their sectors' checksums. */
  @SuppressWarnings("ArrayRecordComponent") // Runs are never compared.
  record Run(int slot, int[] stamps, int[] checksums) {}

  ChunkIndex(int slots) {
    highs = new long[slots];
    lows = new long[slots];
    chunks = new long[slots];
    checksums = new int[slots * SECTORS];
    buckets = new int[slots];
    chain = new int[slots];
    readUpTo = new char[slots];
    stamps = new AtomicIntegerArray(slots);
    queues = new SlotQueues(slots);
    Arrays.fill(chunks, NO_CHUNK);
    Arrays.fill(buckets, NONE);
  }

  synchronized boolean contains(ObjectId object, long chunk) {
    return slotOf(object, chunk) != NONE;
  }

  /** Returns the run with which a read begins, if its first chunk is here, and counts the use. */
  synchronized @Nullable Run find(ObjectId object, long chunk, int offset, int length) {
    int first = slotOf(object, chunk);
    if (first == NONE) {
      return null;
    }
    int count = 1;
    while (count * CHUNK < offset + length
        && first + count < chunks.length
        && holds(first + count, object, chunk + count)) {
      count++;
    }
    int[] seen = new int[count];
    boolean reused = false;
    for (int i = 0; i < count; i++) {
      int slot = first + i;
      seen[i] = stamps.getPlain(slot);
      if ((i == 0 ? offset : 0) < readUpTo[slot]) {
        queues.use(slot);
        reused = true;
      }
      readUpTo[slot] =
          (char) Math.max(readUpTo[slot], Math.min(CHUNK, offset + length - i * CHUNK));
    }
    // An object's size is read once for each open, but must stay for as long as its chunks do.
    int sizeSlot = reused ? slotOf(object, SIZE_CHUNK) : NONE;
    if (sizeSlot != NONE) {
      queues.use(sizeSlot);
    }
    return new Run(
        first, seen, Arrays.copyOfRange(checksums, first * SECTORS, (first + count) * SECTORS));
  }

  /** Tells whether a slot has kept its chunk since the stamp was taken, and so through the caller's read. */
  boolean isUnchanged(int slot, int stamp) {
    VarHandle
        .acquireFence(); // The caller's reads of the bytes must not pass the read of the stamp.
    return stamps.get(slot)
        == stamp; // Pairs with the increment in unlink, which precedes any write to the slot.
  }

  /** Reserves a slot, and evicts its chunk if it has one. Returns {@link SlotQueues#NONE} if all are reserved. */
  synchronized int reserve() {
    int slot = queues.take();
    if (slot != NONE && chunks[slot] != NO_CHUNK) {
      queues.evicted(slot, hashOf(slot));
      unlink(slot);
      evictions++;
    }
    return slot;
  }

  /** Drops a slot's chunk and reserves the slot, unless that chunk has left already. */
  synchronized boolean withdraw(int slot, int stamp) {
    if (stamps.getPlain(slot) != stamp) {
      return false;
    }
    queues.remove(slot);
    unlink(slot);
    return true;
  }

  /** Drops a chunk, and returns its slot reserved, or {@link SlotQueues#NONE}. */
  synchronized int withdraw(ObjectId object, long chunk) {
    int slot = slotOf(object, chunk);
    return slot != NONE && withdraw(slot, stamps.getPlain(slot)) ? slot : NONE;
  }

  /** Gives a reserved slot back empty. */
  synchronized void release(int slot, boolean failed) {
    if (failed) {
      queues.rest(slot);
    } else {
      queues.free(slot);
    }
  }

  /** Lets readers find a reserved slot, of which so many bytes count as read. A second copy of a chunk is freed. */
  synchronized void publish(int slot, Label label, int read, boolean trusted) {
    if (contains(label.object(), label.chunk())) {
      queues.free(slot);
      return;
    }
    highs[slot] = label.object().high();
    lows[slot] = label.object().low();
    chunks[slot] = label.chunk();
    System.arraycopy(label.checksums(), 0, checksums, slot * SECTORS, SECTORS);
    readUpTo[slot] = (char) read;
    int bucket = bucketOf(hashOf(slot));
    chain[slot] = buckets[bucket];
    buckets[bucket] = slot;
    queues.admit(slot, hashOf(slot), trusted);
    held++;
  }

  /** Enters a chunk that a restart has found in a slot, which is free until then. */
  synchronized void restore(int slot, Label label) {
    queues.remove(slot);
    publish(slot, label, CHUNK, /* trusted= */ true);
  }

  synchronized long usedBytes() {
    return (long) held * CHUNK;
  }

  synchronized long evictions() {
    return evictions;
  }

  private void unlink(int slot) {
    int bucket = bucketOf(hashOf(slot));
    if (buckets[bucket] == slot) {
      buckets[bucket] = chain[slot];
    } else {
      int before = buckets[bucket];
      while (chain[before] != slot) {
        before = chain[before];
      }
      chain[before] = chain[slot];
    }
    chunks[slot] = NO_CHUNK;
    stamps.incrementAndGet(slot); // Pairs with the read in isUnchanged.
    held--;
  }

  private int slotOf(ObjectId object, long chunk) {
    int slot = buckets[bucketOf(hash(object.high(), chunk))];
    while (slot != NONE && !holds(slot, object, chunk)) {
      slot = chain[slot];
    }
    return slot;
  }

  private boolean holds(int slot, ObjectId object, long chunk) {
    return chunks[slot] == chunk && highs[slot] == object.high() && lows[slot] == object.low();
  }

  private int bucketOf(long hash) {
    return (int) (((hash >>> 32) * buckets.length) >>> 32);
  }

  private long hashOf(int slot) {
    return hash(highs[slot], chunks[slot]);
  }

  /** An id is a hash already, and the golden ratio spreads an object's chunks evenly from there. */
  private static long hash(long id, long chunk) {
    return id + chunk * 0x9e37_79b9_7f4a_7c15L;
  }
}
