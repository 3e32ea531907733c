package io.bufferpool.probe;

import io.bufferpool.BufferPool;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.Topology;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.PlatformProvider;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import io.bufferpool.numa.LinuxPlatformProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Run in a JVM of its own, as its platform: the real one, but refusing each pool's third segment. */
public final class HalfwayFailures implements PlatformProvider {
  /** Kept reachable, so that only a release can have freed them. */
  private static final List<Segment> GIVEN = new CopyOnWriteArrayList<>();

  @Override
  public Platform load() throws IOException {
    Platform real = new LinuxPlatformProvider().load();
    return new Platform() {
      @Override
      public NativeIo nativeIo() throws IOException {
        throw new IOException("this platform only allocates");
      }

      @Override
      public Topology topology() {
        return real.topology();
      }

      @Override
      public Segment allocate(SegmentRequest request) {
        if (request.partition() == 2) {
          throw new PoolMemoryException("refused by the test");
        }
        Segment segment = real.allocate(request);
        GIVEN.add(segment);
        return segment;
      }
    };
  }

  public static void main(String[] arguments) throws IOException {
    int failures = 0;
    for (int i = 0; i < 100; i++) {
      try {
        BufferPool.builder().capacityBytes(6 << 20).partitions(3).build().close();
      } catch (PoolMemoryException e) {
        failures++;
      }
    }
    long held = GIVEN.stream().mapToLong(segment -> segment.buffer().capacity()).sum();
    System.out.println("failures=" + failures + " segments=" + GIVEN.size() + " freed="
        + (status("RssAnon") + status("HugetlbPages") < held / 2));
    long addresses = status("VmSize");
    GIVEN.clear();
    // Ends only once the segments are unmapped.
    while (status("VmSize") > addresses - held / 2) {
      System.gc();
    }
  }

  private static long status(String key) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith(key))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .sum();
  }
}
