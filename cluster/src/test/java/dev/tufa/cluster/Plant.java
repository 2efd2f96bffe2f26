package dev.tufa.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tufa.adapter.parse.Scripts;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.KafkaBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Seeded readings of twelve nodes with four tags each, sent alike to a topic and to the engine on
 * one machine, which runs the same rules. Each rule's rows on Flink go to a topic of their own.
 */
final class Plant implements AutoCloseable {
  static final int NODES = 12;
  static final String STREAM =
      "CREATE STREAM readings (time TIMESTAMP, node VARCHAR, tag VARCHAR, v DOUBLE);";

  /** No wait ends by the wall clock, at which Flink and the one machine would differ. */
  static final String PATIENT_STREAM = STREAM.replace(");", ") WITH (idle_timeout = 1 HOUR);");

  /** A second stream with the same rows, which on Flink has a source of its own. */
  static final String ECHOES = "CREATE STREAM echoes";

  static final String BY_TAG =
      """
      CREATE DETECTOR odd ON readings PARTITION BY tag WINDOW 1 MINUTE STEP 10 SECONDS
        METRICS (avg(v) > 56, v > percentile(v, 90) + 12, outlier_window(v) > 8, v < prev(v) - 30);
      CREATE ALERT hot ON readings PARTITION BY tag WHEN v > 58 FOR 3 SECONDS CLEAR WHEN v < 50;
      CREATE PATTERN dip ON readings PARTITION BY tag MATCH SEQ(a, b, c) WITHIN 30 SECONDS
        DEFINE a AS v > 72, b AS v < 45, c AS v > 60 WITH (selection = 'next');
      """;

  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  private static final JsonMapper JSON = new JsonMapper();

  private final KafkaBroker kafka;
  private final Path folder;
  private final String prefix = UUID.randomUUID() + "-";
  private final String rules;
  private final Map<String, String> keyByRule;
  private final Sql alone = Sql.inMemory();
  private final KafkaProducer<String, String> producer;
  private final Random random = new Random(10);
  private final List<String> unseen = new ArrayList<>();
  private int second;

  /** {@code keyByRule} names the rules to compare, and the column within which rows keep order. */
  Plant(KafkaBroker kafka, Path folder, int partitions, String rules, Map<String, String> keyByRule)
      throws Exception {
    this.kafka = kafka;
    this.folder = folder;
    this.rules = rules;
    this.keyByRule = keyByRule;
    kafka.createTopic(prefix + "readings", partitions);
    for (String rule : keyByRule.keySet()) {
      kafka.createTopic(prefix + rule, 2);
    }
    producer = kafka.producer();
    alone.run(Scripts.split(rules).toArray(String[]::new));
  }

  /** The options of a source or a sink on one of this plant's topics. */
  String options(String topic) {
    return "type = 'kafka', bootstrap_servers = '%s', topic = '%s'"
        .formatted(kafka.address(), prefix + topic);
  }

  /** The rules, with their source and sinks and then {@code more}. */
  String script(String more) throws IOException {
    StringBuilder script = new StringBuilder(rules);
    script.append("CREATE SOURCE feed INTO readings WITH (%s);\n".formatted(options("readings")));
    if (rules.contains(ECHOES)) {
      script.append("CREATE SOURCE echo INTO echoes WITH (%s);\n".formatted(options("readings")));
    }
    keyByRule.forEach(
        (rule, key) ->
            script.append(
                "CREATE SINK %1$s_out FROM %1$s WITH (%2$s, key = '%3$s');\n"
                    .formatted(rule, options(rule), key)));
    return Files.writeString(folder.resolve("rules.sql"), script + more).toString();
  }

  /** Sends a reading a second for each tag. A few are some seconds behind, or have no value. */
  void run(int seconds) {
    for (int end = second + seconds; second < end; second++) {
      for (int tag = 0; tag < 4 * NODES; tag++) {
        double level = (second / 40 + tag) % 7 == 0 ? 60 : 50;
        double spike = random.nextInt(60) == 0 ? 30 : 0;
        int behind = random.nextInt(100) == 0 ? random.nextInt(15) : 0;
        send(
            START.plusSeconds(second - behind),
            "n" + tag / 4,
            "t" + tag,
            random.nextInt(200) == 0 ? null : level + spike + 5 * random.nextGaussian());
      }
    }
    producer.flush();
  }

  /** Sends some high readings of each tag, dated from a time on. */
  void sendMisdated(Instant from, int count) {
    for (int tag = 0; tag < 4 * NODES; tag++) {
      for (int i = 0; i < count; i++) {
        send(from.plusSeconds(i), "n" + tag / 4, "t" + tag, 99.0);
      }
    }
  }

  Instant now() {
    return START.plusSeconds(second);
  }

  void send(Instant time, String node, String tag, Double value) {
    String json =
        "{\"time\":\"%s\",\"node\":\"%s\",\"tag\":\"%s\",\"v\":%s}"
            .formatted(time, node, tag, value);
    unseen.add(json);
    sendText(node, json);
  }

  /** Only the topic gets it. */
  void sendText(String node, String text) {
    var unused = producer.send(new ProducerRecord<>(prefix + "readings", node, text));
  }

  /** What a rule has put in its topic. */
  List<String> onFlink(String rule) {
    return kafka.committed(prefix + rule).stream().map(ConsumerRecord::value).toList();
  }

  /** A rule's rows on one machine, as JSON. */
  List<String> onOneMachine(String rule) throws IOException, SQLException {
    // COPY would sort by time, so the rows go in as they were sent.
    List<List<Object>> rows = new ArrayList<>();
    for (String line : unseen) {
      JsonNode row = JSON.readTree(line);
      rows.add(
          Arrays.asList(
              LocalDateTime.ofInstant(Instant.parse(row.get("time").asText()), ZoneOffset.UTC),
              row.get("node").asText(),
              row.get("tag").asText(),
              row.get("v").isNull() ? null : row.get("v").asDouble()));
    }
    unseen.clear();
    alone.insert("readings", rows);
    if (rules.contains(ECHOES)) {
      alone.insert("echoes", rows);
    }
    Path file = folder.resolve(UUID.randomUUID() + ".jsonl");
    alone.run("COPY " + rule + " TO '" + file + "'");
    return Files.readAllLines(file);
  }

  static Map<String, List<String>> byKey(List<String> rows, String key) throws IOException {
    Map<String, List<String>> grouped = new TreeMap<>();
    for (String row : rows) {
      grouped
          .computeIfAbsent(JSON.readTree(row).required(key).asText(), k -> new ArrayList<>())
          .add(row);
    }
    return grouped;
  }

  /** Waits until each topic has as many rows as its rule on one machine, and compares them. */
  void assertSameRows() throws Exception {
    for (Map.Entry<String, String> rule : keyByRule.entrySet()) {
      List<String> expected = onOneMachine(rule.getKey());
      assertThat(expected).as(rule.getKey()).hasSizeGreaterThan(20);
      LoopbackFlink.eventually(
          () ->
              assertThat(onFlink(rule.getKey()).size())
                  .as(rule.getKey())
                  .isGreaterThanOrEqualTo(expected.size()));
      assertSameByKey(onFlink(rule.getKey()), expected, rule.getValue());
    }
  }

  static void assertSameByKey(List<String> found, List<String> expected, String key)
      throws IOException {
    Map<String, List<String>> foundByKey = byKey(found, key);
    byKey(expected, key)
        .forEach((value, rows) -> assertThat(foundByKey.remove(value)).as(value).isEqualTo(rows));
    assertThat(foundByKey).isEmpty();
  }

  @Override
  public void close() throws SQLException {
    producer.close();
    alone.close();
  }
}
