package dev.tufa.connectors.kafka;

import static dev.tufa.testing.servers.Loopback.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.KafkaBroker;
import dev.tufa.testing.servers.Readings;
import dev.tufa.testing.servers.TufaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.LocalDateTime;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.UUID;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Kafka does and does not promise: order, limits, names and plug-ins. */
@SuppressWarnings("FutureReturnValueIgnored") // A send that fails shows as a missing row.
class KafkaContractsIT {
  private static final int ROWS = 120_000;
  private static KafkaBroker broker;
  @TempDir Path folder;
  private String topic;

  @BeforeAll
  static void start(@TempDir Path logs) throws IOException {
    broker = new KafkaBroker(logs);
  }

  @AfterAll
  static void stop() {
    broker.stop();
  }

  @BeforeEach
  void nameTopic() {
    topic = UUID.randomUUID().toString();
  }

  private String options(String more) {
    return " WITH (type = 'kafka', bootstrap_servers = '%s', topic = '%s'%s)"
        .formatted(broker.address(), topic, more);
  }

  private String source(String more) {
    return "CREATE SOURCE field INTO readings" + options(more);
  }

  private String sink(String more) {
    return "CREATE SINK saved FROM readings" + options(more);
  }

  private void produce(String... messages) {
    try (KafkaProducer<String, String> producer = broker.producer()) {
      for (String message : messages) {
        producer.send(new ProducerRecord<>(topic, message));
      }
    }
  }

  private static void awaitCount(Sql tufa, int count) throws InterruptedException {
    eventually(() -> assertThat(tufa.text("SELECT count(*) FROM readings")).isEqualTo("" + count));
  }

  private static void assertInOrder(List<String> times) {
    assertThat(Readings.numbers(times).equals(Readings.all(0, ROWS)))
        .as("each reading once, in the order of time")
        .isTrue();
  }

  @Test
  void aBacklogInFourPartitionsGivesNoLateRowAndNoFalseAnomaly() throws Exception {
    broker.createTopic(topic, 4);
    try (KafkaProducer<String, String> producer = broker.producer()) {
      for (int number = 0; number < ROWS; number++) {
        producer.send(new ProducerRecord<>(topic, number % 4, null, Readings.json(number)));
      }
    }
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(
          Readings.STREAM + " WITH (lateness = 0)",
          "CREATE DETECTOR gaps ON readings WINDOW 1 MINUTE METRICS (count(*) <> 60, count(*) = 60)",
          source(""));
      awaitCount(tufa, ROWS);
      eventually(
          () ->
              assertThat(
                      tufa.lines("SELECT anomaly_type, count(*) FROM gaps GROUP BY anomaly_type"))
                  .containsExactly("1, " + (ROWS / 60 - 1)));
      assertThat(tufa.lines("SELECT * FROM sys.late_rows")).isEmpty();
    }
  }

  /** The partitions are filled one after another, and the last stays empty. */
  @Test
  void neitherBadMessagesNorAKillDisturbTheMergeOrRepeatARow() throws Exception {
    broker.createTopic(topic, 4);
    List<String> bad =
        List.of(
            "{broken",
            "{\"time\":\"2100-01-01T00:00:00Z\",\"tank\":\"bad\"}",
            "{\"time\":\"1970-01-01T00:00:00Z\",\"tank\":\"bad\"}",
            "{\"time\":\"2024-02-01T00:00:00Z\",\"tank\":\"bad\"}");
    try (KafkaProducer<String, String> producer = broker.producer()) {
      for (int partition = 0; partition < 3; partition++) {
        for (int number = partition; number < ROWS; number += 3) {
          for (int i = 0; number % 10_000 == 0 && i < 200; i++) {
            producer.send(
                new ProducerRecord<>(topic, partition, null, bad.get(number / 10_000 % 4)));
          }
          producer.send(new ProducerRecord<>(topic, partition, null, Readings.json(number)));
        }
        producer.send(new ProducerRecord<>(topic, partition, "tombstone", null));
      }
    }
    Path data = folder.resolve("data");
    Path file = folder.resolve("seen.jsonl");
    try (TufaProcess killed = new TufaProcess(data, Map.of())) {
      killed.run(
          Readings.STREAM,
          "CREATE SINK seen FROM readings WITH (type = 'file', path = '" + file + "')",
          source(", 'kafka.max.poll.records' = 500"));
      eventually(() -> assertThat(file).isNotEmptyFile());
    }
    try (Sql tufa = Sql.inFolder(data)) {
      awaitCount(tufa, ROWS + 9 * 200);
      assertInOrder(tufa.lines("SELECT time FROM readings WHERE tank <> 'bad' ORDER BY _offset"));
      eventually(
          () ->
              assertThat(tufa.text("SELECT lag_rows FROM sys.connectors WHERE name = 'field'"))
                  .isEqualTo("0"));
    }
  }

  @Test
  void aRemadeTopicIsReadFromItsStart() throws Exception {
    broker.createTopic(topic, 2);
    produce(Readings.json(0));
    try (Sql tufa = Sql.inMemory();
        Admin admin = broker.admin()) {
      tufa.run(Readings.STREAM, source(", merge_partitions = false"));
      awaitCount(tufa, 1);
      admin.deleteTopics(List.of(topic)).all().get();
      eventually(
          () -> assertThat(tufa.text("SELECT status FROM sys.connectors")).isEqualTo("retrying"));
      broker.createTopic(topic, 1);
      produce(Readings.json(1), Readings.json(2));
      awaitCount(tufa, 3);
    }
  }

  @Test
  void jsonAfterSchemaRegistrysPrefixIsReadAndAvroIsNamed() throws Exception {
    broker.createTopic(topic, 1);
    String prefix = new String(new byte[] {0, 0, 0, 1, '\n'}, UTF_8);
    produce(prefix + "\002T1", prefix + Readings.json(7));
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM, source(""));
      eventually(
          () ->
              assertThat(Readings.numbers(tufa.lines("SELECT time FROM readings")))
                  .containsExactly(7));
      assertThat(tufa.lines("SELECT cause FROM sys.rejected_rows"))
          .singleElement()
          .asString()
          .contains("Schema Registry", "schema 266", "Avro");
    }
  }

  private static List<Object> reading(int second, int tankBytes) {
    byte[] noise = new byte[tankBytes];
    new Random(second).nextBytes(noise);
    return List.of(
        LocalDateTime.of(2024, 1, 1, 0, 0, second), Base64.getEncoder().encodeToString(noise), 1.0);
  }

  /** With compression, only the broker's answer tells what is too large. */
  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip"})
  void aRowOverTheTopicsLimitHoldsUpNoOther(String compression) throws Exception {
    broker.createTopic(topic, 1, Map.of("max.message.bytes", "100000"));
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(
          Readings.STREAM,
          sink(", key = 'temp', 'kafka.compression.type' = '" + compression + "'"));
      tufa.insert("readings", List.of(reading(0, 200_000)));
      eventually(
          () ->
              assertThat(tufa.text("SELECT status, last_error FROM sys.connectors"))
                  .contains("failing", "max.message.bytes"));
      tufa.insert(
          "readings",
          List.of(reading(1, 60_000), reading(2, 150_000), reading(3, 60_000), reading(4, 10)));
      eventually(
          () ->
              assertThat(
                      Readings.numbers(
                          broker.committed(topic).stream().map(ConsumerRecord::value).toList()))
                  .containsExactly(1, 3, 4));
      eventually(
          () ->
              assertThat(Readings.numbers(tufa.lines("SELECT content FROM sys.rejected_rows")))
                  .containsExactlyInAnyOrder(0, 2));
    }
  }

  @Test
  void aMisspeltTopicIsNotMadeAndTheRightOneIsSuggested() throws Exception {
    broker.createTopic("readings", 1);
    topic = "raedings";
    try (Sql tufa = Sql.inMemory();
        Admin admin = broker.admin()) {
      tufa.run(Readings.STREAM, Readings.copy(folder, 0, 3), sink(""), source(""));
      eventually(
          () ->
              assertThat(tufa.lines("SELECT last_error FROM sys.connectors"))
                  .hasSize(2)
                  .allMatch(
                      error -> error.endsWith("does not exist yet. Did you mean 'readings'?")));
      assertThat(admin.listTopics().names().get()).doesNotContain(topic);
      tufa.run(
          "DROP SOURCE field",
          sink(", create_topic = true").replace("CREATE", "CREATE OR REPLACE"));
      eventually(() -> assertThat(broker.committed(topic)).hasSize(3));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      source | 'kafka.securty.protocol' = 'SSL'       | Did you mean 'security.protocol'?
      source | 'kafka.Security.Protocol' = 'SSL'      | Did you mean 'security.protocol'?
      source | 'kafka.acks' = 'all'                   | consumer has no setting 'acks'
      source | 'kafka.auto.offset.reset' = 'latest'   | use the option start
      sink   | 'kafka.compression_type' = 'gzip'      | Did you mean 'compression.type'?
      sink   | 'kafka.transactional.id' = 'mine'      | id_prefix
      sink   | 'kafka.interceptor.classes' = 'a.B', 'kafka.lingerms' = 5 | Did you mean 'linger.ms'?
      """)
  void aSettingThatKafkaWouldPassOverIsRefused(String kind, String setting, String message)
      throws Exception {
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM);
      String more = ", " + setting;
      assertThatThrownBy(() -> tufa.run(kind.equals("sink") ? sink(more) : source(more)))
          .hasMessageContaining(message);
    }
  }

  @Test
  void aLoginModuleInTheLibFolderIsFound() throws Exception {
    Path code =
        Files.writeString(
            folder.resolve("Login.java"),
            "public class Login extends org.apache.kafka.common.security.plain.PlainLoginModule {"
                + " public static class Handler extends org.apache.kafka.common.security.authenticator.SaslClientCallbackHandler {} }");
    String[] compile = {
      "-proc:none", "-cp", System.getProperty("java.class.path"), code.toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, compile)).isZero();
    Path lib = Files.createDirectory(folder.resolve("lib"));
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(lib.resolve("login.jar")))) {
      for (String name : List.of("Login.class", "Login$Handler.class")) {
        jar.putNextEntry(new JarEntry(name));
        Files.copy(folder.resolve(name), jar);
      }
    }
    broker.createTopic(topic, 1);
    String secured =
        options(
                """
                , 'kafka.security.protocol' = 'SASL_PLAINTEXT', 'kafka.sasl.mechanism' = 'PLAIN',
                'kafka.sasl.client.callback.handler.class' = 'Login$Handler', 'kafka.setting.of.the.handler' = 1,
                'kafka.sasl.jaas.config' = 'Login required username="%s" password="%s";'"""
                    .formatted(KafkaBroker.USER, KafkaBroker.PASSWORD))
            .replace(broker.address(), broker.securedAddress());
    Properties properties = new Properties();
    properties.setProperty("lib", lib.toString());
    try (Sql tufa = new Sql(DriverManager.getConnection("jdbc:tufa:", properties))) {
      tufa.run(
          Readings.STREAM,
          Readings.STREAM.replace("readings", "echo"),
          Readings.copy(folder, 0, 3),
          "CREATE SINK saved FROM readings" + secured,
          "CREATE SOURCE field INTO echo" + secured);
      eventually(() -> assertThat(tufa.lines("SELECT * FROM echo")).hasSize(3));
    }
  }
}
