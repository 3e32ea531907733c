package io.bufferpool.bench.crash;

import io.bufferpool.PageStore;
import io.bufferpool.internal.spi.Simulator.Actor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes a store take simulated time. A transfer moves its bytes at its end, and a force covers only the writes that
 * ended before it began. Transfers take different times, so they end out of order. An asynchronous store ends them on a
 * thread of its own.
 */
final class TimedStore implements PageStore {
  /** A read or write, with the bytes that it covered when it began. */
  record Transfer(boolean write, ByteBuffer bytes, long from, long to, long endNanos) {}

  /** Is told of each transfer as it begins. */
  interface Listener {
    void began(Transfer transfer, List<Transfer> othersInFlight);
  }

  private record Request(Transfer transfer, CompletableFuture<Integer> result) {}

  private static final int STALL_ONE_IN = 64;
  private static final int STALL_FACTOR = 12;

  private final PageStore store;
  private final SplittableRandom random;
  private final long usualNanos;
  private final Listener listener;
  private final List<Transfer> inFlight = new ArrayList<>();
  private final Queue<Request> requests =
      new PriorityQueue<>(Comparator.comparingLong(request -> request.transfer().endNanos()));
  private boolean asynchronous;
  private @Nullable Actor device;
  private boolean closed;
  private int overtakes;

  TimedStore(PageStore store, SplittableRandom random, long usualNanos, Listener listener) {
    this.store = store;
    this.random = random;
    this.usualNanos = usualNanos;
    this.listener = listener;
  }

  /** Makes it asynchronous, with a thread that lasts until it is closed. */
  void startDevice(Crew crew) {
    asynchronous = true;
    crew.start(this::serve);
  }

  /** Returns how many transfers have passed an earlier one. */
  int overtakes() {
    return overtakes;
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    return await(begin(false, target, position));
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    return await(begin(true, source, position));
  }

  @Override
  public boolean isAsynchronous() {
    return asynchronous;
  }

  @Override
  public CompletableFuture<Integer> readAsync(ByteBuffer target, long position) {
    return request(begin(false, target, position));
  }

  @Override
  public CompletableFuture<Integer> writeAsync(ByteBuffer source, long position) {
    return request(begin(true, source, position));
  }

  private long duration() {
    return 1 + random.nextLong(usualNanos * (random.nextInt(STALL_ONE_IN) == 0 ? STALL_FACTOR : 2));
  }

  private Transfer begin(boolean write, ByteBuffer bytes, long position) {
    Transfer transfer = new Transfer(
        write, bytes, position, position + bytes.remaining(), Crew.self().nanoTime() + duration());
    listener.began(transfer, inFlight);
    inFlight.add(transfer);
    return transfer;
  }

  private int await(Transfer transfer) throws IOException {
    Crew.self().pause(transfer.endNanos() - Crew.self().nanoTime());
    return end(transfer);
  }

  private int end(Transfer transfer) throws IOException {
    int index = inFlight.indexOf(transfer);
    overtakes += index > 0 ? 1 : 0;
    inFlight.remove(index);
    return transfer.write()
        ? store.write(transfer.bytes(), transfer.from())
        : store.read(transfer.bytes(), transfer.from());
  }

  private CompletableFuture<Integer> request(Transfer transfer) {
    Request request = new Request(transfer, new CompletableFuture<>());
    requests.add(request);
    wakeDevice();
    return request.result();
  }

  private void wakeDevice() {
    if (device != null) {
      device.unpark();
    }
  }

  private void serve() {
    Actor self = Crew.self();
    device = self;
    while (!closed || !requests.isEmpty()) {
      Request next = requests.peek();
      long wait = next == null ? Long.MAX_VALUE : next.transfer().endNanos() - self.nanoTime();
      if (wait > 0) {
        self.park(wait);
      } else {
        complete(requests.remove());
      }
    }
  }

  private void complete(Request request) {
    try {
      request.result().complete(end(request.transfer()));
    } catch (IOException e) {
      request.result().completeExceptionally(e);
    }
  }

  @Override
  public long size() throws IOException {
    try {
      return store.size();
    } catch (IOException e) {
      Crew.self().pause(duration()); // The pool may ask again at once, and the clock has to move.
      throw e;
    }
  }

  @Override
  public void force() throws IOException {
    try {
      store.force();
    } finally {
      Crew.self().pause(duration());
    }
  }

  @Override
  public void truncate(long size) throws IOException {
    store.truncate(size);
  }

  @Override
  public void close() throws IOException {
    closed = true;
    wakeDevice();
    store.close();
  }

  @Override
  public String toString() {
    return store.toString();
  }
}
