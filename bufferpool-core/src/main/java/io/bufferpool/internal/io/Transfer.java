package io.bufferpool.internal.io;

import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.stats.Events;
import org.jspecify.annotations.Nullable;

/**
 * One read of adjacent pages into frames, or one write of them from a buffer. Its owner fills it in and hands it to
 * an {@link IoQueue}, which calls {@link #end} exactly once, on any thread. It can then be used again.
 */
public abstract class Transfer {
  /** The frames that a read fills. A write has none. */
  protected long[] frames;

  protected int pages;

  /** The copy that a write takes its bytes from. A read has one only while the queue needs it. */
  protected Staging.@Nullable Buffer buffer;

  protected long position;

  /** How many bytes lie within the file. A read fills the rest of its pages with zeros. */
  protected int bytes;

  // What the queue keeps of a transfer in flight.
  long startNanos;

  /** How many transfers its time stands for. It is 0 if it is not timed. */
  int weight;

  long storedBefore;

  @Nullable
  Counters partition;

  Events.@Nullable SlowIo event;

  /**
   * Makes a transfer.
   *
   * @param maxFrames room for the frames of a read, which its owner may enlarge, or 0 for a write
   */
  protected Transfer(int maxFrames) {
    this.frames = new long[maxFrames];
  }

  final boolean isWrite() {
    return frames.length == 0;
  }

  /** Is told that the store is done with it, and why it failed if it did. It must not throw or wait for a page. */
  protected abstract void end(@Nullable Throwable failure);
}
