package consumer;

import io.bufferpool.BufferPool;
import io.bufferpool.h2.PooledFilePath;
import java.io.Closeable;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;

/** Uses the adapter as a program outside the project would. The third argument is a folder. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    try (BufferPool pool = BufferPool.builder().frames(64).build();
        Closeable mount = PooledFilePath.mount(pool);
        Connection db =
            DriverManager.getConnection("jdbc:h2:pool:" + Path.of(args[2], "db").toAbsolutePath())) {
      db.createStatement().execute("CREATE TABLE t (id INT)");
      if (pool.files().isEmpty()) {
        throw new AssertionError("The database is not on the pool");
      }
    }
  }
}
