package io.bufferpool.lucene;

import io.bufferpool.BufferPool;

/** The same suite in a pool that evicts all the time, and spoils peeks on purpose. */
public class TinyPoolDirectoryTest extends PooledDirectoryTest {
  @Override
  BufferPool.Builder settings() {
    return BufferPool.builder().frames(16).pageSize(512).chaos(0.05, random().nextLong());
  }
}
