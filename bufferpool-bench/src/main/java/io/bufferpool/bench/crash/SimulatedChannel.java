package io.bufferpool.bench.crash;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.CompletionHandler;
import java.nio.channels.FileLock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** A store as a channel of a {@link SimulatedProvider}. The caller makes each transfer, and every lock is granted. */
final class SimulatedChannel extends AsynchronousFileChannel {
  private final PageStore store;
  private boolean closed;

  SimulatedChannel(PageStore store) {
    this.store = store;
  }

  private PageStore store() throws ClosedChannelException {
    if (closed) {
      throw new ClosedChannelException();
    }
    return store;
  }

  @Override
  public long size() throws IOException {
    return store().size();
  }

  @Override
  public AsynchronousFileChannel truncate(long size) throws IOException {
    store().truncate(size);
    return this;
  }

  @Override
  public void force(boolean metadata) throws IOException {
    store().force();
  }

  @Override
  public boolean isOpen() {
    return !closed;
  }

  @Override
  public void close() throws IOException {
    closed = true;
    store.close();
  }

  @Override
  public FileLock tryLock(long position, long size, boolean shared) {
    return new FileLock(this, position, size, shared) {
      private boolean released;

      @Override
      public boolean isValid() {
        return !released && !closed;
      }

      @Override
      public void release() {
        released = true;
      }
    };
  }

  @Override
  public Future<Integer> read(ByteBuffer bytes, long position) {
    try {
      return CompletableFuture.completedFuture(store().read(bytes, position));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public <A> void read(
      ByteBuffer bytes,
      long position,
      A attachment,
      CompletionHandler<Integer, ? super A> handler) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Future<Integer> write(ByteBuffer bytes, long position) {
    try {
      return CompletableFuture.completedFuture(store().write(bytes, position));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public <A> void write(
      ByteBuffer bytes,
      long position,
      A attachment,
      CompletionHandler<Integer, ? super A> handler) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Future<FileLock> lock(long position, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <A> void lock(
      long position,
      long size,
      boolean shared,
      A attachment,
      CompletionHandler<FileLock, ? super A> handler) {
    throw new UnsupportedOperationException();
  }
}
