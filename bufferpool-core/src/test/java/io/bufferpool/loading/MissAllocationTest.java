package io.bufferpool.loading;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
@Tag("frames")
class MissAllocationTest {
  private static final int PAGES = 4096;

  @Test
  void aMissThroughAReusedCursorAllocatesNothingOnceCompiled() throws Exception {
    String output = ChildJvm.runPlain(
        Misses.class, List.of("-Xbatch", "-XX:-TieredCompilation", "-XX:+UseSerialGC"));
    assertTrue(output.contains("allocated 0 bytes"), output);
  }

  static final class Misses {
    public static void main(String[] arguments) throws IOException {
      com.sun.management.ThreadMXBean threads =
          (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
      try (BufferPool pool = small(256).build();
          PageCursor cursor = pool.open(new Blank()).cursor()) {
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 100 && least > 0; round++) {
          long misses = pool.stats().misses();
          long before = threads.getCurrentThreadAllocatedBytes();
          for (int page = 0; page < PAGES; page++) {
            cursor.read(page);
          }
          least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
          assertTrue(pool.stats().misses() - misses >= PAGES - 256);
        }
        System.out.println("allocated " + least + " bytes");
      }
    }
  }

  /** A store that allocates nothing itself. */
  private static final class Blank implements PageStore {
    @Override
    public long size() {
      return (long) PAGES * PAGE;
    }

    @Override
    public int read(ByteBuffer target, long position) {
      int count = target.remaining();
      target.position(target.limit());
      return count;
    }

    @Override
    public int write(ByteBuffer source, long position) {
      throw new AssertionError("Nothing was changed");
    }

    @Override
    public void force() {}

    @Override
    public void truncate(long size) {}

    @Override
    public void close() {}
  }
}
