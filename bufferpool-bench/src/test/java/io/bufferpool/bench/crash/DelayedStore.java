package io.bufferpool.bench.crash;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes a store asynchronous, with no thread. A transfer reaches the store only when somebody polls, and a seed picks
 * which one goes next. So completions are late and out of order, and as short or failed as the store makes them, yet a
 * run repeats exactly. A force does not cover the writes that still wait.
 */
final class DelayedStore implements PageStore {
  private record Request(
      boolean write, ByteBuffer bytes, long position, CompletableFuture<Integer> result) {}

  private final PageStore store;
  private final Random random;
  private final List<Request> waiting = new ArrayList<>();
  private int overtakes;

  DelayedStore(PageStore store, long seed) {
    this.store = store;
    this.random = new Random(seed);
  }

  /** Returns how many requests have passed an earlier one. */
  synchronized int overtakes() {
    return overtakes;
  }

  /** Returns the whole length of the transfers that wait. */
  synchronized int waitingBytes() {
    return waiting.stream().mapToInt(request -> request.bytes().limit()).sum();
  }

  /** Completes every request. A thread that waits for a page's latch does not poll, so call this before closing. */
  void drain() {
    while (waitingBytes() > 0) {
      poll();
    }
  }

  @Override
  public boolean isAsynchronous() {
    return true;
  }

  @Override
  public CompletableFuture<Integer> readAsync(ByteBuffer target, long position) {
    return add(new Request(false, target, position, new CompletableFuture<>()));
  }

  @Override
  public CompletableFuture<Integer> writeAsync(ByteBuffer source, long position) {
    return add(new Request(true, source, position, new CompletableFuture<>()));
  }

  private synchronized CompletableFuture<Integer> add(Request request) {
    waiting.add(request);
    return request.result();
  }

  /** Goes on until one whole transfer has ended. Otherwise the caller would sleep, and the clock would have a say. */
  @Override
  public void poll() {
    Request request = takeAny();
    while (request != null && completesShort(request)) {
      request = takeAny();
    }
  }

  private synchronized @Nullable Request takeAny() {
    if (waiting.isEmpty()) {
      return null;
    }
    int index = random.nextInt(waiting.size());
    overtakes += index > 0 ? 1 : 0;
    return waiting.remove(index);
  }

  private boolean completesShort(Request request) {
    ByteBuffer bytes = request.bytes();
    try {
      int count =
          request.write() ? write(bytes, request.position()) : read(bytes, request.position());
      boolean isShort = count > 0 && bytes.hasRemaining();
      request.result().complete(count);
      return isShort;
    } catch (IOException e) {
      request.result().completeExceptionally(e);
      return false;
    }
  }

  @Override
  public long size() throws IOException {
    return store.size();
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    return store.read(target, position);
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    return store.write(source, position);
  }

  @Override
  public void force() throws IOException {
    store.force();
  }

  @Override
  public void truncate(long size) throws IOException {
    store.truncate(size);
  }

  @Override
  public void close() throws IOException {
    store.close();
  }

  @Override
  public String toString() {
    return store.toString();
  }
}
