package dev.tufa.adapter.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistogramQuantileTest {
  private static final LocalDateTime NOON = LocalDateTime.of(2024, 1, 1, 12, 0);

  private static String quantile(Sql sql, double q, String buckets) throws SQLException {
    return sql.text(
        "SELECT histogram_quantile(%s, le, n) FROM (VALUES %s) AS b (le, n)".formatted(q, buckets));
  }

  @Test
  void edgesHaveTheirStatedAnswers() throws SQLException {
    try (Sql sql = Sql.inMemory()) {
      assertThat(quantile(sql, 0.75, "('+Inf', 4), ('1', 2), ('2', 1), ('2.0', 3), ('x', 9)"))
          .isEqualTo("1.5");
      assertThat(quantile(sql, 0.5, "(4, 2), (CAST('Infinity' AS DOUBLE), 2)")).isEqualTo("2.0");
      assertThat(quantile(sql, 0, "('1', 0), ('2', 5), ('+Inf', 5)")).isEqualTo("1.0");
      assertThat(quantile(sql, 0.5, "('1', 0), ('+Inf', 0)")).isEqualTo("null");
      assertThat(quantile(sql, 0.5, "('1', 1), ('2', 2)")).isEqualTo("null");
      assertThat(quantile(sql, 0.5, "('+Inf', 1)")).isEqualTo("null");
      assertThatThrownBy(() -> quantile(sql, 99, "('+Inf', 1)")).hasMessageContaining("0 to 1");
    }
  }

  /** Some buckets count fewer than the one below, and some bounds are negative. */
  @Test
  void promtoolGivesTheSameQuantiles(@TempDir Path folder) throws Exception {
    Random random = new Random(22);
    List<List<Object>> rows = new ArrayList<>();
    StringBuilder test = new StringBuilder("tests:\n- interval: 1m\n  input_series:\n");
    for (int id = 0; id < 40; id++) {
      int buckets = 2 + random.nextInt(6);
      for (int i = 0, le = random.nextInt(6) - 4, n = 3; i < buckets; i++) {
        le += 1 + random.nextInt(9);
        n = Math.max(1, n + random.nextInt(12) - 2);
        String bound = i == buckets - 1 ? "+Inf" : Integer.toString(le);
        rows.add(List.of(id, bound, n));
        test.append(
            "  - {series: 'h{id=\"%s\", le=\"%s\"}', values: '%s'}\n".formatted(id, bound, n));
      }
    }
    test.append("  promql_expr_test:\n");
    try (Sql sql = Sql.inMemory()) {
      sql.run("CREATE TABLE h (id INTEGER, le VARCHAR, n INTEGER)");
      sql.insert("h", rows);
      for (double q : new double[] {0.01, 0.5, 0.9, 1}) {
        for (List<Object> row :
            sql.rows("SELECT id, histogram_quantile(" + q + ", le, n) FROM h GROUP BY id")) {
          test.append(
              "  - {expr: 'sum(abs(histogram_quantile(%s, h{id=\"%s\"}) - (%s))) < bool 1e-9', exp_samples: [{value: 1}]}\n"
                  .formatted(q, row.get(0), row.get(1)));
        }
      }
    }
    Path file = Files.writeString(folder.resolve("test.yml"), test);
    Process promtool =
        new ProcessBuilder(
                Prerequisites.program("promtool").toString(), "test", "rules", file.toString())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(promtool.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .contains("SUCCESS");
  }

  /** In minutes 3 and 4 all requests are slow. The service restarts in minute 2. */
  private static List<List<Object>> scrapes(int fromSecond, int toSecond) {
    List<List<Object>> rows = new ArrayList<>();
    for (int second = fromSecond; second < toSecond; second += 15) {
      int all = second < 150 ? second : second - 150;
      int fast = all - Math.max(0, Math.min(second, 285) - 165);
      for (String le : List.of("+Inf", "1", "9")) {
        rows.add(
            List.of(
                NOON.plusSeconds(second),
                "{\"job\":\"api\",\"le\":\"" + le + "\"}",
                le.equals("1") ? fast : all));
      }
    }
    return rows;
  }

  @Test
  void overBucketRatesItIsTheSameLiveOnHistoryAndAcrossARestart(@TempDir Path folder)
      throws SQLException {
    String query =
        " time_bucket('1 minute', time), histogram_quantile(0.5, le, per_second) FROM rates GROUP BY 1, job";
    try (Sql sql = Sql.inFolder(folder)) {
      sql.run(
          "CREATE STREAM m (time TIMESTAMP, labels VARCHAR, value DOUBLE)",
          """
          CREATE VIEW rates AS SELECT time_bucket('1 minute', time) AS time, labels->>'job' AS job,
            labels->>'le' AS le, rate(value, time) AS per_second FROM m GROUP BY 1, labels""",
          "CREATE ALERT slow ON rates PARTITION BY job WINDOW 1 MINUTE WHEN histogram_quantile(0.5, le, per_second) > 1");
      try (Statement live = sql.connection().createStatement()) {
        ResultSet rows = live.executeQuery("SELECT STREAM" + query);
        sql.insert("m", scrapes(0, 315));
        assertThat(Sql.lines(rows, 4))
            .isEqualTo(sql.lines("SELECT" + query + " ORDER BY 1 LIMIT 4"))
            .extracting(line -> line.substring(14))
            .containsExactly(
                "00:00.000, 0.5", "01:00.000, 0.5", "02:00.000, 0.5", "03:00.000, 5.0");
      }
    }
    try (Sql sql = Sql.inFolder(folder)) {
      sql.insert("m", scrapes(315, 480));
      assertThat(sql.lines("SELECT time, state FROM slow"))
          .containsExactly("2024-01-01 12:04:00.000, RAISED", "2024-01-01 12:06:00.000, CLEARED");
    }
  }
}
