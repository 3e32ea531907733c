package io.bufferpool.internal.memory;

import io.bufferpool.Demand;
import io.bufferpool.MemoryReport;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A pool's segments, and the frames in them by address. */
public final class Frames {
  private static final ByteBuffer[] CLOSED = new ByteBuffer[0];

  private final Layout layout;
  private final int pageSize;
  private final List<Segment> segments = new CopyOnWriteArrayList<>();
  private volatile ByteBuffer[] buffers;

  /** Allocates every segment, or none. */
  public Frames(
      Layout layout, int[] nodeByPartition, Platform platform, Demand hugePages, Demand binding) {
    this.layout = layout;
    pageSize = 1 << layout.pageShift();
    try {
      for (Layout.Extent extent : layout.segments()) {
        int bytes = Math.toIntExact(Layout.bytesFor(extent.frames(), pageSize));
        int node = nodeByPartition[extent.partition()];
        segments.add(platform.allocate(
            new SegmentRequest(extent.partition(), node, bytes, hugePages, binding)));
      }
      buffers = segments.stream().map(Segment::buffer).toArray(ByteBuffer[]::new);
    } catch (RuntimeException | Error e) {
      segments.forEach(Segment::release);
      throw e;
    }
  }

  /** Returns the segments' buffers by number. They stay safe to touch after {@link #close}. */
  public ByteBuffer[] buffers() {
    ByteBuffer[] open = buffers;
    if (open.length == 0) {
      throw new IllegalStateException("The pool is closed; build a new one");
    }
    return open;
  }

  public void checkOpen() {
    buffers();
  }

  /** Returns the buffer of the segment that an address lies in. */
  ByteBuffer segmentOf(long address) {
    return buffers()[Layout.segment(address)];
  }

  /** Returns a new view of adjacent frames. */
  public ByteBuffer view(long address, int frames) {
    return segmentOf(address).slice(Layout.offset(address), frames * pageSize);
  }

  /** Copies a frame to an offset in a buffer. */
  public void copyOut(long address, ByteBuffer target, int offset) {
    target.put(offset, segmentOf(address), Layout.offset(address), pageSize);
  }

  /** Overwrites a frame from an offset in a buffer. */
  public void copyIn(long address, ByteBuffer source, int offset) {
    segmentOf(address).put(Layout.offset(address), source, offset, pageSize);
  }

  /** Trades the contents of two frames. */
  public void exchange(long first, long second) {
    DirectBuffers.exchange(
        segmentOf(first), Layout.offset(first), segmentOf(second), Layout.offset(second), pageSize);
  }

  /** Zeroes a frame. */
  public void zero(long address) {
    DirectBuffers.zero(segmentOf(address), Layout.offset(address), pageSize);
  }

  public MemoryReport report() {
    List<Segment> open = List.copyOf(segments);
    checkOpen();
    return new MemoryReport(open.stream().map(Segment::describe).toList(), fallbacks());
  }

  public List<String> fallbacks() {
    return segments.stream()
        .flatMap(segment -> segment.fallbacks().stream())
        .distinct()
        .toList();
  }

  public boolean isClosed() {
    return buffers.length == 0;
  }

  /** Gives the memory back. No page may be resident, and no I/O in flight. */
  public void close() {
    buffers = CLOSED;
    segments.forEach(Segment::release);
    segments.clear();
  }

  public int partitionOf(long address) {
    return layout.segments().get(Layout.segment(address)).partition();
  }
}
