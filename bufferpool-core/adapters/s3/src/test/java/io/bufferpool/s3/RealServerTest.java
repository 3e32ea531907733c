package io.bufferpool.s3;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.FileChangedException;
import io.bufferpool.remote.DiskTier;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Runs against the SeaweedFS that {@code .ci/run} starts on loopback. Several builds may share that server. */
class RealServerTest {
  private static final String ENDPOINT = System.getenv("BUFFERPOOL_S3_ENDPOINT");
  private static final String BUCKET = "bufferpool";
  private static S3AsyncClient client;

  private final String key = UUID.randomUUID() + "/a key+with %20 odd?\u00e9";
  private final byte[] content = Clients.randomBytes(1, 3_000_001);
  private final ByteBuffer target = ByteBuffer.allocate(1000);

  @BeforeAll
  static void connect() {
    if (ENDPOINT == null) {
      System.out.println(
          "Skipping the tests against a real S3 server: BUFFERPOOL_S3_ENDPOINT is not set.");
      return;
    }
    client = Clients.at(URI.create(ENDPOINT), "test", settings -> {});
    try {
      client.createBucket(request -> request.bucket(BUCKET)).join();
    } catch (CompletionException e) {
      assertEquals(
          409,
          assertInstanceOf(S3Exception.class, e.getCause()).statusCode(),
          "The bucket may exist");
    }
    client
        .putBucketVersioning(request -> request
            .bucket(BUCKET)
            .versioningConfiguration(versions -> versions.status(BucketVersioningStatus.ENABLED)))
        .join();
  }

  @BeforeEach
  void needAServer() {
    assumeTrue(ENDPOINT != null, "BUFFERPOOL_S3_ENDPOINT is not set; see docs/testing.md");
  }

  @AfterAll
  static void disconnect() {
    if (client != null) {
      client.close();
    }
  }

  private PutObjectResponse upload(byte[] bytes) {
    return client
        .putObject(request -> request.bucket(BUCKET).key(key), AsyncRequestBody.fromBytes(bytes))
        .join();
  }

  @Test
  void aRestartOfTheTierMakesNoRequest(@TempDir Path folder) throws IOException {
    String eTag = upload(content).eTag();
    for (int life = 0; life < 2; life++) {
      S3Store object = life == 0
          ? S3Store.open(client, BUCKET, key)
          : S3Store.of(client, BUCKET, key, eTag, content.length);
      try (DiskTier tier = DiskTier.open(folder, 16 << 20)) {
        assertArrayEquals(content, Clients.throughAPool(tier.cache(object.cacheKey(), object)));
      }
      assertEquals(life == 0 ? content.length : 0, object.stats().bytes());
      assertEquals(life == 0, object.stats().count() > 0);
    }
  }

  @Test
  void aReplacedObjectHasChangedButItsVersionStays() throws IOException {
    String version = upload(content).versionId();
    S3Store byETag = S3Store.open(client, BUCKET, key);
    upload(Clients.randomBytes(2, content.length));
    assertThrows(FileChangedException.class, () -> byETag.read(target, 0));
    assertNotEquals(byETag.cacheKey(), S3Store.open(client, BUCKET, key).cacheKey());
    assertArrayEquals(
        content,
        Clients.throughAPool(S3Store.ofVersion(client, BUCKET, key, version, content.length)));
  }

  @Test
  void aDeletedObjectHasChanged() throws IOException {
    upload(content);
    S3Store object = S3Store.open(client, BUCKET, key);
    client.deleteObject(request -> request.bucket(BUCKET).key(key)).join();
    assertThrows(FileChangedException.class, () -> object.read(target, 0));
    assertThrows(NoSuchFileException.class, () -> S3Store.open(client, BUCKET, key));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 8192})
  void aTinyObjectIsReadWhole(int size) throws IOException {
    byte[] bytes = Arrays.copyOf(content, size);
    upload(bytes);
    assertArrayEquals(bytes, Clients.throughAPool(S3Store.open(client, BUCKET, key)));
  }

  @Test
  void aWrongSecretIsAccessDenied() {
    try (S3AsyncClient stranger = Clients.at(URI.create(ENDPOINT), "mistyped", settings -> {})) {
      assertThrows(AccessDeniedException.class, () -> S3Store.open(stranger, BUCKET, key));
    }
  }
}
