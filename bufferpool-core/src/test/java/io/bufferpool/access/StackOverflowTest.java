package io.bufferpool.access;

import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
@Tag("frames")
class StackOverflowTest {
  @TempDir
  Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"-Xint", "-XX:TieredStopAtLevel=1", "-Xmixed"})
  void anOverflowAtAnyDepthOfAMissLeavesEveryPageUsable(String compiler) throws Exception {
    assertEquals(
        "usable",
        ChildJvm.run(Requests.class, List.of(compiler), folder.resolve("table")).strip());
  }

  /** The check for room takes least stack when it is compiled, and a miss takes most when it is not. */
  @Test
  void aCompiledCheckLeavesRoomForAnInterpretedMiss() throws Exception {
    List<String> flags = List.of(
        "-XX:-TieredCompilation",
        "-XX:CompileThreshold=500",
        "-Xbatch",
        "-XX:CompileCommand=quiet",
        "-XX:CompileCommand=compileonly,io.bufferpool.internal.support.Stack::*");
    assertEquals(
        "usable", ChildJvm.run(Requests.class, flags, folder.resolve("table")).strip());
  }

  static final class Requests {
    private static final int PAGES = 64;
    private static PagedFile file;
    private static String way;
    private static int next;
    private static int triesLeft;

    public static void main(String[] args) throws Exception {
      try (BufferPool pool =
          small(8).timeout(Duration.ofSeconds(5)).backgroundWriter(false).build()) {
        file = pool.open(Path.of(args[0]));
        for (int page = 0; page < PAGES; page++) {
          file.allocate().close();
        }
        for (String each : List.of("peek", "read", "write", "scan", "allocate")) {
          way = each;
          for (int warmUp = 0; warmUp < 300; warmUp++) {
            request();
          }
          triesLeft = 30;
          Thread thread = new Thread(null, Requests::descend, "request", 256 << 10);
          thread.start();
          thread.join();
          assertEquals(0, pool.stats().heldPages(), way);
          for (int page = 0; page < PAGES; page++) {
            put(file, page, 1);
          }
          evictAll(pool);
        }
      }
      System.out.println("usable");
    }

    /** Goes to the end of the stack, and makes a request at each depth on the way back until some have succeeded. */
    private static void descend() {
      try {
        descend();
      } catch (StackOverflowError e) { // This is the end.
      }
      try {
        if (triesLeft > 0) {
          request();
          triesLeft--;
        }
      } catch (StackOverflowError | IOException e) { // The next has a little more room.
      }
    }

    private static void request() throws IOException {
      do { // The evictor keeps some pages of a loop, and a request for one would be no miss.
        next = (next + 11) % (PAGES - 4);
      } while (file.nodeOf(next) >= 0);
      try (PageCursor cursor = way.equals("scan")
          ? file.scan(next, next + 4)
          : way.equals("allocate") ? file.allocate() : file.cursor()) {
        switch (way) {
          case "peek" -> cursor.peek(next);
          case "read" -> cursor.read(next);
          case "scan" -> ((PageScan) cursor).next();
          case "write" -> {
            cursor.write(next);
            cursor.putLong(0, 2);
          }
          default -> cursor.putLong(0, 2);
        }
      }
    }
  }
}
