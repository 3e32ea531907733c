package io.bufferpool.access;

import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What HotSpot's optimising compiler makes of hits, in a pool that began with misses as every pool does. */
@Tag("slow")
@Tag("frames")
class HitCompilationTest {
  /** A line of the compiler's report: the method that is called, and what became of the call. */
  private static final Pattern CALL =
      Pattern.compile("@ \\d+ +io\\.bufferpool\\.internal\\.\\w+\\.(\\S+) \\(\\d+ bytes\\) +(.*)");

  @ParameterizedTest
  @CsvSource({
    "peeks, HitPath::peek, Memory::getLong",
    "reads, HitPath::announce, Memory::getLong",
    "writes, HitPath::releaseDirty, Memory::putLong"
  })
  void aHitIsInlinedWholeAndAllocatesNothing(String loop, String latch, String access)
      throws Exception {
    assumeTrue(
        System.getProperty("java.vm.name").matches(".*Server VM"), "This JVM is not HotSpot");
    // Without tiers only the optimising compiler reports, and it is given the limit that it has
    // with them.
    String output = ChildJvm.run(
        Loops.class,
        List.of(
            "-Xbatch",
            "-XX:-TieredCompilation",
            "-XX:InlineSmallCode=2500",
            "-XX:-UseOnStackReplacement",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=PrintInlining,*$Loops::" + loop),
        loop);
    List<String> inlined = new ArrayList<>();
    for (Matcher call = CALL.matcher(output); call.find(); ) {
      boolean inline = call.group(2).matches("(inline \\(hot\\)|accessor).*");
      if (inline) {
        inlined.add(call.group(1));
      }
      // A branch that only misses take may stay a call, and the slow paths must.
      if (!call.group(1).matches("Cursor::(uncount|isFree)")) {
        assertEquals(
            !call.group(1).startsWith("OutOfLine::"),
            inline,
            () -> call.group() + " in\n" + output);
      }
    }
    assertTrue(inlined.containsAll(List.of(latch, access)), output);
    assertTrue(output.contains("allocated 0 bytes"), output);
  }

  static final class Loops {
    private static final int PAGES = 200;

    public static void main(String[] arguments) throws IOException {
      com.sun.management.ThreadMXBean threads =
          (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
      try (BufferPool pool = small(256).build();
          PageCursor cursor = pool.open(zeroed(PAGES)).cursor()) {
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 4; round++) {
          long before = threads.getCurrentThreadAllocatedBytes();
          for (int pass = 0; pass < 5000; pass++) {
            switch (arguments[0]) {
              case "peeks" -> assertEquals(0, peeks(cursor));
              case "reads" -> assertEquals(0, reads(cursor));
              default -> writes(cursor);
            }
          }
          least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        System.out.println("allocated " + least + " bytes");
      }
    }

    private static long peeks(PageCursor cursor) throws IOException {
      long sum = 0;
      for (int page = 0; page < PAGES; page++) {
        do {
          cursor.peek(page);
          sum += cursor.getLong(page);
        } while (!cursor.validate());
      }
      return sum;
    }

    private static long reads(PageCursor cursor) throws IOException {
      long sum = 0;
      for (int page = 0; page < PAGES; page++) {
        cursor.read(page);
        sum += cursor.getLong(page);
        cursor.release();
      }
      return sum;
    }

    private static void writes(PageCursor cursor) throws IOException {
      for (int page = 0; page < PAGES; page++) {
        cursor.write(page);
        cursor.putLong(page, page);
        cursor.release();
      }
    }
  }
}
