package io.bufferpool.s3;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import java.io.IOException;
import java.net.URI;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.ProxyConfiguration;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.s3.S3AsyncClient;

/** Builds clients that can reach only a server on loopback, and reads stores whole. */
final class Clients {
  static final FileOptions READ_ONLY = FileOptions.defaults().withReadOnly(true);

  private Clients() {}

  static S3AsyncClient at(
      URI endpoint, String secret, Consumer<ClientOverrideConfiguration.Builder> settings) {
    assertEquals("127.0.0.1", endpoint.getHost(), "Tests speak only to loopback");
    System.setProperty("aws.disableEc2Metadata", "true");
    return S3AsyncClient.builder()
        .endpointOverride(endpoint)
        .forcePathStyle(true)
        .region(Region.US_EAST_1)
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("test", secret)))
        .httpClientBuilder(NettyNioAsyncHttpClient.builder()
            .proxyConfiguration(ProxyConfiguration.builder()
                .useSystemPropertyValues(false)
                .useEnvironmentVariableValues(false)
                .build()))
        .overrideConfiguration(all -> settings.accept(all.retryStrategy(retries -> retries
            .maxAttempts(3)
            .backoffStrategy(BackoffStrategy.retryImmediately())
            .throttlingBackoffStrategy(BackoffStrategy.retryImmediately()))))
        .build();
  }

  static byte[] randomBytes(int seed, int size) {
    byte[] bytes = new byte[size];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  /** Loads a store into a pool with asynchronous reads, closes it, and returns its bytes. */
  static byte[] throughAPool(PageStore store) throws IOException {
    try (BufferPool pool = BufferPool.builder().frames(1024).build();
        PagedFile file = pool.open(store, READ_ONLY)) {
      file.load(LongStream.range(0, file.pageCount()).toArray()).join();
      byte[] bytes = new byte[(int) file.size()];
      file.reader(Ring.NEVER).getBytes(0, bytes, 0, bytes.length);
      return bytes;
    }
  }
}
