package io.bufferpool.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;

/** An asynchronous store with no thread. Its transfers end only when it is polled, the newest first. */
public final class PolledStore implements PageStore {
  /** The most transfers that were ever waiting at once. */
  public final AtomicInteger mostPending = new AtomicInteger();

  /** Runs at the start of each asynchronous call and each poll. */
  public volatile Runnable beforeCall = () -> {};

  /** Runs at the end of each poll. */
  public volatile Runnable afterPoll = () -> {};

  private final MemoryStore bytes;
  private final Deque<Runnable> pending = new ConcurrentLinkedDeque<>();
  private volatile boolean paused;

  public PolledStore(MemoryStore bytes) {
    this.bytes = bytes;
  }

  /** Makes polls do nothing, or work again. */
  public PolledStore pause(boolean value) {
    paused = value;
    return this;
  }

  public int pending() {
    return pending.size();
  }

  @Override
  public boolean isAsynchronous() {
    return true;
  }

  @Override
  public CompletableFuture<Integer> readAsync(ByteBuffer target, long position) {
    return later(() -> read(target, position));
  }

  @Override
  public CompletableFuture<Integer> writeAsync(ByteBuffer source, long position) {
    return later(() -> write(source, position));
  }

  private CompletableFuture<Integer> later(Callable<Integer> transfer) {
    beforeCall.run();
    CompletableFuture<Integer> result = new CompletableFuture<>();
    pending.add(() -> {
      try {
        result.complete(transfer.call());
      } catch (Exception | AssertionError e) {
        result.completeExceptionally(e);
      }
    });
    mostPending.accumulateAndGet(pending.size(), Math::max);
    return result;
  }

  @Override
  public void poll() {
    Runnable newest = paused ? null : pending.pollLast();
    if (newest != null) {
      newest.run();
    }
    beforeCall.run();
    afterPoll.run();
  }

  @Override
  public long size() throws IOException {
    return bytes.size();
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    return bytes.read(target, position);
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    return bytes.write(source, position);
  }

  @Override
  public void force() throws IOException {
    bytes.force();
  }

  @Override
  public void truncate(long size) throws IOException {
    bytes.truncate(size);
  }

  @Override
  public void delete() throws IOException {
    bytes.delete();
  }

  @Override
  public void close() throws IOException {
    assertEquals(0, pending(), "transfers in flight at close");
    bytes.close();
  }
}
