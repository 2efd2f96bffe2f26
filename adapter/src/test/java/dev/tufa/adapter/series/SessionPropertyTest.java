package dev.tufa.adapter.series;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions and the steps of counters, against a plain model: on history, live and in a rule. */
class SessionPropertyTest {
  private static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
  private static final int GAP = 5;
  private static final String SESSIONS =
      "TABLE(SESSION(TABLE %s, DESCRIPTOR(time), DESCRIPTOR(k, j), INTERVAL '" + GAP + "' SECOND))";

  private record Row(int second, String key, int value) {}

  private record Visit(List<Row> rows, Integer increase) {
    String key() {
      return rows.get(0).key;
    }

    int end() {
      return rows.get(rows.size() - 1).second + GAP;
    }

    String bounds() {
      return time(rows.get(0).second) + "|" + time(end());
    }

    String totals() {
      return "%s|%s|%d|%d|%s"
          .formatted(
              key(),
              bounds(),
              rows.size(),
              rows.stream().mapToInt(Row::value).sum(),
              increase == null ? "NULL" : increase + ".0");
    }
  }

  private static String time(int second) {
    return Values.format(DataType.TIMESTAMP, START + 1000L * second);
  }

  private static List<Visit> model(List<Row> rows) {
    List<Visit> visits = new ArrayList<>();
    for (String key : rows.stream().map(Row::key).distinct().toList()) {
      List<Row> own =
          rows.stream()
              .filter(row -> row.key.equals(key))
              .sorted(Comparator.comparingInt(Row::second))
              .toList();
      for (int from = 0, to = 1; to <= own.size(); to++) {
        if (to == own.size() || own.get(to).second - own.get(to - 1).second >= GAP) {
          Integer increase = null;
          for (int i = Math.max(from, 1); i < to; i++) {
            int rise = own.get(i).value - own.get(i - 1).value;
            increase = (increase == null ? 0 : increase) + (rise < 0 ? own.get(i).value : rise);
          }
          visits.add(new Visit(own.subList(from, to), increase));
          from = to;
        }
      }
    }
    return visits;
  }

  private static String insert(List<Row> rows) {
    return rows.stream()
        .map(row -> "('%s', '%s', 1, %d)".formatted(time(row.second), row.key, row.value))
        .collect(joining(", ", "INSERT INTO s VALUES ", ""));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void everyWayGivesTheModelsSessions(int seed, @TempDir Path folder) {
    Random random = new Random(seed);
    int disorder = seed % 2 * 7;
    List<Row> rows = new ArrayList<>();
    for (int i = 0, second = 10; i < 300; i++, second += random.nextInt(4)) {
      rows.add(
          new Row(
              second - random.nextInt(disorder + 1), "k" + random.nextInt(3), random.nextInt(50)));
    }
    String totals =
        "k, window_start, window_end, count(*) AS n, sum(v) AS total, increase(v, time) AS rise FROM "
            + SESSIONS
            + " GROUP BY k, j, window_start, window_end";
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(
          """
          CREATE STREAM s (time TIMESTAMP, k VARCHAR, j INTEGER, v INTEGER) WITH (lateness = %d SECONDS);
          CREATE VIEW replay AS SELECT time, k, j, v FROM s WHERE _offset >= 0;
          CREATE DETECTOR d ON s PARTITION BY k, j WINDOW SESSION %d SECONDS METRICS (count(*) > 1 AND increase(v, time) > 20)"""
              .formatted(disorder, GAP));
      for (int from = 0, to; from < rows.size(); from = to) {
        to = Math.min(rows.size(), from + 1 + random.nextInt(40));
        engine.run(insert(rows.subList(from, to)));
        if (random.nextInt(6) == 0) {
          engine.crash();
        }
      }
      List<Visit> visits = model(rows);
      assertThat(engine.run("SELECT " + totals.formatted("s")))
          .containsExactlyInAnyOrderElementsOf(visits.stream().map(Visit::totals).toList());

      // A key's session has closed once it has a row that is later than its end by the lateness.
      List<Visit> closed =
          visits.stream()
              .filter(
                  visit ->
                      rows.stream()
                          .anyMatch(
                              row ->
                                  row.key.equals(visit.key())
                                      && row.second >= visit.end() + disorder))
              .toList();
      assertThat(
              engine.run("SELECT STREAM " + totals.formatted("replay") + " LIMIT " + closed.size()))
          .containsExactlyInAnyOrderElementsOf(closed.stream().map(Visit::totals).toList());
      List<String> closedRows =
          closed.stream()
              .flatMap(
                  visit ->
                      visit.rows.stream()
                          .map(row -> row.key + "|" + row.value + "|" + visit.bounds()))
              .toList();
      assertThat(
              engine.run(
                  "SELECT STREAM k, v, window_start, window_end FROM "
                      + SESSIONS.formatted("replay")
                      + " LIMIT "
                      + closedRows.size()))
          .containsExactlyInAnyOrderElementsOf(closedRows);
      assertThat(engine.run("SELECT k, time FROM d"))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              closed.stream()
                  .filter(visit -> visit.rows.size() > 1 && visit.increase > 20)
                  .map(visit -> visit.key() + "|" + time(visit.end()))
                  .toList());
    }
  }

  @Test
  void theSessionOfAKeyThatStopsClosesByTheClock(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(
          """
          CREATE STREAM s (time TIMESTAMP, v DOUBLE);
          CREATE DETECTOR d ON s WINDOW SESSION 1 MINUTE METRICS (approx_percentile(v, 1) = 3 AND ewma(sum(v), 0.5) = 4);
          INSERT INTO s VALUES ('2029-12-31 23:59:50', 1), ('2030-01-01 00:00:00', 3)""");
      engine.restart();
      for (int second = 1; second <= 100; second++) {
        engine.clock.addAndGet(1000);
        engine.engine().catalog().store().maintain();
        if (second == 80) {
          assertThat(engine.run("SELECT time FROM d")).isEmpty();
        }
      }
      assertThat(engine.run("SELECT time FROM d")).containsExactly("2030-01-01 00:01:00.000");
    }
  }
}
