package io.bufferpool.bench.remote;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.async.SdkPublisher;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.DeleteObjectRequest;
import software.amazon.awssdk.services.s3.model.DeleteObjectResponse;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A client whose objects lie on the heap. It answers puts, deletes, heads and ranged gets, each after a delay. */
public final class SimulatedS3 implements S3AsyncClient {
  private final Map<String, Stored> objects = new ConcurrentHashMap<>();
  private final AtomicLong uploads = new AtomicLong();
  private final ExecutorService replier = Executors.newSingleThreadExecutor(work -> {
    Thread thread = new Thread(work, "simulated-s3");
    thread.setDaemon(true);
    return thread;
  });
  private final Executor later;

  private record Stored(String eTag, ByteBuffer bytes) {}

  /** Makes one in which every bucket exists, and is empty. */
  public SimulatedS3(Duration delay) {
    later = CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, replier);
  }

  @Override
  public CompletableFuture<PutObjectResponse> putObject(
      PutObjectRequest request, AsyncRequestBody body) {
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(body.contentLength().orElseThrow()));
    return body.subscribe((Consumer<ByteBuffer>) bytes::put)
        .thenApplyAsync(
            unused -> {
              Stored stored = new Stored("\"" + uploads.incrementAndGet() + "\"", bytes.flip());
              objects.put(request.bucket() + "/" + request.key(), stored);
              return PutObjectResponse.builder().eTag(stored.eTag()).build();
            },
            later);
  }

  @Override
  public CompletableFuture<DeleteObjectResponse> deleteObject(DeleteObjectRequest request) {
    return CompletableFuture.supplyAsync(
        () -> {
          objects.remove(request.bucket() + "/" + request.key());
          return DeleteObjectResponse.builder().build();
        },
        later);
  }

  @Override
  public CompletableFuture<HeadObjectResponse> headObject(HeadObjectRequest request) {
    return find(request.bucket(), request.key())
        .thenApply(stored -> HeadObjectResponse.builder()
            .eTag(stored.eTag())
            .contentLength((long) stored.bytes().limit())
            .build());
  }

  @Override
  public <T> CompletableFuture<T> getObject(
      GetObjectRequest request, AsyncResponseTransformer<GetObjectResponse, T> receiver) {
    return find(request.bucket(), request.key()).thenCompose(stored -> {
      if (!stored.eTag().equals(request.ifMatch())) {
        throw S3Exception.builder().statusCode(412).message("The ETag differs").build();
      }
      String[] range = request.range().split("[=-]", -1);
      int first = Integer.parseInt(range[1]);
      int last = Integer.parseInt(range[2]);
      CompletableFuture<T> result = receiver.prepare();
      receiver.onResponse(GetObjectResponse.builder()
          .eTag(stored.eTag())
          .contentRange("bytes " + first + "-" + last + "/" + stored.bytes().limit())
          .build());
      receiver.onStream(
          SdkPublisher.fromIterable(List.of(stored.bytes().slice(first, last - first + 1))));
      return result;
    });
  }

  private CompletableFuture<Stored> find(String bucket, String key) {
    return CompletableFuture.supplyAsync(
        () -> {
          Stored stored = objects.get(bucket + "/" + key);
          if (stored == null) {
            throw S3Exception.builder()
                .statusCode(404)
                .message("There is no such key")
                .build();
          }
          return stored;
        },
        later);
  }

  @Override
  public String serviceName() {
    return SERVICE_NAME;
  }

  @Override
  public void close() {
    replier.shutdown();
  }
}
