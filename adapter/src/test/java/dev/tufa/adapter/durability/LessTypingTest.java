package dev.tufa.adapter.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LessTypingTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DETECTOR %s ON %s METRICS (v > prev(v))",
        "DETECTOR %s ON %s WINDOW 10 SECONDS METRICS (sum(v) > 12)",
        "ALERT %s ON %s WHEN v > 5 FOR 2 SECONDS",
        "PATTERN %s ON %s MATCH SEQ(a, b) WITHIN 5 SECONDS DEFINE a AS v > 6, b AS v < 4"
      })
  void aRuleWithWhereAndAComputedKeyIsTheRuleOnThatView(String rule) {
    Random random = new Random(3);
    try (Site site = new Site(root.resolve("data"))) {
      site.run(
          "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)",
          "CREATE VIEW w AS SELECT *, lower(k) AS line FROM s WHERE k <> 'c' AND v > 0",
          "CREATE " + rule.formatted("plain", "w PARTITION BY line"),
          "CREATE "
              + rule.formatted(
                  "brief", "s WHERE k <> 'c' AND s.v > 0 PARTITION BY lower(k) AS line"),
          "CREATE " + rule.formatted("other", "s WHERE k = 'none' PARTITION BY lower(k) AS line"));
      for (int second = 10; second < 60; second++) {
        site.add(
            "10:00:" + second,
            List.of("a", "A", "b", "c").get(random.nextInt(4)),
            random.nextInt(10));
        if (second == 30) {
          site.crash();
        }
      }
      assertThat(site.rows("SELECT * FROM brief"))
          .isNotEmpty()
          .isEqualTo(site.rows("SELECT * FROM plain"));
      assertThat(site.rows("SELECT * FROM other")).isEmpty();
      if (rule.contains("prev")) {
        String explained = site.rows("EXPLAIN DETECTOR brief").get(0);
        assertThat(site.rows(explained)).isEqualTo(site.rows("SELECT * FROM brief"));
      }
    }
  }

  @Test
  void theClausesDivideExactlyFollowChangesAndRefuseMistakes() {
    try (Site site = new Site(null)) {
      site.run(
          "CREATE STREAM s (time TIMESTAMP, k VARCHAR, bad INT, total INT, spare INT)",
          "CREATE DETECTOR d ON s WHERE bad / total > 0.1 PARTITION BY upper(k) AS k METRICS (bad > prev(bad))",
          "INSERT INTO s VALUES (TIMESTAMP '2024-03-01 10:00:00', 'a', 2, 10, 0)",
          "ALTER STREAM s DROP spare, RENAME total TO sent, RENAME TO t",
          "INSERT INTO t VALUES (TIMESTAMP '2024-03-01 10:01:00', 'A', 3, 10)");
      assertThat(site.rows("SELECT time, k FROM d")).containsExactly("10:01:00|A");
      Map.of(
              "WHERE bad", "WHERE takes a condition",
              "WHERE avg(bad) > 1", "takes a value of one row",
              "WHERE nope > 1", "column 30: Column 'nope' not found",
              "PARTITION BY lower(k)", "AS and a name for the key",
              "PARTITION BY k, lower(k) AS K", "a key already")
          .forEach(
              (clause, cause) ->
                  assertThatThrownBy(
                          () -> site.run("CREATE DETECTOR e ON t " + clause + " METRICS (bad > 1)"))
                      .hasMessageContaining(cause));
    }
  }

  @Test
  void createAsSelectMakesTheObjectWithAllItsRowsOrNotAtAll() {
    try (Site site = new Site(root.resolve("data"))) {
      site.run(
          "CREATE TABLE t AS SELECT * FROM (VALUES ('a', 1.5), ('bcd', 0)) AS v (k, x)",
          "CREATE STREAM s WITH (retention = 7 DAYS) AS SELECT TIMESTAMP '2024-03-01 10:00:00' AS time, k, x FROM t",
          "CREATE STREAM IF NOT EXISTS s AS SELECT * FROM t",
          "CREATE TABLE nothing AS SELECT * FROM t WHERE x > 9",
          "INSERT INTO s VALUES (TIMESTAMP '2024-03-01 10:01:00', 'a longer name', NULL)");
      assertThatThrownBy(
              () -> site.run("CREATE STREAM broken AS SELECT CAST(k AS INT) AS n FROM t"))
          .hasMessageContaining("'a'");
      assertThatThrownBy(() -> site.run("CREATE OR REPLACE TABLE t AS SELECT 1 AS n"))
          .hasMessageContaining("replaces no rows");
      assertThatThrownBy(() -> site.run("CREATE STREAM live AS SELECT STREAM * FROM s"))
          .hasMessageContaining("MATERIALIZED VIEW");
      site.crash();
      assertThat(site.rows("SHOW TABLES")).containsExactly("nothing|TABLE", "s|STREAM", "t|TABLE");
      assertThat(site.rows("SELECT * FROM s"))
          .containsExactly("10:00:00|a|1.5", "10:00:00|bcd|0.0", "10:01:00|a longer name|null");
      assertThat(site.rows("SHOW CREATE s").get(0)).endsWith("WITH (retention = '7 DAYS')");
    }
  }
}
