package io.bufferpool.remote;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** An object whose bytes follow from a seed. It counts its requests, and can hold, shorten or fail them. */
class Origin extends ReadOnlyStore {
  final AtomicInteger reads = new AtomicInteger();
  final AtomicInteger sizes = new AtomicInteger();
  final AtomicInteger closes = new AtomicInteger();
  final AtomicLong bytes = new AtomicLong();

  /** The asynchronous reads that wait for the test, while {@link #holding} is set. */
  final Queue<Runnable> held = new ConcurrentLinkedQueue<>();

  volatile boolean asynchronous;
  volatile boolean holding;
  volatile int longestReply = Integer.MAX_VALUE;
  volatile IOException failure;

  private final long seed;
  private final long size;

  Origin(long seed, long size) {
    this.seed = seed;
    this.size = size;
  }

  Origin asynchronous(boolean value) {
    asynchronous = value;
    return this;
  }

  byte[] expected(long position, int length) {
    byte[] content = new byte[length];
    for (int i = 0; i < length; i++) {
      long mixed = (position + i + (seed << 40)) * 0x9e37_79b9_7f4a_7c15L;
      content[i] = (byte) ((mixed ^ (mixed >>> 29)) * 0xbf58_476d_1ce4_e5b9L >>> 56);
    }
    return content;
  }

  /** Reads a range of a store in the way that it prefers. */
  static byte[] readFrom(PageStore store, long position, int length) throws IOException {
    ByteBuffer target = ByteBuffer.allocate(length);
    if (store.isAsynchronous()) {
      try {
        Reads.fullyAsync(store, target, position).join();
      } catch (CompletionException e) {
        throw (IOException) e.getCause();
      }
    } else {
      Reads.fully(store, target, position);
    }
    return target.array();
  }

  void check(PageStore store, long position, int length) throws IOException {
    assertArrayEquals(
        expected(position, length), readFrom(store, position, length), "at " + position);
  }

  /** Reads all of a store in order, in pieces, and checks that it has this object's bytes. */
  void checkAll(PageStore store, int piece) throws IOException {
    assertEquals(size, store.size());
    for (long position = 0; position < size; position += piece) {
      check(store, position, (int) Math.min(piece, size - position));
    }
  }

  void checkSome(PageStore store, Random random) throws IOException {
    long position = random.nextLong(size) & (random.nextBoolean() ? -1 : -4096);
    int length = random.nextBoolean() ? 4096 << random.nextInt(5) : 1 + random.nextInt(50_000);
    check(store, position, (int) Math.min(length, size - position));
  }

  int requests() {
    return reads.get() + sizes.get();
  }

  void release() {
    for (Runnable reply = held.poll(); reply != null; reply = held.poll()) {
      reply.run();
    }
  }

  @Override
  public long size() {
    sizes.incrementAndGet();
    return size;
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    reads.incrementAndGet();
    if (failure != null) {
      throw failure;
    }
    if (position >= size) {
      return -1;
    }
    int count = (int) Math.min(Math.min(longestReply, target.remaining()), size - position);
    target.put(expected(position, count));
    bytes.addAndGet(count);
    return count;
  }

  @Override
  public boolean isAsynchronous() {
    return asynchronous;
  }

  @Override
  public CompletableFuture<Integer> readAsync(ByteBuffer target, long position) {
    CompletableFuture<Integer> result = new CompletableFuture<>();
    Runnable reply = () -> {
      try {
        result.complete(read(target, position));
      } catch (IOException e) {
        result.completeExceptionally(e);
      }
    };
    if (holding) {
      held.add(reply);
    } else {
      reply.run();
    }
    return result;
  }

  @Override
  public void close() {
    closes.incrementAndGet();
  }
}
