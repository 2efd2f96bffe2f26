package dev.tufa.server.durability;

import static dev.tufa.server.durability.StoredFolder.SINK_FILE;
import static dev.tufa.server.durability.StoredFolder.awaitConnectors;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.store.Store;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens the folder that each version of the stored format has left in {@code resources/stored}. A
 * released version's folder is never written again.
 */
class StoredFormatTest {
  private static final Instant NOW = Instant.parse("2025-01-01T00:00:00Z");
  private static final int HALF = 300;

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"1", "2"})
  void everyObjectGoesOnFromItsSnapshotAsAnUnbrokenRunDoes(String version) throws Exception {
    Path data = folder(version).unpack(root);
    Path other = Files.createDirectory(root.resolve("unbroken"));
    try (Engine restored = open(data);
        Sql tufa = new Sql(EmbeddedDriver.connect(restored));
        Engine fresh = create(version, null, other);
        Sql unbroken = new Sql(EmbeddedDriver.connect(fresh))) {
      addRows(unbroken, 0);
      Map<String, Integer> before = new HashMap<>();
      for (String rule : rules(unbroken)) {
        before.put(rule, tufa.lines("SELECT * FROM " + rule).size());
      }
      Store store = restored.catalog().store();
      List<Job> jobs =
          store.entries().stream().flatMap(entry -> store.findJob(entry).stream()).toList();
      for (Job job : jobs) {
        store.catchUp(job.output(), () -> false);
        assertThat(job.stats().lastError()).as(job.output().name()).isNull();
        assertThat(job.stats().snapshotOffset())
            .as(job.output().name())
            .isEqualTo(job.source().endOffset());
      }
      addRows(unbroken, HALF);
      addRows(tufa, HALF);
      for (String rule : rules(unbroken)) {
        String query = "SELECT _offset, * FROM " + rule;
        assertThat(tufa.lines(query))
            .as(rule)
            .hasSizeGreaterThan(before.get(rule))
            .isEqualTo(unbroken.lines(query));
      }
      for (String table :
          Iterables.concat(
              named(unbroken, "STREAM|TABLE|TRANSITIONS"),
              List.of("(SELECT name, key, since FROM sys.open_alerts)"))) {
        assertThat(tufa.lines("SELECT * FROM " + table))
            .as(table)
            .isEqualTo(unbroken.lines("SELECT * FROM " + table));
      }
      for (String table : List.of("sys.late_rows", "sys.rejected_rows")) {
        String query = "SELECT name, row_offset, content FROM " + table;
        assertThat(tufa.lines(query)).as(table).isNotEmpty().isEqualTo(unbroken.lines(query));
      }
      tufa.run(
          "ALTER SOURCE field RESUME", "ALTER SINK saved RESUME"); // A folder is kept as a backup.
      awaitConnectors(tufa);
      awaitConnectors(unbroken);
      assertThat(root.resolve(SINK_FILE)).hasSameTextualContentAs(other.resolve(SINK_FILE));
    }
  }

  @Test
  void everyObjectOutlastsChangesToWhatItReads() throws Exception {
    Path data = folder("1").unpack(Files.createDirectory(root.resolve("altered")));
    try (Engine engine = open(data);
        Sql tufa = new Sql(EmbeddedDriver.connect(engine))) {
      tufa.run(
          "ALTER STREAM s ADD x DOUBLE",
          "ALTER STREAM s DROP x, RENAME v TO reading, RENAME TO t",
          "ALTER STREAM t RENAME reading TO v, RENAME TO s",
          "ALTER STREAM moves RENAME TO feedback",
          "ALTER STREAM feedback RENAME TO moves",
          "ALTER TABLE limits ADD low DOUBLE");
      assertThat(
              tufa.lines(
                  "APPLY "
                      + SqlText.string(
                          String.join(";\n", tufa.lines("SHOW CREATE ALL"))
                              + "; CREATE VIEW advice AS SELECT * FROM relief")))
          .filteredOn(line -> !line.startsWith("leave"))
          .containsExactly("create, VIEW, advice");
    }
    try (Engine altered = open(data);
        Sql tufa = new Sql(EmbeddedDriver.connect(altered));
        Engine left = open(folder("1").unpack(Files.createDirectory(root.resolve("left"))));
        Sql untouched = new Sql(EmbeddedDriver.connect(left))) {
      addRows(tufa, HALF);
      addRows(untouched, HALF);
      for (String rule : rules(untouched)) {
        String query = "SELECT _offset, * FROM " + rule;
        assertThat(tufa.lines(query)).as(rule).isEqualTo(untouched.lines(query));
      }
    }
  }

  /** {@code -Dtufa.writeFormat=2} writes the folder of a new version from its objects.sql. */
  @Test
  @EnabledIfSystemProperty(named = "tufa.writeFormat", matches = ".+")
  void writeANewVersion() throws Exception {
    String version = System.getProperty("tufa.writeFormat");
    Path data = root.resolve("data");
    try (Engine engine = create(version, data, root);
        Sql tufa = new Sql(EmbeddedDriver.connect(engine))) {
      addRows(tufa, 0);
      awaitConnectors(tufa);
      for (Listing each : engine.catalog().scope().listings()) {
        if (each.object().relation() instanceof StreamRelation stream) {
          stream.log().compact();
        }
      }
    }
    folder(version).pack(data, root);
  }

  private static List<String> rules(Sql tufa) throws SQLException {
    List<String> rules =
        named(tufa, "DETECTOR|ALERT|PATTERN|FORECAST|CONTROLLER|MATERIALIZED VIEW");
    assertThat(rules).contains("joined", "held", "dips", "ahead", "relief");
    return rules;
  }

  private static List<String> named(Sql tufa, String kinds) throws SQLException {
    return tufa.lines("SHOW TABLES").stream()
        .filter(line -> line.matches(".*, (" + kinds + ")"))
        .map(line -> line.substring(0, line.indexOf(',')))
        .toList();
  }

  private static StoredFolder folder(String version) {
    return new StoredFolder(version, () -> NOW);
  }

  private static Engine open(Path data) {
    return Engine.open(EngineConfig.inMemory().withData(data).withClock(() -> NOW));
  }

  private static Engine create(String version, Path data, Path files) throws IOException {
    Engine engine = open(data);
    // Format 1 waited for no disorder, which today takes a setting.
    folder(version)
        .createObjects(
            engine,
            files,
            sql ->
                !version.equals("1")
                    ? sql
                    : sql.replace("pr DOUBLE);", "pr DOUBLE) WITH (lateness = 0 SECONDS);"));
    return engine;
  }

  /**
   * A reading a second, with gaps, a few late rows before the upgrade, and last of all one from the
   * future.
   */
  private static void addRows(Sql tufa, int first) throws SQLException {
    Random random = new Random(first);
    LocalDateTime start = LocalDateTime.of(2020, 1, 1, 0, 0);
    List<List<Object>> rows = new ArrayList<>();
    for (int i = first; i < first + HALF; i++) {
      int tenths = 400 + random.nextInt(200);
      rows.add(
          List.of(
              start.plusSeconds(first == 0 && i % 97 == 96 ? i - 40 : i),
              i % 50 == 0 || i % 2 == 1 ? "a" : "b",
              tenths / 10.0,
              random.nextInt(10),
              BigDecimal.valueOf(tenths, 1),
              "ABC".substring(tenths % 3, tenths % 3 + 1),
              0.5 + random.nextInt(5) / 10.0));
    }
    tufa.insert("moves", List.of(List.of(start.plusSeconds(first), "a", 100, 60 + first / 10)));
    tufa.insert("s", rows);
    tufa.insert("waiting", rows.stream().map(row -> row.subList(0, 3)).toList());
    tufa.run("INSERT INTO waiting VALUES ('2030-01-01 00:00:00', 'a', 50)");
    for (String rule : rules(tufa)) {
      tufa.lines("SELECT count(*) FROM " + rule);
    }
    tufa.run("UPDATE limits SET high = high - 1");
  }
}
