package io.bufferpool.internal.memory;

import io.bufferpool.Demand;
import io.bufferpool.MemoryReport;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A pool's segments, and the frames in them by address. */
public final class Frames {
  /** A smaller piece of memory is within what the JVM itself may take at any moment, so it is not checked. */
  private static final long CHECKED_FROM_BYTES = 8 << 20;

  /**
   * Many small steps of growth must not make as many segments. So a new one has at least this part of the room to grow,
   * or an eighth of its partition if that is less.
   */
  private static final int GROWTH_DIVISOR = 128;

  private final PartitionPlan plan;
  private final Platform platform;
  private final Demand hugePages;
  private final Demand binding;

  /** How many of each partition's frames have memory behind them. One thread resizes at a time. */
  private final int[] backed;

  private final int pageSize;
  private final List<Segment> segments = new CopyOnWriteArrayList<>();

  // Growth replaces these, the spans first and the map last, before anyone can have one of the new
  // addresses.
  private volatile Layout layout;
  private volatile long[] realBases = {};
  private volatile Span[] spans;
  private volatile AddressMap map;

  private @Nullable ToLongFunction<ByteBuffer> realAddressOf;

  /** Null once closed, so that only cursors keep the segments mapped. */
  private volatile @Nullable Memory memory;

  /** Allocates every segment, or none. */
  public Frames(
      int pageSize, PartitionPlan plan, Platform platform, Demand hugePages, Demand binding) {
    this.pageSize = pageSize;
    this.plan = plan;
    this.platform = platform;
    this.hugePages = hugePages;
    this.binding = binding;
    this.backed = IntStream.range(0, plan.partitions()).map(plan::framesOf).toArray();
    this.layout = new Layout(pageSize, backed);
    segments.addAll(allocate(layout.segments(), 0));
    try {
      Memory made = new Memory(buffers(), pageSize);
      spans = spansOf(layout, made.map());
      map = made.map();
      memory = made;
    } catch (RuntimeException | Error e) {
      segments.forEach(Segment::release);
      throw e;
    }
  }

  private ByteBuffer[] buffers() {
    return segments.stream().map(Segment::buffer).toArray(ByteBuffer[]::new);
  }

  /** Allocates all of some segments or none, if there is room for them and for so many more bytes. */
  private List<Segment> allocate(List<Layout.Extent> extents, long moreBytes) {
    List<Long> lengths = extents.stream()
        .map(extent -> Layout.bytesFor(extent.frames(), pageSize))
        .toList();
    if (lengths.stream().mapToLong(Long::longValue).sum() + moreBytes >= CHECKED_FROM_BYTES) {
      new MemoryLimits(Path.of("/"))
          .check(lengths, moreBytes, Platforms.hasHugePages(platform) ? hugePages : Demand.OFF);
    }
    List<Segment> made = new ArrayList<>();
    try {
      for (Layout.Extent extent : extents) {
        made.add(platform.allocate(new SegmentRequest(
            extent.partition(),
            plan.nodeOf(extent.partition()),
            Math.toIntExact(lengths.get(made.size())),
            hugePages,
            binding)));
      }
      return made;
    } catch (RuntimeException | Error e) {
      made.forEach(Segment::release);
      throw e;
    }
  }

  /**
   * Gives each partition memory for more frames: first what it gave back earlier, then new segments. If that fails,
   * nothing has changed.
   */
  public void grow(int[] wanted, int[] most) {
    int[] covered = new int[wanted.length];
    long again = 0;
    for (int partition = 0; partition < wanted.length; partition++) {
      int present = layout.framesOf(partition);
      covered[partition] = wanted[partition] <= present
          ? present
          : (int) Math.max(
              wanted[partition],
              Math.min(
                  most[partition],
                  (long) present
                      + Math.min(
                          present / 8,
                          (most[partition] - plan.framesOf(partition)) / GROWTH_DIVISOR)));
      again += Platforms.isNative(platform)
          ? (long) Math.max(0, Math.min(present, wanted[partition]) - backed[partition]) * pageSize
          : 0;
    }
    Layout grown = layout.grownTo(covered);
    List<Segment> added =
        allocate(grown.segments().subList(segments.size(), grown.segments().size()), again);
    try {
      back(wanted);
    } catch (RuntimeException | Error e) {
      added.forEach(Segment::release);
      back(backed);
      throw e;
    }
    segments.addAll(added);
    memory().grow(buffers());
    spans = spansOf(grown, memory().map());
    layout = grown;
    if (realAddressOf != null) {
      realBases = Arrays.stream(buffers()).mapToLong(realAddressOf).toArray();
    }
    map = memory().map();
    shrink(wanted);
  }

  /**
   * Gives back the memory of each partition's frames from an index up. Nobody may own them. Their addresses stay safe
   * to read.
   */
  public void shrink(int[] wanted) {
    back(wanted);
    System.arraycopy(wanted, 0, backed, 0, wanted.length);
  }

  private void back(int[] frames) {
    for (int number = 0; number < segments.size(); number++) {
      Layout.Extent extent = layout.extent(number);
      segments
          .get(number)
          .setUnused(
              Math.max(
                      0,
                      Math.min(extent.frames(), frames[extent.partition()] - extent.firstFrame()))
                  * pageSize,
              extent.frames() * pageSize);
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

  private static Span[] spansOf(Layout layout, AddressMap map) {
    Span[] spans = new Span[layout.segments().size()];
    Arrays.setAll(spans, segment -> {
      Layout.Extent extent = layout.extent(segment);
      return new Span(
          map.base(segment),
          extent.partition(),
          extent.firstFrame(),
          extent.frames(),
          layout.pageShift());
    });
    return spans;
  }

  /** Returns the span that has one of a partition's frames. */
  public Span spanOf(int partition, int frame) {
    int segment = layout.segment(partition, frame);
    return spans[segment];
  }

  /** Returns the span that has the frame at an address. */
  public Span spanOf(long address) {
    Span[] all = spans;
    if (all.length == 1) {
      return all[0];
    }
    int segment = map.segment(address);
    return spans[segment];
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
    realAddressOf = addressOf;
    realBases = Arrays.stream(buffers()).mapToLong(addressOf).toArray();
    return address -> {
      int segment = map.segment(address);
      return realBases[segment] + map.offset(address);
    };
  }

  public List<MemoryReport.SegmentInfo> describe() {
    List<Segment> open = List.copyOf(segments);
    checkOpen();
    return open.stream()
        .map(Segment::describe)
        .sorted(Comparator.comparingInt(MemoryReport.SegmentInfo::partition))
        .toList();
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
