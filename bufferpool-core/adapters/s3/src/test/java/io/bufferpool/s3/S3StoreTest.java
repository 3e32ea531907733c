package io.bufferpool.s3;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import io.bufferpool.FileChangedException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

class S3StoreTest {
  private static final byte[] CONTENT = Clients.randomBytes(1, 300_001);
  private static MockS3 server;
  private static S3AsyncClient client;

  private final ByteBuffer target = ByteBuffer.allocateDirect(1000);
  private final S3Store store = storeOn(client);

  @BeforeAll
  static void start() throws IOException {
    server = new MockS3(CONTENT);
    client = Clients.at(server.endpoint(), "test", settings -> {});
  }

  @AfterAll
  static void stop() {
    client.close();
    server.close();
  }

  @BeforeEach
  void reset() {
    server.script.clear();
    server.requests.set(0);
    server.content = CONTENT;
    server.eTag = "\"first\"";
  }

  private static S3Store storeOn(S3AsyncClient on) {
    return S3Store.of(on, "bucket", "key", "first", CONTENT.length);
  }

  private void checkRead(int position, int count) throws IOException {
    assertEquals(count, store.read(target.clear(), position));
    assertEquals(ByteBuffer.wrap(CONTENT, position, count), target.flip());
  }

  private <T extends IOException> T checkFailure(Class<T> type) {
    T failure = assertThrows(type, () -> store.read(target.clear(), 5000));
    assertEquals(type, failure.getClass());
    assertTrue(failure.getMessage().contains("s3://bucket/key"), failure.getMessage());
    assertEquals(0, target.position());
    return failure;
  }

  @Test
  void aReadIsOneRequestAndStopsAtTheEnd() throws IOException {
    checkRead(5000, 1000);
    checkRead(CONTENT.length - 1, 1);
    assertEquals(-1, store.read(target.clear(), CONTENT.length));
    assertEquals(2, server.requests.get());
    assertEquals(2, store.stats().count());
    assertEquals(1001, store.stats().bytes());
  }

  @Test
  void aPoolReadsAnOpenedObject() throws IOException {
    S3Store opened = S3Store.open(client, "bucket", "key");
    assertEquals(store.cacheKey(), opened.cacheKey());
    assertArrayEquals(CONTENT, Clients.throughAPool(opened));
    assertThrows(ClosedChannelException.class, () -> opened.read(target, 0));
    checkRead(0, 1000);
  }

  @Test
  void anEmptyObjectNeedsNoRangedRequest() throws IOException {
    server.content = new byte[0];
    assertArrayEquals(new byte[0], Clients.throughAPool(S3Store.open(client, "bucket", "key")));
    assertEquals(1, server.requests.get());
  }

  @Test
  void slowRepliesAreInFlightTogetherWithNoThreadWaiting() throws Exception {
    BlockingQueue<HttpExchange> held = new LinkedBlockingQueue<>();
    List<ByteBuffer> targets =
        Stream.generate(() -> ByteBuffer.allocate(100)).limit(40).toList();
    List<CompletableFuture<Integer>> reads = new ArrayList<>();
    for (int i = 0; i < targets.size(); i++) {
      server.script.add(held::add);
      reads.add(store.readAsync(targets.get(i), i * 100L));
    }
    List<HttpExchange> arrived = new ArrayList<>();
    while (arrived.size() < targets.size()) {
      arrived.add(0, held.take());
    }
    assertTrue(reads.stream().noneMatch(CompletableFuture::isDone));
    for (HttpExchange exchange : arrived) {
      server.serve(exchange);
    }
    for (int i = 0; i < targets.size(); i++) {
      assertEquals(100, reads.get(i).get());
      assertEquals(ByteBuffer.wrap(CONTENT, i * 100, 100), targets.get(i).flip());
    }
  }

  @Test
  void aReplyThatStallsEndsAtTheClientsTimeoutAndLeavesTheBufferAlone() {
    server.script.add(exchange -> {
      OutputStream body = server.beginRange(exchange, 0, 1000, 1000);
      body.write(CONTENT, 0, 500);
      body.flush();
    });
    try (S3AsyncClient hasty = Clients.at(
        server.endpoint(), "test", settings -> settings.apiCallTimeout(Duration.ofMillis(500)))) {
      IOException failure = assertThrows(IOException.class, () -> storeOn(hasty).read(target, 0));
      assertInstanceOf(ApiCallTimeoutException.class, failure.getCause());
      assertEquals(ByteBuffer.allocate(1000), target);
    }
  }

  @Test
  void aShorterRangeIsAShortRead() throws IOException {
    server.script.add(exchange -> server.sendRange(exchange, 5000, 5300));
    checkRead(5000, 300);
  }

  @Test
  void aBodyThatIsCutOffIsFetchedAgain() throws IOException {
    server.script.add(exchange -> {
      OutputStream body = server.beginRange(exchange, 5000, 6000, 1000);
      body.write(new byte[400]);
      body.flush();
      throw new IOException("The server drops the connection");
    });
    checkRead(5000, 1000);
    assertEquals(2, server.requests.get());
  }

  @ParameterizedTest
  @ValueSource(ints = {999, 1001})
  void aBodyOfAnotherLengthThanItsRangeIsNeverDelivered(int length) {
    for (int attempt = 0; attempt < 3; attempt++) {
      server.script.add(exchange -> {
        try (OutputStream body = server.beginRange(exchange, 5000, 6000, 0)) {
          body.write(new byte[length]);
        }
      });
    }
    checkFailure(IOException.class);
  }

  @Test
  void theClientRetriesAFailureUntilItsAttemptsRunOut() throws IOException {
    server.script.add(exchange -> MockS3.refuse(exchange, 503));
    checkRead(5000, 1000);
    server.script.addAll(Collections.nCopies(3, exchange -> MockS3.refuse(exchange, 500)));
    assertInstanceOf(S3Exception.class, checkFailure(IOException.class).getCause());
    assertEquals(5, server.requests.get());
    assertEquals(1, store.stats().failures());
    checkRead(5000, 1000);
  }

  @Test
  void aRefusalIsAccessDenied() {
    server.script.addAll(Collections.nCopies(2, exchange -> MockS3.refuse(exchange, 403)));
    checkFailure(AccessDeniedException.class);
    assertThrows(AccessDeniedException.class, () -> S3Store.open(client, "bucket", "key"));
  }

  @Test
  void aWrongRangeIsRefused() throws IOException {
    server.script.add(exchange -> server.sendRange(exchange, 4000, 5000));
    checkFailure(IOException.class);
    server.script.add(exchange -> server.sendRange(exchange, 5000, 7000));
    checkFailure(IOException.class);
    server.script.add(exchange -> {
      exchange.sendResponseHeaders(200, 1L << 40);
      exchange.getResponseBody().flush();
    });
    checkFailure(IOException.class);
    assertEquals(3, server.requests.get());
    checkRead(5000, 1000);
  }

  @Test
  void aReplacedObjectIsNoticedEvenIfTheServerIgnoresThePin() {
    server.eTag = "\"second\"";
    checkFailure(FileChangedException.class);
    server.script.add(exchange -> server.sendRange(exchange, 5000, 6000));
    checkFailure(FileChangedException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 400_000})
  void anObjectOfAnotherSizeHasChanged(int size) {
    server.content = new byte[size];
    checkFailure(FileChangedException.class);
  }

  @Test
  void aDeletedObjectHasChangedAndCannotBeOpened() {
    server.content = null;
    checkFailure(FileChangedException.class);
    assertThrows(NoSuchFileException.class, () -> S3Store.open(client, "bucket", "key"));
  }

  @Test
  void aVersionIsAskedForByItsId() throws IOException {
    AtomicReference<String> query = new AtomicReference<>();
    server.script.add(exchange -> {
      query.set(exchange.getRequestURI().getQuery());
      server.serve(exchange);
    });
    server.script.add(exchange -> {
      exchange.getResponseHeaders().set("x-amz-version-id", "other");
      server.serve(exchange);
    });
    S3Store version = S3Store.ofVersion(client, "bucket", "key", "first", CONTENT.length);
    assertEquals(1000, version.read(target, 0));
    assertEquals("versionId=first", query.get());
    assertThrows(FileChangedException.class, () -> version.read(target.clear(), 0));
    assertNotEquals(store.cacheKey(), version.cacheKey());
  }

  @Test
  @Tag("slow") // The SDK ends the request only at its read timeout.
  void closingTheClientEndsAReadInFlight() throws Exception {
    BlockingQueue<HttpExchange> held = new LinkedBlockingQueue<>();
    server.script.add(held::add);
    CompletableFuture<Integer> read;
    try (S3AsyncClient closing = Clients.at(server.endpoint(), "test", settings -> {})) {
      read = storeOn(closing).readAsync(target, 0);
      held.take();
    }
    assertInstanceOf(
        IOException.class, assertThrows(ExecutionException.class, read::get).getCause());
  }

  @Test
  void aCancelledRequestIsAFailedRead() {
    S3AsyncClient cancelling = new S3AsyncClient() {
      @Override
      public <T> CompletableFuture<T> getObject(
          GetObjectRequest request, AsyncResponseTransformer<GetObjectResponse, T> receiver) {
        CompletableFuture<T> cancelled = new CompletableFuture<>();
        cancelled.cancel(true);
        return cancelled;
      }

      @Override
      public String serviceName() {
        return SERVICE_NAME;
      }

      @Override
      public void close() {}
    };
    IOException failure =
        assertThrows(IOException.class, () -> storeOn(cancelling).read(target, 0));
    assertInstanceOf(CancellationException.class, failure.getCause());
  }

  @Test
  void anInterruptNeitherFailsAReadNorIsLost() throws IOException {
    Thread.currentThread().interrupt();
    try {
      checkRead(0, 1000);
    } finally {
      assertTrue(Thread.interrupted());
    }
  }

  @Test
  void badInputIsRefusedWithNoRequest() {
    assertThrows(IllegalArgumentException.class, () -> S3Store.open(client, "", "key"));
    assertThrows(IllegalArgumentException.class, () -> S3Store.of(client, "bucket", "key", "", 1));
    assertThrows(
        IllegalArgumentException.class, () -> S3Store.of(client, "bucket", "key", "first", -1));
    assertThrows(
        IllegalArgumentException.class,
        () -> S3Store.ofVersion(client, "bucket", "key", "null", 1));
    assertThrows(IllegalArgumentException.class, () -> store.read(target, -1));
    assertThrows(IOException.class, () -> store.write(target, 0));
    assertEquals(0, server.requests.get());
  }
}
