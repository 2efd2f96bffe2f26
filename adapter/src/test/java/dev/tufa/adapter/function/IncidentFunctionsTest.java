package dev.tufa.adapter.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.engine.Appender;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Incidents, their kinds, and scores of many columns, through SQL. */
class IncidentFunctionsTest {
  private static final int ROWS = 1200;
  private static final String STREAM =
      """
      CREATE STREAM s (t TIMESTAMP, k VARCHAR, n INT, p99 DOUBLE, requests INT, cpu DOUBLE,
        memory DECIMAL(9, 1), spare DOUBLE)""";
  private static final String COLUMNS = "ARRAY[requests, cpu, memory, spare]";
  private static final String W = " OVER (PARTITION BY k ORDER BY t)";

  /**
   * A row a minute for two keys. For 'a', p99 is high from row 600 to 640, and cpu stops following
   * the load from 900 to 1000.
   */
  private static void fill(ClockedEngine engine, int from, int to) {
    try (Appender rows = engine.engine().appender("s")) {
      for (int n = from; n < to; n++) {
        for (String key : List.of("a", "b")) {
          SplittableRandom noise = new SplittableRandom(n * 31L + key.hashCode());
          boolean isDown = key.equals("a") && n >= 600 && n < 640;
          double load = Math.sin(n * Math.PI / 100);
          double felt = key.equals("a") && n / 100 == 9 ? -load : load;
          rows.appendRow(
              n * 60_000L,
              key,
              n,
              isDown ? noise.nextDouble(394, 1010) : noise.nextGaussian(153, 12),
              (int) noise.nextGaussian(1000 + 500 * load, 20),
              n % 7 == 0 ? null : noise.nextGaussian(50 + 30 * felt, 1),
              Math.round(noise.nextGaussian(400 + 100 * load, 4)),
              null);
        }
      }
    }
  }

  private static ClockedEngine filled() {
    ClockedEngine engine = new ClockedEngine(null);
    engine.run(STREAM);
    fill(engine, 0, ROWS);
    return engine;
  }

  private static List<String> transitions(ClockedEngine engine, String alert) {
    return engine.run(
        "SELECT s.k, n, state FROM %s AS r JOIN s ON s.t = r.t AND s.k = r.k ORDER BY n"
            .formatted(alert));
  }

  @Test
  void anIncidentLastsAsLongAsItsOutageAndHasAKind() {
    try (ClockedEngine engine = filled()) {
      assertThat(
              engine.run(
                  """
                  SELECT k, kind, min(n), max(n), count(*) FILTER (WHERE held) FROM (
                    SELECT k, n, in_incident(p99, t, 1, 'up') OVER w AS held,
                      anomaly_kind(p99, t, 1, 'up') OVER w AS kind
                    FROM s WINDOW w AS (PARTITION BY k ORDER BY t))
                  WHERE held OR kind IS NOT NULL GROUP BY k, kind ORDER BY 3"""))
          .containsExactly("a|spike|600|602|3", "a|shift|603|642|40");
    }
  }

  @Test
  void anAlertOnAnAnomalyHoldsAcrossARestartUnlessToldHowToClear(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(STREAM);
      String alert = "CREATE ALERT %s ON s PARTITION BY k %s WITH (snapshot_every = 50)";
      String odd = "is_anomaly(p99, t, 1, 'up')";
      Map.of(
              "held", "WHEN " + odd,
              "patient", "WHEN " + odd + " FOR 10 MINUTES",
              "told", "WHEN " + odd + " CLEAR WHEN n = 700",
              "by_window", "WINDOW 5 MINUTES WHEN is_anomaly(avg(p99))",
              "counted", "WINDOW 1 HOUR WHEN sum(" + odd + ") > 20")
          .forEach((name, rule) -> engine.run(alert.formatted(name, rule)));
      fill(engine, 0, 620);
      assertThat(engine.run("SELECT details FROM sys.open_alerts WHERE name = 'held'"))
          .singleElement()
          .asString()
          .contains("\"is_anomaly(p99, t, 1, 'up')\":true");
      engine.restart();
      fill(engine, 620, ROWS);
      assertThat(transitions(engine, "held")).containsExactly("a|600|RAISED", "a|643|CLEARED");
      assertThat(transitions(engine, "patient")).containsExactly("a|610|RAISED", "a|643|CLEARED");
      assertThat(transitions(engine, "told")).containsExactly("a|600|RAISED", "a|700|CLEARED");
      assertThat(transitions(engine, "by_window")).containsExactly("a|605|RAISED", "a|660|CLEARED");
      assertThat(transitions(engine, "counted")).isEmpty();
    }
  }

  @Test
  void anArrayShowsWhatNoColumnDoes() {
    try (ClockedEngine engine = filled()) {
      assertThat(engine.run("SELECT n FROM s QUALIFY is_anomaly(cpu, t)" + W + " AND n > 300"))
          .isEmpty();
      assertThat(
              engine.run(
                  """
                  SELECT k, kind, shares[2] > 0.5, shares[4], cardinality(shares) FROM (
                    SELECT k, n, anomaly_kind(%1$s, t) OVER w AS kind,
                      anomaly_causes(%1$s, t) OVER w AS shares, is_anomaly(%1$s, t) OVER w AS odd
                    FROM s WINDOW w AS (PARTITION BY k ORDER BY t))
                  WHERE n = 950 AND odd"""
                      .formatted(COLUMNS)))
          .containsExactly("a|broken relation|true|0.0|4");
    }
  }

  @Test
  void rulesOnAnArrayAgreeWithTheQueryAcrossARestartAndNameTheCause(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(STREAM);
      String odd = "is_anomaly(" + COLUMNS + ", t)";
      engine.run("CREATE DETECTOR d ON s PARTITION BY k METRICS (" + odd + ")");
      engine.run("CREATE ALERT broken ON s PARTITION BY k WHEN " + odd + " FOR 20 MINUTES");
      fill(engine, 0, 940);
      assertThat(engine.run("SELECT JSON_VALUE(details, '$.causes') FROM broken"))
          .singleElement()
          .asString()
          .matches("cpu \\d\\d%.*");
      engine.restart();
      fill(engine, 940, ROWS);
      assertThat(engine.run("SELECT t, k FROM d"))
          .hasSizeGreaterThan(30)
          .isEqualTo(engine.run("SELECT t, k FROM s QUALIFY " + odd + W + " ORDER BY t"));
      assertThat(transitions(engine, "broken"))
          .satisfiesExactly(
              raised -> assertThat(raised).matches("a\\|9[23]\\d\\|RAISED"),
              cleared -> assertThat(cleared).matches("a\\|10[01]\\d\\|CLEARED"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALERT r ON s PARTITION BY k WHEN is_anomaly(ARRAY[requests / 60, CPU, memory], t)",
        "ALERT r ON s PARTITION BY k WINDOW 2 MINUTES WHEN is_anomaly(ARRAY[sum(requests), avg(cpu)])",
        "DETECTOR r ON packed PARTITION BY k METRICS (anomaly_score(v, t) > 0.6)",
        "DETECTOR r ON s METRICS (k = 'a' AND is_anomaly(ARRAY[cpu, memory]) AND NOT in_incident(ARRAY[p99, n]))"
      })
  void explainCreateGivesTheRowsOfARuleOnAnArray(String rule) {
    try (ClockedEngine engine = filled()) {
      engine.run("CREATE VIEW packed AS SELECT t, k, ARRAY[requests, cpu] AS v FROM s");
      List<String> previewed = engine.run(engine.run("EXPLAIN CREATE " + rule).get(0));
      assertThat(engine.run("CREATE " + rule + "; SELECT * FROM r"))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(previewed)
          .allMatch(row -> row.matches(".*\"causes\":\"[^\"]+ \\d+%.*"));
    }
  }

  @Test
  void seasonsFollowTheZoneOfARuleOrOfTheCall() {
    try (ClockedEngine engine = new ClockedEngine(null)) {
      engine.run("CREATE STREAM office (t TIMESTAMP, watts DOUBLE)");
      ZonedDateTime start = ZonedDateTime.parse("2024-03-04T00:00+01:00[Europe/Berlin]");
      try (Appender rows = engine.engine().appender("office")) {
        SplittableRandom noise = new SplittableRandom(1);
        for (int n = 0; n < 96 * 35; n++) {
          ZonedDateTime at = start.plusMinutes(15L * n);
          rows.appendRow(
              at.toInstant().toEpochMilli(),
              noise.nextGaussian() + (at.getHour() / 8 == 1 ? 30 : 0));
        }
      }
      String zone = " WITH (time_zone = 'Europe/Berlin')";
      String late = " WHERE t > TIMESTAMP '2024-03-30 00:00:00'";
      engine.run("CREATE ALERT utc ON office WHEN is_anomaly(watts, t)");
      assertThat(engine.run("SELECT * FROM utc" + late)).isNotEmpty();
      for (String rule :
          List.of(
              "ALERT r ON office WHEN is_anomaly(watts, t, 1, 'both')" + zone,
              "ALERT r ON office WINDOW 15 MINUTES WHEN is_anomaly(avg(watts), max(t))" + zone,
              "DETECTOR r ON office METRICS (watts > upper_bound(watts, t) + 5)" + zone,
              "DETECTOR r ON office METRICS (is_anomaly(watts, t, 'Europe/Berlin'))")) {
        engine.run("CREATE " + rule);
        assertThat(engine.run("SELECT * FROM r")).as(rule).isNotEmpty();
        assertThat(engine.run("SELECT * FROM r" + late)).as(rule).isEmpty();
        engine.run("DROP " + rule.substring(0, rule.indexOf(" ON")));
      }
      assertThatThrownBy(() -> engine.run("CREATE ALERT r ON office WHEN is_anomaly(watts)" + zone))
          .hasMessageContaining("time_zone needs a WINDOW, or an anomaly score");
    }
  }

  @Test
  void sharesArePutInWords() {
    try (ClockedEngine engine = new ClockedEngine(null)) {
      assertThat(
              engine.run(
                  """
                  SELECT leading_causes(ARRAY[0.2, 0.05, 0.75], ARRAY['a', 'b', 'load']),
                    leading_causes(ARRAY[0.0, 1.0]), leading_causes(NULL) IS NULL"""))
          .containsExactly("load 75%, a 20%|[2] 100%|true");
      assertThatThrownBy(() -> engine.run("SELECT leading_causes(ARRAY[1.0], ARRAY['a', 'b'])"))
          .hasMessageContaining("1 shares and 2 names");
    }
  }

  @Test
  void badArgumentsAreRefusedByName() {
    try (ClockedEngine engine = filled()) {
      Map.of(
              "anomaly_causes(cpu, t)", "ARRAY[cpu, memory]",
              "is_anomaly(ARRAY[k, k], t)", "an array of numbers",
              "expected_value(ARRAY[cpu, p99], t)", "a number, not",
              "is_anomaly(ARRAY[cpu, p99], t, 1, 'up', 5)", "min_deviation",
              "is_anomaly(CASE WHEN n < 50 THEN ARRAY[cpu, p99] ELSE ARRAY[p99] END)", "had 2",
              "is_anomaly(cpu, t, 'Europe/Nowhere')", "'Europe/Nowhere'",
              "is_anomaly(cpu, t, 1, 'Europe/Nowhere')", "a zone",
              "is_anomaly(cpu, t, 1, 'up', 0, 5)", "a zone",
              "is_anomaly(cpu, 'Europe/Berlin')", "a TIMESTAMP or DATE")
          .forEach(
              (call, words) ->
                  assertThatThrownBy(() -> engine.run("SELECT " + call + W + " FROM s"), call)
                      .hasMessageContaining(words));
    }
  }
}
