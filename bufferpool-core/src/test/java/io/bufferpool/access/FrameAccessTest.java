package io.bufferpool.access;

import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamp;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.MemoryReport.FrameAccess;
import io.bufferpool.PageCursor;
import io.bufferpool.testing.ChildJvm;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("frames")
class FrameAccessTest {
  @Test
  void theTestsRunOnTheWayThatTheBuildAskedFor() throws IOException {
    String expected = System.getProperty("bufferpool.expectedFrameAccess", "");
    assumeTrue(!expected.isEmpty(), "The build names no way");
    try (BufferPool pool = small(1).build()) {
      assertEquals(FrameAccess.valueOf(expected), pool.memory().frameAccess());
      assertTrue(pool.memory().toString().contains(expected));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-Dnothing=special, UNSAFE, UNSAFE, BUFFERS",
    "--enable-native-access=ALL-UNNAMED, UNSAFE, FOREIGN, FOREIGN",
    "-Dbufferpool.frameAccess=buffers, BUFFERS, BUFFERS, BUFFERS",
    "--limit-modules=java.base, BUFFERS, BUFFERS, BUFFERS"
  })
  void eachJvmTakesTheFastestWayThatItDoesNotWarnOf(
      String option, String before22, String before24, String from24) throws Exception {
    assumeTrue(
        List.of("amd64", "x86_64", "aarch64").contains(System.getProperty("os.arch")),
        "This processor has no raw access");
    int release = Runtime.version().feature();
    assertEquals(
        release < 22 ? before22 : release < 24 ? before24 : from24,
        ChildJvm.runPlain(Child.class, List.of("-XX:TieredStopAtLevel=1", option))
            .replaceAll("(?m)^Picked up .*\\R", ""));
  }

  static final class Child {
    public static void main(String[] arguments) throws IOException {
      try (BufferPool pool = small(2).partitions(2).build();
          PageCursor cursor = pool.open(stamped(4)).cursor()) {
        for (long page = 0; page < 4; page++) {
          cursor.write(page);
          cursor.putShort(1, (short) 0x0102);
          assertEquals(2, cursor.buffer().get(1));
          assertEquals(stamp(page) + 8, cursor.getLong(8));
        }
        System.out.print(pool.memory().frameAccess());
      }
    }
  }
}
