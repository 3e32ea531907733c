package io.bufferpool.bench.remote;

import io.bufferpool.bench.cli.UserError;
import io.bufferpool.s3.S3Store;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.services.s3.S3AsyncClient;

/** The objects that one run of the command uploads. They have a prefix of their own, and are deleted at the end. */
final class Bucket implements AutoCloseable {
  private final S3AsyncClient client;
  private final String name;
  private final String prefix = "bufferpool-bench-" + UUID.randomUUID() + "/";
  private final List<Upload> uploads = new ArrayList<>();

  /** What an engine's manifest would hold for an object. */
  record Upload(String key, String eTag, long size) {}

  Bucket(S3AsyncClient client, String name) {
    this.client = client;
    this.name = name;
  }

  Upload upload(byte[] bytes) {
    String key = prefix + uploads.size();
    String eTag = await(
            "upload " + key,
            client.putObject(
                request -> request.bucket(name).key(key), AsyncRequestBody.fromBytesUnsafe(bytes)))
        .eTag();
    Upload upload = new Upload(key, eTag, bytes.length);
    uploads.add(upload);
    return upload;
  }

  S3Store store(Upload upload) {
    return S3Store.of(client, name, upload.key(), upload.eTag(), upload.size());
  }

  @Override
  public void close() {
    for (Upload upload : uploads) {
      await(
          "delete " + upload.key(),
          client.deleteObject(request -> request.bucket(name).key(upload.key())));
    }
  }

  private <T> T await(String action, CompletableFuture<T> reply) {
    try {
      return reply.join();
    } catch (CompletionException e) {
      throw new UserError("cannot " + action + " in the bucket " + name + ": " + e.getCause(), e);
    }
  }
}
