package dev.tufa.adapter.rule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two inputs arrive interleaved at random, with restarts and crashes between, and every rule on
 * them gives what its query does on history. Even seeds send old rows, which may be any way apart.
 * Odd seeds send live ones, each within a second of its date. {@code -Dseeds} runs more.
 */
class SeveralStreamsPropertyTest {
  private static final int ROWS = 120;
  private static final long DAY = 86_400_000;
  private static final String COLUMNS = "SELECT a.t, a.k, a.n, b.n AS m FROM a ";
  private static final Map<String, String> VIEWS = views();

  @TempDir Path folder;

  private static Map<String, String> views() {
    Map<String, String> views = new LinkedHashMap<>();
    views.put("latest", COLUMNS + "ASOF JOIN b ON a.k = b.k AND a.t >= b.t");
    views.put("earlier", COLUMNS + "ASOF LEFT JOIN b ON a.k = b.k AND a.t > b.t AND b.n % 3 > 0");
    views.put("anyone", COLUMNS + "ASOF LEFT JOIN b ON a.t >= b.t");
    views.put(
        "nearby",
        COLUMNS
            + ", b WHERE a.k = b.k AND b.t BETWEEN a.t - INTERVAL '2' SECOND AND a.t + INTERVAL '1' SECOND");
    views.put(
        "answered",
        COLUMNS
            + "LEFT JOIN b ON a.k = b.k AND b.t > a.t AND b.t - a.t <= INTERVAL '3' SECOND AND (a.n + b.n) % 2 = 0");
    views.put("together", "SELECT t, k, n, 0 AS m FROM a UNION ALL SELECT t, k, n, 1 FROM b");
    views.put(
        "chained",
        "SELECT u.t, u.k, u.n, b.n AS m FROM together u ASOF JOIN b ON u.k = b.k AND u.t > b.t");
    return views;
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 4));
  }

  private record Row(long time, String text) {}

  @ParameterizedTest
  @MethodSource("seeds")
  void everyRuleGivesTheAnswerOfHistory(int seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    boolean isLive = seed % 2 == 1;
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      long start = engine.clock.get() - (isLive ? 0 : 9 * DAY);
      engine.run(
          "CREATE STREAM a (t TIMESTAMP, k VARCHAR, n INTEGER); CREATE STREAM b (t TIMESTAMP, k VARCHAR, n BIGINT)");
      VIEWS.forEach((name, query) -> engine.run("CREATE VIEW " + name + " AS " + query));
      createRules(engine, "early");

      List<List<Row>> inputs =
          List.of(rows(start, "only a", random), rows(start, "only b", random));
      while (inputs.stream().anyMatch(rows -> !rows.isEmpty())) {
        sendSome(engine, inputs, isLive, random);
        if (random.nextInt(16) == 0) {
          engine.restart();
        } else if (random.nextInt(16) == 0) {
          engine.crash();
        }
      }
      createRules(engine, "late");
      finish(engine, start, isLive);

      assertThat(engine.run("SELECT * FROM sys.late_rows")).isEmpty();
      String before = " WHERE t < " + literal(start + 600_000);
      for (String view : VIEWS.keySet()) {
        String sorted = before + " ORDER BY 1, 2, 3, 4";
        List<String> rows = engine.run("SELECT * FROM " + view + sorted);
        assertThat(rows).as(view).hasSizeGreaterThan(10);
        for (String when : List.of("early", "late")) {
          assertThat(engine.run("SELECT * FROM " + view + "_rows_" + when + sorted))
              .as(view + " " + when)
              .containsExactlyElementsOf(rows);
          for (String rule : List.of(view + "_keyed_" + when, view + "_whole_" + when)) {
            String sql = engine.run("EXPLAIN DETECTOR " + rule).get(0);
            String shown = "SELECT t, details FROM %s" + before + " ORDER BY 1, 2";
            assertThat(engine.run(shown.formatted(rule)))
                .as(rule)
                .isNotEmpty()
                .containsExactlyElementsOf(engine.run(shown.formatted("(" + sql + ")")));
          }
        }
      }
    }
  }

  private static void createRules(ClockedEngine engine, String when) {
    for (String view : VIEWS.keySet()) {
      engine.run(
          """
          CREATE MATERIALIZED VIEW %1$s_rows_%2$s WITH (snapshot_every = 40) AS SELECT * FROM %1$s;
          CREATE DETECTOR %1$s_keyed_%2$s ON %1$s PARTITION BY k WINDOW 5 SECONDS
            METRICS (sum(n) + count(m) + sum(coalesce(m, 0)) > 0);
          CREATE DETECTOR %1$s_whole_%2$s ON %1$s WINDOW 5 SECONDS METRICS (sum(n) + count(m) > 0)
          """
              .formatted(view, when));
    }
  }

  /** In order of time, with ties, on skewed keys, one of which the other input lacks. */
  private static List<Row> rows(long start, String ownKey, Random random) {
    List<Row> rows = new ArrayList<>();
    for (long n = 1, time = start; n <= ROWS; n++, time += 250L * random.nextInt(4)) {
      int key = random.nextInt(1 + random.nextInt(6));
      String name = key == 4 ? "NULL" : key == 3 ? "'" + ownKey + "'" : "'k" + key + "'";
      rows.add(new Row(time, "(%s, %s, %d)".formatted(literal(time), name, n)));
    }
    return rows;
  }

  private static void sendSome(
      ClockedEngine engine, List<List<Row>> inputs, boolean isLive, Random random) {
    int input = random.nextInt(2);
    List<Row> rows = inputs.get(input);
    int count = Math.min(rows.size(), 1 + random.nextInt(25));
    if (isLive) {
      long oldest = inputs.stream().flatMap(List::stream).mapToLong(Row::time).min().orElseThrow();
      engine.clock.accumulateAndGet(oldest + random.nextInt(1000), Math::max);
      count = (int) rows.stream().filter(row -> row.time <= engine.clock.get()).count();
    } else {
      engine.clock.addAndGet(random.nextInt(4) * 900L);
    }
    List<Row> some = rows.subList(0, count);
    if (!some.isEmpty()) {
      engine.run(
          "INSERT INTO %s VALUES %s"
              .formatted(
                  input == 0 ? "a" : "b",
                  String.join(", ", some.stream().map(Row::text).toList())));
      some.clear();
    }
    engine.engine().catalog().store().runTimers();
  }

  /** Live rows need only time. Old windows need a later row of each key. */
  private static void finish(ClockedEngine engine, long start, boolean isLive) {
    for (int minute = 10; !isLive && minute < 14; minute++) {
      for (String input : List.of("a", "b")) {
        engine.run(
            "INSERT INTO %s SELECT DISTINCT %s, k, 1 FROM together"
                .formatted(input, literal(start + (minute + 1) * 60_000L)));
      }
    }
    for (int round = 0; round < 8; round++) {
      engine.clock.addAndGet(round < 5 ? 2000 : 40_000);
      engine.engine().catalog().store().runTimers();
    }
  }

  private static String literal(long millis) {
    return "TIMESTAMP '" + Values.format(DataType.TIMESTAMP, millis) + "'";
  }
}
