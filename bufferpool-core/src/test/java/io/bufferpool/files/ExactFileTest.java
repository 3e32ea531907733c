package io.bufferpool.files;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.MemoryStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of any length, with and without the OS cache. */
@Tag("frames")
class ExactFileTest {
  private static final int BLOCK = 4096;
  private static final FileOptions DIRECT = FileOptions.defaults().withDirectIo(true);

  @TempDir
  Path folder;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 9 * BLOCK + 77})
  void aFileHasExactlyItsLength(int length) throws IOException {
    writeAndReread(length, FileOptions.defaults());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 9 * BLOCK + 77})
  void directIoKeepsAnOddTail(int length) throws Exception {
    assumeDirectIo();
    writeAndReread(length, DIRECT);
  }

  private void writeAndReread(int length, FileOptions options) throws IOException {
    Path path = folder.resolve("table");
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    try (BufferPool pool = small(4).pageSize(BLOCK).build()) {
      try (PagedFile file = pool.open(path, options)) {
        file.channel().write(ByteBuffer.wrap(bytes));
      }
      assertArrayEquals(bytes, Files.readAllBytes(path));
      try (PagedFile file = pool.open(path, options)) {
        assertEquals(length, file.size());
        assertEquals((length + BLOCK - 1) / BLOCK, file.pageCount());
        assertArrayEquals(bytes, Channels.newInputStream(file.channel()).readAllBytes());
        file.truncate(length / 2);
      }
      assertArrayEquals(Arrays.copyOf(bytes, length / 2), Files.readAllBytes(path));
    }
  }

  @Test
  void onlyAChangeByACursorFillsTheLastPage() throws IOException {
    MemoryStore store = MemoryStore.zeroed(1);
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(store)) {
      file.write(0).close();
      assertEquals(1, file.size());
      put(file, 0, 7);
    }
    assertEquals(PAGE, store.length());
  }

  @Test
  void directIoIsOnInTheKernel() throws Exception {
    assumeDirectIo();
    String arch = System.getProperty("os.arch");
    assumeTrue(
        Files.isDirectory(Path.of("/proc/self/fdinfo"))
            && Set.of("amd64", "aarch64").contains(arch),
        "Needs Linux on x86-64 or ARM64");
    int flag = arch.equals("amd64") ? 0x4000 : 0x10000;
    Path path = folder.toRealPath().resolve("table");
    try (BufferPool pool = small(4).pageSize(BLOCK).build()) {
      PagedFile buffered = pool.open(path);
      assertEquals(0, openFlags(path) & flag);
      buffered.close();
      PagedFile direct = pool.open(path, DIRECT);
      assertEquals(flag, openFlags(path) & flag);
      direct.close();
      assertEquals(0, openFlags(path));
    }
  }

  @Test
  void directIoIsRefusedForSmallPagesAndForStores() throws IOException {
    assumeTrue(Files.getFileStore(folder).getBlockSize() > PAGE, "Needs blocks larger than a page");
    Path path = folder.resolve("table");
    try (BufferPool pool = small(4).build()) {
      assertRefused(IOException.class, () -> pool.open(path, DIRECT), "pageSize=512", "blockSize=");
      assertRefused(IllegalArgumentException.class, () -> pool.open(zeroed(1), DIRECT), "by path");
      assertEquals(0, pool.open(path).size());
    }
  }

  @Test
  void directIoIsRefusedOnAFileSystemWithoutIt() throws IOException {
    Path path = Path.of("/proc/self/status");
    assumeTrue(Files.exists(path), "Needs Linux");
    try (BufferPool pool = small(4).pageSize(BLOCK).build()) {
      assertRefused(
          IOException.class,
          () -> pool.open(path, DIRECT.withReadOnly(true)),
          "Direct I/O is not possible",
          path);
    }
  }

  /** Asks the JDK and not the pool, whose refusal might be the fault. */
  private void assumeDirectIo() throws ReflectiveOperationException {
    OpenOption direct = (OpenOption)
        Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
    try {
      FileChannel.open(folder.resolve("probe"), CREATE, WRITE, direct).close();
    } catch (IOException | UnsupportedOperationException e) {
      assumeTrue(false, "The temporary folder has no direct I/O: " + e);
    }
  }

  /** Returns the union of the flags of this process's descriptors for a file. */
  private static int openFlags(Path path) throws IOException {
    int flags = 0;
    for (String descriptor : Path.of("/proc/self/fd").toFile().list()) {
      if (Path.of("/proc/self/fd", descriptor).toFile().getCanonicalFile().equals(path.toFile())) {
        for (String line : Files.readAllLines(Path.of("/proc/self/fdinfo", descriptor))) {
          flags |=
              line.startsWith("flags:") ? Integer.parseInt(line.substring(6).trim(), 8) : 0;
        }
      }
    }
    return flags;
  }
}
