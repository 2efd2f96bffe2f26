package dev.tufa.bench.soak;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.math.Quantiles;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** A webhook's target, which keeps what it is sent. */
final class Pager implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Queue<JsonNode> received = new ConcurrentLinkedQueue<>();
  private final Queue<Long> delaysMillis = new ConcurrentLinkedQueue<>();
  private final HttpServer http =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  Pager() throws IOException {
    http.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            // A kill may cut a request short.
            if (body.length > 0) {
              receive(JSON.readTree(body));
            }
            exchange.sendResponseHeaders(204, -1);
          }
        });
    http.start();
  }

  private void receive(JsonNode row) {
    received.add(row);
    long readMillis = Instant.parse(row.get("time").asText()).toEpochMilli();
    delaysMillis.add(System.currentTimeMillis() - readMillis);
  }

  /** From a reading to its page, of those that have come since the last call. */
  double takeMedianDelayMillis() {
    List<Long> taken = Stream.generate(delaysMillis::poll).takeWhile(Objects::nonNull).toList();
    return taken.isEmpty() ? Double.NaN : Quantiles.median().compute(taken);
  }

  String url() {
    return "http://127.0.0.1:" + http.getAddress().getPort() + "/";
  }

  List<JsonNode> received() {
    return List.copyOf(received);
  }

  @Override
  public void close() {
    http.stop(0);
  }
}
