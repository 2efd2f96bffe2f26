package dev.tufa.connectors.mqtt;

import static dev.tufa.testing.servers.Loopback.eventually;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.mqtt.Peer.Heard;
import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Loopback;
import dev.tufa.testing.servers.Mosquitto;
import dev.tufa.testing.servers.Readings;
import dev.tufa.testing.servers.TufaProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MqttSinkIT {
  private static final String ALERT =
      "CREATE ALERT hot ON readings PARTITION BY tank WHEN temp > 65 WITH (message = '{{tank}} is at {{temp}}')";

  @TempDir Path folder;
  private int second;

  private static String sink(String from, int port, String more) {
    return "CREATE SINK told FROM %s WITH (type = 'mqtt', port = %d, %s)"
        .formatted(from, port, more);
  }

  private void report(Sql tufa, double temp, String... tanks) throws SQLException {
    LocalDateTime time = LocalDateTime.of(2024, 1, 1, 0, 0, second++);
    tufa.insert(
        "readings", Arrays.stream(tanks).map(tank -> Arrays.asList(time, tank, temp)).toList());
  }

  private static Peer listener(Mosquitto broker) {
    Peer peer = new Peer(broker, "listener");
    peer.subscribe("#");
    return peer;
  }

  private static String member(Heard heard, String name) {
    return Notice.object(heard.payload()).path(name).asText();
  }

  private static void awaitStatus(Sql tufa, String... words) throws InterruptedException {
    eventually(
        () ->
            assertThat(tufa.text("SELECT status, last_error FROM sys.connectors")).contains(words));
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void aValueFormsNoLevelOrWildcardAndArrivesWhole(String protocol) throws Exception {
    String[] tanks = {
      "a/b", "#", "+", "$SYS", "5$", "50%2F", "x\ny\0", "🌡温度", "\uFFFF", "{{name}} \"", "", null
    };
    try (Mosquitto broker = new Mosquitto(folder);
        Peer listener = listener(broker);
        Sql tufa = Sql.inMemory()) {
      tufa.run(
          Readings.STREAM,
          ALERT,
          sink(
              "hot", broker.port(), "topic = '{{tank}}/{{state}}', protocol = '" + protocol + "'"));
      report(tufa, 70, tanks);
      eventually(
          () ->
              assertThat(listener.heard())
                  .extracting(heard -> heard.topic().replace("/RAISED", ""))
                  .containsExactly(
                      "a%2Fb",
                      "%23",
                      "%2B",
                      "%24SYS",
                      "5$",
                      "50%252F",
                      "x%0Ay%00",
                      "🌡温度",
                      "%EF%BF%BF",
                      "{{name}} \"",
                      "",
                      ""));
      assertThat(listener.heard())
          .extracting(heard -> Notice.object(heard.payload()).get("tank").textValue())
          .containsExactly(tanks);
      assertThat(member(listener.heard().get(0), "message")).startsWith("a/b is at 70");
    }
  }

  @Test
  void oneSinkRetainsTheStateOfAllAlertsButNotItsTest() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM, ALERT);
      report(tufa, 70, "early");
      eventually(() -> assertThat(tufa.lines("SELECT * FROM sys.open_alerts")).hasSize(1));
      tufa.run(
          sink(
              "ALL ALERTS",
              broker.port(),
              "topic = 'alerts/{{name}}/{{key}}', retain = true, format = 'text', body = '{{#raised}}{{message}}{{/raised}}'"),
          "CREATE ALERT cold ON readings PARTITION BY tank WHEN temp < 0 WITH (message = 'Ice in \"{{tank}}\"')");
      assertThat(tufa.text("ALTER SINK told TEST")).contains("acknowledged");
      try (Peer listener = listener(broker)) {
        report(tufa, 70, "passing");
        report(tufa, 20, "passing");
        report(tufa, -5, "pond");
        eventually(
            () ->
                assertThat(listener.heard())
                    .contains(new Heard("alerts/hot/tank=passing", ""))
                    .extracting(Heard::topic)
                    .contains("alerts/hot/tank=early", "alerts/cold/tank=pond"));
      }
      try (Peer late = new Peer(broker, "late")) {
        late.subscribe("#");
        Peer.publish(broker, "end", false, List.of("end"));
        eventually(
            () ->
                assertThat(late.heard())
                    .extracting(heard -> heard.payload().replace(".0", ""))
                    .containsExactlyInAnyOrder("early is at 70", "Ice in \"pond\"", "end"));
      }
    }
  }

  /** A gate cuts Tufa off after so many bytes, so each kill meets unacknowledged messages. */
  @Test
  void killingTufaDuringDeliveriesLosesNoIncident() throws Exception {
    int tanks = 500;
    Path data = folder.resolve("data");
    List<String> lines = new ArrayList<>(List.of("time,tank,temp"));
    for (String reading : List.of("2024-01-01 00:00:01,T%d,70", "2024-01-01 00:00:02,T%d,20")) {
      IntStream.range(0, tanks).forEach(tank -> lines.add(reading.formatted(tank)));
    }
    Path file = Files.write(folder.resolve("readings.csv"), lines);
    try (Mosquitto broker = new Mosquitto(folder.resolve("broker"));
        Mqtt3Gate gate = new Mqtt3Gate(broker.port());
        Peer listener = listener(broker)) {
      for (int kill = 0; kill < 2; kill++) {
        gate.allow(80_000);
        try (TufaProcess killed = new TufaProcess(data, Map.of())) {
          if (kill == 0) {
            killed.run(
                Readings.STREAM,
                ALERT,
                sink("ALL ALERTS WHERE name = 'hot'", gate.port(), "topic = 'alerts/{{key}}'"),
                "COPY readings FROM '" + file + "'");
          }
          eventually(() -> assertThat(gate.isShut()).isTrue());
        }
      }
      assertThat(listener.heard().size()).isLessThan(2 * tanks);
      gate.allow(Long.MAX_VALUE);
      try (Sql tufa = Sql.inFolder(data)) {
        eventually(
            () ->
                assertThat(
                        listener.heard().stream()
                            .collect(
                                groupingBy(
                                    Heard::topic, mapping(m -> member(m, "state"), toList()))))
                    .hasSize(tanks)
                    .allSatisfy(
                        (topic, states) ->
                            assertThat(states).startsWith("RAISED").endsWith("CLEARED")));
      }
    }
  }

  @Test
  void rowsWaitWhileTheBrokerIsDown() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM, sink("readings", broker.port(), "topic = 'copy'"));
      listener(broker).close();
      report(tufa, 1, "before");
      eventually(
          () -> assertThat(tufa.text("SELECT row_count FROM sys.connectors")).isEqualTo("1"));
      broker.stop();
      report(tufa, 1, "meanwhile");
      awaitStatus(tufa, "retrying", "Connection refused");
      broker.start();
      try (Peer listener = new Peer(broker, "listener")) {
        eventually(
            () ->
                assertThat(listener.heard())
                    .extracting(heard -> member(heard, "tank"))
                    .containsExactly("before", "meanwhile"));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "5, max_packet_size 1000, maximum packet size",
    "3.1.1, max_packet_size 1000, hangs up",
    "5, message_size_limit 1000, hangs up",
    "5, acl_file ACL, NOT_AUTHORIZED"
  })
  void aMessageThatTheBrokerRefusesShowsAndHoldsUpNoOther(
      String protocol, String setting, String words) throws Exception {
    Path acl = Files.writeString(folder.resolve("acl"), "topic read #\ntopic write fine/#\n");
    String bad = "bad" + "x".repeat(1000);
    // With no limit to its queue, Mosquitto 2.0.11 hangs up after every refusal.
    try (Mosquitto broker =
            new Mosquitto(
                folder, "max_queued_messages 1000", setting.replace("ACL", acl.toString()));
        Peer listener = listener(broker);
        Sql tufa = Sql.inMemory()) {
      tufa.run(
          Readings.STREAM,
          sink(
              "readings",
              broker.port(),
              "topic = '{{tank}}/{{temp}}', protocol = '" + protocol + "'"));
      report(tufa, 1, bad);
      awaitStatus(tufa, "failing", words);
      report(tufa, 2, "fine", bad);
      report(tufa, 3, "fine");
      eventually(
          () ->
              assertThat(tufa.text("SELECT lag_rows, rejected_count FROM sys.connectors"))
                  .isEqualTo("0, 2"));
      eventually(
          () ->
              assertThat(listener.heard().stream().map(Heard::topic).distinct())
                  .containsExactly("fine/2.0", "fine/3.0"));
    }
  }

  @Test
  void overTlsOnlyABrokerThatIsVouchedForIsSpokenTo() throws Exception {
    Path key = folder.resolve("key.pem");
    Path certificate = folder.resolve("certificate.pem");
    List<String> command = new ArrayList<>(List.of(Prerequisites.program("openssl").toString()));
    command.addAll(
        List.of(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
                .split(" ", -1)));
    command.addAll(List.of("-keyout", key.toString(), "-out", certificate.toString()));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    int port = Loopback.freePort();
    try (Mosquitto broker =
            new Mosquitto(
                folder,
                "listener " + port + " 127.0.0.1",
                "certfile " + certificate,
                "keyfile " + key);
        Sql tufa = Sql.inMemory()) {
      String tls = "topic = 'echo', tls = true";
      String trusting = tls + ", ca_file = '" + certificate + "'";
      tufa.run(Readings.STREAM, Readings.STREAM.replace("readings", "echo"));
      Map<String, String> doubtful =
          Map.of(
              tls, "certification path", trusting + ", host = 'localhost'", "matching localhost");
      for (Map.Entry<String, String> attempt : doubtful.entrySet()) {
        tufa.run(sink("readings", port, attempt.getKey()));
        report(tufa, 1, "T1");
        awaitStatus(tufa, "retrying", attempt.getValue());
        tufa.run("DROP SINK told");
      }
      tufa.run(
          "CREATE SOURCE back INTO echo WITH (type = 'mqtt', port = %d, %s)"
              .formatted(port, trusting),
          sink("readings", port, trusting));
      eventually(
          () ->
              assertThat(tufa.lines("SELECT status FROM sys.connectors")).containsOnly("running"));
      report(tufa, 2, "T2");
      eventually(() -> assertThat(tufa.lines("SELECT tank FROM echo")).containsExactly("T2"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      topic = 'alerts/#'                              | without wildcards
      topic = 'a/{{^tank}}+{{/tank}}'                 | without wildcards
      topic = 'alerts/{{tnak}}'                       | {{tnak}} is none
      topic = 'a', format = 'text'                    | body is required
      topic = 'a', body = '{{message}} now'           | JSON once it is filled in
      topic = 'a', client_id = 'taken'                | source field has this client_id
      topic = 'a', password = 'zz'                    | with the option user
      topic = 'a', host = 'tcp://127.0.0.1'           | a host name or an address
      """)
  void aWrongDefinitionIsRefused(String options, String message) throws Exception {
    int closed = Loopback.freePort();
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(
          Readings.STREAM,
          "CREATE SOURCE field INTO readings WITH (type = 'mqtt', topic = 'a', client_id = 'taken', port = "
              + closed
              + ")");
      assertThatThrownBy(() -> tufa.run(sink("readings", closed, options)))
          .hasMessageContaining(message);
    }
  }
}
