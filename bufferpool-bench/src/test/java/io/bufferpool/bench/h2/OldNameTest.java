package io.bufferpool.bench.h2;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import java.io.Closeable;
import java.nio.file.Path;
import java.sql.DriverManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OldNameTest {
  @Test
  void theOldNameMountsThePool(@TempDir Path folder) throws Exception {
    try (BufferPool pool = BufferPool.builder().frames(64).build();
        Closeable mount = PooledFilePath.mount(pool);
        var db = DriverManager.getConnection("jdbc:h2:pool:" + folder.resolve("shop"))) {
      db.createStatement().execute("CREATE TABLE t (id INT)");
      assertEquals(1, pool.files().size());
    }
  }
}
