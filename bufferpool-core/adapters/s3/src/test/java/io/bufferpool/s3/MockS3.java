package io.bufferpool.s3;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A server on loopback with one object. A test can script its next replies. */
final class MockS3 implements AutoCloseable {
  interface Reply {
    void send(HttpExchange exchange) throws IOException;
  }

  final Queue<Reply> script = new ConcurrentLinkedQueue<>();
  final AtomicInteger requests = new AtomicInteger();
  volatile byte[] content;
  volatile String eTag = "\"first\"";

  private final HttpServer server;

  MockS3(byte[] content) throws IOException {
    this.content = content;
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 100);
    server.createContext("/", exchange -> {
      requests.incrementAndGet();
      Objects.<Reply>requireNonNullElse(script.poll(), this::serve).send(exchange);
    });
    server.start();
  }

  URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Answers as S3 does. */
  void serve(HttpExchange exchange) throws IOException {
    String pin = exchange.getRequestHeaders().getFirst("If-Match");
    if (content == null) {
      refuse(exchange, 404);
    } else if (pin != null && !pin.equals(eTag)) {
      refuse(exchange, 412);
    } else if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.getResponseHeaders().set("ETag", eTag);
      exchange.getResponseHeaders().set("Content-Length", String.valueOf(content.length));
      refuse(exchange, 200);
    } else {
      String[] range = exchange.getRequestHeaders().getFirst("Range").split("[=-]");
      int from = Integer.parseInt(range[1]);
      int to = Math.min(content.length, Integer.parseInt(range[2]) + 1);
      if (from < to) {
        sendRange(exchange, from, to);
      } else {
        refuse(exchange, 416);
      }
    }
  }

  void sendRange(HttpExchange exchange, int from, int to) throws IOException {
    try (OutputStream body = beginRange(exchange, from, to, to - from)) {
      body.write(content, from, to - from);
    }
  }

  /** Sends the headers of a range. A body length of 0 makes the body chunked. */
  OutputStream beginRange(HttpExchange exchange, int from, int to, int bodyLength)
      throws IOException {
    exchange.getResponseHeaders().set("ETag", eTag);
    exchange
        .getResponseHeaders()
        .set("Content-Range", "bytes " + from + "-" + (to - 1) + "/" + content.length);
    exchange.sendResponseHeaders(206, bodyLength);
    return exchange.getResponseBody();
  }

  static void refuse(HttpExchange exchange, int status) throws IOException {
    exchange.getResponseHeaders().set("Connection", "close");
    exchange.sendResponseHeaders(status, -1);
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
