/** Puts Lucene indexes on a pool. Start at {@link io.bufferpool.lucene.PooledDirectory}. */
module io.bufferpool.lucene {
  requires transitive io.bufferpool.core;
  requires transitive org.apache.lucene.core;
  requires static org.jspecify;

  exports io.bufferpool.lucene;
}
