package io.bufferpool.internal.memory;

import io.bufferpool.Demand;
import io.bufferpool.MemoryReport;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A pool's segments, and the frames in them by address. */
public final class Frames {
  private final Layout layout;
  private final int pageSize;
  private final List<Segment> segments = new CopyOnWriteArrayList<>();
  private final AddressMap map;

  /** Null once closed, so that only cursors keep the segments mapped. */
  private volatile @Nullable Memory memory;

  /** Allocates every segment, or none. */
  public Frames(
      int pageSize, PartitionPlan plan, Platform platform, Demand hugePages, Demand binding) {
    this.layout = plan.layout(pageSize);
    this.pageSize = pageSize;
    try {
      for (Layout.Extent extent : layout.segments()) {
        int bytes = Math.toIntExact(Layout.bytesFor(extent.frames(), pageSize));
        int node = plan.nodeOf(extent.partition());
        segments.add(platform.allocate(
            new SegmentRequest(extent.partition(), node, bytes, hugePages, binding)));
      }
      Memory made =
          new Memory(segments.stream().map(Segment::buffer).toArray(ByteBuffer[]::new), pageSize);
      map = made.map();
      memory = made;
    } catch (RuntimeException | Error e) {
      segments.forEach(Segment::release);
      throw e;
    }
  }

  /** Returns the memory, which stays safe to touch after {@link #close}. */
  public Memory memory() {
    Memory open = memory;
    if (open == null) {
      throw new IllegalStateException("The pool is closed; build a new one");
    }
    return open;
  }

  public int pageSize() {
    return pageSize;
  }

  /** Returns the address of one of a partition's frames. */
  public long address(int partition, int frame) {
    return map.base(layout.segment(partition, frame)) + layout.offset(frame);
  }

  public int partitionOf(long address) {
    return layout.extent(map.segment(address)).partition();
  }

  /** Returns the index of a frame in its partition. */
  public int indexOf(long address) {
    int segment = map.segment(address);
    return layout.extent(segment).firstFrame()
        + (int) ((address - map.base(segment)) >>> layout.pageShift());
  }

  /** Returns the index of a frame's descriptor in the buffer of its segment. */
  int descriptorOffset(long address) {
    int segment = map.segment(address);
    int frame = (int) ((address - map.base(segment)) >>> layout.pageShift());
    return (layout.extent(segment).frames() << layout.pageShift())
        + frame * Layout.DESCRIPTOR_BYTES;
  }

  public void checkOpen() {
    memory();
  }

  /** Returns the buffer of the segment that an address lies in. */
  ByteBuffer segmentOf(long address) {
    return memory().segmentOf(address);
  }

  /** Returns a new view of adjacent frames. */
  public ByteBuffer view(long address, int frames) {
    return segmentOf(address).slice(map.offset(address), frames * pageSize);
  }

  /** Copies a frame to an offset in a buffer. */
  public void copyOut(long address, ByteBuffer target, int offset) {
    target.put(offset, segmentOf(address), map.offset(address), pageSize);
  }

  /** Overwrites a frame from an offset in a buffer. */
  public void copyIn(long address, ByteBuffer source, int offset) {
    segmentOf(address).put(map.offset(address), source, offset, pageSize);
  }

  /** Trades the contents of two frames. */
  public void exchange(long first, long second) {
    DirectBuffers.exchange(
        segmentOf(first), map.offset(first), segmentOf(second), map.offset(second), pageSize);
  }

  /** Reads a little-endian long of a frame. */
  public long getLong(long address, int offset) {
    return Memory.getLong(
        memory(), address + Objects.checkIndex(offset, pageSize - Long.BYTES + 1));
  }

  /** Zeroes a frame. */
  public void zero(long address) {
    DirectBuffers.zero(segmentOf(address), map.offset(address), pageSize);
  }

  /** Returns the function from a frame's address to where the kernel has it, given the same for a buffer. */
  public LongUnaryOperator realAddresses(ToLongFunction<ByteBuffer> addressOf) {
    long[] bases = segments.stream().map(Segment::buffer).mapToLong(addressOf).toArray();
    return address -> bases[map.segment(address)] + map.offset(address);
  }

  public List<MemoryReport.SegmentInfo> describe() {
    List<Segment> open = List.copyOf(segments);
    checkOpen();
    return open.stream().map(Segment::describe).toList();
  }

  public List<String> fallbacks() {
    return segments.stream()
        .flatMap(segment -> segment.fallbacks().stream())
        .distinct()
        .toList();
  }

  public boolean isClosed() {
    return memory == null;
  }

  /** Gives the memory back. No page may be resident, and no I/O in flight. */
  public void close() {
    memory = null;
    segments.forEach(Segment::release);
    segments.clear();
  }
}
