package dev.tufa.server.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tufa.adapter.session.Role;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.server.security.UsersFile;
import dev.tufa.storage.disk.Backups;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.Store;
import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of trouble, through a real server. */
class OwnTroubleTest {
  private static final String READING = "{\"time\": \"2024-01-01T00:00:00\", \"%s\": 70}\n";

  @TempDir Path root;
  private TestServer server;
  private int port;

  @BeforeEach
  void start() throws IOException, SQLException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    server = new TestServer(root.resolve("data"), Limits.DEFAULT);
    server.sql(
        "CREATE STREAM s (time TIMESTAMP, k VARCHAR, temp DOUBLE)",
        "CREATE SOURCE field INTO s WITH (type = 'tcp', port = %d)".formatted(port),
        "CREATE ALERT hot ON s WHEN temp > 65");
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private void send(String member, int count) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write(READING.formatted(member).repeat(count).getBytes(UTF_8));
    }
  }

  private void awaitRows(String query, String... rows) {
    await()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(server.sql(query)).containsExactly(rows));
  }

  @Test
  void aMisspeltMemberShowsForEveryKindOfRuleUntilItIsMended() throws Exception {
    server.sql(
        "CREATE DETECTOR d ON s METRICS (temp > 65)",
        "CREATE PATTERN p ON s MATCH SEQ(a, b) WITHIN 1 SECOND DEFINE a AS temp > 1, b AS temp < 1",
        "CREATE FORECAST f ON s PREDICT temp STEP 1 MINUTE HORIZON 1");
    send("tmep", 5);
    for (String table : List.of("alerts", "detectors", "patterns", "forecasts")) {
      awaitRows(
          "SELECT status, last_error LIKE '%NULL in ''temp''%' FROM sys." + table,
          "degraded, true");
    }
    assertThat(server.http("/health", null).statusCode()).isEqualTo(200);
    assertThat(server.http("/health", null).body())
        .contains(
            "{\"kind\":\"alert\",\"name\":\"hot\",\"status\":\"degraded\",\"cause\":\"It has");
    assertThat(server.http("/metrics", null).body())
        .contains("tufa_forecasts_status{name=\"f\",status=\"degraded\"} 1.0")
        .containsPattern("tufa_trouble\\{cause=\"It has only.*name=\"p\",status=\"degraded\"} 1");

    send("temp", 1);
    awaitRows("SELECT name FROM sys.troubles WHERE kind <> 'disk'");
    assertThat(server.http("/metrics", null).body()).doesNotContain("degraded");
  }

  @Test
  void healthNamesNothingWithoutALogin() throws Exception {
    send("tmep", 5);
    awaitRows("SELECT status FROM sys.alerts", "degraded");
    new UsersFile(root.resolve("data")).put("ana", Role.READ, "a password");
    assertThat(server.http("/health", null).body()).contains("trouble_count").doesNotContain("hot");
    String login = "Basic " + Base64.getEncoder().encodeToString("ana:a password".getBytes(UTF_8));
    assertThat(server.http("/health", null, "Authorization", login).body()).contains("hot");
  }

  @Test
  void aRuleThatDoesNotOpenIsListedAsStopped() throws Exception {
    Store store = server.engine().catalog().store();
    Definition alert =
        server.engine().catalog().scope().find("hot").orElseThrow().entry().definition();
    store.update(
        server.engine().catalog().scope().find("hot").orElseThrow().entry(),
        new Definition(
            "ALERT", "hot", alert.ddl().replace("temp", "gone(temp)"), alert.properties()));
    server.close();
    server.start();
    assertThat(server.sql("SELECT name, status, last_error FROM sys.alerts"))
        .singleElement()
        .asString()
        .startsWith("hot, stopped, It could not be opened")
        .containsIgnoringCase("gone");
    assertThat(server.http("/health", null).body()).contains("\"hot\",\"status\":\"stopped\"");
  }

  @Test
  void metricsPassPrometheussOwnCheck() throws Exception {
    Path promtool = Prerequisites.program("promtool");
    server.sql(
        "CREATE DETECTOR \"a\"\"\\\" ON s METRICS (temp > 65)",
        "CREATE PATTERN p ON s MATCH SEQ(a, b) WITHIN 1 SECOND DEFINE a AS temp > 1, b AS temp < 1",
        "CREATE FORECAST f ON s PARTITION BY k PREDICT temp STEP 1 MINUTE HORIZON 1",
        "CREATE TABLE links (from_node VARCHAR, to_node VARCHAR)",
        "INSERT INTO links VALUES ('a', 'b')",
        "CREATE CONTROLLER c ON f GRAPH links CAPACITY 5");
    send("tmep", 5);
    awaitRows("SELECT status FROM sys.alerts", "degraded");
    String metrics = server.http("/metrics", null).body();
    Process check =
        new ProcessBuilder(promtool.toString(), "check", "metrics")
            .redirectErrorStream(true)
            .start();
    try (OutputStream input = check.getOutputStream()) {
      input.write(metrics.getBytes(UTF_8));
    }
    assertThat(new String(check.getInputStream().readAllBytes(), UTF_8)).isBlank();
    assertThat(check.waitFor()).isZero();
    assertThat(metrics).contains("tufa_controllers_advice_count", "tufa_connectors_row_count");
  }

  @Test
  void aBackupTakesAndSendsNothingUntilItIsResumed() throws Exception {
    Path delivered = root.resolve("delivered.jsonl");
    server.sql("CREATE SINK saved FROM s WITH (type = 'file', path = '%s')".formatted(delivered));
    Backups.copy(root.resolve("data"), root.resolve("copy"));
    server.close();
    Files.deleteIfExists(delivered);

    server = new TestServer(root.resolve("copy"), Limits.DEFAULT);
    server.sql("INSERT INTO s VALUES (TIMESTAMP '2024-01-01 00:00:00', 'a', 1)");
    server.close();
    server.start();
    assertThat(server.sql("SELECT status, last_error FROM sys.connectors ORDER BY name"))
        .hasSize(2)
        .allMatch(row -> row.matches("paused, .*ALTER (SOURCE field|SINK saved) RESUME;"));
    new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
    assertThat(delivered).doesNotExist();

    server.sql("ALTER SOURCE field RESUME");
    send("temp", 1);
    awaitRows("SELECT count(*) FROM s", "2");
    server.close();
    server.start();
    awaitRows("SELECT status FROM sys.connectors ORDER BY name", "running", "paused");
    server.sql("ALTER SINK saved RESUME");
    awaitRows("SELECT lag_rows FROM sys.connectors WHERE name = 'saved'", "0");
    assertThat(Files.readAllLines(delivered)).hasSize(2);
  }
}
