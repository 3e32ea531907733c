/** Stores for data that lies elsewhere. Start at {@link io.bufferpool.remote.DiskTier}. */
@SuppressWarnings("module")
module io.bufferpool.remote {
  requires transitive io.bufferpool.core;
  requires static org.jspecify;

  exports io.bufferpool.remote;
}
