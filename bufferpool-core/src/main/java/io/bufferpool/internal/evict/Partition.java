package io.bufferpool.internal.evict;

import io.bufferpool.Eviction;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.memory.PartitionPlan;
import io.bufferpool.internal.memory.Span;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.policy.FrameBits;
import io.bufferpool.internal.policy.Hand;
import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.stats.PartitionSnapshot;
import io.bufferpool.internal.support.LongQueue;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongSupplier;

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

  private final Span firstSpan;
  private final ReadyFrames ready = new ReadyFrames();

  /** Frames whose dirty pages its evictor had chosen, and which have been written since. */
  private final LongQueue cleaned = new LongQueue();

  /** Counts the pages that were put in its frames. It dates those loaded ahead, and races may lose a step. */
  private int loads;

  // The free list, guarded by this: frames that were given back, then those never used.
  private int firstReturned = END_OF_LIST;
  private int firstUnused;
  private int returned;
  private volatile int freeFrames;

  /**
   * While it shrinks: how many frames past its size have yet to be given back, and those that have. Guarded by this.
   */
  private int outstanding;

  private final BitSet retired = new BitSet();

  /** How many more searches should pass it over, because it had only protected pages to give. It is a hint. */
  private int passes;

  public Partition(
      int index,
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
    this.hand = new Hand(frames, handBatch);
    this.evictor = Evictor.create(eviction, hand);
    this.counters = counters;
    this.freeFrames = frames;
    this.firstSpan = memory.spanOf(index, 0);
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

  public int freeFrames() {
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

  LongQueue cleaned() {
    return cleaned;
  }

  /** Returns the frames that the hands pass by, because their pages are kept. */
  FrameBits kept() {
    return hand.marks().kept();
  }

  /** Returns how many of its frames are not known to have a kept page. */
  int unkeptFrames() {
    return (int) (frames() - kept().count());
  }

  ReadyFrames ready() {
    return ready;
  }

  /** Notes that a page has been put in a frame, and returns the time by that count. */
  int noteLoad() {
    return ++loads;
  }

  /** Tells whether so few pages have been loaded since a time that a page of that time may still be awaited. */
  boolean isRecent(int time) {
    return Integer.toUnsignedLong(loads + 1 - time) <= frames() - frames() / 4;
  }

  Span spanOf(int frame) {
    return firstSpan.has(frame) ? firstSpan : memory.spanOf(index, frame);
  }

  public long address(int frame) {
    return spanOf(frame).address(frame);
  }

  long descriptor(int frame) {
    Span span = spanOf(frame);
    return span.descriptor(span.address(frame));
  }

  /** Returns what the evictor remembers of a frame's page. */
  int note(int frame) {
    return descriptors.getAt(descriptor(frame), Descriptors.Field.NOTE);
  }

  void setNote(int frame, int note) {
    descriptors.setAt(descriptor(frame), Descriptors.Field.NOTE, note);
  }

  public int frame(long address) {
    return memory.spanOf(address).frame(address);
  }

  /** Tells the evictor that a frame's usage has changed. */
  void usageChanged(int frame, int from, int to) {
    if (to < from && kept().count() > 0) {
      kept().set(frame, false); // Its page is leaving, or may no longer be HOT.
    }
    evictor.usageChanged(frame, from, to);
  }

  /** Takes one of the frames that were freed in a batch, or returns {@link #NO_FRAME}. */
  long takeReady() {
    long address = ready.take();
    if (address != NO_FRAME) {
      hand.noteReused(frame(address));
    }
    return address;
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

  /**
   * Changes its size. Frames past a lower one are no longer handed out, and are retired as they come back. A higher one
   * undoes that.
   */
  synchronized void resize(int size) {
    int before = frames();
    evictor.resize(size);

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
