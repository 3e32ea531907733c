/** Puts H2 databases on a pool. Start at {@link io.bufferpool.h2.PooledFilePath}. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.bufferpool.h2 {
  requires transitive com.h2database;
  requires transitive io.bufferpool.core;
  requires static org.jspecify;

  exports io.bufferpool.h2;
}
