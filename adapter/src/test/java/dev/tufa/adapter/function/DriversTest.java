package dev.tufa.adapter.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.engine.Appender;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The DRIVERS table function. */
class DriversTest {
  private static final ClockedEngine ENGINE = new ClockedEngine(null);
  private static final String COLUMNS = "DESCRIPTOR(region, version, os, id)";

  /** Version 2 fails in 'eu', and less often so does the system 'old' anywhere. */
  @BeforeAll
  static void fill() {
    ENGINE.run(
        "CREATE STREAM s (t TIMESTAMP, id INT, region VARCHAR, version INT, os VARCHAR, bad BOOLEAN, chance BOOLEAN)");
    SplittableRandom random = new SplittableRandom(1);
    try (Appender rows = ENGINE.engine().appender("s")) {
      for (int id = 0; id < 6000; id++) {
        String region = List.of("eu", "us", "asia").get(random.nextInt(3));
        int version = random.nextInt(4);
        String os = id % 7 == 0 ? null : List.of("old", "a", "b", "c", "d").get(random.nextInt(5));
        double risk = region.equals("eu") && version == 2 ? 0.6 : "old".equals(os) ? 0.15 : 0.01;
        Boolean bad = id % 11 == 0 ? null : random.nextDouble() < risk;
        rows.appendRow(id * 1000L, id, region, version, os, bad, random.nextInt(20) == 0);
      }
    }
  }

  @AfterAll
  static void close() {
    ENGINE.close();
  }

  private static String drivers(String input, String flag) {
    return " FROM TABLE(DRIVERS(%s, DESCRIPTOR(%s), %s))".formatted(input, flag, COLUMNS);
  }

  @Test
  void eachCauseIsListedOnceStrongestFirst() {
    String values =
        "SELECT coalesce(region, '*'), coalesce(version, -1), coalesce(os, '*'), id IS NULL";
    for (String sql :
        List.of(
            values + drivers("TABLE s", "bad"),
            values + drivers("TABLE s", "BAD") + " AS x ORDER BY x.support DESC",
            values + drivers("(SELECT *, CASE WHEN bad THEN 1 ELSE 0 END AS n FROM s)", "n"),
            "WITH w AS (SELECT * FROM s WHERE id > 9) " + values + drivers("TABLE w", "bad"))) {
      assertThat(ENGINE.run(sql)).as(sql).containsExactly("eu|2|*|true", "*|-1|old|true");
    }
  }

  @Test
  void theMeasuresAreThoseOfAllRowsWithAFlag() {
    assertThat(
            ENGINE.run(
                "SELECT flagged_rows, total_rows, round(support, 6), round(risk_ratio, 6)"
                    + drivers("TABLE s", "bad")
                    + " WHERE os = 'old'"))
        .isEqualTo(
            ENGINE.run(
                """
                SELECT f, n, round(1e0 * f / all_f, 6), round(1e0 * f / n / (all_f - f) * (all_n - n), 6)
                FROM (SELECT count(*) FILTER (WHERE bad AND os = 'old') AS f, count(bad) FILTER (WHERE os = 'old') AS n,
                  count(*) FILTER (WHERE bad) AS all_f, count(bad) AS all_n FROM s)"""));
  }

  @Test
  void chanceAndSamenessHaveNoDrivers() {
    assertThat(ENGINE.run("SELECT *" + drivers("TABLE s", "chance"))).isEmpty();
    for (String rows : List.of("bad", "NOT bad", "id < 0")) {
      assertThat(ENGINE.run("SELECT *" + drivers("(SELECT * FROM s WHERE " + rows + ")", "bad")))
          .isEmpty();
    }
  }

  @Test
  void aSmallTableWithOneCauseHasAnInfiniteRiskRatio() {
    assertThat(
            ENGINE.run(
                """
                SELECT * FROM TABLE(DRIVERS((SELECT id < 3 AS f, id / 3 AS "the value" FROM s WHERE id < 9),
                  DESCRIPTOR(f), DESCRIPTOR("the value")))"""))
        .containsExactly("0|1.0|Infinity|3|3");
  }

  @Test
  void misuseIsRefused() {
    Map.of(
            "SELECT *" + drivers("TABLE s", "nothing"),
            "nothing",
            "SELECT *" + drivers("TABLE s", "bad, chance"),
            "DESCRIPTOR(flag)",
            "SELECT *" + drivers("1", "bad"),
            "TABLE name",
            "SELECT * FROM TABLE(DRIVERS(TABLE s, DESCRIPTOR(bad), DESCRIPTOR(os, OS)))",
            "two columns",
            "SELECT STREAM *" + drivers("TABLE s", "bad"),
            "STREAM")
        .forEach(
            (sql, cause) ->
                assertThatThrownBy(() -> ENGINE.run(sql), sql).hasMessageContaining(cause));
  }
}
