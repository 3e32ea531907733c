package io.bufferpool.numa;

import io.bufferpool.Demand;
import io.bufferpool.MemoryReport.Backing;
import io.bufferpool.MemoryReport.SegmentInfo;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/**
 * A populated mapping, which goes back in two steps.
 *
 * <p>Unmapping under a late optimistic reader would kill the JVM. So {@link #release} only maps
 * blank memory over it, which frees the pages and reads as zeros, and the addresses are unmapped
 * once the root buffer, and thus every view of it, is unreachable.
 */
final class MappedSegment implements Segment {

  private final Libc libc;
  private final ProcessMaps maps;
  private final SegmentRequest request;
  private final Mapping mapping;
  private final List<String> fallbacks;
  private final ByteBuffer root;
  private final BooleanSupplier strictOvercommit;
  private final NodePlacer placer;
  private final long unit;
  private final IntConsumer checkRoom;

  /** The bytes that were given back end at a fixed place, and are this many. */
  private volatile long givenBack;

  private volatile long mostGivenBack;

  private final AtomicBoolean released = new AtomicBoolean();

  MappedSegment(
      Libc libc,
      ProcessMaps maps,
      SegmentRequest request,
      Mapping mapping,
      BooleanSupplier strictOvercommit,
      NodePlacer placer,
      long unit,
      IntConsumer checkRoom,
      List<String> fallbacks) {
    this.libc = libc;
    this.maps = maps;
    this.request = request;
    this.mapping = mapping;
    this.strictOvercommit = strictOvercommit;
    this.placer = placer;
    this.unit = unit;
    this.checkRoom = checkRoom;
    this.fallbacks = List.copyOf(fallbacks);
    root = libc.wrap(mapping.address(), mapping.length());
    // The lambda captures the parameters, not this segment.
    Unmapper.watch(root, () -> mapping.unmap(libc));
  }

  @Override
  public ByteBuffer buffer() {
    return root;
  }

  @Override
  public SegmentInfo describe() {
    ProcessMaps.Usage usage = maps.usage(mapping.address());
    long huge = mapping.explicit() ? mapping.length() - givenBack : usage.transparentBytes();
    Backing ordinary = huge > 0 ? Backing.TRANSPARENT_HUGE_PAGES : Backing.BASE_PAGES;
    return new SegmentInfo(
        request.partition(),
        request.node(),
        mapping.length() - givenBack,
        mapping.explicit() ? Backing.EXPLICIT_HUGE_PAGES : ordinary,
        huge,
        usage.location().policy(),
        usage.location().bytesByNode());
  }

  @Override
  public List<String> fallbacks() {
    return fallbacks;
  }

  /** Only whole pages of the segment's size go back, so no huge page is split. */
  @Override
  public void setUnused(int from, int to) {
    long end = to / unit * unit;
    long bytes = Math.max(0, end - Mapping.roundUp(from, unit));
    long before = givenBack;
    try {
      if (bytes > before) {
        giveBack(mapping.address() + end - bytes, bytes - before);
      } else if (bytes < before) {
        takeAgain(mapping.address() + end - before, (int) (before - bytes));
      }
      givenBack = bytes;
      mostGivenBack = Math.max(mostGivenBack, bytes);
    } catch (ErrnoException e) {
      if (bytes < before) {
        throw new PoolMemoryException(
            "The kernel refused memory for the pool to grow: bytes=" + (before - bytes) + ", node="
                + request.node() + " (" + e.getMessage() + "). Free some memory, or grow by less",
            e);
      }
    } finally {
      maps.forget(mapping.address());
      Reference.reachabilityFence(root);
    }
  }

  /** A late read of a dropped explicit huge page could be a SIGBUS, so those are replaced by ordinary memory. */
  private void giveBack(long address, long length) throws ErrnoException {
    if (!mapping.explicit()) {
      libc.advise(address, length, Libc.MADV_DONTNEED);
    } else if (!strictOvercommit.getAsBoolean()) {
      libc.blank(address, length);
    }
  }

  private void takeAgain(long address, int length) throws ErrnoException {
    Mapping part = new Mapping(address, length, address, length, false);
    try {
      if (mapping.explicit()) {
        libc.advise(address, length, Libc.MADV_HUGEPAGE);
      }
    } catch (ErrnoException e) { // It is then in base pages, or was never given back.
    }
    checkRoom.accept(length);
    try {
      placer.place(part, libc.pageSize(), request.node(), request.binding());
      checkHuge(givenBack - length);
    } catch (ErrnoException | RuntimeException e) {
      giveBack(address, length);
      throw e;
    }
  }

  /** Throws if huge pages are required, and what has been taken again is not all in transparent ones. */
  private void checkHuge(long stillGivenBack) {
    if (request.hugePages() != Demand.REQUIRED
        || (mapping.explicit() && strictOvercommit.getAsBoolean())) {
      return;
    }
    long needed =
        (mapping.explicit() ? mostGivenBack : mapping.length() / unit * unit) - stillGivenBack;
    if (maps.transparentBytes(mapping.address(), mapping.length()) < needed) {
      throw new PoolMemoryException(
          "Huge pages are required, but the kernel gave too few transparent"
              + " ones for the pool to grow again. Enable them and compact memory (vm.compact_memory),"
              + " or set hugePages(Demand.PREFERRED)");
    }
  }

  @Override
  public void release() {
    try {
      if (released.getAndSet(true)) {
        return;
      }
      if (!strictOvercommit.getAsBoolean()) {
        // With the guards, so that released neighbours merge and use up fewer mappings.
        libc.blank(mapping.base(), mapping.span());
      } else if (!mapping.explicit()) {
        // Strict overcommit can refuse the blank mapping after the old one is gone, which would
        // leave a hole under a late reader.
        libc.advise(mapping.address(), mapping.length(), Libc.MADV_DONTNEED);
      }
    } catch (ErrnoException e) {
      // The pages then go back with the addresses.
    } finally {
      // Otherwise the cleaner could unmap first, and the call would blank a stranger's memory.
      Reference.reachabilityFence(root);
    }
  }
}
