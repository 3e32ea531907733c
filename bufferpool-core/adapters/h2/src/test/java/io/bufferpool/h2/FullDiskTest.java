package io.bufferpool.h2;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import java.io.Closeable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A limit on the size of files stands in for a full disk. */
class FullDiskTest {
  @Test
  void aDatabaseOpensAgainAfterItsWritesFailed(@TempDir Path folder) throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/prlimit")));
    Process child = new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "-XX:-UsePerfData",
            "-cp",
            System.getProperty("java.class.path"),
            FullDiskTest.class.getName(),
            folder.resolve("shop").toString())
        .redirectErrorStream(true)
        .start();
    try {
      child
          .onExit()
          .completeOnTimeout(child, 100, TimeUnit.SECONDS)
          .thenAccept(each -> each.toHandle().destroyForcibly());
      String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertEquals(0, child.waitFor(), output);
    } finally {
      child.destroyForcibly();
    }
  }

  private static void limitFiles(String bytes) throws Exception {
    assertEquals(
        0,
        new ProcessBuilder(
                "/usr/bin/prlimit",
                "--pid=" + ProcessHandle.current().pid(),
                "--fsize=" + bytes + ":")
            .start()
            .waitFor());
  }

  public static void main(String[] args) throws Exception {
    String location = "pool:" + args[0] + ";WRITE_DELAY=0;TRACE_LEVEL_FILE=0";
    AtomicInteger commits = new AtomicInteger();
    try (BufferPool pool = BufferPool.builder().capacityBytes(Orders.POOL_BYTES).build();
        Closeable mount = PooledFilePath.mount(pool)) {
      limitFiles("400000");
      assertThrows(SQLException.class, () -> {
        try (Connection db = Orders.connect(location)) {
          Orders.create(db);
          while (true) {
            Orders.commit(db, commits.get());
            commits.incrementAndGet();
          }
        }
      });
      assertEquals(pool.frames(), pool.stats().freeFrames());
      limitFiles("unlimited");
      try (Connection db = Orders.connect(location)) {
        assertTrue(commits.get() > 0);
        assertEquals(commits.get(), Orders.check(db));
        Orders.commit(db, commits.get());
      }
      pool.checkpoint();
    }
  }
}
