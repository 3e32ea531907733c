package io.bufferpool.remote;

import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * The base of a store that is only read. A subclass supplies {@link #size} and {@link #read}, and overrides
 * {@link #close} if it holds anything. Open it in a pool with {@link FileOptions#withReadOnly}.
 */
public abstract class ReadOnlyStore implements PageStore {
  /** Is for subclasses. */
  protected ReadOnlyStore() {}

  /** Always throws. */
  @Override
  public final int write(ByteBuffer source, long position) throws IOException {
    throw refusal();
  }

  /** Always fails. */
  @Override
  public final CompletableFuture<Integer> writeAsync(ByteBuffer source, long position) {
    return CompletableFuture.failedFuture(refusal());
  }

  /** Always throws. */
  @Override
  public final void truncate(long size) throws IOException {
    throw refusal();
  }

  /** Does nothing, since nothing was written. */
  @Override
  public final void force() {}

  /** Does nothing, unless it is overridden. */
  @Override
  public void close() throws IOException {}

  private IOException refusal() {
    return new IOException(
        this + " cannot be changed. Open it with FileOptions.withReadOnly(true)");
  }
}
