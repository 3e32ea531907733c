package consumer;

import com.sun.net.httpserver.HttpServer;
import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.s3.S3Store;
import java.net.InetSocketAddress;
import java.net.URI;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3AsyncClient;

/** Uses the adapter as a program outside the project would, against a server on loopback that has one byte. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", exchange -> {
      exchange.sendResponseHeaders(200, 1);
      exchange.getResponseBody().write(42);
      exchange.close();
    });
    server.start();
    try (S3AsyncClient client = S3AsyncClient.builder()
            .endpointOverride(URI.create("http://127.0.0.1:" + server.getAddress().getPort()))
            .forcePathStyle(true)
            .region(Region.US_EAST_1)
            .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test")))
            .build();
        BufferPool pool = BufferPool.builder().frames(64).build();
        PagedFile file =
            pool.open(S3Store.of(client, "bucket", "key", "tag", 1), FileOptions.defaults().withReadOnly(true))) {
      if (file.reader(Ring.NEVER).getByte(0) != 42) {
        throw new AssertionError("The byte did not come from the server");
      }
    } finally {
      server.stop(0);
    }
  }
}
