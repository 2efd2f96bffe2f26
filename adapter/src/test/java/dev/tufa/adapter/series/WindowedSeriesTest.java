package dev.tufa.adapter.series;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.data.Offset.offset;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The aggregates of series, where their summaries are merged, cleared and restored: in hopping
 * windows that are kept across restarts. Each is compared with a plain recomputation.
 */
class WindowedSeriesTest {
  private static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
  private static final int WINDOW = 30;
  private static final double[] ODD_VALUES = {
    0, -7.5, 1e9, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };
  private static final String QUERY =
      """
      SELECT window_end, approx_percentile(x, 0.1) AS low, approx_percentile(x, 0.9) AS high, ewma(v, 0.3) AS smooth,
        increase(v, time) AS rise, rate(v, time) AS pace, time_weighted_avg(v, time) AS held
      FROM TABLE(HOP(TABLE s, DESCRIPTOR(time), INTERVAL '10' SECOND, INTERVAL '30' SECOND)) GROUP BY window_end""";

  private record Row(int second, double counter, double reading) {}

  @Test
  void eachAgreesWithAPlainRecomputation(@TempDir Path folder) {
    Random random = new Random(20);
    List<Row> rows = new ArrayList<>();
    for (int second = 0, counter = 0;
        rows.size() < 400;
        second += 1 + random.nextInt(random.nextInt(20) == 0 ? 50 : 3)) {
      counter = random.nextInt(9) + (random.nextInt(15) == 0 ? 0 : counter);
      rows.add(
          new Row(
              second,
              counter,
              random.nextInt(8) == 0
                  ? ODD_VALUES[random.nextInt(ODD_VALUES.length)]
                  : Math.exp(random.nextGaussian() + second / 100.0)));
    }
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(
          "CREATE STREAM s (time TIMESTAMP, v DOUBLE, x DOUBLE); CREATE MATERIALIZED VIEW m AS "
              + QUERY);
      for (int from = 0; from < rows.size(); from += 80) {
        engine.run(
            rows.subList(from, from + 80).stream()
                .map(
                    row ->
                        "('%s', %s, CAST('%s' AS DOUBLE))"
                            .formatted(
                                Values.format(DataType.TIMESTAMP, START + 1000L * row.second),
                                row.counter,
                                row.reading))
                .collect(joining(", ", "INSERT INTO s VALUES ", "")));
        engine.restart();
      }
      List<String> history = engine.run(QUERY);
      history.forEach(line -> check(line.split("\\|", -1), rows));
      assertThat(engine.run("SELECT * FROM m")).isEqualTo(history.subList(0, history.size() - 3));
    }
  }

  private static void check(String[] found, List<Row> all) {
    long end = ((Long) Values.store(DataType.TIMESTAMP, found[0]) - START) / 1000;
    List<Row> rows =
        all.stream().filter(row -> row.second >= end - WINDOW && row.second < end).toList();
    double[] sorted = rows.stream().mapToDouble(Row::reading).sorted().toArray();
    assertNear(found[1], sorted[(int) (0.1 * (sorted.length - 1))], 0.001);
    assertNear(found[2], sorted[(int) (0.9 * (sorted.length - 1))], 0.001);
    assertNear(
        found[3],
        rows.stream()
            .mapToDouble(Row::counter)
            .reduce((mean, next) -> 0.7 * mean + 0.3 * next)
            .orElseThrow(),
        1e-12);

    int first = all.indexOf(rows.get(0));
    int last = first + rows.size() - 1;
    double rise = 0;
    double area = 0;
    for (int i = Math.max(1, first); i <= last; i++) {
      Row before = all.get(i - 1);
      rise += all.get(i).counter - (all.get(i).counter < before.counter ? 0 : before.counter);
      area += i == first ? 0 : before.counter * (all.get(i).second - before.second);
    }
    assertNear(found[4], rise, 0);
    assertNear(
        found[5], rise / (all.get(last).second - all.get(Math.max(0, first - 1)).second), 1e-12);
    assertNear(
        found[6],
        last == first
            ? all.get(first).counter
            : area / (all.get(last).second - all.get(first).second),
        1e-12);
  }

  private static void assertNear(String found, double expected, double share) {
    assertThat(Double.parseDouble(found))
        .isCloseTo(expected, offset(Double.isFinite(expected) ? Math.abs(expected) * share : 0));
  }
}
