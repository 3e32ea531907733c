package io.bufferpool.internal.cache;

import io.bufferpool.Eviction;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.PartitionPlan;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.policy.Hand;
import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.stats.PartitionSnapshot;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A ring of frames on one node. Within it a frame is known by its index, elsewhere by address. */
public final class Partition {
  /** Stands for no frame's address. */
  public static final long NO_FRAME = -1;

  private static final int END_OF_LIST = -1;

  private final int index;
  private final int node;

  private final Frames memory;
  private final Descriptors descriptors;
  private final Hand hand;
  private final Evictor evictor;
  private final Counters counters;

  private final ReadyFrames ready;
  private volatile @Nullable Reclaimer reclaimer;

  /** Counts the pages that were put in its frames. It dates those loaded ahead, and races may lose a step. */
  private int loads;

  // The free list, guarded by this: frames that were given back, then those never used.
  private int firstReturned = END_OF_LIST;
  private int firstUnused;
  private int returned;
  private volatile int freeFrames;

  /** While it shrinks: how many frames past its size have yet to be given back, and those that have. Guarded by this. */
  private int outstanding;

  private final BitSet retired = new BitSet();

  /** How many more searches should pass it over, because it had only protected pages to give. It is a hint. */
  private int passes;

  public Partition(
      int index,
      int mostFrames,
      PartitionPlan plan,
      Frames memory,
      Descriptors descriptors,
      Eviction eviction,
      int handBatch,
      Counters counters) {
    this.index = index;
    this.node = plan.nodeOf(index);

    int frames = plan.framesOf(index);
    this.memory = memory;
    this.descriptors = descriptors;
    this.hand = new Hand(frames, mostFrames, handBatch);
    this.evictor = Evictor.create(eviction, hand);
    this.counters = counters;
    this.freeFrames = frames;
    this.ready = new ReadyFrames(frames, mostFrames);
  }

  public int index() {
    return index;
  }

  /** Returns the id of its node. */
  public int node() {
    return node;
  }

  public int frames() {
    return hand.frames();
  }

  int freeFrames() {
    return freeFrames;
  }

  public Hand hand() {
    return hand;
  }

  public Evictor evictor() {
    return evictor;
  }

  public Counters counters() {
    return counters;
  }

  ReadyFrames ready() {
    return ready;
  }

  /** Returns its reclaimer, unless the pool has no background writers. */
  @Nullable
  Reclaimer reclaimer() {
    return reclaimer;
  }

  void setReclaimer(Reclaimer own) {
    reclaimer = own;
  }

  /** Notes that a page has been put in a frame, and returns the time by that count. */
  int noteLoad() {
    return ++loads;
  }

  /** Tells whether so few pages have been loaded since a time that a page of that time may still be awaited. */
  boolean isRecent(int time) {
    return Integer.toUnsignedLong(loads + 1 - time) <= frames() - frames() / 4;
  }

  public long address(int frame) {
    return memory.address(index, frame);
  }

  public int frame(long address) {
    return memory.indexOf(address);
  }

  /** Tells the evictor that a frame's usage has changed. */
  public void usageChanged(long address, int from, int to) {
    evictor.usageChanged(frame(address), from, to);
  }

  /** Takes a frame off the free list, or returns {@link #NO_FRAME}. */
  public long takeFree() {
    return freeFrames == 0 ? NO_FRAME : takeFreeLocked();
  }

  private synchronized long takeFreeLocked() {
    long address;
    if (firstReturned != END_OF_LIST) {
      address = address(firstReturned);
      firstReturned = descriptors.nextFree(address);
      returned--;
    } else if (firstUnused < frames()) {
      address = address(firstUnused++);
      hand.next(); // The hand follows the filling, so that "just loaded" means the same throughout.
    } else {
      return NO_FRAME;
    }
    freeFrames = freeFrames - 1;
    return address;
  }

  /** Puts a frame that the caller owns on the free list. */
  public synchronized void giveBack(long address) {
    int frame = frame(address);
    descriptors.free(address, firstReturned);
    if (frame >= frames()) {
      retired.set(frame - frames());
      outstanding--;
    } else {
      firstReturned = frame;
      returned++;
      freeFrames = freeFrames + 1;
    }
  }

  /** Changes its size. Frames past a lower one are no longer handed out, and are retired as they come back. A higher one undoes that. */
  synchronized void resize(int size) {
    int before = frames();
    evictor.resize(size);
    ready.resize(size);
    int listed = firstReturned;
    BitSet wereRetired = (BitSet) retired.clone();
    retired.clear();
    firstReturned = END_OF_LIST;
    returned = 0;
    outstanding = Math.max(0, firstUnused - size);
    while (listed != END_OF_LIST) {
      long address = address(listed);
      listed = descriptors.nextFree(address);
      giveBack(address);
    }
    wereRetired.stream().forEach(offset -> giveBack(address(before + offset)));
    freeFrames = returned + Math.max(0, size - firstUnused);
  }

  /** Tells whether every frame past its size is retired. */
  synchronized boolean isDrained() {
    return outstanding == 0;
  }

  /** Forgets the retired frames, whose memory is about to go. */
  synchronized void forgetRetired() {
    firstUnused = Math.min(firstUnused, frames());
    retired.clear();
  }

  /** Lets the searches to come skip it for a while, so that each does not walk all its frames in vain. */
  void passOver() {
    passes = frames() / 4;
  }

  boolean isPassedOver() {
    return passes > 0 && passes-- > 0;
  }

  public PartitionSnapshot snapshot(List<Double> weights, LongSupplier heldPages) {
    return new PartitionSnapshot(
        counters.snapshot(heldPages),
        new PartitionSnapshot.State(
            index, node, frames(), freeFrames + ready.size(), hand.steps(), weights));
  }
}
