package dev.tufa.adapter.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.engine.Appender;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Segments of history, and the dates of changes, through SQL. */
class ChangeFunctionsTest {
  private static final String STREAM = "CREATE STREAM s (t TIMESTAMP, k VARCHAR, n INT, v DOUBLE)";
  private static final String W = " OVER (PARTITION BY k ORDER BY t)";

  private static void fill(ClockedEngine engine, int from, int to) {
    try (Appender rows = engine.engine().appender("s")) {
      for (int n = from; n < to; n++) {
        double noise = new SplittableRandom(n).nextGaussian();
        long time = n * 60_000L;
        rows.appendRow(
            time, "steps", n, n % 50 == 0 ? null : noise + (n >= 203 && n < 411 ? 8 : 0));
        rows.appendRow(time, "spike", n, n == 300 ? 1e9 : n == 9 ? Double.NaN : noise);
        rows.appendRow(time, "slope", n, n + noise);
        rows.appendRow(time, "louder", n, n < 333 ? noise : noise + (n % 2 == 0 ? 9 : -9));
        rows.appendRow(time, "flat", n, 0.1);
        rows.appendRow(time, "empty", n, null);
      }
    }
  }

  private static ClockedEngine filled() {
    ClockedEngine engine = new ClockedEngine(null);
    engine.run(STREAM);
    fill(engine, 0, 600);
    return engine;
  }

  private static List<String> starts(ClockedEngine engine, String value, String rows) {
    return engine.run(
        "SELECT k, part, min(n) FROM (SELECT k, n, segment_number(%s)%s AS part FROM s WHERE %s) GROUP BY k, part ORDER BY k, part"
            .formatted(value, W, rows));
  }

  @Test
  void onlyLastingChangesCutASeriesAtAnyScale() {
    try (ClockedEngine engine = filled()) {
      for (String value : List.of("v", "v * 1e200", "1e6 - v / 1000")) {
        assertThat(starts(engine, value, "true"))
            .containsExactly(
                "empty|1|0",
                "flat|1|0",
                "louder|1|0",
                "louder|2|333",
                "slope|1|0",
                "spike|1|0",
                "steps|1|0",
                "steps|2|203",
                "steps|3|411");
      }
    }
  }

  @Test
  void shortSeriesAndOtherNumbersAreCutToo() {
    try (ClockedEngine engine = filled()) {
      assertThat(starts(engine, "n", "k = 'flat' AND n < 2")).containsExactly("flat|1|0");
      assertThat(starts(engine, "CASE WHEN n < 7 THEN 1.5 ELSE 2.5 END", "k = 'flat' AND n < 15"))
          .containsExactly("flat|1|0", "flat|2|7");
      assertThat(starts(engine, "CASE WHEN mod(n, 40) < 20 THEN 1 ELSE 2 END", "k = 'flat'"))
          .hasSize(30);
    }
  }

  @Test
  void noiseThatWandersIsNoChange() {
    try (ClockedEngine engine = filled()) {
      engine.run(
          "CREATE VIEW smooth AS SELECT t, avg(v) OVER (ORDER BY t ROWS 3 PRECEDING) AS v FROM s WHERE k = 'spike' AND n > 300");
      assertThat(engine.run("SELECT DISTINCT segment_number(v) OVER (ORDER BY t) FROM smooth"))
          .containsExactly("1");
    }
  }

  @Test
  void misuseIsRefused() {
    try (ClockedEngine engine = filled()) {
      Map.of(
              "SELECT STREAM segment_number(v)" + W + " FROM s",
              "only on history",
              "SELECT segment_number(v) FROM s",
              "OVER",
              "SELECT segment_number(t)" + W + " FROM s",
              "segment_number",
              "SELECT segment_number(v) OVER (ORDER BY t ROWS 5 PRECEDING) FROM s",
              "ROW",
              "CREATE DETECTOR d ON s METRICS (segment_number(v) > 1)",
              "segment_number",
              "SELECT change_start(v, n)" + W + " FROM s",
              "a TIMESTAMP or DATE")
          .forEach(
              (sql, cause) ->
                  assertThatThrownBy(() -> engine.run(sql), sql).hasMessageContaining(cause));
    }
  }

  @Test
  void aChangeIsDatedOnTheRowThatFindsIt() {
    try (ClockedEngine engine = filled()) {
      assertThat(
              engine.run(
                  """
                  SELECT k, unix_millis(began) / 60000, found FROM (
                    SELECT k, t, change_start(v, t) OVER w AS began, is_change_point(v) OVER w AS found
                    FROM s WINDOW w AS (PARTITION BY k ORDER BY t))
                  WHERE found OR began IS NOT NULL ORDER BY 2"""))
          .containsExactly("steps|203|true", "louder|333|true", "steps|411|true");
    }
  }

  @Test
  void aRuleDatesAChangeThatBeganBeforeARestart(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(STREAM);
      engine.run(
          "CREATE ALERT a ON s PARTITION BY k WHEN unix_millis(change_start(v, t)) = 203 * 60000 WITH (snapshot_every = 6)");
      fill(engine, 0, 205);
      assertThat(engine.run("SELECT k FROM a")).isEmpty();
      engine.restart();
      fill(engine, 205, 300);
      assertThat(engine.run("SELECT k, state FROM a")).containsExactly("steps|RAISED");
    }
  }
}
