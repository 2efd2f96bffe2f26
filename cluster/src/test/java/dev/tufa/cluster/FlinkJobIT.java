package dev.tufa.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.KafkaBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on a Flink cluster in this process, between topics of a real broker. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class FlinkJobIT {
  private static KafkaBroker kafka;
  private static LocalCluster flink;

  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path shared) throws Exception {
    kafka = new KafkaBroker(shared.resolve("kafka"));
    flink = new LocalCluster(shared);
  }

  @AfterEach
  void cancelWhatRuns() throws Exception {
    flink.cancelAll();
  }

  @AfterAll
  static void stop() throws Exception {
    flink.close();
    kafka.close();
  }

  @Test
  void rulesWhoseKeysChangeGiveTheSameRowsAcrossAResize() throws Exception {
    Path limits = folder.resolve("limits.csv");
    Files.write(
        limits,
        Stream.concat(
                Stream.of("tag,line,most"),
                IntStream.range(0, 4 * Plant.NODES)
                    .mapToObj(tag -> "t" + tag + ",l" + tag / 2 + "," + (55 + tag % 5)))
            .toList());
    String rules =
        Plant.STREAM.replace(");", ") WITH (lateness = 5 SECONDS);")
            + Plant.BY_TAG
            + """
            CREATE TABLE limits (tag VARCHAR, line VARCHAR, most DOUBLE);
            COPY limits FROM '%s';
            CREATE VIEW placed AS SELECT time, line, v, most FROM readings JOIN limits USING (tag);
            CREATE ALERT over_limit ON placed PARTITION BY line WHEN v > most + 10;
            CREATE VIEW smooth AS SELECT time, node,
              avg(v) OVER (PARTITION BY tag ORDER BY time ROWS 4 PRECEDING) AS level FROM readings;
            CREATE DETECTOR uneven ON smooth PARTITION BY node METRICS (level > prev(level) + 14);
            CREATE DETECTOR again ON uneven PARTITION BY node WINDOW 30 SECONDS METRICS (count(*) > 1);
            CREATE MATERIALIZED VIEW tens AS SELECT window_start AS time, tag, max(v) AS peak
              FROM TABLE(TUMBLE(TABLE readings, DESCRIPTOR(time), INTERVAL '10' SECOND))
              GROUP BY window_start, tag;
            CREATE DETECTOR peaks ON tens PARTITION BY tag METRICS (peak > prev(peak) + 5);
            """
                .formatted(limits);
    Map<String, String> keys =
        Map.of(
            "odd",
            "tag",
            "hot",
            "tag",
            "dip",
            "tag",
            "over_limit",
            "line",
            "uneven",
            "node",
            "again",
            "node",
            "tens",
            "tag",
            "peaks",
            "tag");
    try (Plant plant = new Plant(kafka, folder, 4, rules, keys)) {
      String script = plant.script("");
      plant.run(200);
      Command first = flink.command(script, 2);
      assertThat(first.out())
          .contains(
              "2 x detector uneven by tag", "2 x detector uneven by node", "1 x sink again_out");
      flink.awaitCheckpoints(first.lastWord(), 2);
      plant.run(105);
      String savepoint = flink.stop(first.lastWord());
      plant.run(100);
      String second = flink.submit(script, 3, "--from", savepoint);
      plant.run(100);
      plant.assertSameRows();
      flink.stop(second);
      plant.assertSameRows();
    }
  }

  @Test
  void rulesOnTwoStreamsGiveTheSameRowsAcrossAResize() throws Exception {
    String stream = Plant.PATIENT_STREAM.replace("WITH (", "WITH (lateness = 20 SECONDS, ");
    String rules =
        stream
            + stream.replace("CREATE STREAM readings", Plant.ECHOES)
            + """
            CREATE VIEW since_peak AS SELECT r.time, r.tag, r.v, e.v AS peak
              FROM readings r ASOF JOIN echoes e ON r.tag = e.tag AND r.time > e.time AND e.v > 62;
            CREATE ALERT fallen ON since_peak PARTITION BY tag WHEN v < peak - 25;
            CREATE MATERIALIZED VIEW jumps AS SELECT r.time, r.tag, e.time AS earlier
              FROM readings r JOIN echoes e ON r.tag = e.tag AND r.v > e.v + 35
                AND e.time BETWEEN r.time - INTERVAL '3' SECOND AND r.time;
            CREATE VIEW ends AS SELECT time, tag, place, x
              FROM (SELECT time, tag, v, -v AS w FROM readings UNION ALL SELECT time, tag, v, v FROM echoes)
              UNPIVOT (x FOR place IN (v, w));
            CREATE DETECTOR peaks ON ends PARTITION BY tag WINDOW 10 SECONDS
              METRICS (max(x) > 80 AND count(*) > 0);
            """;
    Map<String, String> keys = Map.of("fallen", "tag", "jumps", "tag", "peaks", "tag");
    try (Plant plant = new Plant(kafka, folder, 2, rules, keys)) {
      String script = plant.script("");
      plant.run(80);
      Command first = flink.command(script, 2);
      assertThat(first.out()).contains("1 x alert fallen undivided", "2 x alert fallen by tag");
      flink.awaitCheckpoints(first.lastWord(), 2);
      String savepoint = flink.stop(first.lastWord());
      plant.run(60);
      plant.sendMisdated(plant.now(), 30); // Every key of both streams ends at one time.
      plant.run(0);
      flink.submit(script, 3, "--from", savepoint);
      plant.assertSameRows();
    }
  }

  @Test
  void wrongDatesAreKeptOutAndTakenBackAsOnOneMachineAcrossAResize() throws Exception {
    Map<String, String> keys =
        Map.of(
            "odd", "tag", "hot", "tag", "dip", "tag", "bursts", "tag", "climbs", "tag", "steps",
            "tag");
    String rules =
        Plant.PATIENT_STREAM
            + Plant.BY_TAG
            + """
            CREATE VIEW high AS SELECT * FROM readings WHERE v > 55;
            CREATE DETECTOR bursts ON high PARTITION BY tag WINDOW SESSION 5 SECONDS METRICS (count(*) > 2);
            CREATE MATERIALIZED VIEW climbs AS SELECT * FROM readings MATCH_RECOGNIZE (
              PARTITION BY tag ORDER BY time MEASURES LAST(up.time) AS time, count(*) AS n
              PATTERN (low up{2,}) WITHIN INTERVAL '4' SECOND
              DEFINE up AS v > PREV(v) AND v > low.v + 3);
            CREATE MATERIALIZED VIEW steps AS SELECT time_bucket('20 s', time) AS bucket, tag,
              rate(v, time) AS rise, approx_percentile(v, 0.9) AS high FROM readings GROUP BY ALL;
            """;
    try (Plant plant = new Plant(kafka, folder, 3, rules, keys)) {
      String script = plant.script("");
      plant.sendMisdated(Instant.EPOCH, 2);
      plant.run(100);
      plant.sendMisdated(plant.now().plusSeconds(3600), 5);
      plant.run(50);
      plant.sendMisdated(plant.now().plusSeconds(7200), 2);
      plant.sendMisdated(Instant.parse("2100-01-01T00:00:00Z"), 3);
      plant.run(0);
      String first = flink.submit(script, 2);
      plant.assertSameRows();
      String savepoint = flink.stop(first);
      plant.run(100);
      String second = flink.submit(script, 3, "--from", savepoint);
      plant.assertSameRows();
      flink.stop(second);
      assertThat(plant.onFlink("odd"))
          .anyMatch(row -> row.contains("2024-01-01T00:03:40") && row.contains("avg(v)"));
    }
  }

  @Test
  void aBacklogIsMergedByTimeAlsoAfterAJobThatDidNotMerge() throws Exception {
    String rules =
        Plant.STREAM.replace(");", ") WITH (lateness = 0);")
            + "CREATE DETECTOR busy ON readings PARTITION BY tag WINDOW 1 MINUTE METRICS (count(*) > 0);";
    Instant start = Instant.parse("2024-01-01T00:00:00Z");
    try (Plant plant = new Plant(kafka, folder, 4, rules, Map.of("busy", "tag"))) {
      Path script = Path.of(plant.script(""));
      String merging = Files.readString(script);
      Files.writeString(
          script,
          merging.replace("readings WITH (type", "readings WITH (merge_partitions = false, type"));
      for (int second = 0; second < 200; second++) {
        plant.send(
            start.plusSeconds(second),
            "n" + second % Plant.NODES,
            "own" + second % Plant.NODES,
            1.0);
      }
      Command first = flink.command(script.toString(), 2);
      assertThat(first.out()).contains("2 x source feed");
      plant.assertSameRows();
      String savepoint = flink.stop(first.lastWord());

      for (int second = 0; second < 20_000; second++) {
        plant.send(
            start.plusSeconds(second), "n" + second % Plant.NODES, "site" + second / 7 % 2, 1.0);
      }
      plant.run(0);
      Files.writeString(script, merging);
      Command second = flink.command(script.toString(), 3, "--from", savepoint);
      assertThat(second.out()).contains("1 x source feed", "3 x detector busy by tag");
      plant.assertSameRows();
    }
  }

  @Test
  void aTimeWithoutBrokersIsNoSilence() throws Exception {
    String rules =
        Plant.STREAM.replace(");", ") WITH (idle_timeout = 0);")
            + """
            CREATE ALERT silent ON readings PARTITION BY tag WHEN SILENT FOR 8 SECONDS;
            CREATE DETECTOR seen ON readings METRICS (v > 0);
            """;
    Path raised = folder.resolve("silent.jsonl");
    try (Plant plant = new Plant(kafka, folder, 1, rules, Map.of("seen", "time"))) {
      String sink = "CREATE SINK kept FROM silent WITH (type = 'file', path = '%s');";
      String job = flink.submit(plant.script(sink.formatted(raised)), 1);
      flink.awaitCheckpoints(job, 1);
      Instant sent = Instant.now();
      plant.send(sent, "n0", "stopped", 1.0);
      LoopbackFlink.eventually(() -> assertThat(plant.onFlink("seen")).hasSize(1));
      kafka.stop();
      try {
        // On a slow machine the key may have been silent for long enough already.
        boolean inTime = Instant.now().isBefore(sent.plusSeconds(5));
        LoopbackFlink.eventually(() -> assertThat(Instant.now()).isAfter(sent.plusSeconds(16)));
        assertThat(inTime && Files.exists(raised) && Files.size(raised) > 0).isFalse();
      } finally {
        kafka.start();
      }
      LoopbackFlink.eventually(() -> assertThat(Files.readString(raised)).contains("stopped"));
    }
  }

  @Test
  void aForecastAndItsControllerGiveTheSameRowsAcrossAResize() throws Exception {
    String links =
        IntStream.range(0, Plant.NODES)
            .mapToObj(node -> "('feeder" + node / 3 + "', 'n" + node + "')")
            .collect(Collectors.joining(", "));
    String rules =
        Plant.PATIENT_STREAM
            + """
            CREATE TABLE links (from_node VARCHAR, to_node VARCHAR);
            INSERT INTO links VALUES %s;
            CREATE VIEW smooth AS SELECT time, node,
              median(v) OVER (PARTITION BY tag ORDER BY time ROWS 2 PRECEDING) AS level FROM readings;
            CREATE FORECAST ahead ON smooth PARTITION BY node PREDICT level STEP 5 SECONDS HORIZON 2
              GRAPH links WITH (train_steps = 40);
            CREATE CONTROLLER relief ON ahead GRAPH links CAPACITY 70 WITH (threshold = 0.7, compliance = 0.8);
            DELETE FROM links;
            """
                .formatted(links);
    try (Plant plant =
        new Plant(kafka, folder, 1, rules, Map.of("ahead", "node", "relief", "node"))) {
      String script = plant.script("");
      plant.run(253);
      String first = flink.submit(script, 2);
      plant.assertSameRows();
      String savepoint = flink.stop(first);
      plant.run(80);
      String second = flink.submit(script, 3, "--from", savepoint);
      plant.assertSameRows();
      flink.stop(second);
      plant.assertSameRows();
    }
  }

  @Test
  void filesAndDatabasesGetEachRowOnceThoughEveryWorkerFails() throws Exception {
    Path file = folder.resolve("odd.jsonl");
    String database = "jdbc:sqlite:" + folder.resolve("hot.db");
    Map<String, String> keys = Map.of("odd", "tag", "hot", "tag", "dip", "tag");
    try (Plant plant = new Plant(kafka, folder, 3, Plant.PATIENT_STREAM + Plant.BY_TAG, keys)) {
      String sinks =
          """
          CREATE SINK to_file FROM odd WITH (type = 'file', path = '%s');
          CREATE SINK to_table FROM hot WITH (type = 'jdbc', url = '%s');
          """;
      String job =
          flink.submit(plant.script(sinks.formatted(file, database)), LocalCluster.WORKERS);
      for (int failure = 0; failure < LocalCluster.WORKERS; failure++) {
        long written = Files.exists(file) ? Files.size(file) : 0;
        plant.run(100);
        // Rows that have just been written are newer than the last checkpoint's position.
        LoopbackFlink.eventually(() -> assertThat(Files.size(file)).isGreaterThan(written));
        flink.replaceWorker();
      }
      plant.run(50);
      plant.assertSameRows();
      flink.stop(job);
      Plant.assertSameByKey(Files.readAllLines(file), plant.onOneMachine("odd"), "tag");
      try (Sql table = Sql.open(database)) {
        String rows =
            "SELECT json_object('time', replace(time, ' ', 'T') || 'Z', 'tag', tag, 'state', state) FROM hot ORDER BY rowid";
        List<String> expected =
            plant.onOneMachine("hot").stream()
                .map(row -> row.replaceFirst(",\"since.*", "}"))
                .toList();
        Plant.assertSameByKey(table.lines(rows), expected, "tag");
      }
    }
  }

  @Test
  void timersFireForKeysThatAreSilentButNotForThoseInABacklog() throws Exception {
    String rules =
        Plant.STREAM.replace(");", ") WITH (idle_timeout = 1 SECOND);")
            + """
            CREATE ALERT silent ON readings PARTITION BY tag WHEN SILENT FOR 3 SECONDS;
            CREATE DETECTOR high ON readings PARTITION BY tag WINDOW 1 SECOND METRICS (max(v) > 90);
            CREATE DETECTOR seen ON readings PARTITION BY tag METRICS (prev(v) IS NULL);
            """;
    try (Plant plant =
        new Plant(kafka, folder, 3, rules, Map.of("silent", "tag", "high", "tag", "seen", "tag"))) {
      String script = plant.script("");
      Instant began = Instant.now().truncatedTo(ChronoUnit.SECONDS);
      sendSteadyKeys(plant, began);
      plant.send(began, "n0", "stopped", 99.0);
      String first = flink.submit(script, 2);
      LoopbackFlink.eventually(() -> assertThat(plant.onFlink("seen")).hasSize(Plant.NODES + 1));
      String savepoint = flink.stop(first);
      Instant overdue = Instant.now().plusSeconds(3);
      // On a slow machine some keys have been silent for long enough already.
      List<String> raisedBefore = steadyKeysSilentSince(began, plant);
      for (int second = 1; second <= 300; second++) {
        sendSteadyKeys(plant, began.plusSeconds(second));
      }
      plant.send(began.plusSeconds(300), "n0", "newcomer", 50.0);
      LoopbackFlink.eventually(() -> assertThat(Instant.now()).isAfter(overdue));

      String second = flink.submit(script, 3, "--from", savepoint);
      LoopbackFlink.eventually(
          () -> {
            assertThat(plant.onFlink("silent")).anyMatch(row -> row.contains("newcomer"));
            assertThat(plant.onFlink("high")).singleElement().asString().contains("stopped");
          });
      flink.stop(second);
      assertThat(plant.onFlink("silent"))
          .anyMatch(row -> row.contains("stopped") && row.contains(textOf(began)));
      assertThat(steadyKeysSilentSince(began, plant)).isEqualTo(raisedBefore);
    }
  }

  private static List<String> steadyKeysSilentSince(Instant lastSeen, Plant plant) {
    String time = textOf(lastSeen);
    return plant.onFlink("silent").stream()
        .filter(row -> row.contains("RAISED") && row.contains(time) && !row.contains("stopped"))
        .sorted()
        .toList();
  }

  private static String textOf(Instant time) {
    return Values.format(DataType.TIMESTAMP, time.toEpochMilli());
  }

  private static void sendSteadyKeys(Plant plant, Instant time) {
    for (int node = 0; node < Plant.NODES; node++) {
      plant.send(time, "n" + node, "t" + node, 50.0);
    }
  }

  @Test
  void rejectedRowsHaveASinkAndAServerReadsTheOutput() throws Exception {
    String rules =
        Plant.STREAM
            + "CREATE DETECTOR odd ON readings PARTITION BY tag WINDOW 1 SECOND METRICS (100 / CAST(v AS INTEGER) < 2, max(v) > 999);";
    Path rejected = folder.resolve("rejected.csv");
    try (Plant plant = new Plant(kafka, folder, 2, rules, Map.of("odd", "tag"));
        Sql server = Sql.inMemory()) {
      Instant noon = Instant.parse("2024-01-01T12:00:00Z");
      plant.sendText("n0", "not JSON");
      plant.send(noon, "n0", "a", 0.0);
      plant.send(noon.minusSeconds(60), "n0", "a", 10.0);
      plant.send(noon, "n0", "a", 70.0);
      String job =
          flink.submit(
              plant.script(""), 2, "--rejected", "type = 'file', path = '" + rejected + "'");
      server.run(
          "CREATE STREAM odd (time TIMESTAMP, tag VARCHAR, anomaly_type INTEGER, anomaly_string VARCHAR, details VARCHAR)",
          "CREATE SOURCE from_flink INTO odd WITH (" + plant.options("odd") + ")");
      LoopbackFlink.eventually(
          () ->
              assertThat(server.lines("SELECT time, tag, anomaly_type, details FROM odd"))
                  .containsExactly("2024-01-01 12:00:00.000, a, 0, {\"v\":70.0}"));
      String savepoint = flink.stop(job);
      assertThat(server.lines("SELECT name, kind, content FROM read_csv('" + rejected + "')"))
          .containsExactlyInAnyOrder(
              "feed, rejected, not JSON",
              "odd, rejected, time=2024-01-01 12:00:00.000, node=n0, tag=a, v=0.0",
              "odd, late, time=2024-01-01 11:59:00.000, node=n0, tag=a, v=10.0");

      Path script = Path.of(plant.script(""));
      Files.writeString(script, Files.readString(script).replace("1 SECOND", "2 SECONDS"));
      assertThat(flink.command(script.toString(), 2, "--from", savepoint).err())
          .contains("--drop-unused-state");
      flink.awaitCheckpoints(
          flink.submit(script.toString(), 2, "--from", savepoint, "--drop-unused-state"), 1);
    }
  }

  @Test
  void usersFunctionsTravelWithTheJobAndKeepTheirState() throws Exception {
    Path file = folder.resolve("warm.csv");
    String properties = UserLibrary.build(folder);
    try (Plant plant = new Plant(kafka, folder, 1, Plant.STREAM, Map.of())) {
      String script =
          plant.script(
              """
              CREATE DETECTOR warm ON readings PARTITION BY tag METRICS (total(fahrenheit(v)) > 0);
              CREATE SINK kept FROM warm WITH (type = 'file', path = '%s');
              """
                  .formatted(file));
      plant.send(Instant.EPOCH, "n0", "a", 100.0);
      String first = flink.submit(script, 2, "--properties", properties);
      LoopbackFlink.eventually(() -> assertThat(Files.readString(file)).contains("212.0"));
      String savepoint = flink.stop(first);
      plant.send(Instant.EPOCH, "n0", "a", 0.0);
      flink.submit(script, 1, "--properties", properties, "--from", savepoint);
      LoopbackFlink.eventually(() -> assertThat(Files.readAllLines(file)).hasSize(3));
      assertThat(Files.readAllLines(file).get(2)).contains("244.0");
    }
  }
}
