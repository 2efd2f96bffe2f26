package dev.tufa.connectors.mqtt;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Loopback;
import dev.tufa.testing.servers.Mosquitto;
import dev.tufa.testing.servers.Readings;
import dev.tufa.testing.servers.TufaProcess;
import java.io.InputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MqttSourceIT {
  private static final String READING = "{\"time\":\"2024-01-01T00:00:00Z\",\"temp\":1}";
  private static final String STORED_CLIENT_ID = "tufa9ff15ab07a1e4847a1c";

  @TempDir Path folder;

  private static void publish(Mosquitto broker, int from, int to) {
    Peer.publish(broker, "tanks/all", false, Readings.jsonLines(from, to).lines().toList());
  }

  /** Delivery is at least once, so a repeat is allowed, but no gap and no change of order. */
  private static void awaitReadings(Sql tufa, int count) throws InterruptedException {
    eventually(
        () ->
            assertThat(
                    Readings.numbers(tufa.lines("SELECT time FROM readings")).stream().distinct())
                .isEqualTo(Readings.all(0, count)));
  }

  private static String source(int port, String topic, String more) {
    return "CREATE OR REPLACE SOURCE field INTO readings WITH (type = 'mqtt', port = %d, topic = '%s', topic_column = 'tank'%s)"
        .formatted(port, topic, more);
  }

  /** Sends a reading that takes its topic for its tank. */
  private static void send(Mosquitto broker, String topic, boolean retained) {
    Peer.publish(broker, topic, retained, List.of(READING));
  }

  private static void awaitTanks(Sql tufa, String... tanks) throws InterruptedException {
    eventually(() -> assertThat(tufa.lines("SELECT tank FROM readings")).containsExactly(tanks));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", protocol = '3.1.1'"})
  void nothingIsLostWhileEitherSideIsDown(String protocol) throws Exception {
    try (Mosquitto broker = new Mosquitto(folder.resolve("broker"))) {
      send(broker, "tanks/7", true);
      try (Sql tufa = Sql.inFolder(folder.resolve("data"))) {
        tufa.run(Readings.STREAM, source(broker.port(), "tanks/+", protocol));
        awaitReadings(tufa, 1);
        Peer.publish(broker, "tanks/7", false, List.of("warm"));
        publish(broker, 1, 100);
        awaitReadings(tufa, 100);
        assertThat(tufa.text("SELECT * FROM sys.rejected_rows")).contains("warm");

        broker.stop();
        eventually(
            () -> assertThat(tufa.text("SELECT status FROM sys.connectors")).isEqualTo("retrying"));
        broker.start();
        publish(broker, 100, 200);
        awaitReadings(tufa, 200);
      }
      publish(broker, 200, 250);
      try (TufaProcess killed = new TufaProcess(folder.resolve("data"), Map.of())) {
        publish(broker, 250, 1000);
      }
      publish(broker, 1000, 1100);
      try (Sql tufa = Sql.inFolder(folder.resolve("data"))) {
        awaitReadings(tufa, 1100);
        assertThat(tufa.lines("SELECT tank FROM readings WHERE temp = 1"))
            .as("the retained message")
            .containsExactly("tanks/7");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void everyLegalTopicIsRead(String protocol) throws Exception {
    String[] topics = {
      "home/🌡kitchen", "jp/温度（1）", "/", "a//b", "with space/ü", "x/\uFEFF", "y/$"
    };
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM, source(broker.port(), "#", ", protocol = '" + protocol + "'"));
      for (String topic : topics) {
        send(broker, topic, false);
      }
      awaitTanks(tufa, topics);
      assertThat(tufa.text("SELECT status, last_error FROM sys.connectors"))
          .isEqualTo("running, null");
    }
  }

  @Test
  void aChangedTopicEndsTheOldSubscriptionAndTakesTheRetainedMessagesThatAreNew() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory()) {
      send(broker, "new/a", true);
      send(broker, "new/b/c", true);
      tufa.run(Readings.STREAM, source(broker.port(), "old/#", ""));
      send(broker, "old/a", false);
      awaitTanks(tufa, "old/a");

      tufa.run(source(broker.port(), "new/+", ""));
      awaitTanks(tufa, "old/a", "new/a");
      tufa.run(source(broker.port(), "new/#", ""));
      eventually(
          () -> assertThat(tufa.text("SELECT status FROM sys.connectors")).isEqualTo("running"));
      send(broker, "old/a", false);
      send(broker, "new/d", false);
      awaitTanks(tufa, "old/a", "new/a", "new/b/c", "new/d");
      assertThat(tufa.lines("SELECT * FROM sys.rejected_rows")).isEmpty();
    }
  }

  @Test
  void aSubscriptionThatAnotherClientLeftInTheSessionStoresNothing() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory()) {
      try (Peer earlier = new Peer(broker, "plant")) {
        earlier.subscribe("other/#");
      }
      send(broker, "other/a", false);
      send(broker, "tanks/1", true);
      tufa.run(
          Readings.STREAM, source(broker.port(), "$share/tufa/tanks/+", ", client_id = 'plant'"));
      send(broker, "tanks/2", false);
      eventually(
          () ->
              assertThat(tufa.lines("SELECT tank FROM readings"))
                  .endsWith("tanks/2")
                  .doesNotContain("other/a"));
      assertThat(tufa.text("SELECT cause FROM sys.rejected_rows"))
          .contains("'other/a'", "client_id");
    }
  }

  @Test
  void twoSourcesCannotShareAClientId() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory()) {
      String first = source(broker.port(), "a", ", client_id = 'plant'");
      String second = first.replace("field", "second");
      tufa.run(Readings.STREAM, first, first);
      for (String shared :
          List.of(second, second.replace("port =", "host = 'LOCALHOST', port ="))) {
        assertThatThrownBy(() -> tufa.run(shared))
            .hasMessageContainingAll("source field", "client_id");
      }
      tufa.run("DROP SOURCE field", second, first.replace("'plant'", "'Plant'"));
    }
  }

  @Test
  void aBacklogLargerThanTheQueueIsReadThoughTheSubscriptionIsAnsweredAfterIt() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory()) {
      String source = source(broker.port(), "tanks/+", ", client_id = 'plant'");
      tufa.run(Readings.STREAM, source, "DROP SOURCE field");
      String padding = " ".repeat(500_000);
      Peer.publish(
          broker,
          "tanks/all",
          false,
          Readings.jsonLines(0, 100).lines().map(line -> line + padding).toList());
      tufa.run(source);
      awaitReadings(tufa, 100);
      assertThat(tufa.text("SELECT last_error FROM sys.connectors")).isEqualTo("null");
    }
  }

  @Test
  void aBacklogOfSeveralWindowsComesOnce() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder.resolve("broker"));
        Sql tufa = Sql.inFolder(folder.resolve("data"))) {
      String source = source(broker.port(), "tanks/+", ", client_id = 'plant'");
      tufa.run(Readings.STREAM, source, "DROP SOURCE field");
      publish(broker, 0, 140_000);
      tufa.run(source);
      eventually(
          () ->
              assertThat(tufa.text("SELECT count(*), count(DISTINCT time) FROM readings"))
                  .isEqualTo("140000, 140000"));
      assertThat(tufa.text("SELECT last_error FROM sys.connectors")).isEqualTo("null");
    }
  }

  /** Mosquitto passes on what the library, rightly, takes for a breach of MQTT 5. */
  @Test
  void aMessageWithMalformedPropertiesDoesNotStopTheSource() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory();
        Socket sensor = Loopback.connect(broker.port())) {
      tufa.run(Readings.STREAM, source(broker.port(), "+", ""));
      byte[] connect = {0x10, 14, 0, 4, 'M', 'Q', 'T', 'T', 5, 2, 0, 60, 0, 0, 1, 's'};
      byte[] publish = {0x32, (byte) (10 + READING.length()), 0, 1, 'a', 0, 1, 4, 8, 0, 1, '#'};
      sensor.getOutputStream().write(connect);
      sensor.getOutputStream().write(publish); // To the topic 'a', with the response topic '#'.
      sensor.getOutputStream().write(READING.getBytes(StandardCharsets.UTF_8));
      awaitTanks(tufa, "a");
      send(broker, "b", false);
      awaitTanks(tufa, "a", "b");
    }
  }

  @Test
  void aBrokerWithoutMqtt5IsSpokenToIn311() throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Mqtt3Gate gate = new Mqtt3Gate(broker.port());
        Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM, source(gate.port(), "a", ", protocol = '5'"));
      eventually(
          () ->
              assertThat(tufa.text("SELECT last_error FROM sys.connectors"))
                  .contains("UNSUPPORTED_PROTOCOL_VERSION"));
      tufa.run(source(gate.port(), "a", ""));
      send(broker, "a", true);
      awaitTanks(tufa, "a");
      assertThat(tufa.text("SELECT last_error FROM sys.connectors")).isEqualTo("null");
    }
  }

  @Test
  void aBrokerThatVanishesWithoutAWordIsNoDevicesSilence() throws Exception {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2024-01-01T00:00:00Z"));
    try (Mosquitto broker = new Mosquitto(folder);
        Mqtt3Gate gate = new Mqtt3Gate(broker.port());
        Engine engine = Engine.open(EngineConfig.inMemory().withClock(now::get));
        Sql tufa = new Sql(EmbeddedDriver.connect(engine))) {
      Callable<List<String>> deadAfterTwoMinutes =
          () -> {
            for (int step = 0; step < 4; step++) {
              now.updateAndGet(time -> time.plusSeconds(30));
              engine.catalog().store().maintain();
            }
            return tufa.lines("SELECT tank, state FROM dead");
          };
      tufa.run(
          Readings.STREAM,
          source(gate.port(), "+", ""),
          "CREATE ALERT dead ON readings PARTITION BY tank WHEN SILENT FOR 1 MINUTE");
      send(broker, "a", false);
      awaitTanks(tufa, "a");

      gate.allow(0);
      String health = "SELECT status, last_error FROM sys.connectors";
      eventually(() -> assertThat(tufa.text(health)).matches("retrying, .* does not answer."));
      assertThat(deadAfterTwoMinutes.call()).isEmpty();

      gate.allow(Long.MAX_VALUE);
      send(broker, "b", false);
      eventually(() -> assertThat(tufa.text(health)).startsWith("running"));
      assertThat(deadAfterTwoMinutes.call()).contains("a, RAISED");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void aLoginIsSentAndARefusedOneShows(String protocol) throws Exception {
    Path users = Files.writeString(folder.resolve("users"), "tufa:test-only-password\n");
    String hasher = Prerequisites.program("mosquitto_passwd").toString();
    assertThat(new ProcessBuilder(hasher, "-U", users.toString()).start().waitFor()).isZero();
    try (Mosquitto broker = new Mosquitto(folder, "password_file " + users);
        Sql tufa = Sql.inMemory()) {
      String login = ", protocol = '" + protocol + "', user = 'tufa', password = 'mistyped'";
      tufa.run(Readings.STREAM, source(broker.port(), "a", login));
      eventually(
          () ->
              assertThat(tufa.text("SELECT * FROM sys.connectors"))
                  .contains("NOT_AUTHORIZED")
                  .doesNotContain("mistyped"));
      tufa.run(source(broker.port(), "a", login.replace("mistyped", "test-only-password")));
      send(broker, "a", true);
      awaitTanks(tufa, "a");
    }
  }

  /** The folder was made from the objects.sql beside it, and is never rewritten. */
  @Test
  void aSourceInDataOfFormat1KeepsItsSession() throws Exception {
    Path data = Files.createDirectory(folder.resolve("data"));
    try (InputStream stored =
        new GZIPInputStream(getClass().getResourceAsStream("/stored/1-mqtt/tufa.db.gz"))) {
      Files.copy(stored, data.resolve("tufa.db"));
    }
    try (Mosquitto broker = new Mosquitto(folder.resolve("broker"))) {
      send(broker, "tanks/seen", true);
      try (Peer session = new Peer(broker, STORED_CLIENT_ID)) {
        session.subscribe("tanks/+");
        eventually(() -> assertThat(session.heard()).hasSize(1));
      }
      publish(broker, 0, 50);
      Path file = folder.resolve("readings.jsonl");
      try (TufaProcess tufa = new TufaProcess(data, Map.of("MQTT_PORT", "" + broker.port()))) {
        tufa.run("CREATE SINK copied FROM readings WITH (type = 'file', path = '" + file + "')");
        eventually(() -> assertThat(Files.readAllLines(file)).hasSize(50));
        tufa.run(source(broker.port(), "tanks/all", ""));
        publish(broker, 50, 60);
        eventually(
            () ->
                assertThat(Readings.numbers(Files.readAllLines(file)))
                    .isEqualTo(Readings.all(0, 60)));
      }
      assertThat(broker.log()).contains(STORED_CLIENT_ID + " (p2, c0, k10").doesNotContain("(p5");
    }
  }
}
