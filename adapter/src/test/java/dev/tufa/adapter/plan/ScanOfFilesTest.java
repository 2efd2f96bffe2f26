package dev.tufa.adapter.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.testing.Sql;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Column files give the rows that memory gives, in the same order, whatever a scan skips. */
class ScanOfFilesTest {
  private static final long START = 1_700_000_000_000L;
  private static final Pattern PARAMETER = Pattern.compile(":([a-z]+)");
  private static final double[] ODD = {Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY, 1e300, 50};

  private static final List<String> FILTERS =
      List.of(
          "true",
          "host = :host",
          "host = 'h1' AND time >= :time AND time < :time + INTERVAL '1' HOUR",
          "host IN ('h0', 'h10', 'h3', 'none') AND v > 50",
          "host = 'h2 ' OR host = :host",
          "site = 's1' AND state = 'bad'",
          "v > :real",
          "v <= :real AND n > :whole",
          "v = 0",
          "v >= 0 AND v < 0.5",
          "v < 0 OR v > 99",
          "v BETWEEN 49.5 AND 50",
          "v <> 50 AND host > 'h5'",
          "r > 20.1",
          "r = CAST(20.1 AS REAL)",
          "n IN (3, 5, 90)",
          "n > 2.5 AND 7 >= n",
          "n = :whole",
          "v IS NULL",
          "price > 9.5",
          "time > :time",
          "time <= :time AND site = 's0'",
          "_offset >= :offset",
          "_offset < :offset AND host = :host");

  private static final List<String> QUERIES =
      List.of(
          "SELECT * FROM s WHERE % LIMIT 3000",
          "SELECT _offset, v FROM s WHERE % AND mod(n, 7) = 1",
          "SELECT count(*), count(v), min(v), max(v), min(time), max(n), count(price) FROM s WHERE %",
          "SELECT host, count(*), max(v), min(r), count(state) FROM s WHERE % GROUP BY host",
          "SELECT site, state, max(time), max(_offset), count(*) FROM s WHERE % GROUP BY site, state",
          "SELECT min(time), max(time), min(v), max(n), count(n), sum(r), max(_offset) FROM s WHERE %",
          "SELECT site, max(time), last_value(v) FROM s WHERE % GROUP BY site",
          "SELECT time FROM s WHERE % QUALIFY row_number() OVER (PARTITION BY site ORDER BY time DESC) < 3",
          "SELECT time, k FROM (SELECT *, _offset, v + 1 AS w, upper(state) AS big FROM s, (VALUES (1), (2), (3)) AS m (k))"
              + " WHERE % QUALIFY row_number() OVER (PARTITION BY k ORDER BY r DESC) < 3",
          "SELECT count(*), sum(v), avg(r), sum(n), avg(n), count(state), min(time) FROM s WHERE %",
          "SELECT avg(price), sum(r), max(v) FROM s WHERE %",
          "SELECT site, sum(r), stddev_samp(r), min(state), sum(price) FROM s WHERE % GROUP BY site",
          "SELECT DISTINCT n, site FROM s WHERE %",
          "SELECT count(*), max(v), sum(r), avg(n) FROM s WHERE %",
          "SELECT host, latest(v), earliest(state), arg_max(n, time), arg_min(time, v), max(v) FROM s"
              + " WHERE % GROUP BY host",
          "SELECT site, n, latest(price) FROM s WHERE % GROUP BY site, n",
          "SELECT * FROM s WHERE % QUALIFY row_number() OVER (PARTITION BY host ORDER BY time DESC) = 1",
          "SELECT host, time FROM s WHERE %"
              + " QUALIFY rank() OVER (PARTITION BY site, host ORDER BY v DESC NULLS LAST) <= 2",
          "SELECT time, host, v FROM s WHERE % ORDER BY v, time DESC LIMIT 5 OFFSET 2",
          "SELECT time, state FROM s WHERE % ORDER BY time DESC LIMIT 7",
          "SELECT host, floor(time TO HOUR), avg(r) FROM s WHERE % GROUP BY 1, 2",
          "SELECT window_start, site, sum(r) FROM TABLE(TUMBLE(TABLE u, DESCRIPTOR(time),"
              + " INTERVAL '1' HOUR)) WHERE host = :host GROUP BY window_start, site",
          "SELECT time, host FROM s WHERE % QUALIFY r > 1.5 + avg(r)"
              + " OVER (PARTITION BY host ORDER BY time ROWS 9 PRECEDING)",
          "SELECT _offset, state, sum(v) OVER w, max(price) OVER w FROM s WHERE %"
              + " WINDOW w AS (PARTITION BY site, host ORDER BY time ROWS 5 PRECEDING) LIMIT 5000 OFFSET 3000",
          "SELECT count(*) FROM s WHERE % UNION ALL SELECT count(*) FROM s",
          "SELECT n FROM s WHERE % AND n = 1 UNION ALL SELECT _offset FROM s WHERE n = 2",
          "SELECT a.time, b.top FROM (SELECT * FROM s WHERE %) a JOIN"
              + " (SELECT host, max(r) AS top FROM s GROUP BY host) b ON a.host = b.host AND a.r = b.top");

  /** How rows arrive, and after how many they are compacted. Later ones stay in the log. */
  enum Shape {
    IN_TURN(12, 141_000, 9000, 140_000),
    DISORDERED(30, 30_000, 8000, 19_000, 30_000),
    SHORT_SERIES(900, 20_000, 15_000);

    final int hosts;
    final int rows;

    @SuppressWarnings("ImmutableEnumChecker")
    final List<Integer> compactions;

    Shape(int hosts, int rows, Integer... compactions) {
      this.hosts = hosts;
      this.rows = rows;
      this.compactions = List.of(compactions);
    }
  }

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void givesWhatMemoryGives(Shape shape) throws SQLException {
    EngineConfig onDisk = EngineConfig.inMemory().withData(folder);
    try (Engine engine = Engine.open(onDisk)) {
      fill(engine, shape, true);
    }
    try (Engine disk = Engine.open(onDisk);
        Engine memory = Engine.open(EngineConfig.inMemory());
        Connection files = EmbeddedDriver.connect(disk);
        Connection heap = EmbeddedDriver.connect(memory)) {
      fill(memory, shape, false);
      assertThat(log(disk).compactedOffset()).isGreaterThan(shape.rows / 2);
      Random random = new Random(Long.getLong("seed", 1) * 31 + shape.ordinal());
      int withRows = 0;
      int count = Integer.getInteger("queries", 3 * QUERIES.size());
      for (int i = 0; i < count; i++) {
        String filter = FILTERS.get(i < QUERIES.size() ? 0 : random.nextInt(FILTERS.size()));
        String sql = QUERIES.get(i % QUERIES.size()).replace("%", "(" + filter + ")");
        for (int draw = PARAMETER.matcher(sql).find() ? 3 : 1; draw > 0; draw--) {
          List<@Nullable Object> values = new ArrayList<>();
          PARAMETER
              .matcher(sql)
              .results()
              .forEach(name -> values.add(draw(name.group(1), shape, random)));
          List<String> expected = rows(heap, sql, values);
          assertIterableEquals(expected, rows(files, sql, values), sql + " with " + values);
          withRows += expected.isEmpty() ? 0 : 1;
        }
      }
      assertThat(withRows).isGreaterThan(count / 2);
    }
  }

  private static @Nullable Object draw(String kind, Shape shape, Random random) {
    if (random.nextInt(15) == 0 && !kind.equals("offset")) {
      return null;
    }
    return switch (kind) {
      case "host" -> "h" + random.nextInt(shape.hosts + 1);
      case "time" -> new Timestamp(START + random.nextInt(shape.rows) * 1000L);
      case "real" ->
          random.nextBoolean() ? ODD[random.nextInt(ODD.length)] : random.nextInt(1000) / 10.0;
      case "whole" -> random.nextInt(100);
      default -> (long) random.nextInt(shape.rows);
    };
  }

  private static List<String> rows(Connection connection, String sql, List<@Nullable Object> values)
      throws SQLException {
    String text =
        PARAMETER
            .matcher(sql)
            .replaceAll(name -> name.group(1).equals("time") ? "CAST(? AS TIMESTAMP)" : "?");
    try (PreparedStatement statement = connection.prepareStatement(text)) {
      for (int i = 0; i < values.size(); i++) {
        statement.setObject(i + 1, values.get(i));
      }
      List<String> cells = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        int width = result.getMetaData().getColumnCount();
        while (result.next()) {
          for (int i = 1; i <= width; i++) {
            cells.add(String.valueOf(result.getString(i)));
          }
        }
      }
      return cells;
    }
  }

  private static StreamLog log(Engine engine) {
    return ((StreamRelation) engine.catalog().scope().relation("s")).log();
  }

  private static void fill(Engine engine, Shape shape, boolean compacts) throws SQLException {
    try (Connection connection = EmbeddedDriver.connect(engine);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE STREAM s (time TIMESTAMP, host VARCHAR, site VARCHAR, state VARCHAR, v DOUBLE,"
              + " r REAL, n INTEGER, price DECIMAL(6, 2))");
      statement.execute("CREATE VIEW u AS SELECT * FROM s WHERE time IS NOT NULL");
    }
    Random random = new Random(shape.ordinal());
    if (shape == Shape.DISORDERED) {
      log(engine).setSeriesKey(List.of(2, 1, 6));
    }
    boolean isRegular = shape == Shape.IN_TURN;
    try (Appender rows = engine.appender("s")) {
      for (int row = 0; row < shape.rows; row++) {
        int host = isRegular ? row % shape.hosts : random.nextInt(shape.hosts);
        double v = host * 3 + row / 3000 + random.nextInt(100) / 10.0;
        rows.appendRow(
            START + (isRegular ? row : row / 50 * 50 + random.nextInt(3) * 100) * 1000L,
            host == 4 ? null : "h" + host,
            "s" + host % 3,
            host == 5 ? null : random.nextInt(200) == 0 ? "bad" : "ok",
            host == 6 || (host == 7 && random.nextInt(9) == 0)
                ? null
                : host == 8
                    ? (Object) ODD[1 + random.nextInt(2)]
                    : (Object) (random.nextInt(2000) == 0 ? ODD[random.nextInt(ODD.length)] : v),
            (200 + random.nextInt(random.nextInt(50) == 0 ? 30 : 5)) / 10f,
            host % 2 == 0 ? host % 100 : random.nextInt(100),
            random.nextInt(4) == 0 ? null : BigDecimal.valueOf(random.nextInt(1000), 2));
        if (row == 5000 && shape != Shape.SHORT_SERIES) {
          rows.flush();
          try (Sql sql = new Sql(EmbeddedDriver.connect(engine))) {
            sql.run("DELETE FROM s WHERE host = 'h3' AND n < 50 OR _offset BETWEEN 900 AND 1200");
          }
        }
        if (compacts && shape.compactions.contains(row + 1)) {
          rows.flush();
          log(engine).compact();
        }
      }
    }
  }
}
