package dev.tufa.adapter.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Session;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AlterStreamTest {
  private static final String STREAM =
      "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE, n INTEGER)";

  @TempDir Path root;

  private Site site(boolean isDurable) {
    return new Site(isDurable ? root.resolve("data") : null);
  }

  private static String row(String stream, int second, int value) {
    return "INSERT INTO %s (time, k, %s) VALUES (TIMESTAMP '2024-03-01 10:00:%02d', 'a', %d)"
        .formatted(stream.split(" ", -1)[0], stream.split(" ", -1)[1], second, value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "log", "files"})
  void storedRowsAreReadWithTheNewColumns(String place) {
    try (Site site = site(!place.equals("memory"))) {
      site.run(STREAM, "INSERT INTO s VALUES (TIMESTAMP '2024-03-01 10:00:00', 'a', 1.5, 7)");
      for (String change :
          List.of(
              "ADD COLUMN unit VARCHAR, ADD x DOUBLE",
              "RENAME COLUMN v TO temp",
              "ALTER COLUMN n TYPE DOUBLE",
              "DROP COLUMN k",
              "ADD COLUMN IF NOT EXISTS k VARCHAR, ADD IF NOT EXISTS x INT")) {
        if (place.equals("files")) {
          site.maintain();
        }
        site.run("ALTER STREAM s " + change);
        assertThat(site.rows("SELECT count(*) FROM s WHERE n = 7")).containsExactly("1");
      }
      site.run(
          "INSERT INTO s VALUES (TIMESTAMP '2024-03-01 10:00:01', 2, 0.5, 'C', 3, 'b')",
          "ALTER STREAM s RENAME TO t");
      for (int round = 0; round < (place.equals("memory") ? 1 : 3); round++) {
        assertThat(site.rows("SELECT * FROM t"))
            .containsExactly("10:00:00|1.5|7.0|null|null|null", "10:00:01.000|2.0|0.5|C|3.0|b");
        assertThat(site.rows("SELECT min(n), max(x), count(k) FROM t WHERE temp > 0"))
            .containsExactly("0.5|3.0|1");
        if (round == 0 && !place.equals("memory")) {
          site.crash();
        }
        site.maintain();
      }
    }
  }

  /** The rows that made the state are gone by the time of the change, so no replay can make it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | ADD COLUMN x VARCHAR         | s v
          true  | DROP COLUMN n                | s v
          true  | ALTER COLUMN n TYPE DOUBLE   | s v
          true  | RENAME COLUMN v TO temp      | s temp
          false | RENAME v TO temp, RENAME TO t | t temp
          true  | RENAME TO t                  | t v
          true  | SET (idle_timeout = 5 DAYS)  | s v
          true  | SET (lateness = 2 MILLISECONDS) | s v
          """)
  void rulesKeepTheirStateAndIncidents(boolean isDurable, String change, String target) {
    try (Site site = site(isDurable)) {
      site.run(
          STREAM
              + " WITH (retention = 1 HOUR"
              + (change.contains("lateness") ? ", lateness = 1 SECOND)" : ")"),
          "CREATE VIEW everything AS SELECT * FROM s",
          "CREATE VIEW few AS SELECT s.time, k, v FROM everything AS s",
          "CREATE DETECTOR rise ON s PARTITION BY k METRICS (v > prev(v) AS up)",
          "CREATE DETECTOR twice ON everything PARTITION BY k METRICS (v = 2 * prev(v) AS twice)",
          "CREATE PATTERN pair ON few PARTITION BY k MATCH SEQ(a, b) WITHIN 1 DAY DEFINE a AS v = 6, b AS v = 3",
          "CREATE STREAM other (time TIMESTAMP, k VARCHAR, v DOUBLE)",
          "CREATE VIEW merged AS SELECT time, k, v FROM s UNION ALL SELECT * FROM other",
          "CREATE DETECTOR across ON merged PARTITION BY k METRICS (v = 2 * prev(v))",
          "ALTER DETECTOR rise SET (max_keys = 7)",
          "CREATE ALERT hot ON few PARTITION BY k WHEN v > 5 CLEAR WHEN v < 2",
          row("s v", 0, 6));
      site.pass(Duration.ofHours(2));
      site.maintain();
      assertThat(site.rows("SELECT * FROM s")).isEmpty();
      site.run("ALTER STREAM s " + change, row(target, 1, 12), row(target, 2, 3));
      if (isDurable) {
        site.crash();
      }
      site.run(row(target, 3, 4), row(target, 4, 1), row(target, 5, 1));
      assertThat(site.rows("SELECT time FROM rise"))
          .containsExactly("10:00:01.000", "10:00:03.000");

      assertThat(site.rows("SELECT time FROM twice")).containsExactly("10:00:01.000");
      assertThat(site.rows("SELECT time, state FROM hot"))
          .containsExactly("10:00:00|RAISED", "10:00:04.000|CLEARED");
      assertThat(site.rows("SHOW CREATE rise").get(0)).endsWith("(max_keys = '7')");
      assertThat(site.rows("SELECT time FROM pair")).containsExactly("10:00:02.000");
      assertThat(site.rows("SELECT count(v) FROM few")).containsExactly("5");
      assertThat(site.rows("SELECT last_error FROM sys.detectors")).containsOnly("null");
      site.pass(Duration.ofDays(6)); // Until then it waits for the other stream.
      site.maintain();
      assertThat(site.rows("SELECT time FROM across")).containsExactly("10:00:01.000");
    }
  }

  @Test
  void aRuleOnAWidenedColumnAndOneOnAReplacedViewWarmUpAndKeepTheirIncidents() {
    try (Site site = site(true)) {
      site.run(
          STREAM,
          "CREATE VIEW w AS SELECT time, k, n FROM s",
          "CREATE ALERT high ON w PARTITION BY k WHEN n > 5",
          "CREATE PATTERN pair ON w PARTITION BY k MATCH SEQ(a, b) WITHIN 1 SECOND DEFINE a AS n = 6, b AS n > 6",
          row("s n", 0, 6),
          "ALTER STREAM s ALTER n TYPE DOUBLE",
          "INSERT INTO s VALUES (TIMESTAMP '2024-03-01 10:00:00.5', 'a', 0, 6.5)",
          "CREATE OR REPLACE VIEW w AS SELECT time, k, n - 1 AS n, v FROM s");
      site.crash();
      site.run(row("s n", 2, 7), row("s n", 3, 6));
      assertThat(site.rows("SELECT time, state FROM high"))
          .containsExactly("10:00:00|RAISED", "10:00:03.000|CLEARED");
      assertThat(site.rows("SELECT time FROM pair")).containsExactly("10:00:00.500");
    }
  }

  @Test
  void aRollupKeepsItsOpenWindowWhenItsStreamGetsALateness() {
    try (Site site = site(true)) {
      site.run(
          STREAM,
          "CREATE MATERIALIZED VIEW tens AS SELECT time_bucket('10 s', time) AS time, k, sum(v) AS total FROM s GROUP BY ALL",
          "CREATE DETECTOR rise ON tens PARTITION BY k METRICS (total > prev(total))",
          row("s v", 1, 1),
          "ALTER STREAM IF EXISTS s SET (lateness = 5 SECONDS)",
          "ALTER STREAM IF EXISTS absent SET (lateness = 5 SECONDS)",
          row("s v", 12, 10),
          row("s v", 9, 2));
      site.crash();
      site.run(row("s v", 18, 20), "ALTER STREAM s RESET (lateness)", row("s v", 40, 0));
      assertThat(site.rows("SELECT CAST(total AS INTEGER) FROM tens")).containsExactly("3", "30");
      assertThat(site.rows("SELECT count(*) FROM rise")).containsExactly("1");
    }
  }

  @Test
  void rowsThatWaitAreJudgedOnceUnderAnotherLateness() {
    try (Site site = site(true)) {
      site.run(
          STREAM + " WITH (lateness = 30 SECONDS)",
          "CREATE DETECTOR rise ON s METRICS (v > prev(v))",
          row("s v", 2, 2),
          row("s v", 1, 1),
          "ALTER STREAM s SET (lateness = 5 SECONDS)",
          row("s v", 7, 3),
          row("s v", 6, 4),
          "ALTER STREAM s RESET (lateness)");
      site.crash();
      site.run(row("s v", 50, 9));
      assertThat(site.rows("SELECT time FROM rise"))
          .containsExactly("10:00:02.000", "10:00:06.000", "10:00:50.000");
      site.run(
          "ALTER STREAM s SET (lateness = 1 SECOND)",
          row("s v", 55, 10),
          "ALTER STREAM s RESET (lateness)",
          row("s v", 59, 0));
      assertThat(site.rows("SELECT time FROM rise")).hasSize(4);
      site.run("CREATE DETECTOR mixed ON s METRICS (v > 1, v > prev(v))");
      assertThatThrownBy(() -> site.run("ALTER STREAM s SET (lateness = 5 SECONDS)"))
          .hasMessageContaining("break the detector mixed");
    }
  }

  @Test
  void aRulesOwnTextChangesNothingAfterANewColumn() {
    try (Site site = site(false)) {
      String rule = "CREATE OR REPLACE DETECTOR rise ON s METRICS (v > prev(v))";
      site.run(
          STREAM,
          rule,
          row("s v", 0, 1),
          "TRUNCATE s",
          "ALTER STREAM s ADD x INT",
          rule,
          row("s v", 1, 2));
      assertThat(site.rows("SELECT time FROM rise")).containsExactly("10:00:01.000");
    }
  }

  @Test
  void aScriptsNewPatternFindsTheRowsThatItLearnsFrom() {
    try (Site site = site(false)) {
      site.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)");
      site.add("10:00:00", "a", 1);
      site.add("10:00:01", "a", 2);
      assertThat(
              site.rows(
                  "APPLY 'CREATE TRANSITIONS moves FROM s IDENTIFIED BY k ON v; CREATE PATTERN p ON s PARTITION BY k MATCH SEQ(a, b) WITHIN 1 MINUTE DEFINE a AS v = 1, b AS v = 2 IDENTIFIED BY k TRANSITIONS moves ON v'"))
          .contains("create|PATTERN|p");
    }
  }

  @Test
  void rowsThatArriveDuringChangesAreStoredAndJudgedOnce() throws Exception {
    try (ClockedEngine tufa = new ClockedEngine(root.resolve("data"))) {
      tufa.run(
          "CREATE STREAM s (time TIMESTAMP, spare INT, n INT); CREATE DETECTOR steps ON s METRICS (n = prev(n) + 1)");
      AtomicBoolean isDone = new AtomicBoolean();
      Appender rows = tufa.engine().appender("s");
      CompletableFuture<Long> written =
          CompletableFuture.supplyAsync(
              () -> {
                long count = 0;
                for (; count < 2 || !isDone.get(); count++) {
                  rows.appendRow(count, 0, count);
                  rows.flush();
                }
                return count;
              });
      for (String change :
          List.of(
              "ADD x VARCHAR",
              "DROP spare",
              "RENAME n TO m",
              "ALTER m TYPE DOUBLE",
              "RENAME m TO n")) {
        tufa.run("ALTER STREAM s " + change);
      }
      isDone.set(true);
      long count = written.get();
      tufa.crash();
      assertThat(tufa.run("SELECT count(*) FROM s WHERE n = _offset")).containsExactly("" + count);
      assertThat(tufa.run("SELECT count(*), count(DISTINCT time) FROM steps"))
          .containsExactly((count - 1) + "|" + (count - 1));
    }
  }

  @Test
  void aDroppedColumnLeavesTheDiskAndANewOneRewritesNothing() throws SQLException {
    try (Site site = site(true)) {
      site.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)");
      site.addSeries(Duration.ofSeconds(1), new Random(1).doubles(20_000));
      site.maintain();
      String size = "SELECT size_bytes FROM sys.streams";
      long before = Long.parseLong(site.rows(size).get(0));
      site.run("ALTER STREAM s ADD x DOUBLE");
      site.maintain();
      assertThat(site.rows(size)).containsExactly("" + before);
      site.run("ALTER STREAM s DROP v");
      site.maintain();
      assertThat(Long.parseLong(site.rows(size).get(0))).isLessThan(before / 4);
    }
  }

  @Test
  void whatWouldBreakOrLoseSomethingIsRefusedAndChangesNothing() {
    try (Site site = site(false)) {
      site.run(
          STREAM,
          "CREATE TABLE limits (device VARCHAR, most DOUBLE)",
          "CREATE VIEW w AS SELECT time, k, v, most FROM s JOIN limits ON k = device",
          "CREATE ALERT hot ON w PARTITION BY k WHEN v > most",
          "CREATE DETECTOR many ON s PARTITION BY k METRICS (n > 1)",
          row("s v", 0, 1));
      Map<String, String> refusals =
          Map.ofEntries(
              Map.entry("ALTER STREAM s ADD x INT, DROP n", "break the detector many"),
              Map.entry("ALTER STREAM s DROP v", "break the view w"),
              Map.entry("ALTER STREAM s ADD most DOUBLE", "break the view w"),
              Map.entry("ALTER STREAM s RENAME k TO name", "break the detector many"),
              Map.entry("ALTER STREAM s RENAME v TO most", "most has a meaning there"),
              Map.entry("ALTER STREAM s RENAME TO w", "already the view w"),
              Map.entry("ALTER STREAM s ADD v INT", "already a column v"),
              Map.entry("ALTER STREAM s ADD x INT NOT NULL", "cannot be NOT NULL"),
              Map.entry("ALTER STREAM s ADD x INT DEFAULT 1", "DEFAULT"),
              Map.entry("ALTER STREAM s ALTER v TYPE INTEGER", "from DOUBLE to INTEGER"),
              Map.entry("ALTER STREAM s DROP time", "time column"),
              Map.entry("ALTER STREAM s DROP nope", "'nope' not found"),
              Map.entry("ALTER STREAM s SET (colour = 1)", "no option colour"),
              Map.entry(
                  "CREATE OR REPLACE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)",
                  "has the column n"),
              Map.entry(
                  "CREATE OR REPLACE VIEW w AS SELECT time, k, v FROM s", "break the alert hot"),
              Map.entry("CREATE OR REPLACE VIEW w AS SELECT * FROM hot", "would read itself"));
      refusals.forEach(
          (sql, cause) -> assertThatThrownBy(() -> site.run(sql), sql).hasMessageContaining(cause));
      assertThat(site.rows("SELECT * FROM s")).containsExactly("10:00:00|a|1.0|null");
      assertThat(site.rows("SELECT status FROM sys.detectors")).containsExactly("running");
    }
  }

  @Test
  void replacingAStreamMatchesColumnsByNameAndItsFirstTextUndoesNoAlter() {
    try (Site site = site(true)) {
      String next =
          "CREATE OR REPLACE STREAM s (k VARCHAR, x DOUBLE, time TIMESTAMP, n BIGINT, v DOUBLE) WITH (deduplicate_by = 'time, k')";
      site.run(
          STREAM,
          "CREATE DETECTOR big ON s METRICS (v > 1)",
          row("s v", 0, 2),
          next,
          "ALTER STREAM s ADD y INT, RENAME k TO name");
      site.restart();
      site.run(
          next,
          "INSERT INTO s VALUES ('a', 1, TIMESTAMP '2024-03-01 10:00:00', 1, 9, 1), ('b', 1, TIMESTAMP '2024-03-01 10:01:00', 1, 9, 1)");
      assertThat(site.rows("SELECT * FROM s"))
          .containsExactly("a|null|10:00:00|null|2.0|null", "b|1.0|10:01:00|1|9.0|1");
      assertThat(site.rows("SELECT time FROM big")).containsExactly("10:00:00", "10:01:00");
    }
  }

  @Test
  void anAppenderAndALiveQueryOutliveANewColumn() {
    try (Engine engine = Engine.open(EngineConfig.inMemory());
        Session session = engine.session(Access.OWNER)) {
      session.execute(STREAM);
      try (Appender rows = engine.appender("s");
          Cursor live = engine.subscribe("s", 0)) {
        session.execute("ALTER STREAM s ADD x DOUBLE");
        rows.appendRow(0L, "a", 1.0, 2);
        rows.flush();
        assertThat(live.next(0).row(0)).containsExactly(0L, "a", 1.0, 2L);
        session.execute("ALTER STREAM s DROP v");
        rows.appendRow(1L, "b", 1.0, 3);
        rows.flush();
        assertThatThrownBy(() -> live.next(0)).hasMessageContaining("v has been dropped");
      }
      try (Cursor later = engine.subscribe("s", 1)) {
        assertThat(later.next(0).row(0)).containsExactly(1L, "b", 3L, null);
      }
    }
  }
}
