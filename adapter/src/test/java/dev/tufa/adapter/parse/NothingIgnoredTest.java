package dev.tufa.adapter.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What parses, and would then be dropped or misread, is refused, unless it is stored already. */
class NothingIgnoredTest {
  private static final String SET_UP =
      """
      CREATE STREAM s (time TIMESTAMP, k VARCHAR, v INT, d DATE);
      CREATE TABLE t (k VARCHAR, h INT);
      INSERT INTO s VALUES ('2024-07-10 03:30:00', 'a', 1, '2024-01-01');
      """;

  /** Each line is a query, and then a part of its error. */
  private static final String QUERIES =
      """
      SELECT 7 // 2 # no //
      SELECT v ^ 2 FROM s # power(x, y)
      SELECT 0x1F # not a number
      SELECT 1_000 # not a number
      SELECT d + 1 MONTH FROM s # INTERVAL '1' MONTH
      SELECT v ISNULL FROM s # IS NULL
      SELECT /*+ fast */ v FROM s # no hints
      SELECT v FROM s ANTI JOIN t USING (k) # no ANTI JOIN
      SELECT v FROM s TABLESAMPLE SUBSTITUTE('x') # no named samples
      SELECT v FROM s LIMIT 1.5 # whole number
      SELECT v FROM s LIMIT 1, 2 OFFSET 0 # given twice
      SELECT v FROM s ORDER BY 'v' DESC # sorts nothing
      SELECT count(*) FROM s GROUP BY 'k' # groups nothing
      SELECT sum(v) OVER (ROWS 2 PRECEDING DISALLOW PARTIAL) FROM s # DISALLOW PARTIAL
      SELECT ntile(2) OVER (ORDER BY v ROWS CURRENT ROW) FROM s # Leave out the frame
      SELECT CAST(v AS VARCHAR FORMAT '999.00') FROM s # FORMAT is for dates
      SELECT json_value(k, '$.a' PASSING 1 AS x) FROM s # PASSING
      SELECT json_array('[1]' FORMAT JSON ENCODING UTF16) # ENCODING
      """;

  private static final String STATEMENTS =
      """
      UPSERT INTO t VALUES ('a', 1) # UPSERT
      SELECT count(*) FROM s GROUP BY SESSION(time, INTERVAL '1' SECOND, TIME '00:00:01') # only a gap
      SELECT * FROM t EXTEND (z INT) # cannot add columns
      SELECT round(v, digits => 1) FROM s # without names
      SELECT string_agg(k SEPARATOR '-') FROM s # no SEPARATOR
      SELECT extract(WEEK(SUNDAY) FROM d) FROM s # ISO weeks
      SELECT floor(d TO DOW) FROM s # no length of time
      SELECT INTERVAL '1' MONTH * 1.5 # no whole number
      SELECT substring(k, 1e0) FROM s # CAST its arguments
      SELECT trunc(DISTINCT v) FROM s # DISTINCT
      SELECT v FROM s UNION ALL SELECT STREAM v FROM s # after the first SELECT
      SELECT STREAM v FROM (SELECT v FROM s ORDER BY v) # cannot run ORDER BY
      SELECT sum(v) OVER (w ORDER BY k) FROM s WINDOW w AS (ORDER BY v) # builds on w
      SELECT sum(v) OVER w FROM s WINDOW w AS (u), u AS (w) # builds on itself
      INSERT INTO t (other.k) VALUES ('a') # not a column of t
      UPDATE t AS u SET s.h = 1 # not a column of u
      CREATE OR REPLACE STREAM IF NOT EXISTS x (a INT) # not both
      CREATE OR REPLACE STREAM s (time TIMESTAMP, k VARCHAR, v SMALLINT, d DATE) # from INTEGER to SMALLINT
      CREATE OR REPLACE STREAM s (time TIMESTAMP, k VARCHAR, v INT) WITH (lateness = 1 SECOND) # has the column d
      CREATE STREAM x (a TIMESTAMP(6)) # holds milliseconds
      CREATE STREAM x (a TIME(0)) # Write TIME
      CREATE STREAM x (a TIME WITH LOCAL TIME ZONE) # no zone
      CREATE TABLE x (a DECIMAL(50, 2)) # 38 digits
      CREATE TABLE x (a VARBINARY(4)) # no set length
      CREATE TABLE x (a INT MULTISET) # Write ARRAY
      CREATE TABLE x (a VARCHAR CHARACTER SET LATIN1) # Unicode
      CREATE TABLE x (a ROW(b INT NOT NULL)) # may always be NULL
      CREATE TABLE x (a INT NOT NULL NULL) # found 'NULL'
      CREATE STREAM x (a INT) WITH (idle_timeout = 5 SECONDS) # needs a TIMESTAMP
      CREATE STREAM x (a INT) WITH (retention = never '1 DAY') # found quoted text
      CREATE VIEW x AS SELECT STREAM v FROM s ORDER BY v # cannot run ORDER BY
      CREATE DETECTOR x ON s WINDOW 1 HOUR METRICS (first(v, 2) > 1) # the time to go by
      CREATE DETECTOR x ON s WINDOW 1 HOUR METRICS (sum(v) > 1) WITH (offset = 1 MINUTE, round_time = false) # round_time
      CREATE DETECTOR x ON s WINDOW 1 HOUR METRICS (sum(v) > 1) WITH (offset = 1 MINUTE, origin = '2024-01-01') # with origin
      CREATE ALERT x ON s WINDOW 5 MINUTES WHEN v > 90 # WINDOW is for aggregates
      CREATE ALERT x ON s WINDOW 5 MINUTES WHEN avg(v) OVER (ROWS 2 PRECEDING) > 1 # WINDOW is for aggregates
      CREATE DETECTOR x ON s METRICS (mavg(DISTINCT v, 3) > 1) # no DISTINCT
      CREATE DETECTOR x ON s METRICS (mavg(v, 3) OVER (ROWS 5 PRECEDING) > 1) # its own frame
      CREATE PATTERN x ON s MATCH a WITHIN 1 HOUR DEFINE a AS v > 1 AT LEAST 0.5 # needs PROBABILITY
      CREATE PATTERN x ON s MATCH a WITHIN 1 HOUR DEFINE a AS v > 1 WITH (time_zone = 'Asia/Tokyo') # is for DURING
      """;

  private static Stream<String[]> cases(String text) {
    return text.lines().map(line -> line.split(" # ", -1));
  }

  @Test
  void eachIsRefusedWithItsReason(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(SET_UP);
      cases(QUERIES + STATEMENTS)
          .forEach(
              each ->
                  assertThatThrownBy(() -> engine.run(each[0]), each[0])
                      .hasMessageContaining(each[1]));
      assertThat(engine.run("SELECT 'all' AS k, sum(v) FROM s GROUP BY 'all'"))
          .containsExactly("all|1");
      assertThat(engine.run("SELECT d + INTERVAL -1 DAY, d - INTERVAL 1 DAY FROM s"))
          .containsExactly("2023-12-31|2023-12-31");
    }
  }

  @Test
  void aStoredViewStillOpens(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(SET_UP);
      List<String> queries = cases(QUERIES).map(each -> each[0]).toList();
      for (int i = 0; i < queries.size(); i++) {
        store(engine, "VIEW", "v" + i, "AS " + queries.get(i), null);
      }
      engine.restart();
      for (int i = 0; i < queries.size(); i++) {
        assertThat(engine.run("DESCRIBE v" + i)).hasSize(1);
      }
      assertThat(engine.run("SELECT * FROM v0")).containsExactly("7");
    }
  }

  @Test
  void aStoredRuleKeepsTheGridOfItsSnapshots(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      String rule = "ON s WINDOW 1 HOUR METRICS (sum(v) > 0) WITH (time_zone = 'Asia/Kolkata')";
      engine.run(SET_UP + "CREATE DETECTOR fresh " + rule);
      CatalogScope scope = engine.engine().catalog().scope();
      store(
          engine,
          "DETECTOR",
          "stored",
          rule + " // hourly",
          LogSpec.derived(
              scope.relation("fresh").schema(), 0, ((StreamRelation) scope.relation("s")).log()));
      engine.restart();
      engine.run("INSERT INTO s (time, v) VALUES ('2024-07-10 04:40:00', 1)");
      assertThat(engine.run("SELECT time FROM stored")).containsExactly("2024-07-10 04:00:00.000");
      assertThat(engine.run("SELECT time FROM fresh")).containsExactly("2024-07-10 04:30:00.000");
    }
  }

  private static void store(
      ClockedEngine engine, String kind, String name, String rest, @Nullable LogSpec log) {
    String ddl = "CREATE " + kind + " " + name + " " + rest;
    engine.engine().catalog().store().put(null, new Definition(kind, name, ddl, Map.of()), log);
  }
}
