package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.testing.servers.AlertmanagerServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real Alertmanager holds just the incidents that are open in Tufa. */
class AlertmanagerIT {
  /** So that no later repeat makes up for a first message that was wrong. */
  private static final String NO_REFRESH = ", repeat_every = 1 HOUR";

  @TempDir Path folder;
  private AlertmanagerServer manager;
  private Hosts tufa;

  @BeforeEach
  void open() throws Exception {
    manager = new AlertmanagerServer(folder.resolve("manager"));
    tufa = new Hosts(folder.resolve("data"), "http://127.0.0.1:8765");
    tufa.run(Hosts.ALERT);
  }

  @AfterEach
  void close() throws Exception {
    if (manager != null) {
      try (AlertmanagerServer unused = manager) {
        tufa.close();
      }
    }
  }

  private void sink(String from, String more) throws SQLException {
    tufa.run(
        "CREATE OR REPLACE SINK manager FROM %s WITH (type = 'webhook', format = 'alertmanager', url = '%s'%s)"
            .formatted(from, manager.alertsUrl(), more));
  }

  private JsonNode alerts() throws IOException {
    return new ObjectMapper().readTree(manager.alerts());
  }

  /** Of cpu_high. While Alertmanager is down, Tufa may have an incident of its own about that. */
  private List<String> firing() throws IOException {
    List<String> lines = new ArrayList<>();
    for (JsonNode alert : alerts()) {
      JsonNode labels = alert.path("labels");
      if (labels.path("alertname").asText().equals("cpu_high")) {
        lines.add("host=" + labels.path("host").asText() + ", " + labels.path("severity").asText());
      }
    }
    return lines;
  }

  private void awaitAgreement(int open) throws Exception {
    List<String> incidents = tufa.lines("SELECT key, severity FROM sys.open_alerts");
    assertThat(incidents).hasSize(open);
    eventually(() -> assertThat(firing()).containsExactlyInAnyOrderElementsOf(incidents));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu_high", "ALL ALERTS"})
  void afterANewSinkAChangedSeverityAndADrop(String from) throws Exception {
    tufa.report(97, "a", "b", "c");
    tufa.report(10, "c");
    sink(from, NO_REFRESH);
    awaitAgreement(2);

    tufa.run(Hosts.ALERT + " WITH (severity = 'critical')");
    awaitAgreement(2);
    tufa.run(Hosts.ALERT + " WITH (severity = 'info')");
    tufa.report(10, "a");
    awaitAgreement(1);

    sink(from, NO_REFRESH + ", 'label.team' = 'ops'");
    eventually(
        () ->
            assertThat(alerts())
                .singleElement()
                .matches(alert -> alert.path("labels").has("team")));
    tufa.run("DROP SINK manager");
    assertThat(firing()).isEmpty();

    sink(from, NO_REFRESH);
    awaitAgreement(1);
    tufa.run("DROP ALERT cpu_high CASCADE");
    awaitAgreement(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu_high", "ALL ALERTS"})
  void afterARestartOfEither(String from) throws Exception {
    sink(from, ", repeat_every = 1 SECOND");
    tufa.report(97, Hosts.fleet("h", 250));
    awaitAgreement(250);
    manager.stop();
    manager.start();
    awaitAgreement(250);

    manager.stop();
    tufa.report(10, "h0000");
    tufa.report(97, "new1", "new2");
    tufa.close();
    manager.start();
    tufa.open();
    awaitAgreement(251);

    tufa.close();
    tufa.open();
    tufa.report(10, Hosts.fleet("h", 250));
    awaitAgreement(2);
  }

  @ParameterizedTest
  @ValueSource(longs = {-600, -5, 1, 5, 600})
  void withAClockThatIsOff(long seconds) throws Exception {
    tufa.aheadMillis.set(1000 * seconds);
    sink("cpu_high", ", repeat_every = 1 MINUTE");
    tufa.report(97, "a", "b");
    awaitAgreement(2);
    // A new process has yet to learn Alertmanager's time.
    manager.stop();
    tufa.report(10, "a");
    tufa.close();
    manager.start();
    tufa.open();
    eventually(() -> assertThat(tufa.status()).startsWith("running, 0"));
    assertThat(firing()).containsExactly("host=b, warning");

    tufa.report(10, "b");
    tufa.report(97, "c");
    eventually(() -> assertThat(firing()).contains("host=c, warning"));
    assertThat(firing()).hasSize(1);
  }

  @Test
  void anAlertEndsSoonAfterTufaDoesAndSaysWhatIsWrong() throws Exception {
    sink("cpu_high", "");
    tufa.report(97, "a");
    awaitAgreement(1);
    JsonNode alert = alerts().get(0);
    Instant updated = Instant.parse(alert.path("updatedAt").asText());
    assertThat(Duration.between(updated, Instant.parse(alert.path("endsAt").asText())))
        .isBetween(Duration.ofMinutes(3), Duration.ofMinutes(4));
    assertThat(alert.at("/annotations/summary").asText())
        .startsWith("cpu_high is raised for host a");
    assertThat(alert.path("generatorURL").asText()).contains("#chart?stream=metrics");
    assertThat(tufa.text("ALTER SINK manager TEST")).startsWith("delivered");
  }

  @Test
  void aRowInAnotherFormatIsRefusedInAlertmanagersWords() throws Exception {
    tufa.run(
        "CREATE SINK manager FROM cpu_high WITH (type = 'webhook', url = '"
            + manager.alertsUrl()
            + "')");
    tufa.report(97, "a");
    eventually(
        () -> assertThat(tufa.status()).startsWith("failing, 1, ").contains("cannot unmarshal"));
    sink("cpu_high", "");
    awaitAgreement(1);
  }
}
