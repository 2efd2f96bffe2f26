package dev.tufa.connectors.webhook;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Readings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebhookSinkTest {
  @TempDir Path folder;
  private final List<Post> taken = new CopyOnWriteArrayList<>();
  private final List<Post> refused = new CopyOnWriteArrayList<>();
  private volatile int status = 200;
  private HttpServer server;
  private Sql tufa;

  private record Post(String key, String authorization, String body) {}

  @BeforeEach
  void open() throws IOException, SQLException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    tufa = Sql.inMemory();
    tufa.run(Readings.STREAM, Readings.DETECTOR);
  }

  private void answer(HttpExchange exchange) throws IOException {
    int answer = status;
    (answer == 200 ? taken : refused)
        .add(
            new Post(
                exchange.getRequestHeaders().getFirst("Idempotency-Key"),
                exchange.getRequestHeaders().getFirst("Authorization"),
                new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)));
    exchange.sendResponseHeaders(answer, -1);
    exchange.close();
  }

  @AfterEach
  void close() throws SQLException {
    tufa.close();
    server.stop(0);
  }

  private void createSink(String from, String options) throws SQLException {
    tufa.run(
        "CREATE SINK pager FROM %s WITH (type = 'webhook', url = 'http://127.0.0.1:%d/secret-path', %s)"
            .formatted(from, server.getAddress().getPort(), options));
  }

  private void awaitTaken(List<Integer> numbers) throws InterruptedException {
    eventually(
        () ->
            assertThat(Readings.numbers(taken.stream().map(Post::body).toList()))
                .isEqualTo(numbers));
  }

  @Test
  void itPassesOverDeletedRows() throws Exception {
    tufa.run(Readings.copy(folder, 0, 9), "DELETE FROM readings WHERE temp <= 65");
    createSink("readings", "start = 'earliest'");
    eventually(() -> assertThat(tufa.text("SELECT lag_rows FROM sys.connectors")).isEqualTo("0"));
    awaitTaken(Readings.hot(0, 9));
  }

  @Test
  void itStartsAtThePresentAndRetriesUnderTheSameKey() throws Exception {
    tufa.run(Readings.copy(folder, 0, 10));
    createSink("hot", "'header.Authorization' = 'Bearer abc'");
    status = 503;
    tufa.run(Readings.copy(folder, 10, 20));
    eventually(
        () ->
            assertThat(tufa.text("SELECT * FROM sys.connectors"))
                .contains("retrying", "answered 503")
                .doesNotContain("secret-path", "abc"));
    status = 200;
    awaitTaken(Readings.hot(10, 20));
    assertThat(taken).extracting(Post::key).doesNotHaveDuplicates();
    assertThat(refused).containsOnly(taken.get(0));
    assertThat(taken.get(0).authorization()).isEqualTo("Bearer abc");
  }

  @Test
  void alertmanagerGetsTheSameLabelsWhenAnAlertIsRaisedAndCleared() throws Exception {
    tufa.run("CREATE ALERT overheat ON readings PARTITION BY tank WHEN temp > 65");
    createSink("overheat", "format = 'alertmanager', 'label.team' = 'plant'");
    tufa.run(Readings.copy(folder, 0, 1), Readings.copy(folder, 5, 6));
    eventually(() -> assertThat(taken).hasSize(2));
    JsonNode raised = new ObjectMapper().readTree(taken.get(0).body()).get(0);
    JsonNode cleared = new ObjectMapper().readTree(taken.get(1).body()).get(0);
    assertThat(raised.get("labels")).isEqualTo(cleared.get("labels"));
    assertThat(raised.get("labels").toString())
        .contains("\"alertname\":\"overheat\"", "\"tank\":\"T0\"", "\"team\":\"plant\"");
    assertThat(Instant.parse(raised.get("endsAt").asText())).isAfter(Instant.now());
    assertThat(cleared.get("startsAt").asText()).isEqualTo("2024-01-01T00:00:00Z");
    assertThat(cleared.get("endsAt").asText()).isEqualTo("2024-01-01T00:00:05Z");
  }
}
