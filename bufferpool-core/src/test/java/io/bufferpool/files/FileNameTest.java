package io.bufferpool.files;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.OddFileSystem;
import io.bufferpool.testing.Pools;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names stay true and durable where files have no keys, and where folders cannot be forced. */
class FileNameTest {
  @TempDir
  Path folder;

  private final OddFileSystem system = new OddFileSystem();

  private Path path(String name) {
    return system.wrap(folder.resolve(name));
  }

  private static PagedFile create(BufferPool pool, Path path, long value) throws IOException {
    PagedFile file = pool.open(path);
    assertEquals(0, file.pageCount());
    file.allocate().close();
    put(file, 0, value);
    return file;
  }

  @ParameterizedTest
  @ValueSource(strings = {"renamed", "renamedOutside", "deleted"})
  void aNameThatWasGivenUpReachesItsNewFile(String how) throws Exception {
    try (BufferPool pool = small(8).build()) {
      PagedFile old = create(pool, path("data"), 1);
      FileChannel channel = old.channel();
      switch (how) {
        case "renamed" -> old.rename(path("data.old"));
        case "deleted" -> old.delete();
        default -> Files.move(path("data"), path("data.old"));
      }
      create(pool, path("data"), 2);
      ByteBuffer first = ByteBuffer.allocate(1);
      channel.read(first, 0);
      assertEquals(1, first.get(0));
      assertEquals(2, get(pool.open(path("data")), 0));
      if (how.equals("renamed")) {
        put(pool.open(path("data.old")), 0, 3);
        assertEquals(3, get(old, 0));
      }
    }
    assertEquals(2, Files.readAllBytes(folder.resolve("data"))[0]);
  }

  @Test
  void aRenameWhoseFolderFailedIsForcedByTheRetry() throws Exception {
    Path other = Files.createDirectory(folder.resolve("other")).toRealPath();
    Set<Path> forced = new HashSet<>();
    try (BufferPool pool = small(8).build();
        PagedFile file = create(pool, path("data"), 1)) {
      file.flush();
      system.beforeFolderForce = each -> {
        throw new IOException("no room");
      };
      assertRefused(IOException.class, () -> file.rename(path("other/data")), "no room");
      system.beforeFolderForce = forced::add;
      file.rename(path("other/data"));
      assertEquals(Set.of(folder.toRealPath(), other), forced);
    }
  }

  @Test
  void theFirstFlushForcesANameThatAnEarlierProcessMade() throws Exception {
    Files.write(folder.resolve("data"), new byte[PAGE]);
    List<Path> forced = new ArrayList<>();
    system.beforeFolderForce = forced::add;
    try (BufferPool pool = small(8).build();
        PagedFile file = pool.open(path("data"))) {
      file.flush();
      put(file, 0, 1);
      file.flush();
      assertEquals(List.of(folder.toRealPath()), forced);
    }
  }

  @Test
  void aFolderThatCannotBeForcedAtAllIsNoFailure() throws Exception {
    system.beforeFolderForce = each -> {
      throw new IOException("Invalid argument");
    };
    try (BufferPool pool = small(8).build()) {
      PagedFile file = create(pool, path("data"), 1);
      file.rename(path("moved"));
      assertEquals(PAGE, Files.size(folder.resolve("moved")));
      file.delete();
    }
  }

  @Test
  void aTransferPastTheEndDoesWhatTheJdksOwnChannelDoes() throws Exception {
    try (BufferPool pool = small(8).build();
        FileChannel paged = pool.open(zeroed(0)).channel();
        FileChannel real = FileChannel.open(
            folder.resolve("real"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      assertEquals(
          real.transferFrom(Channels.newChannel(new ByteArrayInputStream(new byte[9])), 700, 9),
          paged.transferFrom(Channels.newChannel(new ByteArrayInputStream(new byte[9])), 700, 9));
      assertEquals(real.size(), paged.size());
    }
  }

  @Test
  void aMomentWithNoDescriptorsDoesNotFailTheFile() throws Exception {
    try (BufferPool pool = small(8).build();
        PagedFile file = Pools.createLazily(pool, path("data"), 1)) {
      system.beforeFolderForce = each -> {
        throw new FileSystemException("Too many open files");
      };
      assertThrows(FileSystemException.class, file::flush);
      List<Path> forced = new ArrayList<>();
      system.beforeFolderForce = forced::add;
      pool.checkpoint();
      assertEquals(1, forced.size());
    }
  }
}
