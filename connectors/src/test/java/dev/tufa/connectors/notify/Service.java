package dev.tufa.connectors.notify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A stand-in for a web service, on loopback. It takes only what its contract allows. */
final class Service implements AutoCloseable {
  /** The request is left without an answer. */
  static final Reply SILENCE = new Reply(0, "");

  final List<Post> taken = new CopyOnWriteArrayList<>();
  final List<Post> refused = new CopyOnWriteArrayList<>();

  /** Asked before the contract is. Null leaves the answer to that. */
  volatile Function<Post, Reply> mood = post -> null;

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Function<Post, Reply> contract;
  private final HttpServer server;

  record Post(String body, String contentType, String key, long nanos) {
    JsonNode json() {
      try {
        return JSON.readTree(body);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  record Reply(int status, String text, Map<String, String> headers) {
    Reply(int status, String text) {
      this(status, text, Map.of());
    }
  }

  Service(Function<Post, Reply> contract) throws IOException {
    this.contract = contract;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  static Service takingAnything() throws IOException {
    return new Service(post -> new Reply(200, "ok"));
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook/s3cret";
  }

  /** A sink's first options. */
  String options() {
    return "type = 'webhook', url = '" + url() + "'";
  }

  List<String> bodies() {
    return taken.stream().map(Post::body).toList();
  }

  /** Of each body taken, the members at these JSON pointers, joined by spaces. */
  List<String> members(String... pointers) {
    return taken.stream()
        .map(Post::json)
        .map(
            json ->
                String.join(
                    " ", List.of(pointers).stream().map(at -> json.at(at).asText()).toList()))
        .toList();
  }

  private void answer(HttpExchange exchange) throws IOException {
    Post post =
        new Post(
            new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8),
            exchange.getRequestHeaders().getFirst("Content-Type"),
            exchange.getRequestHeaders().getFirst("Idempotency-Key"),
            System.nanoTime());
    Reply reply = mood.apply(post);
    boolean isTaken = false;
    if (reply == null) {
      reply = contract.apply(post);
      isTaken = reply.status / 100 == 2;
    }
    (isTaken ? taken : refused).add(post);
    if (reply.status > 0) {
      byte[] text = reply.text.getBytes(StandardCharsets.UTF_8);
      reply.headers.forEach(exchange.getResponseHeaders()::set);
      // A new connection for each post spares it the wait for a delayed acknowledgement.
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(reply.status, text.length == 0 ? -1 : text.length);
      exchange.getResponseBody().write(text);
      exchange.close();
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
