package io.bufferpool.internal.advice;

import io.bufferpool.Eviction;
import io.bufferpool.internal.policy.Evictor;
import io.bufferpool.internal.policy.Hand;
import io.bufferpool.internal.policy.Marks;
import io.bufferpool.internal.policy.Sweep;
import java.util.HashMap;
import java.util.Map;

/**
 * An evictor over a ring of bare keys, with no pages behind it. It counts the misses that a pool of its size would
 * have. Not thread-safe.
 */
final class Miniature implements Sweep {
  private static final int MAX_INSPECTED = 4000;

  private final Hand hand;
  private final Evictor evictor;
  private final long[] keys;
  private final byte[] usages;
  private final int[] notes;
  private final Map<Long, Integer> frameOf = new HashMap<>();
  private int inspected;
  private int remaining;
  private long misses;

  Miniature(Eviction eviction, int frames) {
    hand = new Hand(frames, 1);
    evictor = Evictor.create(eviction, hand);
    keys = new long[frames];
    usages = new byte[frames];
    notes = new int[frames];
  }

  long misses() {
    return misses;
  }

  void access(long key) {
    Integer known = frameOf.get(key);
    if (known != null) {
      setUsage(known, evictor.hit(known, usages[known]));
      return;
    }
    misses++;
    int frame = frameOf.size() < keys.length ? hand.next() : evict();
    remaining = Long.SIZE;
    int usage = evictor.admit(frame, key, this);
    keys[frame] = key;
    frameOf.put(key, frame);
    setUsage(frame, usage);
  }

  private int evict() {
    remaining = MAX_INSPECTED;
    int victim = evictor.victim(this);
    int frame = victim == Evictor.NONE ? hand.next() : victim;
    evictor.evicted(keys[frame], notes[frame]);
    frameOf.remove(keys[frame]);
    setUsage(frame, 0);
    return frame;
  }

  private void setUsage(int frame, int usage) {
    evictor.usageChanged(frame, usages[frame], usage);
    usages[frame] = (byte) usage;
  }

  @Override
  public int inspect(int frame) {
    remaining--;
    inspected = frame;
    return frameOf.containsKey(keys[frame]) ? usages[frame] : SKIP;
  }

  @Override
  public boolean update(int usage) {
    setUsage(inspected, usage);
    return true;
  }

  @Override
  public int note(int frame) {
    return notes[frame];
  }

  @Override
  public void setNote(int frame, int note) {
    notes[frame] = note;
  }

  @Override
  public boolean isDirty() {
    return false;
  }

  @Override
  public int remaining() {
    return remaining;
  }

  @Override
  public int advance(Hand moved, Marks.Kind wanted) {
    return moved.claim(wanted, keys.length);
  }
}
