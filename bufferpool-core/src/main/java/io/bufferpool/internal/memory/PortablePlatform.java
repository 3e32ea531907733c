package io.bufferpool.internal.memory;

import io.bufferpool.Demand;
import io.bufferpool.MemoryReport.Backing;
import io.bufferpool.MemoryReport.SegmentInfo;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.Topology;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Memory without native code: a file on hugetlbfs if a folder is given, else a direct buffer. Java
 * 17 cannot free either on demand, so both go back when the collector finds them unreachable.
 *
 * @param reason why native code is not in use
 */
record PortablePlatform(
    Topology topology, String reason, @Nullable Path hugetlbfs) implements Platform {
  /** Java cannot ask for the transparent huge page size; this is the commonest. */
  private static final int HUGE_ALIGNMENT = 2 << 20;

  /** A multiple of every base page size, and of every block size that direct I/O asks for. */
  private static final int BASE_ALIGNMENT = 64 << 10;

  PortablePlatform with(@Nullable Path folder) {
    return new PortablePlatform(topology, reason, folder);
  }

  @Override
  public NativeIo nativeIo() throws IOException {
    throw new IOException(reason);
  }

  @Override
  public Segment allocate(SegmentRequest request) {
    List<String> fallbacks = new ArrayList<>();
    refuse(request.binding(), "binding", "Memory is not bound to a node: " + reason, fallbacks);
    if (request.hugePages() != Demand.OFF) {
      String why = reason + ", and no hugetlbfs folder is set";
      if (hugetlbfs != null) {
        try {
          ByteBuffer buffer = mapHugePages(hugetlbfs, request.bytes());
          return new JvmSegment(request, buffer, Backing.EXPLICIT_HUGE_PAGES, fallbacks);
        } catch (IOException e) {
          why = hugetlbfs + " gave none (" + e + "); mount hugetlbfs there, raise vm.nr_hugepages";
        }
      }
      refuse(request.hugePages(), "hugePages", "No huge pages: " + why, fallbacks);
    }
    return new JvmSegment(
        request, allocateAligned(request.bytes()), Backing.DIRECT_BUFFER, fallbacks);
  }

  private static void refuse(Demand demand, String setting, String why, List<String> fallbacks) {
    if (demand == Demand.REQUIRED) {
      throw new PoolMemoryException(why + ". Mend that, or set " + setting + "(Demand.PREFERRED)");
    }
    if (demand == Demand.PREFERRED) {
      fallbacks.add(why);
    }
  }

  private static ByteBuffer mapHugePages(Path folder, int bytes) throws IOException {
    FileStore mount = Files.getFileStore(folder);
    if (!mount.type().equals("hugetlbfs")) {
      throw new IOException("its file system is " + mount.type() + ", not hugetlbfs");
    }
    long hugePage = mount.getBlockSize();
    long length = (bytes + hugePage - 1) / hugePage * hugePage;
    if (length > Integer.MAX_VALUE) {
      throw new IOException("its pages of " + hugePage + " bytes are too large for one buffer");
    }
    Path file = Files.createTempFile(folder, "bufferpool", null);
    boolean interrupted = Thread.interrupted();
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      ByteBuffer buffer = channel.map(FileChannel.MapMode.READ_WRITE, 0, length);
      populate(buffer, (int) hugePage);
      return buffer;
    } finally {
      Files.deleteIfExists(file);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Lets the kernel make the first touch of each page. A page that a cgroup or cpuset refuses then
   * fails a system call, where a touch from Java would be a SIGBUS.
   */
  private static void populate(ByteBuffer buffer, int hugePage) throws IOException {
    try (FileChannel zeros = FileChannel.open(Path.of("/dev/zero"))) {
      for (int at = 0; at < buffer.capacity(); at += hugePage) {
        zeros.read(buffer.slice(at, 1));
      }
    }
  }

  private static ByteBuffer allocateAligned(int bytes) {
    int alignment = bytes >= HUGE_ALIGNMENT ? HUGE_ALIGNMENT : BASE_ALIGNMENT;
    try {
      return DirectBuffers.aligned(bytes, alignment);
    } catch (OutOfMemoryError e) {
      throw new PoolMemoryException(
          "The JVM refused a direct buffer: bytes=" + bytes + " (" + e.getMessage() + "). Raise"
              + " -XX:MaxDirectMemorySize above the pool's size, add bufferpool-numa, whose memory"
              + " is outside that limit, or make the pool smaller",
          e);
    }
  }

  private record JvmSegment(
      SegmentRequest request, ByteBuffer buffer, Backing backing, List<String> fallbacks)
      implements Segment {
    @Override
    public SegmentInfo describe() {
      long bytes = buffer.capacity();
      long hugeBytes = backing == Backing.EXPLICIT_HUGE_PAGES ? bytes : 0;
      return new SegmentInfo(
          request.partition(), request.node(), bytes, backing, hugeBytes, "unknown", Map.of());
    }

    @Override
    public void release() {
      // The pool drops its references, and the collector does the rest.
    }
  }
}
