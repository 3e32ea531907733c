package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileChangedException;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.Lock;
import org.apache.lucene.store.LockObtainFailedException;
import org.apache.lucene.store.SingleInstanceLockFactory;
import org.apache.lucene.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the directories of a pool keep of their files, and what happens when other code touches those files. */
class FreshFilesTest {
  private static final int BYTES = 20_000;

  @TempDir
  Path folder;

  private final BufferPool pool = BufferPool.builder().frames(512).build();

  @AfterEach
  void nothingStaysOpen() throws IOException {
    try (pool) {
      assertEquals(List.of(), pool.files());
    }
  }

  private static byte[] bytes(int value, int count) {
    byte[] bytes = new byte[count];
    Arrays.fill(bytes, (byte) value);
    return bytes;
  }

  private static void write(Directory directory, String name, int value) throws IOException {
    try (IndexOutput output = directory.createOutput(name, IOContext.DEFAULT)) {
      output.writeBytes(bytes(value, BYTES), BYTES);
    }
  }

  private static byte[] read(IndexInput input) throws IOException {
    byte[] bytes = new byte[(int) input.length()];
    input.clone().readBytes(bytes, 0, bytes.length);
    return bytes;
  }

  private static byte[] read(Directory directory, String name) throws IOException {
    try (IndexInput input = directory.openInput(name, IOContext.DEFAULT)) {
      return read(input);
    }
  }

  @Test
  void allDirectoriesOfAPoolShareOneBoundAndTheNewestFilesStayCached() throws IOException {
    List<Directory> directories = new ArrayList<>();
    try {
      for (int index = 0; index < 200; index++) {
        directories.add(new PooledDirectory(pool, folder.resolve("index" + index)));
        write(directories.get(index), "a", index);
      }
      assertEquals(FreshFiles.MAX_FILES, pool.files().size());
      assertArrayEquals(bytes(199, BYTES), read(directories.get(199), "a"));
      assertEquals(0, pool.stats().misses());
      assertEquals(FreshFiles.MAX_FILES - 1, pool.files().size());
      assertArrayEquals(bytes(0, BYTES), read(directories.get(0), "a"));
    } finally {
      IOUtils.close(directories);
    }
  }

  @Test
  void aFileThatIsOverwrittenAtOnceIsReadAnew() throws IOException {
    try (Directory directory = new PooledDirectory(pool, folder)) {
      for (int round = 0; round < 100; round++) {
        String name = "file" + round;
        write(directory, name, 1);
        if (round % 3 == 0) {
          Files.delete(folder.resolve(name));
        }
        byte[] backup = bytes(2, BYTES + round % 2);
        Files.write(folder.resolve(name), backup);
        assertArrayEquals(backup, read(directory, name));
      }
    }
  }

  @Test
  void aFileThatIsOverwrittenUnderAnInputIsReadAnewOrRefused() throws IOException {
    Path path = folder.resolve("a");
    try (Directory directory = new PooledDirectory(pool, folder)) {
      write(directory, "a", 1);
      try (IndexInput old = directory.openInput("a", IOContext.DEFAULT)) {
        Files.setLastModifiedTime(path, FileTime.fromMillis(0));
        assertArrayEquals(bytes(1, BYTES), read(directory, "a"));
        assertArrayEquals(bytes(1, BYTES), read(old));
        Files.write(path, bytes(2, BYTES));
        assertArrayEquals(bytes(2, BYTES), read(directory, "a"));
        Files.write(path, bytes(3, 2 * BYTES));
        assertThrows(FileChangedException.class, () -> read(directory, "a"));
      }
      assertArrayEquals(bytes(3, 2 * BYTES), read(directory, "a"));
    }
  }

  @Test
  @Timeout(30)
  void aFileThatOtherCodeDeletesIsClosed() throws IOException {
    try (Directory directory = new PooledDirectory(pool, folder);
        Directory second = new PooledDirectory(pool, folder)) {
      write(directory, "a", 1);
      write(directory, "b", 2);
      second.deleteFile("a");
      assertEquals(1, pool.files().size());
      Files.delete(folder.resolve("b"));
      assertThrows(NoSuchFileException.class, () -> read(directory, "b"));
      while (!pool.files().isEmpty() && !Thread.currentThread().isInterrupted()) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  @Test
  void anOutputThatOutlivesItsDirectoryKeepsNothing() throws IOException {
    IndexOutput output;
    try (Directory directory = new PooledDirectory(pool, folder)) {
      output = directory.createOutput("a", IOContext.DEFAULT);
    }
    output.writeBytes(bytes(1, BYTES), BYTES);
    output.close();
    assertEquals(BYTES, Files.size(folder.resolve("a")));
  }

  @Test
  void aHardLinkOpensInAnotherGroup() throws IOException {
    FileGroup first = pool.group("first", 0, 1 << 20);
    FileGroup second = pool.group("second", 0, 1 << 20);
    FileOptions options = FileOptions.defaults();
    try (Directory source =
            new PooledDirectory(pool, folder.resolve("a"), options.withGroup(first));
        Directory clone =
            new PooledDirectory(pool, folder.resolve("b"), options.withGroup(second))) {
      write(source, "file", 1);
      Files.createLink(folder.resolve("b/file"), folder.resolve("a/file"));
      try (IndexInput input = clone.openInput("file", IOContext.DEFAULT)) {
        assertArrayEquals(bytes(1, BYTES), read(input));
        assertArrayEquals(bytes(1, BYTES), read(source, "file"));
        assertEquals(0, first.residentPages());
        assertEquals(3, second.residentPages());
      }
      try (IndexInput input = source.openInput("file", IOContext.DEFAULT)) {
        assertArrayEquals(bytes(1, BYTES), read(input));
        assertEquals(3, first.residentPages());
      }
    }
  }

  @Test
  void theLockFactoryIsTheGivenOne() throws IOException {
    try (Directory directory = new PooledDirectory(
            pool, folder, FileOptions.defaults(), new SingleInstanceLockFactory());
        Lock lock = directory.obtainLock("write.lock")) {
      lock.ensureValid();
      assertThrows(LockObtainFailedException.class, () -> directory.obtainLock("write.lock"));
      assertFalse(Files.exists(folder.resolve("write.lock")));
      assertTrue(pool.files().isEmpty());
    }
  }
}
