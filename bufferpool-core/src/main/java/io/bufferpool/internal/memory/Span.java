package io.bufferpool.internal.memory;

/**
 * Where one segment's frames lie. Whoever has it finds a frame's address, index and descriptor with no further lookup.
 *
 * @param base the address of its first frame
 * @param firstFrame the index of that frame in its partition
 */
public record Span(long base, int partition, int firstFrame, int frames, int pageShift) {
  /** Tells whether a frame of its partition lies in it. */
  public boolean has(int frame) {
    return frame >= firstFrame && frame - firstFrame < frames;
  }

  public long address(int frame) {
    return base + ((long) (frame - firstFrame) << pageShift);
  }

  public int frame(long address) {
    return firstFrame + (int) ((address - base) >>> pageShift);
  }

  /** Returns the address of the descriptor of the frame at an address. */
  public long descriptor(long address) {
    return base
        + ((long) frames << pageShift)
        + ((address - base) >>> pageShift) * Layout.DESCRIPTOR_BYTES;
  }
}
