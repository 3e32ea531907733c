package io.bufferpool.s3;

import io.bufferpool.FileChangedException;
import io.bufferpool.remote.DiskTier;
import io.bufferpool.remote.ReadOnlyStore;
import io.bufferpool.remote.ReadStats;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Reads one object of S3 with ranged requests, which need no thread each.
 *
 * <p>Every read is pinned to an ETag or a version, so a store never mixes the bytes of two uploads. If that state of
 * the object is gone, the read throws {@link FileChangedException}. Credentials, retries and timeouts are the
 * client's. The client stays the caller's to close, and many stores may share it.
 */
public final class S3Store extends ReadOnlyStore {
  /** A longer read is short, which bounds the heap that one takes. */
  private static final int LARGEST_REQUEST = 16 << 20;

  private static final int FORBIDDEN = 403;
  private static final int NOT_FOUND = 404;
  private static final int PRECONDITION_FAILED = 412;
  private static final int RANGE_NOT_SATISFIABLE = 416;

  private final S3AsyncClient client;
  private final PinnedObject object;
  private final AtomicReference<ReadStats> stats = new AtomicReference<>(ReadStats.NONE);

  /** The read in readAsync pairs with the write in close. */
  private volatile boolean closed;

  private S3Store(S3AsyncClient client, PinnedObject object) {
    this.client = Objects.requireNonNull(client, "client");
    this.object = object;
  }

  /**
   * Asks for an object's size and ETag, in one request for which it blocks, and pins the store to that ETag.
   *
   * @throws NoSuchFileException if there is no such object or bucket
   * @throws AccessDeniedException if the server refuses the client's credentials
   * @throws IOException if the request fails in another way
   * @throws IllegalArgumentException if the bucket or the key is empty
   */
  public static S3Store open(S3AsyncClient client, String bucket, String key) throws IOException {
    Objects.requireNonNull(client, "client");
    HeadObjectRequest request = HeadObjectRequest.builder()
        .bucket(text(bucket, "bucket"))
        .key(text(key, "key"))
        .build();
    String name = "s3://" + bucket + "/" + key;
    HeadObjectResponse head;
    try {
      head = send(() -> client.headObject(request)).join();
    } catch (CompletionException | CancellationException e) {
      throw failure(name, causeOf(e));
    }
    if (head.eTag() == null || head.contentLength() == null) {
      throw new IOException("The server gave no ETag or no size for " + name);
    }
    return of(client, bucket, key, head.eTag(), head.contentLength());
  }

  /**
   * Makes a store with no request, from the ETag and size that an upload, a listing or a manifest gave.
   *
   * @throws IllegalArgumentException if a text is empty, or the size is negative
   */
  public static S3Store of(
      S3AsyncClient client, String bucket, String key, String eTag, long size) {
    String pin = PinnedObject.quoted(text(eTag, "eTag"));
    return new S3Store(
        client, new PinnedObject(text(bucket, "bucket"), text(key, "key"), pin, null, size));
  }

  /**
   * As {@link #of}, for one version in a bucket that keeps versions. It stays readable when the object is replaced.
   *
   * @throws IllegalArgumentException also for the version {@code "null"}, which S3 lets an upload replace
   */
  public static S3Store ofVersion(
      S3AsyncClient client, String bucket, String key, String versionId, long size) {
    if (text(versionId, "versionId").equals("null")) {
      throw new IllegalArgumentException(
          "The version \"null\" can be replaced. Pin the object by its ETag: key=" + key);
    }
    return new S3Store(
        client, new PinnedObject(text(bucket, "bucket"), text(key, "key"), null, versionId, size));
  }

  private static String text(String value, String name) {
    if (Objects.requireNonNull(value, name).isEmpty()) {
      throw new IllegalArgumentException("The " + name + " must not be empty");
    }
    return value;
  }

  /** Returns a key for {@link DiskTier#cache}. It holds the bucket, the key and the pin, but not the endpoint. */
  public String cacheKey() {
    return object.cacheKey();
  }

  /** Returns the totals of this store's ranged requests. A request and its retries count as one. */
  public ReadStats stats() {
    return Objects.requireNonNull(stats.get());
  }

  @Override
  public long size() {
    return object.size();
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    try {
      return readAsync(target, position).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException unchecked ? unchecked : e;
    }
  }

  @Override
  public boolean isAsynchronous() {
    return true;
  }

  @Override
  public CompletableFuture<Integer> readAsync(ByteBuffer target, long position) {
    if (position < 0) {
      return CompletableFuture.failedFuture(
          new IllegalArgumentException("A position must not be negative: position=" + position));
    }
    if (closed) {
      return CompletableFuture.failedFuture(new ClosedChannelException());
    }
    if (position >= size() || !target.hasRemaining()) {
      return CompletableFuture.completedFuture(position >= size() ? -1 : 0);
    }
    int length = (int) Math.min(Math.min(target.remaining(), LARGEST_REQUEST), size() - position);
    RangeReceiver receiver = new RangeReceiver(object, position, length);
    long start = System.nanoTime();
    return send(() -> client.getObject(object.request(position, length), receiver))
        .handle((bytes, error) -> {
          IOException failure = receiver.refusal();
          if (failure == null && error != null) {
            failure = readFailure(causeOf(error));
          }
          int count = failure == null ? bytes.remaining() : 0;
          stats.accumulateAndGet(
              new ReadStats(1, failure == null ? 0 : 1, count, System.nanoTime() - start),
              ReadStats::plus);
          if (failure != null) {
            throw new CompletionException(failure);
          }
          target.put(bytes);
          return count;
        });
  }

  /** Hides an interrupt from the SDK, which could abort the request for it, since a store must survive interrupts. */
  private static <T> CompletableFuture<T> send(Supplier<CompletableFuture<T>> request) {
    boolean interrupted = Thread.interrupted();
    try {
      return request.get();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private IOException readFailure(Throwable cause) {
    int status = statusOf(cause);
    return status == NOT_FOUND || status == PRECONDITION_FAILED || status == RANGE_NOT_SATISFIABLE
        ? withCause(object.changed("the server answered with status " + status), cause)
        : failure(object.toString(), cause);
  }

  private static IOException failure(String name, Throwable cause) {
    return switch (statusOf(cause)) {
      case NOT_FOUND -> withCause(new NoSuchFileException(name), cause);
      case FORBIDDEN -> withCause(new AccessDeniedException(name, null, cause.getMessage()), cause);
      default -> new IOException("Cannot read " + name + ": " + cause, cause);
    };
  }

  private static IOException withCause(IOException error, Throwable cause) {
    error.initCause(cause);
    return error;
  }

  private static int statusOf(Throwable cause) {
    return cause instanceof S3Exception refused ? refused.statusCode() : 0;
  }

  private static Throwable causeOf(Throwable error) {
    return error instanceof CompletionException
        ? Objects.requireNonNullElse(error.getCause(), error)
        : error;
  }

  /** Refuses further reads. Those in flight go on, and the client stays open. */
  @Override
  public void close() {
    closed = true;
  }

  @Override
  public String toString() {
    return object.toString();
  }
}
