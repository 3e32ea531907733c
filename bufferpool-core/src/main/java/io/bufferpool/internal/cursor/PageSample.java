package io.bufferpool.internal.cursor;

/** Is told of every access to some of the pool's pages, which it picks by their keys. */
public interface PageSample {
  boolean samples(long key);

  void access(long key);
}
