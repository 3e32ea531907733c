/** Names only the adapter: the pool must come with it. */
module consumer {
  requires io.bufferpool.remote;
}
