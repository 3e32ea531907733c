package io.bufferpool.h2;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Random;

/** A SQL workload whose rows follow from the number of commits. As a program, it runs until killed. */
final class Orders {
  static final int POOL_BYTES = 512 << 10;
  static final int ROWS_A_COMMIT = 20;
  static final int ROW_BYTES = 1000;

  private Orders() {}

  /** Prints the number of commits and the pool's evictions after each commit. */
  public static void main(String[] args) throws Exception {
    BufferPool pool = BufferPool.builder().capacityBytes(POOL_BYTES).build();
    PooledFilePath.mount(pool);
    Connection db = connect("pool:" + Path.of(args[0]) + ";WRITE_DELAY=0;CACHE_SIZE=256");
    create(db);
    for (int commits = check(db); !System.out.checkError(); ) {
      commit(db, commits++);
      System.out.println(commits + " " + pool.stats().evictions());
    }
  }

  static Connection connect(String location) throws SQLException {
    return DriverManager.getConnection("jdbc:h2:" + location);
  }

  static void create(Connection db) throws SQLException {
    run(db, "CREATE TABLE IF NOT EXISTS orders (id INT PRIMARY KEY, visits INT, body VARBINARY)");
    run(db, "CREATE INDEX IF NOT EXISTS by_visits ON orders (visits)");
  }

  /** Adds a batch of rows and changes an old one, in one transaction. */
  static void commit(Connection db, int batch) throws SQLException {
    db.setAutoCommit(false);
    try (var insert = db.prepareStatement("INSERT INTO orders VALUES (?, 0, ?)")) {
      for (int id = batch * ROWS_A_COMMIT; id < (batch + 1) * ROWS_A_COMMIT; id++) {
        insert.setInt(1, id);
        insert.setBytes(2, body(id));
        insert.executeUpdate();
      }
    }
    run(db, "UPDATE orders SET visits = visits + 1 WHERE id = " + visited(batch));
    db.commit();
  }

  /** Asserts that the table holds exactly the work of some number of commits, and returns it. */
  static int check(Connection db) throws SQLException {
    int commits = number(db, "SELECT COUNT(*) FROM orders") / ROWS_A_COMMIT;
    int[] visits = new int[commits * ROWS_A_COMMIT];
    for (int batch = 0; batch < commits; batch++) {
      visits[visited(batch)]++;
    }
    int id = 0;
    try (var query = db.createStatement();
        var rows = query.executeQuery("SELECT id, visits, body FROM orders ORDER BY id")) {
      for (; rows.next(); id++) {
        assertTrue(id < visits.length, "part of a transaction");
        assertEquals(id, rows.getInt(1));
        assertEquals(visits[id], rows.getInt(2), "visits of row " + id);
        assertArrayEquals(body(id), rows.getBytes(3), "body of row " + id);
      }
    }
    assertEquals(visits.length, id);
    assertEquals(commits, number(db, "SELECT SUM(visits) FROM orders WHERE visits > 0"));
    return commits;
  }

  static void run(Connection db, String sql) throws SQLException {
    try (var statement = db.createStatement()) {
      statement.execute(sql);
    }
  }

  private static int number(Connection db, String sql) throws SQLException {
    try (var query = db.createStatement();
        var rows = query.executeQuery(sql)) {
      assertTrue(rows.next());
      return rows.getInt(1);
    }
  }

  private static int visited(int batch) {
    return new Random(batch).nextInt((batch + 1) * ROWS_A_COMMIT);
  }

  private static byte[] body(int id) {
    byte[] body = new byte[ROW_BYTES];
    new Random(id).nextBytes(body);
    return body;
  }
}
