package io.bufferpool.s3;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.async.SdkPublisher;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * Gathers the reply to one ranged read. The SDK's own {@code toBytes} would take a whole object onto the heap from a
 * server that ignores ranges, whereas this refuses a wrong reply by its headers.
 *
 * <p>Each attempt has a buffer of its own, and none is the reader's. An attempt that has timed out may go on
 * receiving bytes after the read has ended, when the reader's buffer holds another page.
 */
final class RangeReceiver implements AsyncResponseTransformer<GetObjectResponse, ByteBuffer> {
  private final PinnedObject object;
  private final long position;
  private final int length;

  // The SDK orders its calls, but makes them from several threads. Each read pairs with an earlier
  // call's write.
  private volatile CompletableFuture<ByteBuffer> attempt = new CompletableFuture<>();
  private volatile int promised;
  private volatile @Nullable IOException refusal;

  RangeReceiver(PinnedObject object, long position, int length) {
    this.object = object;
    this.position = position;
    this.length = length;
  }

  /** Returns why the last reply was refused, if it was. That takes precedence over the SDK's outcome. */
  @Nullable
  IOException refusal() {
    return refusal;
  }

  @Override
  public CompletableFuture<ByteBuffer> prepare() {
    CompletableFuture<ByteBuffer> fresh = new CompletableFuture<>();
    attempt = fresh;
    return fresh;
  }

  @Override
  public void onResponse(GetObjectResponse reply) {
    try {
      promised = object.lengthOf(reply, position, length);
      refusal = null;
    } catch (IOException e) {
      promised = 0;
      refusal = e;
    }
  }

  @Override
  public void onStream(SdkPublisher<ByteBuffer> body) {
    body.subscribe(new Gatherer(ByteBuffer.allocate(promised), attempt));
  }

  @Override
  public void exceptionOccurred(Throwable error) {
    attempt.completeExceptionally(error);
  }

  /** Fills a buffer exactly. A buffer with no room stands for a refused reply, whose body is not read. */
  private static final class Gatherer implements Subscriber<ByteBuffer> {
    private final ByteBuffer bytes;
    private final CompletableFuture<ByteBuffer> result;
    private @Nullable Subscription subscription;

    Gatherer(ByteBuffer bytes, CompletableFuture<ByteBuffer> result) {
      this.bytes = bytes;
      this.result = result;
    }

    @Override
    public void onSubscribe(Subscription given) {
      subscription = given;
      if (bytes.hasRemaining()) {
        given.request(Long.MAX_VALUE);
      } else {
        result.complete(bytes);
        given.cancel();
      }
    }

    @Override
    public void onNext(ByteBuffer piece) {
      if (piece.remaining() <= bytes.remaining()) {
        bytes.put(piece);
      } else {
        result.completeExceptionally(new IOException("The reply is longer than its range"));
        Objects.requireNonNull(subscription).cancel();
      }
    }

    @Override
    public void onError(Throwable error) {
      result.completeExceptionally(error);
    }

    @Override
    public void onComplete() {
      if (bytes.hasRemaining()) {
        result.completeExceptionally(
            new EOFException("The reply ends " + bytes.remaining() + " bytes early"));
      } else {
        result.complete(bytes.asReadOnlyBuffer().flip());
      }
    }
  }
}
