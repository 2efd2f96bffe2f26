package dev.tufa.adapter.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.tufa.adapter.sql.PlainDetector.Metric;
import dev.tufa.adapter.sql.PlainDetector.Reading;
import dev.tufa.testing.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One rule gives one answer: plainly recomputed, live in any batches, and as SQL on history. */
class OneAnswerTest {
  private static final long START_MILLIS = 1_700_000_000_000L;
  private static final String STREAM = "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)";
  private static final String ANOMALIES = "SELECT unix_millis(time), k, anomaly_type FROM ";

  /** Each step in milliseconds, with what the origin is rounded down to. */
  private static final long[][] STEPS = {{1, 2}, {3, 5}, {5, 5}, {7, 10}, {10, 10}, {30, 50}};

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 25));
  }

  private static List<Reading> readings(Random random, boolean stepsBack) {
    List<String> keys = Arrays.asList("a", "b", "c", null).subList(0, random.nextInt(1, 5));
    long[] clocks = random.longs(keys.size(), START_MILLIS, START_MILLIS + 200).toArray();
    long[] gaps = {0, 0, 1, 1, 2, 3, 5, 11, 90, stepsBack ? -2 : 1, stepsBack ? -25 : 1};
    List<Reading> rows = new ArrayList<>();
    for (int i = 0; i < 250; i++) {
      int key = random.nextInt(keys.size());
      clocks[key] += gaps[random.nextInt(gaps.length)];
      rows.add(
          new Reading(
              clocks[key],
              keys.get(key),
              random.nextInt(10) == 0 ? null : random.nextInt(40) / 4.0));
    }
    return rows;
  }

  private static void insertInBatches(Sql sql, List<Reading> rows, Random random)
      throws SQLException {
    for (int from = 0; from < rows.size(); ) {
      int to = Math.min(rows.size(), from + 1 + random.nextInt(1 << random.nextInt(7)));
      sql.insert(
          "s",
          rows.subList(from, to).stream()
              .map(row -> Arrays.asList(Instant.ofEpochMilli(row.time()), row.key(), row.value()))
              .toList());
      from = to;
    }
  }

  private record Rule(long stepMillis, long alignment, int stepsPerWindow, List<Metric> metrics) {
    static Rule random(Random random) {
      long[] step = STEPS[random.nextInt(STEPS.length)];
      List<Metric> metrics = new ArrayList<>(PlainDetector.METRICS);
      Collections.shuffle(metrics, random);
      return new Rule(
          step[0], step[1], random.nextInt(1, 5), metrics.subList(0, random.nextInt(2, 7)));
    }

    String create(String name) {
      return "CREATE DETECTOR %s ON s PARTITION BY k WINDOW %d MILLISECONDS STEP %d MILLISECONDS METRICS (%s)"
          .formatted(
              name,
              stepMillis * stepsPerWindow,
              stepMillis,
              metrics.stream().map(Metric::sql).collect(joining(", ")));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aDetectorEqualsAPlainRecomputationLiveAndAsABacktest(long seed) throws SQLException {
    Random random = new Random(seed);
    List<Reading> rows = readings(random, true);
    Rule rule = Rule.random(random);
    long first = rows.get(0).time();
    PlainDetector plain =
        new PlainDetector(
            first - first % rule.alignment, rule.stepMillis, rule.stepsPerWindow, rule.metrics);
    rows.forEach(plain::add);
    try (Sql sql = Sql.inMemory()) {
      sql.run(STREAM + " WITH (lateness = 0 SECONDS)", rule.create("live"));
      insertInBatches(sql, rows, random);
      sql.run(rule.create("backtest"));
      assertIterableEquals(plain.anomalies, sql.lines(ANOMALIES + "live"), rule.create("live"));
      assertIterableEquals(sql.lines("SELECT * FROM live"), sql.lines("SELECT * FROM backtest"));
      if (rule.metrics.stream().anyMatch(metric -> metric.kind() != PlainDetector.Kind.ROW)) {
        assertThat(sql.lines("SELECT DISTINCT late_count FROM sys.detectors"))
            .containsExactly("" + plain.lateRows);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theExplainedSqlGivesTheDetectorsRowsButForOpenWindows(long seed) throws SQLException {
    Random random = new Random(~seed);
    List<Reading> rows = readings(random, false);
    Rule rule = Rule.random(random);
    try (Sql sql = Sql.inMemory()) {
      sql.run(STREAM, rule.create("found"));
      insertInBatches(sql, rows, random);
      String explained = sql.lines("EXPLAIN DETECTOR found").get(0);
      Map<String, Long> clocks = new HashMap<>();
      rows.forEach(row -> clocks.put(row.key(), row.time()));
      List<List<Object>> closed =
          sql.rows("SELECT unix_millis(time), * FROM (" + explained + ") AS explained").stream()
              .filter(row -> (Long) row.get(0) <= clocks.get((String) row.get(2)))
              .toList();
      assertThat(closed)
          .containsExactlyInAnyOrderElementsOf(sql.rows("SELECT unix_millis(time), * FROM found"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "_offset, v * 2 FROM s WHERE v > 3 AND _offset >= 0",
        "avg(v) OVER w, stddev(v) OVER w, mad(v) OVER w, min(k) OVER w, regr_slope(v, unix_millis(time)) OVER w FROM s WHERE _offset >= 0 WINDOW w AS (PARTITION BY k ORDER BY time ROWS BETWEEN 9 PRECEDING AND 1 PRECEDING)",
        "sum(v) OVER w, count(DISTINCT v) OVER w FROM s WHERE _offset >= 0 WINDOW w AS (PARTITION BY k ORDER BY time RANGE BETWEEN INTERVAL '0.020' SECOND PRECEDING AND INTERVAL '0.001' SECOND PRECEDING)",
        "last_value(v) IGNORE NULLS OVER w, count(*) FILTER (WHERE v > 5) OVER w FROM s WHERE _offset >= 0 WINDOW w AS (PARTITION BY k ORDER BY time ROWS 3 PRECEDING)",
        "time - lag(time) OVER w, outlier_window(v, 3, 0.1) OVER w, changepoint_window(v) OVER w, row_number() OVER w FROM s WHERE _offset >= 0 WINDOW w AS (PARTITION BY k ORDER BY time)",
        "time, v FROM s WHERE _offset >= 0 QUALIFY v > max(v) OVER (PARTITION BY k ORDER BY time ROWS BETWEEN 5 PRECEDING AND 1 PRECEDING)"
      })
  void aLiveQueryEqualsHistoryForAnyBatching(String query) throws SQLException {
    for (long seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      List<Reading> rows = readings(random, false);
      List<String> history;
      try (Sql sql = Sql.inMemory()) {
        sql.run(STREAM);
        insertInBatches(sql, rows, random);
        history = sql.lines("SELECT " + query);
      }
      try (Sql sql = Sql.inMemory();
          Statement statement = sql.connection().createStatement()) {
        sql.run(STREAM);
        statement.setQueryTimeout(60);
        ResultSet live = statement.executeQuery("SELECT STREAM " + query);
        List<String> seen = new ArrayList<>();
        for (int to = 10; to <= rows.size(); to += 10) {
          insertInBatches(sql, rows.subList(to - 10, to), random);
          seen.addAll(Sql.lines(live, sql.lines("SELECT " + query).size() - seen.size()));
        }
        assertThat(seen).isNotEmpty().isEqualTo(history);
      }
    }
  }
}
