package io.bufferpool.h2;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.h2.api.ErrorCode;
import org.h2.message.DbException;
import org.h2.store.fs.FilePath;
import org.h2.tools.Restore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PooledFilePathTest {
  @TempDir
  Path folder;

  private BufferPool pool;
  private Closeable mount;

  @BeforeEach
  void mount() {
    pool = BufferPool.builder().capacityBytes(Orders.POOL_BYTES).build();
    mount = PooledFilePath.mount(pool);
  }

  @AfterEach
  void everyFileWasGivenBack() throws IOException {
    mount.close();
    try (var closing = pool) {
      assertEquals(closing.frames(), closing.stats().freeFrames());
    }
  }

  @Test
  void compactionShrinksTheFileAndKeepsTheRows() throws Exception {
    fill(80);
    long before = Files.size(folder.resolve("shop.mv.db"));
    try (var db = Orders.connect(path("shop").name)) {
      assertEquals(80, Orders.check(db));
      Orders.run(db, "DROP TABLE ballast");
      Orders.run(db, "SHUTDOWN COMPACT");
    }
    assertTrue(Files.size(folder.resolve("shop.mv.db")) < before - Orders.POOL_BYTES);
    assertArrayEquals(new String[] {"shop.mv.db"}, folder.toFile().list());
    assertTrue(pool.stats().evictions() > pool.frames());
    assertEquals(80, plainCommits("shop"));
  }

  @Test
  void aReadOnlyDatabaseIsReadAndLeftUnchanged() throws Exception {
    fill(5);
    byte[] before = Files.readAllBytes(folder.resolve("shop.mv.db"));
    try (var db = Orders.connect(path("shop").name + ";ACCESS_MODE_DATA=r")) {
      assertEquals(5, Orders.check(db));
      assertThrows(SQLException.class, () -> Orders.commit(db, 5));
    }
    assertArrayEquals(before, Files.readAllBytes(folder.resolve("shop.mv.db")));
    assertEquals(5, plainCommits("shop"));
  }

  @Test
  void anOnlineBackupRestoresIntoPlainH2() throws Exception {
    fill(5);
    try (var db = Orders.connect(path("shop").name)) {
      Orders.run(db, "BACKUP TO '" + folder.resolve("backup.zip") + "'");
    }
    Restore.execute(
        folder.resolve("backup.zip").toString(), folder.resolve("copy").toString(), null);
    assertEquals(5, plainCommits("copy/shop"));
  }

  @Test
  void writesAndTruncationReachTheFileWithoutAForce() throws IOException {
    byte[] bytes = new byte[20_000];
    new Random(1).nextBytes(bytes);
    try (var channel = path("a").open("rw")) {
      assertEquals(bytes.length, channel.write(ByteBuffer.wrap(bytes)));
      assertArrayEquals(bytes, Files.readAllBytes(folder.resolve("a")));
      channel.truncate(9000);
      assertEquals(9000, channel.position());
      assertEquals(9000, path("a").size());
      try (var in = path("a").newInputStream()) {
        assertArrayEquals(Arrays.copyOf(bytes, 9000), in.readAllBytes());
      }
    }
  }

  @Test
  void aChannelFollowsItsFileThroughRenameAndDelete() throws IOException {
    Files.writeString(folder.resolve("b"), "old");
    try (var channel = path("a").open("rws")) {
      channel.write(ByteBuffer.wrap(new byte[] {'x'}));
      assertThrows(DbException.class, () -> path("a").moveTo(path("b"), false));

      path("a").moveTo(path("b"), true);
      channel.write(ByteBuffer.wrap(new byte[] {'y'}));
      assertEquals("xy", Files.readString(folder.resolve("b")));
      assertFalse(path("a").exists());
      path("b").delete();
      assertFalse(path("b").exists());
      try (var fresh = path("b").open("rw")) {
        assertEquals(0, fresh.size());
        assertEquals(2, channel.read(ByteBuffer.allocate(8), 0));
      }
    }
  }

  @Test
  void channelsKeepToTheirModesAndLocks() throws IOException {
    assertThrows(IOException.class, () -> path("a").open("r"));
    assertThrows(IllegalArgumentException.class, () -> path("a").open("w"));
    try (var writer = path("a").open("rw");
        var reader = path("a").open("r")) {
      assertThrows(NonWritableChannelException.class, () -> reader.write(ByteBuffer.allocate(1)));
      assertThrows(NonWritableChannelException.class, reader::tryLock);
      var lock = writer.tryLock();
      assertThrows(OverlappingFileLockException.class, () -> reader.tryLock(0, 1, true));
      lock.release();
      assertTrue(reader.tryLock(0, 1, true).isValid());
    }
    try (var reader = path("a").open("r")) {
      assertThrows(IOException.class, () -> path("a").open("rw"));
      assertEquals(0, reader.size());
    }
  }

  @Test
  void exactlyOnePoolMustBeMounted() throws IOException {
    assertThrows(IllegalStateException.class, () -> PooledFilePath.mount(pool));
    mount.close();
    var refused = assertThrows(IOException.class, () -> path("a").open("rw"));
    assertTrue(refused.getMessage().contains("PooledFilePath.mount"));
  }

  private void fill(int commits) throws SQLException {
    try (var db = Orders.connect(path("shop").name)) {
      Orders.create(db);
      Orders.run(
          db,
          "CREATE TABLE ballast AS SELECT SECURE_RAND(1000) b FROM SYSTEM_RANGE(1, " + 20 * commits
              + ")");
      for (int batch = 0; batch < commits; batch++) {
        Orders.commit(db, batch);
      }
    }
  }

  private int plainCommits(String name) throws SQLException {
    try (var db = Orders.connect(folder.resolve(name) + ";IFEXISTS=TRUE")) {
      return Orders.check(db);
    }
  }

  private FilePath path(String name) {
    return FilePath.get("pool:" + folder.resolve(name));
  }

  @Test
  void anOpenFileCanBeReplacedAndItsChannelGoesOn() throws IOException {
    Files.writeString(folder.resolve("b"), "new");
    try (var replaced = path("a").open("rw")) {
      replaced.write(ByteBuffer.wrap(new byte[] {'x'}));
      path("b").moveTo(path("a"), true);
      replaced.write(ByteBuffer.wrap(new byte[] {'y'}));
      try (var fresh = path("a").open("r")) {
        assertEquals(List.of(2L, 3L), List.of(replaced.size(), fresh.size()));
      }
    }
    assertEquals("new", Files.readString(folder.resolve("a")));
  }

  @Test
  void aDatabaseThatIsInUseGivesH2sOwnError() throws Exception {
    Orders.connect(path("shop").name).close();
    try (var owner = PageStore.open(folder.resolve("shop.mv.db"))) {
      assertEquals(
          ErrorCode.DATABASE_ALREADY_OPEN_1,
          assertThrows(SQLException.class, () -> Orders.connect(path("shop").name))
              .getErrorCode());
    }
  }
}
