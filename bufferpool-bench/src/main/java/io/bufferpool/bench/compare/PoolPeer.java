package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The pool with default settings, in whichever build this class's loader holds. It is public for {@link BuildLoader}.
 */
public record PoolPeer(String name) implements Peer {
  @Override
  public PageCache open(Path file, int frames) throws IOException {
    BufferPool pool = BufferPool.builder().frames(frames).build();
    try {
      return new PoolCache(pool, pool.open(file));
    } catch (IOException e) {
      pool.abandon();
      throw e;
    }
  }
}
