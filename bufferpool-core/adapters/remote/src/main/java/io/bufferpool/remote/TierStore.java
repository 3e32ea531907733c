package io.bufferpool.remote;

import static io.bufferpool.remote.TierFiles.CHUNK;

import io.bufferpool.PageStore;
import io.bufferpool.remote.Fetches.Claim;
import io.bufferpool.remote.Fetches.Fetch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One object, read through a tier. A read gives what the disk has from its position on. If that is nothing, it gives
 * what one fetch brings. So a read may be short, as the contract of a store allows.
 *
 * <p>Stores with one key share their fetches. A read takes the failure of a fetch only if that went to its own origin.
 * Otherwise it tries again, since the other origin may merely have been closed.
 */
final class TierStore extends ReadOnlyStore {
  private static final long UNKNOWN = -1;
  private static final long POLL_MILLIS = 1;

  private final ObjectId object;
  private final PageStore origin;
  private final boolean asynchronous;
  private final Disk disk;
  private final Fetches fetches;
  private final Executor diskThreads;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** The fetches from other stores' origins that asynchronous reads wait for. Nobody else may be polling those. */
  private final Set<Fetch> borrowed = ConcurrentHashMap.newKeySet();

  /** Is written once, under this store's monitor. The read in size pairs with that write. */
  private volatile long size = UNKNOWN;

  TierStore(ObjectId object, PageStore origin, Disk disk, Fetches fetches, Executor diskThreads) {
    this.object = object;
    this.origin = origin;
    this.asynchronous = origin.isAsynchronous();
    this.disk = disk;
    this.fetches = fetches;
    this.diskThreads = diskThreads;
  }

  @Override
  public long size() throws IOException {
    if (closed.get()) {
      throw new ClosedChannelException();
    }
    long known = size;
    return known == UNKNOWN ? learnSize() : known;
  }

  private synchronized long learnSize() throws IOException {
    if (size == UNKNOWN) {
      OptionalLong kept = disk.sizeOf(object);
      long found = kept.isPresent() ? kept.getAsLong() : origin.size();
      if (found < 0) {
        throw new IOException(
            "PageStore.size must not be negative: size=" + found + ", store=" + origin);
      }
      disk.writeSize(object, found, /* trusted= */ false);
      size = found;
    }
    return size;
  }

  /** Returns how many bytes a read can have, or -1 at the end. */
  private int lengthOf(ByteBuffer target, long position) throws IOException {
    Reads.checkArguments(target, position);
    long left = size() - position;
    return left <= 0 ? -1 : (int) Math.min(left, target.remaining());
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    int length = lengthOf(target, position);
    while (length > 0) {
      int count = disk.read(object, position, target, length);
      if (count > 0) {
        return count;
      }
      Claim claim = fetches.claim(object, origin, size, position, length);
      if (claim == null) {
        continue;
      }
      Fetch fetch = claim.fetch();
      if (claim.owned()) {
        run(fetch, position + length);
      }
      try {
        return copy(fetch, await(fetch), target, position);
      } catch (IOException | RuntimeException e) {
        if (isOwn(fetch)) {
          throw e;
        }
      }
    }
    return length;
  }

  private void run(Fetch fetch, long readUpTo) {
    ByteBuffer bytes;
    try {
      bytes = fetch.newBuffer();
      Reads.fully(origin, bytes, fetch.start());
    } catch (Throwable e) {
      fetches.fail(fetch, e);
      return;
    }
    fetches.succeed(fetch, bytes, size, readUpTo);
  }

  /** Waits through interrupts, and polls the origin, which may be holding the request back until then. */
  private static ByteBuffer await(Fetch fetch) throws IOException {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return fetch.bytes().get(POLL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
          fetch.origin().poll();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } catch (ExecutionException e) {
      Throwable cause = Reads.causeOf(e);
      if (cause instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      if (cause instanceof Error error) {
        throw error;
      }
      throw cause instanceof IOException failure ? failure : new IOException(cause);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public boolean isAsynchronous() {
    return asynchronous;
  }

  @Override
  public CompletableFuture<Integer> readAsync(ByteBuffer target, long position) {
    CompletableFuture<Integer> result = new CompletableFuture<>();
    attempt(target, position, result);
    return result;
  }

  /** Starts a fetch or joins one on this thread, but leaves a read of the disk to the tier's threads. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the result.
  private void attempt(ByteBuffer target, long position, CompletableFuture<Integer> result) {
    try {
      int length = lengthOf(target, position);
      if (length <= 0) {
        result.complete(length);
        return;
      }
      Claim claim = disk.contains(object, position / CHUNK)
          ? null
          : fetches.claim(object, origin, size, position, length);
      if (claim == null) {
        diskThreads.execute(() -> readDisk(target, position, length, result));
        return;
      }
      Fetch fetch = claim.fetch();
      if (claim.owned()) {
        start(fetch, position + length);
      } else if (!isOwn(fetch)) {
        borrowed.add(fetch);
      }
      fetch.bytes().whenComplete((bytes, failure) -> {
        borrowed.remove(fetch);
        if (failure == null) {
          deliver(fetch, bytes, target, position, result);
        } else if (isOwn(fetch)) {
          result.completeExceptionally(failure);
        } else {
          attempt(target, position, result);
        }
      });
    } catch (Throwable e) {
      result.completeExceptionally(e);
    }
  }

  private void readDisk(
      ByteBuffer target, long position, int length, CompletableFuture<Integer> result) {
    try {
      int count = disk.read(object, position, target, length);
      if (count > 0) {
        result.complete(count);
      } else {
        attempt(target, position, result);
      }
    } catch (Throwable e) {
      result.completeExceptionally(e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends the fetch.
  private void start(Fetch fetch, long readUpTo) {
    ByteBuffer bytes;
    try {
      bytes = fetch.newBuffer();
    } catch (OutOfMemoryError e) {
      fetches.fail(fetch, e);
      return;
    }
    Reads.fullyAsync(origin, bytes, fetch.start()).whenComplete((unused, failure) -> {
      if (failure == null) {
        fetches.succeed(fetch, bytes, size, readUpTo);
      } else {
        fetches.fail(fetch, failure);
      }
    });
  }

  private static void deliver(
      Fetch fetch,
      ByteBuffer bytes,
      ByteBuffer target,
      long position,
      CompletableFuture<Integer> result) {
    try {
      result.complete(copy(fetch, bytes, target, position));
    } catch (Throwable e) {
      result.completeExceptionally(e);
    }
  }

  private static int copy(Fetch fetch, ByteBuffer bytes, ByteBuffer target, long position) {
    int count = (int) Math.min(target.remaining(), fetch.end() - position);
    target.put(bytes.slice((int) (position - fetch.start()), count));
    return count;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isOwn(Fetch fetch) {
    return fetch.origin() == origin;
  }

  @Override
  public void poll() {
    origin.poll();
    borrowed.forEach(fetch -> fetch.origin().poll());
  }

  @Override
  public void close() throws IOException {
    if (!closed.getAndSet(true)) {
      origin.close();
    }
  }

  @Override
  public String toString() {
    return origin.toString();
  }
}
