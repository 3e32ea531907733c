package io.bufferpool.remote;

import static io.bufferpool.remote.TierFiles.CHUNK;

import io.bufferpool.PageStore;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The requests to origins that are in flight, so that concurrent misses of a chunk share one.
 *
 * <p>A fetch writes its chunks to the disk, then leaves this table, and then completes. A miss looks at the table and
 * at the disk under this class's monitor. It therefore sees a chunk in one of the two, and never fetches one that has
 * just arrived. The monitor is taken before that of {@link ChunkIndex}, and is never held during I/O.
 */
final class Fetches {
  private final Disk disk;
  private final Map<ObjectId, List<Fetch>> inFlight = new HashMap<>();
  private final Meter meter = new Meter();
  private long shared;

  /** A request for the whole chunks from {@code start} to {@code end}. Its future gives their bytes. */
  record Fetch(
      ObjectId object,
      PageStore origin,
      long start,
      long end,
      long began,
      CompletableFuture<ByteBuffer> bytes) {
    ByteBuffer newBuffer() {
      return ByteBuffer.allocate((int) (end - start));
    }
  }

  /** The fetch that will bring a miss its first byte. The miss that owns it must make the request, and end it. */
  record Claim(Fetch fetch, boolean owned) {}

  Fetches(Disk disk) {
    this.disk = disk;
  }

  /**
   * Finds or begins the fetch for a miss, or returns null if the first chunk is on the disk by now. A new fetch runs
   * to the read's last absent chunk, since one longer request costs less than two. It stops short of any other fetch.
   */
  synchronized @Nullable Claim claim(
      ObjectId object, PageStore origin, long size, long position, int length) {
    long first = position / CHUNK;
    long last = Math.min((position + length - 1) / CHUNK, first + Reads.LARGEST / CHUNK - 1);
    for (Fetch other : inFlight.getOrDefault(object, List.of())) {
      if (other.start() > position) {
        last = Math.min(last, other.start() / CHUNK - 1);
      } else if (position < other.end()) {
        shared++;
        return new Claim(other, false);
      }
    }
    if (disk.contains(object, first)) {
      return null;
    }
    while (last > first && disk.contains(object, last)) {
      last--;
    }
    long end = last * CHUNK + Math.min(CHUNK, size - last * CHUNK);
    Fetch fetch =
        new Fetch(object, origin, first * CHUNK, end, System.nanoTime(), new CompletableFuture<>());
    inFlight.computeIfAbsent(object, unused -> new ArrayList<>()).add(fetch);
    return new Claim(fetch, true);
  }

  /** Ends a fetch whose buffer is full. Its owner reads up to the position {@code readUpTo}. */
  void succeed(Fetch fetch, ByteBuffer bytes, long size, long readUpTo) {
    try {
      meter.succeeded(fetch.began(), bytes.clear().remaining());
      disk.writeSize(fetch.object(), size, /* trusted= */ false);
      int read = (int) (Math.min(readUpTo, fetch.end()) - fetch.start());
      disk.write(fetch.object(), fetch.start() / CHUNK, bytes, read, /* trusted= */ false);
    } finally {
      leave(fetch);
      fetch.bytes().complete(bytes);
    }
  }

  void fail(Fetch fetch, Throwable failure) {
    meter.failed(fetch.began());
    leave(fetch);
    fetch.bytes().completeExceptionally(Reads.causeOf(failure));
  }

  private synchronized void leave(Fetch fetch) {
    inFlight.computeIfPresent(
        fetch.object(), (object, list) -> list.remove(fetch) && list.isEmpty() ? null : list);
  }

  ReadStats totals() {
    return meter.snapshot();
  }

  synchronized long shared() {
    return shared;
  }
}
