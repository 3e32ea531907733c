package io.bufferpool.numa;

import io.bufferpool.Demand;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.Topology;
import io.bufferpool.internal.spi.KernelFiles;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Maps segments, trying in this order:
 *
 * <ol>
 *   <li>explicit huge pages of each size that suits the segment, largest first;
 *   <li>transparent huge pages;
 *   <li>if huge pages are required, explicit ones that waste more, smallest first;
 *   <li>if not, base pages.
 * </ol>
 *
 * An attempt that fails unmaps what it mapped.
 */
final class LinuxPlatform implements Platform {
  private final Libc libc;
  private final KernelFiles files;
  private final SysfsTopology topology;
  private final ProcessMaps maps;
  private final HugePages hugePages;
  private final FreeMemory freeMemory;
  private final NodePlacer placer;

  /** One for each node, so that two threads do not count on the same free memory. */
  private final Map<Integer, Lock> nodeLocks = new HashMap<>();

  /** A populated mapping, and what was refused on the way to it. */
  private record Obtained(Mapping mapping, long pageSize, List<String> fallbacks) {}

  LinuxPlatform(Libc libc, KernelFiles files) {
    this.libc = libc;
    this.files = files;
    topology = new SysfsTopology(libc, files);
    maps = new ProcessMaps(files);
    hugePages = new HugePages(files);
    freeMemory = new FreeMemory(files);
    placer = new NodePlacer(libc, topology, maps);
    topology.nodes().forEach(node -> nodeLocks.put(node.id(), new ReentrantLock()));
  }

  @Override
  public Topology topology() {
    return topology;
  }

  @Override
  public NativeIo nativeIo() throws IOException {
    return libc.nativeIo();
  }

  @Override
  public void moveCurrentThreadTo(int node) {
    try {
      if (topology.nodes().size() > 1 && !topology.cpusOf(node).isEmpty()) {
        libc.pin(topology.cpusOf(node));
      }
    } catch (ErrnoException e) {
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.INFO, "A background writer stays unpinned: " + e.getMessage());
    }
  }

  @Override
  public Segment allocate(SegmentRequest request) {
    Lock lock = nodeLocks.get(request.node());
    if (lock == null || request.bytes() <= 0) {
      throw new IllegalArgumentException(
          "A segment needs a length and a node of " + topology + ": " + request);
    }
    lock.lock();
    try {
      Obtained obtained = request.hugePages() == Demand.OFF ? anonymous(request, 0) : huge(request);
      Mapping mapping = obtained.mapping();

      maps.forget(mapping.address());
      return new MappedSegment(
          libc,
          maps,
          request,
          mapping,
          () -> files.number("proc/sys/vm/overcommit_memory") == 2,
          placer,
          obtained.pageSize(),
          length -> checkRoom(request, length),
          obtained.fallbacks());
    } finally {
      lock.unlock();
    }
  }

  private Obtained huge(SegmentRequest request) {
    List<String> refused = new ArrayList<>();
    List<Long> suitable = new ArrayList<>();
    List<Long> wasteful = new ArrayList<>();
    for (long size : hugePages.explicitSizes()) {
      (SegmentRequest.suits(size, request.bytes()) ? suitable : wasteful).add(size);
    }
    Obtained obtained = firstExplicit(request, suitable, refused);
    if (obtained != null) {
      return obtained;
    }
    try {
      obtained = transparent(request);
      if (!refused.isEmpty()) {
        obtained.fallbacks().add("No explicit huge pages: " + String.join("; ", refused));
      }
      return obtained;
    } catch (Refusal e) {
      refused.add(e.reason());
    }
    if (request.hugePages() == Demand.REQUIRED) {
      Collections.reverse(wasteful);
      obtained = firstExplicit(request, wasteful, refused);
      if (obtained != null) {
        return obtained;
      }
    } else if (!wasteful.isEmpty()) {
      refused.add(
          "explicit pages of " + (Collections.min(wasteful) >> 10) + " KiB would waste too much");
    }
    List<String> fallbacks = new ArrayList<>();
    Refusal.report(
        request.hugePages(),
        "hugePages",
        "No huge pages: " + String.join("; ", refused),
        fallbacks);
    obtained = anonymous(request, 0);
    obtained.fallbacks().addAll(fallbacks);
    return obtained;
  }

  private @Nullable Obtained firstExplicit(
      SegmentRequest request, List<Long> sizes, List<String> refused) {
    for (long size : sizes) {
      try {
        return explicit(request, size);
      } catch (Refusal e) {
        refused.add(e.reason());
      }
    }
    return null;
  }

  private Obtained explicit(SegmentRequest request, long size) throws Refusal {
    int length = lengthIn(size, request);
    if (request.binding() != Demand.OFF) {
      hugePages.checkNodeHas(request.node(), size, length);
    }
    try {
      return place(Mapping.explicit(libc, length, size), size, size, request);
    } catch (ErrnoException e) {
      throw new Refusal("too few pages of " + (size >> 10) + " KiB for node " + request.node()
          + " (" + e.getMessage() + "); reserve more there, or raise the cgroup's hugetlb limit");
    }
  }

  private Obtained transparent(SegmentRequest request) throws Refusal {
    hugePages.checkTransparentEnabled();
    long size = hugePages.transparentSize();
    boolean required = request.hugePages() == Demand.REQUIRED;
    if (request.bytes() < size && !required && !SegmentRequest.suits(size, request.bytes())) {
      throw new Refusal("a segment is smaller than one of " + (size >> 10)
          + " KiB; use a larger pool or fewer partitions");
    }
    Obtained obtained = anonymous(request, size);
    Mapping mapping = obtained.mapping();
    long huge = maps.transparentBytes(mapping.address());
    if (huge < mapping.length() / size * size) {
      String reason = huge < 0
          ? "/proc/self/smaps cannot confirm transparent huge pages; mount /proc"
          : "the kernel gave " + (huge == 0 ? "no" : "too few")
              + " transparent huge pages; compact memory (vm.compact_memory), or reserve explicit"
              + " ones with vm.nr_hugepages";
      if (required) {
        mapping.unmap(libc);
        throw new Refusal(reason);
      }
      obtained.fallbacks().add("Not all memory is in huge pages: " + reason);
    }
    return obtained;
  }

  /** Maps ordinary memory, in transparent huge pages of a size, or in base pages if that is 0. */
  private Obtained anonymous(SegmentRequest request, long hugeSize) {
    boolean whole = hugeSize > 0
        && (request.hugePages() == Demand.REQUIRED
            || SegmentRequest.suits(hugeSize, request.bytes()));
    int length =
        Math.toIntExact(Mapping.roundUp(request.bytes(), whole ? hugeSize : libc.pageSize()));
    checkRoom(request, length);
    long boundary = hugePages.transparentSize();
    try {
      Mapping mapping = Mapping.guarded(
          libc, length, boundary > 0 && length >= boundary ? boundary : libc.pageSize());
      try {
        libc.advise(
            mapping.address(), length, hugeSize > 0 ? Libc.MADV_HUGEPAGE : Libc.MADV_NOHUGEPAGE);
      } catch (ErrnoException e) {
        // The advice is a wish; smaps says what came of it.
      }
      return place(mapping, libc.pageSize(), hugeSize, request);
    } catch (ErrnoException e) {
      throw new PoolMemoryException(
          "The kernel refused a segment: bytes=" + length + ", node=" + request.node() + " ("
              + e.getMessage()
              + "). Make the pool smaller, or check ulimit -v, vm.overcommit_memory and vm.max_map_count",
          e);
    }
  }

  private void checkRoom(SegmentRequest request, int length) {
    freeMemory.checkMachineHas(length);
    if (request.binding() == Demand.REQUIRED && topology.nodes().size() > 1) {
      freeMemory.checkNodeHas(request.node(), length);
    }
  }

  private Obtained place(Mapping mapping, long pageSize, long hugeSize, SegmentRequest request)
      throws ErrnoException {
    try {
      return new Obtained(
          mapping,
          Math.max(pageSize, hugeSize),
          placer.place(mapping, pageSize, request.node(), request.binding()));
    } catch (ErrnoException | RuntimeException | Error e) {
      mapping.unmap(libc);
      throw e;
    }
  }

  private static int lengthIn(long size, SegmentRequest request) throws Refusal {
    long length = Mapping.roundUp(request.bytes(), size);
    if (length > Integer.MAX_VALUE) {
      throw new Refusal("pages of " + (size >> 10)
          + " KiB make a segment too large for one buffer; reserve smaller ones");
    }
    return (int) length;
  }
}
