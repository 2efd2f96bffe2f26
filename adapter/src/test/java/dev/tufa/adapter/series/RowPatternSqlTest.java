package dev.tufa.adapter.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What generated patterns leave out: MATCH_RECOGNIZE's columns, limits, clocks and mistakes. */
class RowPatternSqlTest {
  private static ClockedEngine engine;

  @BeforeAll
  static void load() {
    engine = new ClockedEngine(null);
    engine.run(
        """
        CREATE STREAM s (v DOUBLE, note VARCHAR, time TIMESTAMP, k VARCHAR);
        INSERT INTO s VALUES
          (5, 'up', '2024-01-01 00:00:01', 'a'), (3, 'down', '2024-01-01 00:00:02', 'a'),
          (2, 'down', '2024-01-01 00:00:03', 'a'), (6, 'up', '2024-01-01 00:00:04', 'a');
        CREATE VIEW many AS SELECT i, i % 7 AS r FROM generate_series(1, 100000) AS i""");
  }

  @AfterAll
  static void close() {
    engine.close();
  }

  static Stream<String> answers() {
    return """
        SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY time MEASURES CLASSIFIER() AS c ALL ROWS PER MATCH PATTERN (top {- Low+ -} back) DEFINE low AS v < PREV(v)) # a|01|top|5.0|up; a|04|back|6.0|up
        SELECT m.* FROM s AS x MATCH_RECOGNIZE (PARTITION BY x.k ORDER BY x.time, _offset MEASURES B.time AS t, avg(B.v * 2) AS mean, PREV(FIRST(B.note)) AS before, NEXT(B.v) AS after PATTERN (B+) DEFINE B AS note = 'down') AS m # a|03|5.0|up|6.0
        SELECT * FROM s MATCH_RECOGNIZE (ORDER BY time DESC MEASURES string_agg(note, '/') AS notes, count(DISTINCT note) AS kinds PATTERN (A B* C) DEFINE B AS note <> A.note, C AS C.note = A.note AND v > avg(B.v)) # up/down/down/up|2
        SELECT n, v FROM s MATCH_RECOGNIZE (MEASURES count(*) AS n ALL ROWS PER MATCH PATTERN (A*) DEFINE A AS v < 4) # 0|5.0; 1|3.0; 2|2.0; 0|6.0
        SELECT count(*) FROM s JOIN s MATCH_RECOGNIZE (PARTITION BY k PATTERN (A) DEFINE A AS NEXT(v) > v AND MATCH_NUMBER() = 1) AS m ON s.k = m.k WHERE s.v > 2 # 3
        SELECT STREAM * FROM (SELECT * FROM s WHERE _offset >= 0) MATCH_RECOGNIZE (ORDER BY time MEASURES min(v) AS low, time AS t PATTERN (A B+ C) DEFINE B AS v < PREV(v), C AS v > PREV(v)) LIMIT 1 # 2.0|04
        SELECT count(*) FROM many MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n PATTERN (((A | B)+)+ C) DEFINE C AS i < 0) # 0
        SELECT * FROM many MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n PATTERN (A+) DEFINE A AS sum(r) >= 0) # 100000
        """
        .lines();
  }

  @ParameterizedTest
  @MethodSource
  void answers(String line) {
    String[] parts = line.split(" # ", -1);
    String rows = String.join("; ", engine.run(parts[0]));
    assertThat(rows.replace("2024-01-01 00:00:", "").replace(".000", "")).isEqualTo(parts[1]);
  }

  static Stream<String> mistakes() {
    return """
        many # MEASURES count(*) AS n PATTERN ((A | B)+ C) DEFINE C AS sum(power(2, A.i % 50)) < 0 # ways to match the same rows
        s # MEASURES v AS x PATTERN ((A{1000}){1000}) DEFINE A AS v > 0 # pattern is too long
        s # MEASURES v AS x PATTERN (A{3,2}) DEFINE A AS v > 0 # wrong way round
        s # MEASURES v AS x AFTER MATCH SKIP TO A PATTERN (A B) DEFINE A AS v > 0 # first row of a match
        s # MEASURES v AS x AFTER MATCH SKIP TO B PATTERN (A B?) DEFINE B AS v > 9 # a match lacks
        s # MEASURES sum(A.v + B.v) AS x PATTERN (A B) DEFINE A AS v > 0 # of the same variable
        s # MEASURES Z.v AS x PATTERN (A) DEFINE A AS v > 0 # Table 'Z' not found
        s # MEASURES v AS x PATTERN (A) DEFINE A AS FINAL LAST(v) > 0 # FINAL only in MEASURES
        s # MEASURES v AS x PATTERN (A) DEFINE A AS v # must be a condition
        s # MEASURES v AS x PATTERN (A) DEFINE A AS v > 0, A AS v < 9 # defined twice
        s # MEASURES v AS x PATTERN (A) DEFINE A AS v > (SELECT 1) # no subquery
        s # MEASURES anomaly_score(v) AS x PATTERN (A) DEFINE A AS v > 0 # Compute it in a subquery
        s # ORDER BY v MEASURES v AS x PATTERN (A) WITHIN INTERVAL '1' HOUR DEFINE A AS v > 0 # WITHIN needs
        s # ALL ROWS PER MATCH WITH UNMATCHED ROWS PATTERN (A) DEFINE A AS v > 0 # takes no option
        s # PATTERN (A) DEFINE A AS v > 0 # Add MEASURES
        live # MEASURES v AS x PATTERN (A $) DEFINE A AS v > 0 # never ends
        live # ORDER BY v MEASURES v AS x PATTERN (A) DEFINE A AS v > 0 # one ascending time
        live # ORDER BY time MEASURES v AS x PATTERN (A) DEFINE A AS NEXT(v) > 0 # cannot run lead
        """
        .lines();
  }

  @ParameterizedTest
  @MethodSource
  void mistakes(String line) {
    String[] parts = line.split(" # ", -1);
    String from = parts[0].equals("live") ? "STREAM * FROM s" : "* FROM " + parts[0];
    assertThatThrownBy(() -> engine.run("SELECT " + from + " MATCH_RECOGNIZE (" + parts[1] + ")"))
        .isInstanceOf(TufaException.class)
        .hasMessageContaining(parts[2]);
  }

  @Test
  void aParameterMayStandBesideAnEarlierRow() throws SQLException {
    try (Connection connection = EmbeddedDriver.connect(engine.engine());
        PreparedStatement query =
            connection.prepareStatement(
                "SELECT * FROM s MATCH_RECOGNIZE (MEASURES B.v AS x PATTERN (A B) DEFINE A AS v < ?, B AS v > A.v + ?)")) {
      query.setDouble(1, 4);
      query.setDouble(2, 3);
      assertThat(Sql.lines(query.executeQuery())).containsExactly("6.0");
    }
  }

  @Test
  void inARuleWithinEndsAGreedyMatchByTheClock(@TempDir Path folder) {
    try (ClockedEngine site = new ClockedEngine(folder)) {
      site.run(
          """
          CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE);
          CREATE VIEW climbs AS SELECT * FROM s MATCH_RECOGNIZE (
            PARTITION BY k ORDER BY time MEASURES LAST(time) AS time, count(*) AS n
            PATTERN (A B+) WITHIN INTERVAL '1' MINUTE DEFINE B AS v > PREV(v));
          CREATE DETECTOR d ON climbs PARTITION BY k METRICS (n >= 3);
          INSERT INTO s VALUES ('2029-12-31 23:59:40', 'a', 1), ('2029-12-31 23:59:50', 'a', 2)""");
      site.restart();
      site.run("INSERT INTO s VALUES ('2030-01-01 00:00:00', 'a', 3)");
      site.crash();
      for (int second = 1; second <= 80; second++) {
        site.clock.addAndGet(1000);
        site.engine().catalog().store().maintain();
        if (second == 60) {
          assertThat(site.run("SELECT time FROM d")).isEmpty();
        }
      }
      assertThat(site.run("SELECT time, k FROM d")).containsExactly("2030-01-01 00:00:00.000|a");
    }
  }
}
